"""Figures over time, and their forecasts."""
