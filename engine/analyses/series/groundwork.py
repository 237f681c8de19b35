"""A series made ready to be searched: on the scale that suits it, with its seasons known and its spikes cut down."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.analyses.statistics.seasons import Seasons, beyond, seasons_of, weekly_columns, yearly_shapes
from engine.analyses.statistics.serial import Timeline, serial_fit, straight_line

CLEARLY_BETTER = 3
"""The gain in log likelihood that it takes to prefer logarithms."""
SPIKE = 3.5
"""In standard deviations."""
NEIGHBOURS = 7


@dataclass(frozen=True, eq=False)
class Groundwork:
    dates: pd.DatetimeIndex
    timeline: Timeline
    """The values with their spikes cut down, as logarithms if `logs`."""
    logs: bool
    seasons: Seasons
    seasonal: np.ndarray
    """What the seasons add to each value of the timeline."""

    def restored(self, values: np.ndarray) -> np.ndarray:
        return np.exp(values) if self.logs else values


def robust_spread(values: np.ndarray) -> float:
    """The standard deviation of a bell curve with the same median distance from zero."""
    return 1.4826 * float(np.nanmedian(np.abs(values)))


def groundwork(values: pd.Series, weights: pd.Series | None = None, *, yearly: bool = True) -> Groundwork:
    """From figures in order and without gaps, indexed by their dates. `weights` are the rows behind each average."""
    dates, plain = pd.DatetimeIndex(values.index), Timeline.of(values, weights)
    line = straight_line(plain)
    design = line
    for columns in (weekly_columns(dates), *(yearly_shapes(dates)[:4] if yearly else ())):
        wider = np.column_stack([design, beyond(design, columns)])
        design = wider if len(dates) >= 2 * wider.shape[1] + 4 else design

    options = [plain]
    if plain.values.min() >= 0 and (low := np.quantile(plain.values, 0.03, method="lower")) > 0:
        options.append(replace(plain, values=np.log(np.where(plain.values > 0, plain.values, low / 2))))
    tamed = [_without_spikes(each, design) for each in options]
    scores = [serial_fit(each, design, roughly=True).likelihood for each in tamed]
    # The Jacobian puts the likelihood of the logarithms on the scale of the values.
    logs = (
        len(tamed) > 1
        and scores[1] - (len(dates) - design.shape[1]) * tamed[1].values.mean() > scores[0] + CLEARLY_BETTER
    )
    timeline = tamed[int(logs)]

    seasons = seasons_of(dates, timeline, line) if yearly else Seasons(design[:, 2:], np.empty((len(dates), 0)))
    seasonal = (
        seasons.columns @ serial_fit(timeline, np.column_stack([line, seasons.columns]), roughly=True).average[2:]
    )
    return Groundwork(dates, timeline, bool(logs), seasons, seasonal - seasonal.mean())


def _without_spikes(timeline: Timeline, design: np.ndarray) -> Timeline:
    """A running median follows a lasting step, so only what is brief is cut down."""
    tamed, roots = timeline.values, np.sqrt(timeline.weights)
    for _ in range(3):
        rest = timeline.values - design @ np.linalg.lstsq(design, tamed)[0]
        level = pd.Series(rest).rolling(NEIGHBOURS, center=True, min_periods=1).median().to_numpy()
        limit = SPIKE * robust_spread(np.diff(rest) * np.minimum(roots[1:], roots[:-1])) / np.sqrt(2) / roots
        if (np.diff(timeline.values) == 0).mean() > 0.3:
            # Small counts are mostly equal, and their ordinary steps are not spikes.
            limit = np.maximum(limit, SPIKE * rest.std())
        tamed = timeline.values - (rest - level) + np.clip(rest - level, -limit, limit)
    return replace(timeline, values=tamed)
