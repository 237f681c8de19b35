"""Exact figures: counts, averages and shares, overall or by group, and the rows behind them."""
