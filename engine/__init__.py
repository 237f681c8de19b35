"""Reads tables, runs DAW sentences on them, and keeps the results."""
