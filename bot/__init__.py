"""The chat channels, the dialogue and the command line."""
