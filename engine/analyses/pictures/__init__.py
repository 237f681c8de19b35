"""Steps for a file of pictures."""
