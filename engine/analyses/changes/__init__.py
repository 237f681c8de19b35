"""Steps that make a new version of the table."""
