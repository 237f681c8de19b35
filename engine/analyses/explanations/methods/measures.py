"""How far an explanation can be trusted, whether it scores a table's columns or an image's pixels.

Prediction change and stability are equations 1 and 2 of the XAI service paper.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike


def prediction_change(before: ArrayLike, after: ArrayLike) -> np.ndarray:
    """How far masking moves each prediction, as a fraction of it; NaN where the prediction was 0."""
    start = np.asarray(before, float)
    return np.abs((np.asarray(after, float) - start) / np.where(start == 0, np.nan, start))


def stability(values: ArrayLike) -> float:
    """The mean distance between two of the values, over all pairs: 0 is steadiest. Skips NaN; NaN without a pair."""
    ordered = np.sort(np.asarray(values, float), axis=None)
    gaps = np.diff(ordered[~np.isnan(ordered)])
    if not gaps.size:
        return float("nan")
    # A gap between neighbours lies within every pair that has one value below it and one above.
    count, below = len(gaps) + 1, np.arange(1.0, len(gaps) + 1)
    return float((gaps * below * (count - below)).sum() / (count * (count - 1) / 2))


def agreement(explanations: Sequence[ArrayLike]) -> float:
    """The share of their weight that two explanations put on the same parts with the same sign, over all pairs.

    From 0 to 1, whatever their scales. Unlike a rank correlation, it ignores the order of parts that hardly matter.
    """
    flat = [np.asarray(each, float).ravel() for each in explanations]
    shares = [each / (np.abs(each).sum() or 1) for each in flat]
    shared = [np.minimum(abs(one), abs(other))[one * other > 0].sum() for one, other in combinations(shares, 2)]
    return float(np.mean(shared))
