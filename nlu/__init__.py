"""Understands people: dialogue intents, and the translator from a question to DAW."""
