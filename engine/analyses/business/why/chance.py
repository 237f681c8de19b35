"""Whether a segment's move is more than the table's ordinary noise.

Noise is judged from how the segment varies between days, not between rows, so that the lines of one order, a busy day
and a few large amounts are not taken for evidence.
"""

import numpy as np
import scipy

from engine.analyses.business.why.ledger import Ledger, divided

FEWEST_CELLS = 4


def p_of_segment(ledger: Ledger, inside: np.ndarray) -> float:
    """The p value of "it moved as the rest did", before any correction for the search."""
    found = []
    if ledger.slices is not None and ledger.base is None:
        found.append(p_of_shift(ledger.slices, ledger.amount * inside, np.abs(ledger.amount)))
        if ledger.cells is None and np.ptp(ledger.amount):
            # Lost orders show sooner in their number than in their uneven amounts.
            present = ledger.amount != 0
            found.append(p_of_shift(ledger.slices, present & inside, present))
    elif ledger.slices is not None:
        found.append(_p_of_rate(ledger, inside))
    if ledger.cells is not None:
        found.append(_p_among_series(ledger, inside))
    return min(1.0, min(found) * len(found))


def p_of_shift(slices: np.ndarray, amount: np.ndarray, base: np.ndarray) -> float:
    """A score test that total amount over total base is the same in both periods, with the slices as its units."""
    above, below = np.bincount(slices, amount), np.bincount(slices, base)
    later = np.arange(len(below)) % 2 == 1
    sizes = np.array([below[~later].sum(), below[later].sum()])
    count = int(np.count_nonzero(below))
    if sizes.min() <= 0 or count < 3:
        return 1.0
    residuals = above - below * above.sum() / below.sum()
    difference = residuals[later].sum() * (1 / sizes).sum()
    separate = (residuals[~later] ** 2).sum() / sizes[0] ** 2 + (residuals[later] ** 2).sum() / sizes[1] ** 2
    pooled = (residuals**2).sum() / sizes.sum() * (1 / sizes).sum()
    variance = max(separate, pooled)
    if variance <= 1e-24 * (np.abs(above).sum() / sizes.sum()) ** 2:
        return 1.0
    # The residuals include the difference itself; this is the t statistic of the same data.
    explained = min(difference**2 / variance / count, 1 - 1e-12)
    return _two_sided(np.sqrt((count - 2) * explained / (1 - explained)), count - 2)


def _two_sided(t: float, freedom: float) -> float:
    return float(2 * scipy.special.stdtr(freedom, -abs(t)))


def _p_of_rate(ledger: Ledger, inside: np.ndarray) -> float:
    """It must have moved unlike the rest both in points and in proportion, since either may be "the same move"."""
    assert ledger.base is not None and ledger.slices is not None
    period, own = ledger.later.astype(int), ledger.base * inside
    overall = np.array(ledger.figures())
    weight = divided(ledger.totals(own), ledger.totals(ledger.base))[period, 0]
    excess = ledger.amount - overall[period] * ledger.base
    scales = [np.ones(2), overall] if overall.min() > 0 else [np.ones(2)]
    return max(p_of_shift(ledger.slices, excess * (inside - weight) / scale[period], own) for scale in scales)


def _p_among_series(ledger: Ledger, inside: np.ndarray) -> float:
    """A t test of the segment's series against the others, on their relative changes.

    Small series may or may not be noisier than large ones, so it must pass both unweighted and weighted by size.
    """
    assert ledger.cells is not None
    size = ledger.cells.max() + 1
    values = ledger.totals(ledger.amount, ledger.cells, size)
    weights = np.abs(values).sum(axis=0)
    if ledger.base is not None:
        bases = ledger.totals(ledger.base, ledger.cells, size)
        values, weights = divided(values, bases, np.nan), np.abs(bases).sum(axis=0)
    changes = divided(values[1] - values[0], np.abs(values).sum(axis=0), np.nan)
    known = ~np.isnan(changes)
    within = (np.bincount(ledger.cells, inside, size) > 0)[known]
    changes, weights = changes[known], weights[known]
    if len(changes) < FEWEST_CELLS or within.all() or not within.any():
        return 1.0

    def p_with(weight: np.ndarray) -> float:
        totals = np.bincount(within, weight)
        means = np.bincount(within, weight * changes) / totals
        variance = (weight * (changes - means[within.astype(int)]) ** 2).sum() / (len(changes) - 2)
        return _two_sided((means[1] - means[0]) / np.sqrt(variance * (1 / totals).sum() + 1e-18), len(changes) - 2)

    return max(p_with(np.ones(len(changes))), p_with(weights))
