"""Ways to explain a predictor that is known only by its outputs, and measures of how good an explanation is."""
