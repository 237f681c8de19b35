"""Turns a question in English into a sentence of DAW."""
