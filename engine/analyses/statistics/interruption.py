"""What changed in a series at a known date, beyond its trend, its seasons and its own wandering."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.statistics.seasons import OVER_A_YEAR, Seasons, days_covered, seasons_of
from engine.analyses.statistics.serial import Timeline, serial_fit, straight_line
from engine.core.estimates import ALPHA, Estimate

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


def interruption(dates: pd.DatetimeIndex, timeline: Timeline, exposed: np.ndarray) -> Interruption:
    """`exposed` is 1 for the periods after the change, or for any others that had the treatment, and else 0."""
    base = np.column_stack([straight_line(timeline), exposed])
    seasons = seasons_of(dates, timeline, base)
    design, span = np.column_stack([base, seasons.columns]), np.ptp(timeline.times)
    after, own, bend = exposed > 0.5, [2], None
    spare = len(dates) - design.shape[1]
    once = (np.diff(after.astype(int)) >= 0).all()
    if once and min(after.sum(), (~after).sum(), spare - 2) >= FEWEST_FOR_A_SLOPE:
        # Growth that speeds up smoothly differs before and after any date, so a bend must beat a curve.
        ramp, curve = exposed * (timeline.times - timeline.times[after][0]) / span, base[:, 1] ** 2
        both = serial_fit(timeline, np.column_stack([design, curve, ramp]))
        bent = both.estimate(-1).p < CLEAR_BEND
        curved = (both if bent else serial_fit(timeline, np.column_stack([design, curve]))).estimate(design.shape[1])
        design = np.column_stack([design, curve]) if curved.p < (CLEAR_BEND if bent else ALPHA) else design
        if bent:
            design, own = np.column_stack([design, ramp]), [2, -1]
    fit = serial_fit(timeline, design)
    contrast = np.zeros(design.shape[1])
    contrast[own] = design[after][:, own].mean(axis=0) / exposed[after].mean()
    effect = fit.estimate(contrast)
    if len(own) > 1:
        bend = fit.estimate(-1).mapped(lambda each: each / span)

    fitted = design @ fit.average
    # The level of a wandering series is not pinned down by its fit, so it is set by the values themselves.
    expected = (
        fitted - design[:, own] @ fit.average[own] + np.average(timeline.values - fitted, weights=timeline.weights)
    )
    return Interruption(effect, bend, fit.estimate(1).mapped(lambda each: each / span), expected, seasons)


def on_other_causes(dates: pd.DatetimeIndex) -> str:
    """What a clear change at one date cannot be told from."""
    short = days_covered(dates) < OVER_A_YEAR
    unseen = ", and so is the time of year, which takes over a year of data to allow for" if short else ""
    return f"Anything else that changed at the same time is counted in too{unseen}."
