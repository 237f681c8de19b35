"""How strongly columns go together: two of numbers, one of numbers and one of groups, or two of groups."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import scipy

from engine.analyses.statistics.clustered import score_test, totals
from engine.core.estimates import ALPHA, NORMAL_QUANTILE, Estimate, wald

FEWEST_ROWS = 4
SPARSE_CELL = 5
RANDOM_TABLES = 2000
MOST_RANDOM_CELLS = 1000
MOST_SCORES = 2_000_000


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


def clustered_correlation(x: np.ndarray, y: np.ndarray, clusters: np.ndarray) -> Estimate:
    """Pearson's r, with the error of Fisher's z from leaving out each cluster in turn."""
    x, y = (x - x.mean()) / x.std(), (y - y.mean()) / y.std()
    r, count = float(np.clip(np.mean(x * y), -1 + 1e-15, 1 - 1e-15)), clusters.max() + 1
    parts = (np.bincount(clusters, each) for each in (np.ones(len(x)), x, y, x * x, y * y, x * y))
    rows, sum_x, sum_y, xx, yy, xy = (part.sum() - part for part in parts)
    with np.errstate(all="ignore"):
        spreads = np.array([xx - sum_x**2 / rows, yy - sum_y**2 / rows])
        without = (xy - sum_x * sum_y / rows) / np.sqrt(spreads.prod(axis=0))
    if count < FEWEST_ROWS - 1 or not (spreads > 1e-9).all():
        # All the variation is in one cluster.
        return Estimate(r, -1, 1, 1)
    error = np.sqrt((count - 1) * np.arctanh(np.clip(without, -1 + 1e-15, 1 - 1e-15)).var())
    return wald(np.arctanh(r), error, count - 1).mapped(np.tanh)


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
    return _strength(statistic, freedom, most, p), test


def _strength(statistic: float, freedom: int, most: float, p: float) -> Estimate:
    """From a chi-squared statistic, and the `most` that it could be."""
    ends = _noncentralities(lambda n: scipy.special.chndtr(statistic, freedom, n))
    value, low, high = np.sqrt(np.clip([(statistic - freedom) / max(most - freedom, 1), *np.divide(ends, most)], 0, 1))
    return Estimate(float(value), min(low, value), max(high, value), float(p))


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


def association(first: pd.Series, second: pd.Series, seed: int, clusters: np.ndarray | None) -> tuple[Estimate, str]:
    """A strength from 0 to 1 and its name, for complete variables of which the second holds groups."""
    counted = isinstance(first.dtype, pd.CategoricalDtype) or first.isin([0, 1]).all()
    if clusters is not None:
        estimate = clustered_association(first.astype("category") if counted else first, second, clusters)
    else:
        estimate = (
            independence(cross_counts(first, second).to_numpy(), seed)[0]
            if counted
            else correlation_ratio(first, second)
        )
    return estimate, "Cramér's V" if counted else "correlation ratio"


def clustered_association(first: pd.Series, groups: pd.Series, clusters: np.ndarray) -> Estimate:
    """Cramér's V or the correlation ratio, by Rao and Scott's correction of the chi-squared statistic."""
    across, columns = _indicators(groups)
    if isinstance(first.dtype, pd.CategoricalDtype):
        down, rows = _indicators(first)
        freedom, most = (len(rows) - 1) * (len(columns) - 1), min(len(rows), len(columns)) - 1
    else:
        standard = (first.to_numpy() - first.mean()) / first.std(ddof=0)
        down = scipy.sparse.csr_array((standard, np.zeros(len(first), int), np.arange(len(first) + 1)))
        rows = np.zeros(1)
        freedom, most = len(columns) - 1, 1
    # Clusters that are pooled are still independent, and take less room.
    clusters = clusters % max(MOST_SCORES // (len(rows) * len(columns)), 100)
    sizes = np.bincount(clusters)
    cells = down.indices * len(columns) + across.indices
    shape = (len(sizes), len(rows) * len(columns))
    joint = scipy.sparse.coo_array((down.data * across.data, (clusters, cells)), shape).toarray()
    own_rows, own_columns = (totals(each, clusters).toarray() for each in (down, across))
    # Each cluster's sum of the products of the two variables' deviations from their means.
    scores = (
        joint.reshape(-1, len(rows), len(columns))
        - own_rows[:, :, None] * columns
        - rows[:, None] * (own_columns - sizes[:, None] * columns)[:, None, :]
    ).reshape(shape)
    p, variance = score_test(scores)
    inflation = max(1, variance / len(first) / freedom)
    statistic = (scores.sum(axis=0) ** 2).sum() / len(first)
    return _strength(statistic / inflation, freedom, len(first) * most / inflation, p)


def _indicators(groups: pd.Series) -> tuple[Any, np.ndarray]:
    """A sparse column for each group, scaled as chi-squared weighs it, and the columns' means."""
    codes = pd.factorize(groups)[0]
    roots = np.sqrt(np.bincount(codes) / len(codes))
    return scipy.sparse.csr_array((1 / roots[codes], codes, np.arange(len(codes) + 1))), roots


def strength(size: float) -> str:
    """A correlation or an association in a word."""
    steps = {0.9: "very strong", 0.6: "strong", 0.3: "moderate", 0.1: "weak"}
    return next((word for least, word in steps.items() if abs(size) >= least), "very weak")
