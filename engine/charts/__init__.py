"""Charts: what to draw, and one theme that draws it."""
