"""Regression as a researcher reports it: a table of coefficients or ratios, with intervals."""
