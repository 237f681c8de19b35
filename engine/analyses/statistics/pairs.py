"""Measures many pairs of columns at once, and allows for how many were tried."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.analyses.statistics.correlation import (
    FEWEST_ROWS,
    association,
    chance,
    clustered_correlation,
    coefficients,
    correlation,
    rank_coefficient,
)
from engine.analyses.statistics.drift import MOST_TRENDS_TESTED, Drift, drift_of
from engine.analyses.statistics.units import Units
from engine.analyses.statistics.variables import complete, is_grouped
from engine.core.estimates import ALPHA, Estimate, holm

MOST_KEPT = 1000


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    rows: int
    estimate: Estimate
    """Its p value allows for all the pairs tried."""
    measure: str
    signed: bool
    beyond_drift: Estimate | None = None
    """Where both columns drift over time: the correlation that is left without that, which gives the p value."""


@dataclass(frozen=True, eq=False)
class Survey:
    pairs: list[Pair]
    """Up to `MOST_KEPT`: those beyond chance first, and the strongest of those first."""
    tried: int
    clear: int
    matrix: pd.DataFrame
    """Every pair's coefficient."""


def survey(variables: dict[str, pd.Series], focus: str | None, ranked: bool, seed: int, units: Units) -> Survey:
    """Every pair that can be measured, or only those with the focus."""
    names = pd.Index(list(variables))
    numbers = pd.DataFrame({name: each for name, each in variables.items() if not is_grouped(each)})
    numbers = numbers.rank() if ranked else numbers
    r, rows, p = (np.full((len(names), len(names)), np.nan) for _ in range(3))
    left = numbers if focus is None else numbers.filter([focus])
    if not left.empty:
        block = np.ix_(names.get_indexer(left.columns), names.get_indexer(numbers.columns))
        r[block], rows[block] = coefficients(left, numbers)
    wanted = np.triu(np.ones_like(r, bool), 1)
    if focus is not None:
        wanted = np.outer(names == focus, names != focus)

    clusters = units.clusters(units.table.frame.index)
    mixed = _with_groups(list(variables.values()), wanted, seed, clusters) if numbers.shape[1] < len(names) else {}
    for place, (estimate, _, count) in mixed.items():
        r[place], rows[place], p[place] = estimate.value, count, estimate.p
    i, j = np.nonzero(wanted & ~np.isnan(r))
    if ranked:
        for k in np.argsort(-np.abs(r[i, j]))[:MOST_KEPT]:
            if (i[k], j[k]) not in mixed and rows[i[k], j[k]] < len(numbers):
                r[i[k], j[k]] = rank_coefficient(numbers[names[i[k]]].to_numpy(), numbers[names[j[k]]].to_numpy())
    r[j, i] = r[i, j]
    robust = {}
    if clusters is not None:
        # Each takes a pass over the rows. The weaker ones that are left untested count as not clear.
        for k in np.argsort(-np.abs(r[i, j]))[:MOST_KEPT]:
            if (place := (i[k], j[k])) not in mixed:
                robust[place] = _clustered(numbers[names[i[k]]], numbers[names[j[k]]], ranked, clusters)
                p[place] = robust[place].p
    untested = chance(r[i, j], rows[i, j]) if clusters is None else 1
    p[i, j] = np.where(np.isnan(p[i, j]), untested, p[i, j])
    drift = drift_of(numbers, units.table)
    if drift:
        p[i, j] = _allowing_for(drift, names[i], names[j], r[i, j], p[i, j])
    corrected = holm(p[i, j])

    pairs = []
    for k in np.lexsort((-np.abs(r[i, j]), corrected >= ALPHA))[:MOST_KEPT]:
        place = (i[k], j[k])
        estimate, measure = (
            mixed[place][:2]
            if place in mixed
            else (
                robust.get(place) or correlation(r[place], rows[place], ranked),
                "rank correlation" if ranked else "r",
            )
        )
        estimate = Estimate(estimate.value, estimate.low, estimate.high, float(corrected[k]))
        pair = Pair(names[i[k]], names[j[k]], int(rows[place]), estimate, measure, place not in mixed)
        if drift and (beyond := drift.beyond(pair.first, pair.second)):
            pair = replace(pair, estimate=drift.widened(estimate, pair.first, pair.second), beyond_drift=beyond)
        pairs.append(pair)
    r[np.diag_indices_from(r)] = 1
    return Survey(pairs, len(i), int((corrected < ALPHA).sum()), pd.DataFrame(r, names, names))


def _allowing_for(drift: Drift, first: pd.Index, second: pd.Index, r: np.ndarray, p: np.ndarray) -> np.ndarray:
    """The pairs' p values, with those of two drifting columns replaced."""
    p, places = p.copy(), (drift.means.columns.get_indexer(first), drift.means.columns.get_indexer(second))
    both = (places[0] >= 0) & (places[1] >= 0)
    clocks = first.isin(drift.clocks).astype(int) + second.isin(drift.clocks)
    governed = both & (clocks == 0) & drift.governs[places]
    beyond = chance(drift.surprises[places], np.maximum(drift.periods[places], 3))
    p[governed] = np.nan_to_num(beyond, nan=1)[governed]
    # A link with time itself is a trend. The weaker ones that are left untested count as not clear.
    trends = np.flatnonzero(both & (clocks == 1))
    for rank, k in enumerate(trends[np.argsort(-np.abs(r[trends]))]):
        p[k] = max(p[k], drift.trend_p(first[k], second[k])) if rank < MOST_TRENDS_TESTED else 1
    return p


def _among(clusters: np.ndarray, kept: np.ndarray) -> np.ndarray:
    return clusters if kept.all() else pd.factorize(clusters[kept])[0]


def _clustered(first: pd.Series, second: pd.Series, ranked: bool, clusters: np.ndarray) -> Estimate:
    x, y = first.to_numpy(), second.to_numpy()
    both = ~np.isnan(x + y)
    if ranked and not both.all():
        x, y = (each.where(both).rank().to_numpy() for each in (first, second))
    return clustered_correlation(x[both], y[both], _among(clusters, both))


def _with_groups(
    variables: list[pd.Series], wanted: np.ndarray, seed: int, clusters: np.ndarray | None
) -> dict[tuple[int, int], tuple[Estimate, str, int]]:
    grouped = np.array([is_grouped(each) for each in variables])
    measured = {}
    for i, j in np.argwhere(wanted & (grouped | grouped[:, None])):
        (first, second), _ = complete(*sorted([variables[i], variables[j]], key=is_grouped))
        if len(first) >= FEWEST_ROWS and first.nunique() > 1 and second.nunique() > 1:
            own = (
                None if clusters is None else _among(clusters, (variables[i].notna() & variables[j].notna()).to_numpy())
            )
            measured[i, j] = (*association(first, second, seed, own), len(first))
    return measured
