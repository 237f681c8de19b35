"""Using a fitted model: on chosen rows, on another file, and outside dawbot."""
