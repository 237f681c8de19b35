"""Fitting, scoring and explaining prediction models. Knows nothing of DAW's sentences or of wording.

`problem` turns a table into numbers and folds, `bag` fits members on each fold and blends them, and `quality` and
`importance` measure the result on rows that it did not learn from.
"""
