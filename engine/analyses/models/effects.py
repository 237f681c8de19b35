"""Which way a column moves the predictions, and how the outcome itself differs along it."""

from collections.abc import Hashable
from dataclasses import dataclass
from enum import Enum, auto
from statistics import NormalDist

import numpy as np
import pandas as pd

from engine.analyses.models.codebook import Feature
from engine.analyses.models.problem import FEWEST_PEOPLE, Problem
from engine.analyses.models.quality import mean_and_error

BANDS = 6
FEWEST_ROWS_A_BAND = 5
# Of all the movement that shuffling the column causes, the part that its value alone must account for.
LEAST_OWN_EFFECT = 0.15
# A move against the main one counts once it is this large beside it.
REVERSAL = 0.3
FALSE_GAPS = 0.01
"""How often luck may open a gap between any two of a column's bands."""


class Shape(Enum):
    RISES = auto()
    FALLS = auto()
    PEAKS = auto()
    DIPS = auto()
    DIFFERS = auto()
    """Between categories, or between having a value and having none."""
    DEPENDS = auto()
    """On other columns: it has no direction of its own."""
    NONE = auto()
    """No effect that can be told from luck."""


@dataclass(frozen=True)
class Band:
    low: float
    high: float
    """The range of the feature's values: one code for a category, and NaN for the gaps."""
    level: float
    """The mean outcome of its rows, if `observed`. Otherwise a partial dependence, which is no rate of any rows."""


@dataclass(frozen=True)
class Effect:
    feature: Feature
    shape: Shape
    output: int = 0
    """The class whose chance is meant."""
    highest: Band | None = None
    lowest: Band | None = None


def effect_of(
    problem: Problem,
    column: str,
    rows: np.ndarray,
    donors: np.ndarray,
    before: np.ndarray,
    after: np.ndarray,
    weights: np.ndarray,
) -> Effect:
    """The partial dependence on a column, from predictions `before` and `after` the rows took it from the donors.

    Both are encoded rows. Of a date's parts, and of three or more classes, it describes the one that moves most.
    """
    curves = []
    for place in problem.places({column}):
        given = donors[:, place]
        own, bands = _bands(problem.features[place], rows[:, place], given)
        # What a row's other columns contribute averages out in every band; taking it away only removes noise.
        steadied = after - (before - _means(before, own, weights)[own])
        means, sizes = _means(steadied, bands, weights), np.bincount(bands, weights)
        variation = np.average((means - np.average(means, axis=0, weights=sizes)) ** 2, axis=0, weights=sizes)
        output = 1 if len(problem.classes) == 2 else int(variation.argmax())
        curve = pd.Series(given).groupby(bands).agg(["min", "max", "size"])
        curve["level"] = means[curve.index, output]
        curve["error"] = (steadied[:, output] - means[bands, output]).std() / np.sqrt(curve["size"])
        curves.append((variation[output], place, output, curve[curve["size"] >= FEWEST_ROWS_A_BAND]))
    variation, place, output, curve = max(curves, key=lambda each: each[0])
    feature = problem.features[place]
    moved = np.average((after - before)[:, output] ** 2, weights=weights) / 2
    if len(curve) < 2 or variation <= LEAST_OWN_EFFECT * moved:
        return Effect(feature, Shape.DEPENDS, output)
    if problem.classes:
        curve = curve.assign(level=curve["level"].clip(0, 1))
    return described(feature, output, curve)


def observed(problem: Problem, rows: np.ndarray, feature: Feature, output: int) -> Effect:
    """The outcome's own rate or mean in each band of these rows. A band of too few people is passed over."""
    cells = problem.x[rows, problem.features.index(feature)]
    truth, groups = problem.truth[rows, output], problem.groups[rows]
    spread, records = truth.std(), []
    for own in pd.Series(cells).groupby(_bands(feature, cells, cells[:0])[0]).indices.values():
        if len(pd.unique(problem.people[rows[own]])) >= FEWEST_PEOPLE:
            mean, error = mean_and_error(truth[own], pd.factorize(groups[own])[0], np.ones(len(own)))
            records.append((cells[own].min(), cells[own].max(), mean, max(error, spread / np.sqrt(len(own)))))
    if len(records) < 2:
        return Effect(feature, Shape.NONE, output)
    curve = pd.DataFrame(records, columns=["min", "max", "level", "error"])
    if feature.part in ("number", "date"):
        # The outer bands are left open: their far ends are single people's values.
        wide = curve["min"] < curve["max"]
        curve.loc[wide & (curve["min"] == curve["min"].min()), "min"] = -np.inf
        curve.loc[wide & (curve["max"] == curve["max"].max()), "max"] = np.inf
    top, bottom = curve.loc[list(_extremes(curve))].itertuples()
    sure = NormalDist().inv_cdf(1 - FALSE_GAPS / (len(curve) * (len(curve) - 1)))
    if top.level - bottom.level <= sure * np.hypot(top.error, bottom.error):
        return Effect(feature, Shape.DEPENDS, output)
    return described(feature, output, curve)


def _bands(feature: Feature, own: np.ndarray, given: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The band of each value, in the values' order, with the gaps last."""
    both = np.r_[own, given]
    edges = np.unique(both[~np.isnan(both)])
    if feature.part in ("number", "date") and len(edges) > BANDS:
        cuts = np.nanquantile(both, np.linspace(0, 1, BANDS + 1), method="lower")
        # A value that fills many rows, such as zero, is a band by itself.
        tied = cuts[1:][np.diff(cuts) == 0]
        edges = np.unique(np.r_[cuts[1:], np.nextafter(tied, -np.inf)])
    bands = np.asarray(edges.searchsorted(both))
    return bands[: len(own)], bands[len(own) :]


def _means(values: np.ndarray, bands: np.ndarray, weights: np.ndarray) -> np.ndarray:
    sums = np.column_stack([np.bincount(bands, weights * column) for column in values.T])
    return sums / np.bincount(bands, weights).clip(min=1e-12)[:, None]


def described(feature: Feature, output: int, curve: pd.DataFrame) -> Effect:
    """The shape of a curve that has, for each band in order, its `min`, `max`, `level` and `error`."""
    known = curve.dropna()
    whole, within = (np.ptp(each["level"]) if len(each) else 0 for each in (curve, known))
    if feature.part not in ("number", "date") or within < whole / 2:
        shape = Shape.DIFFERS
    else:
        curve, levels = known, known["level"].to_numpy()
        rise, fall = (levels - np.minimum.accumulate(levels)).max(), (np.maximum.accumulate(levels) - levels).max()
        end_to_end = {levels.argmin(), levels.argmax()} == {0, len(levels) - 1}
        if end_to_end or min(rise, fall) < max(REVERSAL * within, 3 * curve["error"].median()):
            shape = Shape.RISES if rise > fall else Shape.FALLS
        else:
            ends = (levels[0] + levels[-1]) / 2
            shape = Shape.PEAKS if levels.max() - ends > ends - levels.min() else Shape.DIPS
    top, bottom = _extremes(curve)
    if top == bottom:
        return Effect(feature, Shape.DEPENDS, output)
    highest, lowest = (Band(*map(float, curve.loc[at, ["min", "max", "level"]])) for at in (top, bottom))
    return Effect(feature, shape, output, highest, lowest)


def _extremes(curve: pd.DataFrame) -> tuple[Hashable, Hashable]:
    """The highest and the lowest band. One of few rows must stand out by more than its noise to be named."""
    return (curve["level"] - curve["error"]).idxmax(), (curve["level"] + curve["error"]).idxmin()
