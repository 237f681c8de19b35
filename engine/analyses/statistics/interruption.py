"""What changed in a series at a known date, beyond its trend, its seasons and its own wandering."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.statistics.seasons import OVER_A_YEAR, Seasons, days_covered, seasons_of
from engine.analyses.statistics.serial import Timeline, serial_fit, straight_line
from engine.core.estimates import Estimate

CLEAR_BEND = 0.005
"""Strict, so that asking about the slope as well as the level adds few false alarms."""
FEWEST_FOR_A_SLOPE = 6


@dataclass(frozen=True, eq=False)
class Interruption:
    effect: Estimate
    """On average over the periods that were exposed."""
    bend: Estimate | None
    """The change in the slope, for each day, where that is clear."""
    slope: Estimate
    """For each day, before any bend."""
    expected: np.ndarray
    """For each period, what trend and season alone would give."""
    seasons: Seasons
    wanders: bool


def interruption(dates: pd.DatetimeIndex, timeline: Timeline, exposed: np.ndarray) -> Interruption:
    """`exposed` is 1 for the periods after the change, or for any others that had the treatment, and else 0."""
    base = np.column_stack([straight_line(timeline), exposed])
    seasons = seasons_of(dates, timeline, base)
    design = np.column_stack([base, seasons.columns])
    fit, span, bend = serial_fit(timeline, design), np.ptp(timeline.times), None
    effect, own = fit.estimate(2), [2]

    after = exposed > 0.5
    spare = len(dates) - design.shape[1]
    if (np.diff(after.astype(int)) >= 0).all() and min(after.sum(), (~after).sum(), spare) >= FEWEST_FOR_A_SLOPE:
        ramp = exposed * (timeline.times - timeline.times[after][0]) / span
        bent = serial_fit(timeline, wider := np.column_stack([design, ramp]))
        if (turn := bent.estimate(-1)).p < CLEAR_BEND:
            fit, design, own, bend = bent, wider, [2, -1], turn.mapped(lambda each: each / span)
            contrast = np.zeros(design.shape[1])
            contrast[own] = 1, ramp[after].mean()
            effect = fit.estimate(contrast)

    fitted = design @ fit.average
    # The level of a wandering series is not pinned down by its fit, so it is set by the values themselves.
    expected = (
        fitted - design[:, own] @ fit.average[own] + np.average(timeline.values - fitted, weights=timeline.weights)
    )
    return Interruption(effect, bend, fit.estimate(1).mapped(lambda each: each / span), expected, seasons, fit.wanders)


def on_other_causes(dates: pd.DatetimeIndex) -> str:
    """What a clear change at one date cannot be told from."""
    short = days_covered(dates) < OVER_A_YEAR
    unseen = ", and so is the time of year, which takes over a year of data to allow for" if short else ""
    return f"Anything else that changed at the same time is counted in too{unseen}."
