"""Puts a query's result into words and tables."""
