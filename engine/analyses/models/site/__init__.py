"""A static site about a model, and its publication on GitHub Pages."""
