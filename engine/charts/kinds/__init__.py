"""One module for each kind of chart. Each has `draw(page, chart)`."""
