"""A statistical test that is asked for by its name."""
