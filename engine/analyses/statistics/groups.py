"""Compares an average or a share between groups: all of them at once, and each pair."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd
import scipy

from engine.analyses.statistics.correlation import correlation_ratio, cross_counts, independence
from engine.analyses.statistics.regression import Fit
from engine.core.estimates import HIGH, LOW, Estimate, holm, margin, wald, wilson

FEWEST_FOR_WELCH = 5


@dataclass(frozen=True, eq=False)
class Comparison:
    groups: pd.DataFrame
    """Each group's `rows`, `value` and interval, the highest value first."""
    gaps: dict[tuple[str, str], Estimate]
    """The higher group less the lower, for each pair. The p values allow for the number of pairs."""
    p: float
    test: str
    strength: Estimate | None = None
    """How closely the outcome goes with the groups, from 0 to 1."""


def compare_averages(values: pd.Series, groups: pd.Series) -> Comparison:
    """Welch's tests, which do not take the groups' spreads to be equal."""
    grouped = values.groupby(groups, observed=True)
    rows, means, variances = (part.to_numpy() for part in (grouped.size(), grouped.mean(), grouped.var()))
    noise = variances / rows

    def gap(i: int, j: int) -> Estimate:
        if noise[i] + noise[j] == 0:
            # With no spread to go by, the evidence is the chance of splitting these rows so cleanly.
            size, p = means[i] - means[j], 2 / scipy.special.binom(rows[i] + rows[j], rows[i])
            return Estimate(size, size, size, p if size else 1)
        freedom = (noise[i] + noise[j]) ** 2 / (noise[i] ** 2 / (rows[i] - 1) + noise[j] ** 2 / (rows[j] - 1))
        return wald(means[i] - means[j], np.sqrt(noise[i] + noise[j]), freedom)

    samples = [sample.to_numpy() for _, sample in grouped]
    if len(rows) == 2:
        p, test = gap(0, 1).p, "Welch's t-test"
    elif rows.min() >= FEWEST_FOR_WELCH and all(np.ptp(sample) for sample in samples):
        p, test = scipy.stats.f_oneway(*samples, equal_var=False).pvalue, "Welch's analysis of variance"
    else:
        p, test = scipy.stats.kruskal(*samples).pvalue, "Kruskal-Wallis test"
    half = margin(np.sqrt(noise), rows - 1)
    table, gaps = _tabulated(groups, means, (means - half, means + half), gap)
    return Comparison(table, gaps, float(p), test, correlation_ratio(values, groups))


def compare_shares(values: pd.Series, groups: pd.Series, seed: int) -> Comparison:
    """Tests on the counts, with Wilson's interval for each share and Newcombe's for each gap."""
    counts = cross_counts(groups, values).to_numpy()
    shares = counts[:, 1] / counts.sum(axis=1)
    low, high = wilson(shares, counts.sum(axis=1))

    def gap(i: int, j: int) -> Estimate:
        size = shares[i] - shares[j]
        below, above = (
            np.hypot(shares[i] - low[i], high[j] - shares[j]),
            np.hypot(high[i] - shares[i], shares[j] - low[j]),
        )
        return Estimate(size, size - below, size + above, independence(counts[[i, j]], seed)[0].p if size else 1)

    overall, test = independence(counts, seed)
    return Comparison(*_tabulated(groups, shares, (low, high), gap), overall.p, test, overall)


def compare_adjusted(fit: Fit, groups: pd.Series) -> Comparison:
    """The groups as they would be if all had the same mix of the other columns."""
    averages, covariance = fit.group_averages()

    def gap(i: int, j: int) -> Estimate:
        variance = covariance[i, i] + covariance[j, j] - 2 * covariance[i, j]
        return wald(averages[i] - averages[j], np.sqrt(max(variance, 0)), fit.freedom)

    half = margin(np.sqrt(np.diag(covariance)), fit.freedom)
    ends = np.array([averages - half, averages + half])
    table, gaps = _tabulated(groups, averages, tuple(ends.clip(0, 1) if fit.logistic else ends), gap)
    p = gap(0, 1).p if len(averages) == 2 else fit.joint_p()
    return Comparison(table, gaps, p, "logistic regression" if fit.logistic else "linear regression")


def _tabulated(
    groups: pd.Series, values: np.ndarray, ends: tuple[np.ndarray, ...], gap: Callable[[int, int], Estimate]
) -> tuple[pd.DataFrame, dict[tuple[str, str], Estimate]]:
    names, order = groups.cat.categories, np.argsort(-values, kind="stable")
    rows = np.bincount(groups.cat.codes)
    table = pd.DataFrame({"rows": rows, "value": values, LOW: ends[0], HIGH: ends[1]}, names).iloc[order]
    gaps = {(names[i], names[j]): gap(i, j) for i, j in combinations(order, 2)}
    corrected = holm([each.p for each in gaps.values()])
    return table, {pair: replace(each, p=float(p)) for (pair, each), p in zip(gaps.items(), corrected, strict=True)}


def standard_gap(first: pd.Series, second: pd.Series) -> float:
    """Hedges' g: the gap between two averages in units of the spread within the groups."""
    freedom = len(first) + len(second) - 2
    spread = np.sqrt(((len(first) - 1) * first.var() + (len(second) - 1) * second.var()) / freedom)
    return float((first.mean() - second.mean()) / spread * (1 - 3 / (4 * freedom - 1))) if spread else np.inf
