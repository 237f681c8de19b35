"""Screens many short series at once for a trend, a step or a brief excursion."""

from dataclasses import dataclass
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


def shapes_for(count: int) -> list[Shape]:
    steps = [Shape("step", start, count) for start in range(SHORTEST_LEVEL, count - SHORTEST_LEVEL + 1)]
    widths = range(1, LONGEST_EXCURSION + 1) if count >= 12 else (1,)
    excursions = [Shape("excursion", start, start + width) for width in widths for start in range(count - width + 1)]
    return [Shape("trend", 0, count), *steps, *excursions]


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
    shapes = shapes_for(count := values.shape[1])
    templates = np.array([shape.template(count) for shape in shapes]).T
    total = weights.sum(axis=1, keepdims=True)
    centred = np.where(weights > 0, values - divided((weights * values).sum(axis=1, keepdims=True), total), 0)
    means = divided(weights @ templates, total)
    spreads = weights @ templates**2 - total * means**2
    products = (weights * centred) @ templates
    explained = divided(products**2, np.where(spreads > 1e-9 * total, spreads, 0))
    best = np.argmax(explained * [1 if each.kind == "trend" else STEP_HANDICAP for each in shapes], axis=1)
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
    lengths = np.array([shapes[each].stop - shapes[each].start for each in best])
    widening = np.minimum((1 + carried) / (1 - carried), 1 + (lengths - 1) * carried)
    t = np.sqrt(divided(explained[series, best], variance * widening))
    kinds = [each.kind for each in shapes]
    tries = np.array([3 * kinds.count(kinds[each]) for each in best])
    p = np.minimum(1, 2 * scipy.special.stdtr(freedom, -t) * tries)
    return Fits([shapes[each] for each in best], p, explained[series, best], residuals)
