"""Asking a fitted model what would happen, what would change its answer, what its rules are, and where it fails."""
