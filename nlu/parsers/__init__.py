"""The parsers that turn a question into DAW, behind one interface."""
