"""How odd each value and each row is, on one scale: the z-score that would be as rare in a bell curve."""

import numpy as np
import scipy

from engine.analyses.patterns.clustering.methods import sample_of

FALSE_ALARM = 0.01
ROWS_AS_NEIGHBOURS = 4000
MOST_COLUMNS_RELATED = 200
HALF_WAY, TAIL = 0.794, 0.95
"""A bell curve's quantiles here are one and two steps from its middle."""
STEP = 0.822
FEWEST_IN_A_TAIL = 10
LONGEST_TAIL, LONGEST_SCORE_TAIL = 1.2, 0.8
"""The most skew that is put down to the nature of a column, and of a detector's scores."""


def limit(rows: int, columns: int) -> float:
    """The oddness that chance should not reach anywhere in a table of this size; higher when rows are few."""
    return float(-scipy.special.ndtri(FALSE_ALARM / (2 * rows * columns)) * (1 + 15 / rows))


def oddness(values: np.ndarray, longest: float = LONGEST_TAIL) -> np.ndarray:
    """Positive above the median and negative below it; 0 for a gap. Each tail is measured by its own length, so that
    the ordinary long tail of incomes or prices is not taken for a fault."""
    known = ~np.isnan(values)
    scores = np.zeros(len(values))
    if known.any():
        scores[known] = _upper_tail(values[known], longest) - _upper_tail(-values[known], longest)
    return scores


def _upper_tail(values: np.ndarray, longest: float) -> np.ndarray:
    distinct, counts = np.unique(values, return_counts=True)
    shares = np.minimum([0.5, HALF_WAY, TAIL], max(0.5, 1 - 1.5 / len(values)))
    marks = distinct[np.searchsorted(counts.cumsum(), shares * len(values))]
    above, scores = values > marks[0], np.zeros(len(values))
    if marks[1] == marks[0] and above.sum() >= FEWEST_IN_A_TAIL:
        # Mostly one value, such as no claims: the others are judged among themselves.
        scores[above] = _upper_tail(values[above], longest)
    elif above.any():
        # Counts and ratings move in steps, so each value is taken to stand for the half step either side of it.
        grain = np.quantile(np.diff(distinct), 0.5, method="lower")
        smooth = np.interp(shares * len(values), counts.cumsum() - counts / 2, distinct)
        middle, half_way, tail = smooth.clip(marks - grain / 2, marks + grain / 2)
        inner, outer = max(half_way - middle, grain / 2), max(tail - half_way, grain / 2)
        # Tukey's g: 0 for a bell curve, 1 for a usual lognormal. What sampling alone would give is taken off.
        g = np.clip(np.log(outer / inner) / STEP - 2 / np.sqrt(len(values)), 1e-6, longest)
        scores[above] = np.log1p(np.maximum(values[above] - middle, 0) / (inner + outer) * np.expm1(2 * STEP * g)) / g
    return scores


def expectations(numbers: np.ndarray, ordinary: np.ndarray) -> np.ndarray:
    """What each cell would be going by the rest of its row, as in ordinary rows; NaN where that says little."""
    learned = numbers[ordinary & ~np.isnan(numbers).any(axis=1)]
    if not 2 <= numbers.shape[1] <= min(MOST_COLUMNS_RELATED, len(learned) / 10):
        return np.full(numbers.shape, np.nan)
    mean, spread = learned.mean(axis=0), np.maximum(learned.std(axis=0), 1e-12)
    precision = np.linalg.inv(np.cov((learned - mean) / spread, rowvar=False) + 1e-6 * np.eye(len(mean)))
    surprises = (numbers - mean) / spread @ precision / np.diag(precision)
    return np.where(np.diag(precision) > 1.5, numbers - surprises * spread, np.nan)


def isolation(points: np.ndarray, seed: int) -> np.ndarray:
    from sklearn.ensemble import IsolationForest

    return -IsolationForest(random_state=seed).fit(points).score_samples(points)


def local_sparseness(points: np.ndarray, seed: int) -> np.ndarray:
    """The local outlier factor among a sample of the rows."""
    from sklearn.neighbors import LocalOutlierFactor

    # Copies of one row would have an infinite density, and make all their neighbours look odd.
    distinct, copies = np.unique(points, axis=0, return_inverse=True)
    places = sample_of(len(distinct), ROWS_AS_NEIGHBOURS, seed)
    model = LocalOutlierFactor(min(20, max(1, len(places) // 2)), novelty=True).fit(distinct[places])
    factors = -model.score_samples(distinct)
    factors[places] = -model.negative_outlier_factor_
    # A row with many copies is not odd, however far it lies from the rest.
    return np.where(np.bincount(copies) > model.n_neighbors_, 1, factors)[copies]
