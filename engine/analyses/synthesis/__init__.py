"""Synthetic rows: the methods that make them, the privacy layer around every method, and the report."""
