"""A series taken apart into its trend, its weekly pattern and its yearly pattern."""

import calendar as english
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.series.change_points import FEWEST_PERIODS, Change, stretches
from engine.analyses.series.groundwork import Groundwork, groundwork
from engine.analyses.statistics.seasons import (
    SPARE_PERIODS,
    TWO_YEARS,
    YEAR,
    beyond,
    days_apart,
    days_covered,
    indicators,
    waves,
    weekly_columns,
)
from engine.analyses.statistics.serial import SerialFit, serial_fit, straight_line
from engine.core.estimates import ALPHA, HIGH, LOW, Estimate

EACH_PATTERN = ALPHA / 3
"""The p value that a pattern must beat: there are two, and the yearly one is tried in two shapes."""


@dataclass(frozen=True, eq=False)
class Pattern:
    effects: pd.DataFrame
    """For each weekday, month or quarter by name: its `effect` against the average one, and the interval."""
    p: float

    @property
    def clear(self) -> bool:
        return self.p < EACH_PATTERN


@dataclass(frozen=True, eq=False)
class Seasonality:
    weekly: Pattern | None
    yearly: Pattern | None
    """None where the series is too short or too coarse to show one."""
    relative: bool
    """Whether the effects are fractions of the level. For a series that goes below zero they are amounts."""
    seasonal: pd.Series
    """What the clear patterns add to each period's figure, in its own unit. All zero if there are none."""
    trend: pd.Series
    """The smooth path of the rest."""
    slope: Estimate
    """The change in a year, in the figure's unit or, where it `compounds`, as a fraction."""
    compounds: bool
    changes: list[Change]


def seasonality(values: pd.Series, weights: pd.Series | None = None) -> Seasonality | None:
    """From figures indexed by the dates on which their periods start. None if they are too few, or all the same."""
    values = values.dropna()
    if len(values) < FEWEST_PERIODS or values.nunique() < 2:
        return None
    ground = groundwork(values, None if weights is None else weights[values.index])
    # A lasting step would otherwise be shared out among the months in which it fell.
    steps = stretches(ground, values)
    line, dates = straight_line(ground.timeline), ground.dates
    steady = np.column_stack([line, beyond(line, steps.columns)])
    relative = bool(values.min() >= 0)

    weekdays = beyond(steady, weekly_columns(dates))
    weekly = yearly = None
    if weekdays.size:
        base = np.column_stack([steady, ground.seasons.yearly])
        weekly = _pattern(ground, base, dates.day_of_week, list(english.day_abbr), relative)
    base = np.column_stack([steady, weekdays]) if weekly and weekly.clear else steady
    apart, shape = days_apart(dates), np.empty((len(dates), 0))
    if apart < 200 and days_covered(dates) >= TWO_YEARS:
        parts, names = (
            (dates.quarter, ["", "Q1", "Q2", "Q3", "Q4"]) if apart > 45 else (dates.month, english.month_abbr)
        )
        smooth = beyond(base, waves(dates, 1))
        yearly = _pattern(ground, base, parts, list(names), relative, smooth)
        if yearly and yearly.clear:
            shape = ground.seasons.yearly if ground.seasons.yearly.size else indicators(parts)

    patterns = np.column_stack([base[:, steady.shape[1] :], beyond(base, shape)])
    seasonal = patterns @ serial_fit(ground.timeline, np.column_stack([steady, patterns])).average[steady.shape[1] :]
    factors = np.exp(seasonal) / np.exp(seasonal).mean() if ground.logs else None
    added = values * (1 - 1 / factors) if factors is not None else pd.Series(seasonal - seasonal.mean(), dates)
    years = np.ptp(ground.timeline.times) / YEAR
    slope = serial_fit(ground.timeline, np.column_stack([line, patterns])).estimate(1)
    slope = slope.mapped(lambda change: np.expm1(min(change / years, 50)) if ground.logs else change / years)
    trend = _smoothed(values - added, ground.timeline.times)
    return Seasonality(weekly, yearly, relative, added, trend, slope, ground.logs, steps.changes)


def _pattern(
    ground: Groundwork,
    base: np.ndarray,
    parts: pd.Index,
    names: list[str],
    relative: bool,
    smooth: np.ndarray | None = None,
) -> Pattern | None:
    """The effect of each part of the week or the year. A gentle pattern is likelier to show in the `smooth` shape."""
    columns = indicators(parts)
    design = np.column_stack([base, columns])
    if (
        beyond(base, columns).shape != columns.shape
        or len(design) - design.shape[1] < SPARE_PERIODS
        or not columns.size
    ):
        return None
    fit = serial_fit(ground.timeline, design)
    p = _p_beyond(fit, base)
    if smooth is not None and smooth.size:
        p = min(p, _p_beyond(serial_fit(ground.timeline, np.column_stack([base, smooth])), base))

    each = np.eye(columns.shape[1] + 1)[:, 1:]
    contrasts = np.column_stack([np.zeros((len(each), base.shape[1])), each - each.mean(axis=0)])
    estimates = [fit.estimate(contrast) for contrast in contrasts]
    effects = pd.DataFrame(
        [(one.value, one.low, one.high) for one in estimates],
        [names[part] for part in np.unique(parts)],
        ["effect", LOW, HIGH],
    )
    if ground.logs:
        return Pattern(np.exp(effects) / np.exp(effects["effect"]).mean() - 1, p)
    return Pattern(effects / ground.timeline.values.mean() if relative else effects, p)


def _p_beyond(fit: SerialFit, base: np.ndarray) -> float:
    return fit.joint_p(np.arange(base.shape[1], fit.coefficients.shape[1]))


def _smoothed(values: pd.Series, times: np.ndarray) -> pd.Series:
    from statsmodels.nonparametric.smoothers_lowess import lowess

    part = min(1, max(0.2, 9 / len(values)))
    path = lowess(values.to_numpy(), times, frac=part, it=0, delta=np.ptp(times) / 100, return_sorted=False)
    return pd.Series(path, values.index)
