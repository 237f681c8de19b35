"""How strongly columns go together: two of numbers, one of numbers and one of groups, or two of groups."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import scipy

from engine.core.estimates import ALPHA, NORMAL_QUANTILE, Estimate

FEWEST_ROWS = 4
SPARSE_CELL = 5
RANDOM_TABLES = 2000
MOST_RANDOM_CELLS = 1000


def coefficients(left: pd.DataFrame, right: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Pearson's r of each left column with each right one on the rows that have both, and the count of those rows."""
    x, has_x = _scored(left)
    y, has_y = (x, has_x) if right is left else _scored(right)
    if has_x.all() and has_y.all():
        rows = np.full((x.shape[1], y.shape[1]), float(len(x)))
        product, spread_x, spread_y = x.T @ y, (x**2).sum(axis=0)[:, None], (y**2).sum(axis=0)
    else:
        rows, sum_x, square_x = has_x.T @ has_y, x.T @ has_y, (x**2).T @ has_y
        sum_y, square_y = (sum_x.T, square_x.T) if right is left else (has_x.T @ y, has_x.T @ y**2)
        count = np.maximum(rows, 1)
        product = x.T @ y - sum_x * sum_y / count
        spread_x, spread_y = square_x - sum_x**2 / count, square_y - sum_y**2 / count
    usable = (rows >= FEWEST_ROWS) & (spread_x > 1e-9) & (spread_y > 1e-9)
    return np.clip(product / np.sqrt(np.where(usable, spread_x * spread_y, np.nan)), -1, 1), rows


def _scored(frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    # Standard scores keep the sums of squares accurate where values are large and close together.
    scores = ((frame - frame.mean()) / frame.std().where(frame.max() > frame.min())).to_numpy(float)
    return np.nan_to_num(scores), frame.notna().to_numpy(float)


def rank_coefficient(x: np.ndarray, y: np.ndarray) -> float:
    """Spearman's coefficient from two columns' own ranks, which are counted afresh on the rows that have both."""
    both = ~(np.isnan(x) | np.isnan(y))
    fresh = []
    for ranks in (x, y):
        places = (2 * ranks[both]).astype(int)
        ties = np.bincount(places)
        fresh.append((ties.cumsum() - ties / 2)[places])
    return float(np.corrcoef(*fresh)[0, 1])


def chance(r: Any, rows: Any) -> Any:
    """The two-sided p value of a correlation."""
    return scipy.special.betainc((rows - 2) / 2, 0.5, 1 - r**2)


def correlation(r: float, rows: float, ranked: bool = False) -> Estimate:
    """With Fisher's interval; for ranks, as widened by Bonett and Wright."""
    half = NORMAL_QUANTILE * np.sqrt((1 + ranked * r**2 / 2) / (rows - 3))
    centre = np.arctanh(np.clip(r, -1 + 1e-15, 1 - 1e-15))
    return Estimate(float(r), float(np.tanh(centre - half)), float(np.tanh(centre + half)), float(chance(r, rows)))


def correlation_ratio(values: pd.Series, groups: pd.Series) -> Estimate:
    """The root of the share of the values' variance that lies between groups, less what chance would put there."""
    rows, between = len(values), groups.nunique() - 1
    within = rows - between - 1
    left = min(1, ((values - values.groupby(groups, observed=True).transform("mean")) ** 2).mean() / values.var(ddof=0))
    if within < 1:
        return Estimate(0, 0, 1, 1)
    if left < 1e-6:
        return Estimate(1, 1, 1, 0)
    f = (1 - left) / left * within / between
    low, high = (
        np.sqrt(n / (n + rows)) for n in _noncentralities(lambda n: scipy.special.ncfdtr(between, within, n, f))
    )
    value = np.sqrt(max(0, 1 - left * (rows - 1) / within))
    return Estimate(float(value), min(low, value), max(high, value), float(scipy.special.fdtrc(between, within, f)))


def cross_counts(first: pd.Series, second: pd.Series) -> pd.DataFrame:
    return first.groupby([first, second], observed=True).size().unstack(fill_value=0)


def independence(counts: np.ndarray, seed: int) -> tuple[Estimate, str]:
    """Cramér's V of a table of counts, less what chance would give, with the p value and name of a test that fits."""
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    statistic = ((counts - expected) ** 2 / expected).sum()
    freedom, most = (counts.shape[0] - 1) * (counts.shape[1] - 1), counts.sum() * (min(counts.shape) - 1)
    p, test = scipy.special.chdtrc(freedom, statistic), "chi-squared test"
    if expected.min() < SPARSE_CELL and counts.shape == (2, 2):
        p, test = scipy.stats.fisher_exact(counts).pvalue, "Fisher's exact test"
    elif expected.min() < SPARSE_CELL and counts.size <= MOST_RANDOM_CELLS:
        tables = scipy.stats.random_table(counts.sum(axis=1), counts.sum(axis=0), seed=seed).rvs(RANDOM_TABLES)
        simulated = ((tables - expected) ** 2 / expected).sum(axis=(1, 2))
        as_large = (simulated >= statistic - 1e-9).sum()
        # Past the last simulated table, a matched gamma tail keeps the p value small enough to survive correction.
        scale = max(simulated.var(), 1e-9) / simulated.mean()
        tail = scipy.special.gammaincc(simulated.mean() / scale, statistic / scale)
        p = (as_large + 1) / (RANDOM_TABLES + 1) if as_large else min(tail, 1 / (RANDOM_TABLES + 1))
        test = "chi-squared test, simulated because some counts are small"
    ends = _noncentralities(lambda n: scipy.special.chndtr(statistic, freedom, n))
    value, low, high = np.sqrt(np.clip([(statistic - freedom) / max(most - freedom, 1), *np.divide(ends, most)], 0, 1))
    return Estimate(float(value), min(low, value), max(high, value), float(p)), test


def _noncentralities(below: Callable[[float], float]) -> list[float]:
    """The weakest and the strongest effect under which the statistic seen would not be extreme."""
    ends = []
    for level in (1 - ALPHA / 2, ALPHA / 2):
        low, high = 0.0, 1.0
        while below(high) > level:
            low, high = high, 2 * high
        for _ in range(30):
            middle = (low + high) / 2
            low, high = (middle, high) if below(middle) > level else (low, middle)
        ends.append(low)
    return ends


def association(first: pd.Series, second: pd.Series, seed: int) -> tuple[Estimate, str]:
    """A strength from 0 to 1 and its name, for complete variables of which the second holds groups."""
    if isinstance(first.dtype, pd.CategoricalDtype) or first.isin([0, 1]).all():
        return independence(cross_counts(first, second).to_numpy(), seed)[0], "Cramér's V"
    return correlation_ratio(first, second), "correlation ratio"


def strength(size: float) -> str:
    """A correlation or an association in a word."""
    steps = {0.9: "very strong", 0.6: "strong", 0.3: "moderate", 0.1: "weak"}
    return next((word for least, word in steps.items() if abs(size) >= least), "very weak")
