"""Predicting a column, saying how well that works, and saying what it rests on."""
