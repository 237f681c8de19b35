"""Compares an average or a share between groups: all of them at once, and each pair."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd
import scipy

from engine.analyses.statistics.clustered import Sandwich, design_effect, likeness
from engine.analyses.statistics.correlation import association, correlation_ratio, cross_counts, independence
from engine.analyses.statistics.regression import Coefficients, Fit
from engine.core.estimates import HIGH, LOW, NORMAL_QUANTILE, Estimate, holm, margin, wald, wilson

FEWEST_FOR_WELCH = 5
FEWEST_WITH_EVENT = 5
FEW_GROUPS = 6
RAO_SCOTT = "Rao-Scott chi-squared test"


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


def average(values: pd.Series, clusters: np.ndarray | None) -> Estimate:
    """With the p value of a t-test against zero."""
    if clusters is None:
        return wald(values.mean(), values.sem(), len(values) - 1)
    sandwich = Sandwich(np.ones((len(values), 1)), values.to_numpy() - values.mean(), clusters)
    return wald(values.mean(), np.sqrt(sandwich.covariance.item()), sandwich.freedom(np.ones(1)))


def compare_groups(
    values: pd.Series, groups: pd.Series, clusters: np.ndarray | None, *, share: bool = False, seed: int = 0
) -> Comparison:
    """By the test that fits. A share's values are 0 and 1."""
    if clusters is not None:
        return _compare_clustered(values, groups, clusters, share, seed)
    if share:
        return _compare_counts(cross_counts(groups, values).to_numpy(), groups, seed)
    return _compare_averages(values, groups)


def _compare_averages(values: pd.Series, groups: pd.Series) -> Comparison:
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


def _compare_counts(counts: np.ndarray, groups: pd.Series, seed: int) -> Comparison:
    """Tests on the counts, with Wilson's interval for each share and Newcombe's for each gap."""
    shares = counts[:, 1] / counts.sum(axis=1)
    low, high = wilson(shares, counts.sum(axis=1))
    whole = np.ceil(counts).astype(int)

    def gap(i: int, j: int) -> Estimate:
        size = shares[i] - shares[j]
        below, above = (
            np.hypot(shares[i] - low[i], high[j] - shares[j]),
            np.hypot(high[i] - shares[i], shares[j] - low[j]),
        )
        return Estimate(size, size - below, size + above, independence(whole[[i, j]], seed)[0].p if size else 1)

    overall, test = independence(whole, seed)
    return Comparison(*_tabulated(groups, shares, (low, high), gap), overall.p, test, overall)


def _compare_clustered(
    values: pd.Series, groups: pd.Series, clusters: np.ndarray, share: bool, seed: int
) -> Comparison:
    """A regression on the groups, of which each cluster's average in each group is all that is needed."""
    cells = values.groupby([clusters, groups.cat.codes.to_numpy()]).agg(["size", "mean"])
    cluster, group = (cells.index.get_level_values(level).to_numpy() for level in (0, 1))
    means, roots = values.groupby(groups, observed=True).mean().to_numpy(), np.sqrt(cells["size"].to_numpy())
    each = np.eye(len(means))
    alike = likeness(values - means[groups.cat.codes], clusters)
    residuals = (cells["mean"].to_numpy() - means[group]) * roots
    sandwich = Sandwich(each[group] * roots[:, None], residuals, cluster, roots, alike)
    found = Coefficients(means, sandwich.covariance, sandwich=sandwich)

    freedom = np.array([sandwich.freedom(contrast) for contrast in each])
    half = margin(np.sqrt(np.diag(sandwich.covariance)), freedom)
    ends = (means - half, means + half)
    if share:
        # Korn and Graubard: the rows that would give so wide an interval if they were independent.
        worth = np.divide(
            means * (1 - means) * NORMAL_QUANTILE**2,
            half**2,
            np.bincount(group) * 1.0,
            where=(half > 0) & (means % 1 > 0),
        )
        ends = wilson(means, np.minimum(worth, np.bincount(groups.cat.codes)))
    table, gaps = _tabulated(groups, means, ends, _gaps(found, means, each, freedom))
    link = association(values, groups, seed, clusters)[0]
    if len(means) == 2:
        p, test = next(iter(gaps.values())).p, "cluster-robust t-test"
    else:
        # A Wald test of several groups has half the power of this when the clusters are uneven.
        p, test = link.p, RAO_SCOTT if share else "Rao-Scott F-test"
    result = Comparison(table, gaps, p, test, link)

    telling = [np.bincount(group, cells["mean"] != end).min() for end in (0, 1)]
    if not share or min(telling) >= FEWEST_WITH_EVENT:
        return result
    # A group with hardly any events has hardly any spread, so it would pass for precisely known.
    counts = cross_counts(groups, values).to_numpy() / design_effect(values.to_numpy(), clusters)
    cautious = _compare_counts(counts, groups, seed)
    gaps = {pair: max(gap, cautious.gaps.get(pair, gap), key=lambda each: each.p) for pair, gap in gaps.items()}
    return replace(result, gaps=gaps, p=max(p, cautious.p))


