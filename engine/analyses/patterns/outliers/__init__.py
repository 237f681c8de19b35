"""Rows that are unlike the rest."""
