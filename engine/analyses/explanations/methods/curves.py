"""The outputs as one feature runs through its values."""

import numpy as np

from engine.analyses.explanations.methods.probe import Probe

POINTS = 20
MOST_CATEGORIES = 12
# The few wildest values would leave the rest of a curve no room.
ENDS = 0.01


def grid_of(probe: Probe, feature: int, points: int = POINTS) -> np.ndarray:
    """Values that the pool really has: evenly spaced in rank, or a category's commonest. Gaps are left out."""
    cells = probe.pool[:, feature]
    cells = cells[~np.isnan(cells)]
    values, counts = np.unique(cells, return_counts=True)
    if probe.named[feature]:
        return values[np.argsort(-counts, kind="stable")[: min(points, MOST_CATEGORIES)]]
    if len(values) <= points:
        return values
    ends = max(ENDS, 0.3 / points)
    # The ranks of the distinct values serve where one value, such as zero, fills most rows.
    grids = (
        np.unique(np.quantile(each, np.linspace(ends, 1 - ends, points), method="nearest")) for each in (cells, values)
    )
    return next(grid for grid in grids if len(grid) > points // 2)


def given(probe: Probe, features: list[int], values: np.ndarray) -> np.ndarray:
    """The outputs by row, setting and output, for `values` by row (or for all), setting and feature."""
    shape = (len(probe.x), values.shape[-2])
    rows = np.repeat(np.arange(shape[0]), shape[1])
    cells = np.broadcast_to(values, (*shape, len(features))).reshape(len(rows), -1)

    def copies(at: np.ndarray) -> np.ndarray:
        x = probe.x[rows[at]]
        x[:, features] = cells[at]
        return x

    return probe.run(rows, copies).reshape(*shape, -1)


def individual(probe: Probe, feature: int, grid: np.ndarray) -> np.ndarray:
    """Each row's own curve (ICE), by row, value and output. Their mean is the partial dependence."""
    return given(probe, [feature], grid[:, None])


def accumulated(probe: Probe, feature: int, grid: np.ndarray) -> np.ndarray:
    """Accumulated local effects (Apley and Zhu, 2020) by value and output, at the level of the rows' own outputs.

    A row moves only across the stretch of the grid that it lies in, so the predictor meets no unlikely rows.
    """
    own = probe.x[:, feature]
    inside = (own >= grid[0]) & (own <= grid[-1])
    stretch = grid.searchsorted(own).clip(1, len(grid) - 1) - 1
    found = given(probe, [feature], np.column_stack([grid[stretch], grid[stretch + 1], own])[..., None])[inside]
    stretch = stretch[inside]
    sizes = np.bincount(stretch, minlength=len(grid) - 1)
    steps = np.zeros((len(grid), found.shape[-1]))
    np.add.at(steps, stretch + 1, (found[:, 1] - found[:, 0]) / sizes[stretch, None])
    curve = steps.cumsum(axis=0)
    centre = [np.interp(own[inside], grid, column).mean() for column in curve.T]
    return curve - centre + found[:, 2].mean(axis=0)
