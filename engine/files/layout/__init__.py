"""Finding the table in a grid: its header, its rows, and what stands around them."""
