"""Correlations: of one pair, of one column with the rest, or of many pairs."""
