"""Why the model predicts what it does: overall, for one column, and for one row."""
