"""Look-alike rows with no groups in them, against which a clustering is judged."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd
import scipy

MOST_DISCRETE_VALUES = 12
QUANTILES = 40


def lookalikes(points: np.ndarray, categories: Sequence[str | None], seed: int) -> Iterator[np.ndarray]:
    """Endless tables with these columns' skew and correlations, but one hump each and no other pattern.

    `categories` names, for each 0/1 column, the category that it belongs to; those are shuffled together. A plain
    shuffle of the measurements would pass any correlation for clusters, and a normal cloud any skew.
    """
    random, rows = np.random.default_rng(seed), len(points)
    measured = [place for place, name in enumerate(categories) if name is None]
    scores = scipy.special.ndtri(pd.DataFrame(points[:, measured]).rank().to_numpy() / (rows + 1))
    scores = (scores - scores.mean(axis=0)) / np.maximum(scores.std(axis=0), 1e-9)
    mixing = np.linalg.qr(scores, mode="r")
    quantiles = [_single_humped(np.sort(points[:, place])) for place in measured]
    while True:
        table = np.empty_like(points)
        shares = scipy.special.ndtr(random.normal(size=(rows, len(mixing))) @ mixing / np.sqrt(rows))
        for place, quantile, share in zip(measured, quantiles, shares.T, strict=True):
            table[:, place] = quantile(share)
        for name in dict.fromkeys(filter(None, categories)):
            block = [each == name for each in categories]
            table[:, block] = points[:, block][random.permutation(rows)]
        yield table


def _single_humped(ordered: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """The quantiles of sorted values, with the valleys between humps filled in. Ratings and counts keep their steps."""
    if len(np.unique(ordered)) <= min(MOST_DISCRETE_VALUES, len(ordered) // 5):
        return lambda shares: ordered[shares.argsort().argsort()]
    places = np.unique(np.linspace(0, len(ordered) - 1, QUANTILES + 1).round().astype(int))
    widths = np.diff(places)
    gaps = np.diff(ordered[places]) / widths
    # In one hump, the gaps between quantiles shrink towards the peak and widen after it.
    peak = int(np.convolve(np.pad(gaps, 2, "edge"), np.ones(5), "valid").argmin())
    sides = [(slice(peak), False), (slice(peak, None), True)]
    even = [
        scipy.optimize.isotonic_regression(gaps[s], weights=widths[s], increasing=up).x
        for s, up in sides
        if len(gaps[s])
    ]
    knots = ordered[0] + np.append(0, np.cumsum(np.concatenate(even) * widths))
    return lambda shares: np.interp(shares, places / places[-1], knots)
