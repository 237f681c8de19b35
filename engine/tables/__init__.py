"""A table with the kinds of its columns, and what can be known of it without its rows."""
