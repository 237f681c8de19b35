"""Trains the network on the corpus. Only the rebuild command imports this."""
