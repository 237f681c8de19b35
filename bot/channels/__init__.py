"""Connectors that turn a platform's payloads into events, and replies into its messages."""
