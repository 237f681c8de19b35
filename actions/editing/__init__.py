"""Correcting a reading: a form made from the sentence, which each channel only draws."""