def _gaps(
    found: Coefficients, levels: np.ndarray, gradients: np.ndarray, freedom: np.ndarray
) -> Callable[[int, int], Estimate]:
    covariance = gradients @ found.covariance @ gradients.T

    def gap(i: int, j: int) -> Estimate:
        if len(levels) <= FEW_GROUPS:
            return found.estimate(gradients[i] - gradients[j], levels[i] - levels[j])
        # Each pair's own degrees of freedom would take a pass over the rows, and are seldom below these.
        variance = covariance[i, i] + covariance[j, j] - 2 * covariance[i, j]
        return wald(levels[i] - levels[j], np.sqrt(max(variance, 0)), min(freedom[i], freedom[j]))

    return gap


def compare_adjusted(fit: Fit, groups: pd.Series) -> Comparison:
    """The groups as they would be if all had the same mix of the other columns."""
    found, (averages, gradients) = fit.coefficients, fit.group_averages()
    freedom = np.array([found.freedom_of(gradient) for gradient in gradients])
    half = margin(np.sqrt(np.diag(gradients @ found.covariance @ gradients.T)), freedom)
    ends = np.array([averages - half, averages + half])
    ends = ends.clip(0, 1) if fit.logistic else ends
    table, gaps = _tabulated(groups, averages, tuple(ends), _gaps(found, averages, gradients, freedom))
    test = f"{'cluster-robust ' if found.sandwich else ''}{'logistic' if fit.logistic else 'linear'} regression"
    return Comparison(table, gaps, next(iter(gaps.values())).p if len(gaps) == 1 else found.joint_p(fit.key), test)


def _tabulated(
    groups: pd.Series, values: np.ndarray, ends: tuple[np.ndarray, ...], gap: Callable[[int, int], Estimate]
) -> tuple[pd.DataFrame, dict[tuple[str, str], Estimate]]:
    names, order = groups.cat.categories, np.argsort(-values, kind="stable")
    rows = np.bincount(groups.cat.codes)
    table = pd.DataFrame({"rows": rows, "value": values, LOW: ends[0], HIGH: ends[1]}, names).iloc[order]
    gaps = {(names[i], names[j]): gap(i, j) for i, j in combinations(order, 2)}
    corrected = holm([each.p for each in gaps.values()])
    return table, {pair: replace(each, p=float(p)) for (pair, each), p in zip(gaps.items(), corrected, strict=True)}


def rank_p(values: pd.Series, groups: pd.Series, clusters: np.ndarray | None) -> float:
    """The p value for the groups differing by rank order."""
    if clusters is not None:
        return compare_groups(values.rank(), groups, clusters).p
    return float(scipy.stats.kruskal(*(sample for _, sample in values.groupby(groups, observed=True))).pvalue)


def standard_gap(first: pd.Series, second: pd.Series) -> float:
    """Hedges' g: the gap between two averages in units of the spread within the groups."""
    freedom = len(first) + len(second) - 2
    spread = np.sqrt(((len(first) - 1) * first.var() + (len(second) - 1) * second.var()) / freedom)
    return float((first.mean() - second.mean()) / spread * (1 - 3 / (4 * freedom - 1))) if spread else np.inf
