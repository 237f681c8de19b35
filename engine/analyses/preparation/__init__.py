"""The steps that get a table ready for a model, or for a search for patterns.

They write a `Recipe` (recipe.py). Clustering, projection and outlier detection follow it with `matrix.prepare`; a model
follows it afresh on the training rows of each fold.
"""
