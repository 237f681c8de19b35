"""Finds the columns, values, numbers and dates that words stand for."""
