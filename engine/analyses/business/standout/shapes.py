"""Screens many short series at once for a trend, a step or a brief excursion."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
import scipy

from engine.analyses.business.why.ledger import divided

SHORTEST_LEVEL = 3
LONGEST_EXCURSION = 3
MANY_SERIES = 4
STEP_HANDICAP = 0.95
"""A step has a date to choose, so it must fit better than a straight line to be preferred."""


@dataclass(frozen=True)
class Shape:
    kind: Literal["trend", "step", "excursion"]
    start: int
    stop: int

    def template(self, count: int) -> np.ndarray:
        places = np.arange(count)
        return places / count if self.kind == "trend" else ((places >= self.start) & (places < self.stop)).astype(float)


@dataclass(frozen=True, eq=False)
class _Catalogue:
    """Every shape for a series of one length, and an entry for each in the arrays."""

    shapes: list[Shape]
    templates: np.ndarray
    handicaps: np.ndarray
    lengths: np.ndarray
    tries: np.ndarray
    """Each of the three kinds gets a third of the allowance, shared among its shapes."""


@lru_cache(4)
def _catalogue(count: int) -> _Catalogue:
    steps = [Shape("step", start, count) for start in range(SHORTEST_LEVEL, count - SHORTEST_LEVEL + 1)]
    widths = range(1, LONGEST_EXCURSION + 1) if count >= 12 else (1,)
    excursions = [Shape("excursion", start, start + width) for width in widths for start in range(count - width + 1)]
    shapes = [Shape("trend", 0, count), *steps, *excursions]
    sizes = [1, len(steps), len(excursions)]
    return _Catalogue(
        shapes,
        np.array([shape.template(count) for shape in shapes]).T,
        np.repeat([1, STEP_HANDICAP, STEP_HANDICAP], sizes),
        np.array([shape.stop - shape.start for shape in shapes]),
        3 * np.repeat(sizes, sizes),
    )


@dataclass(frozen=True, eq=False)
class Fits:
    """For each series, the shape that fits it best."""

    shapes: list[Shape]
    p: np.ndarray
    """Allowing for the choice of shape and of its dates, but not for the number of series."""
    explained: np.ndarray
    """The weighted sum of squares."""
    residuals: np.ndarray


def best_shapes(values: np.ndarray, weights: np.ndarray, floor: np.ndarray | float, spent: int = 0) -> Fits:
    """Weighted least squares of each row of `values` on each shape. A weight of 0 marks a gap.

    The noise is that of the series' own residuals, widened where they run in streaks, and never below `floor`: the
    variance that sampling alone gives a value of weight 1. `spent` is the degrees of freedom already taken out.
    """
    count = values.shape[1]
    catalogue = _catalogue(count)
    templates = catalogue.templates
    total = weights.sum(axis=1, keepdims=True)
    centred = np.where(weights > 0, values - divided((weights * values).sum(axis=1, keepdims=True), total), 0)
    means = divided(weights @ templates, total)
    spreads = weights @ templates**2 - total * means**2
    products = (weights * centred) @ templates
    explained = divided(products**2, np.where(spreads > 1e-9 * total, spreads, 0))
    best = np.argmax(explained * catalogue.handicaps, axis=1)
    series = np.arange(len(values))
    slopes = divided(products[series, best], spreads[series, best])
    residuals = np.where(weights > 0, centred - slopes[:, None] * (templates.T[best] - means[series, best][:, None]), 0)

    scaled = residuals * np.sqrt(weights)
    freedom = np.maximum((weights > 0).sum(axis=1) - 2 - spent, 1)
    variance = np.maximum((scaled**2).sum(axis=1) / freedom, np.maximum(floor, 1e-12 * (weights * centred**2).mean(1)))
    if len(values) >= MANY_SERIES and np.any(floor):
        # Segments of one table are about equally noisy, so a quiet one is judged by the others, and more surely.
        variance, freedom = np.maximum(variance, np.median(variance)), 2 * freedom
    carried = divided((scaled[:, 1:] * scaled[:, :-1]).sum(axis=1), (scaled**2).sum(axis=1))
    carried = np.clip(carried + (2 + 3 * carried) / count, 0, 0.95)  # A fitted shape hides some of the streaks.
    widening = np.minimum((1 + carried) / (1 - carried), 1 + (catalogue.lengths[best] - 1) * carried)
    t = np.sqrt(divided(explained[series, best], variance * widening))
    p = np.minimum(1, 2 * scipy.special.stdtr(freedom, -t) * catalogue.tries[best])
    return Fits([catalogue.shapes[each] for each in best], p, explained[series, best], residuals)
