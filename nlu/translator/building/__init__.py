"""Builds sentences from what the network heard."""
