"""Queries across the tables of a thread."""
