"""A series taken apart into its trend, its weekly pattern and its yearly pattern."""

from dataclasses import dataclass, replace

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
from engine.analyses.statistics.serial import SerialFit, Timeline, independent, serial_fit, straight_line
from engine.core.estimates import ALPHA, HIGH, LOW, Estimate

IN_ORDER = [
    *pd.date_range("2024-01-01", periods=7).day_name(),
    *pd.date_range("2024-01-01", periods=12, freq="MS").month_name(),
    *("Q1", "Q2", "Q3", "Q4"),
]
ENOUGH_WHOLE_MONTHS = 2.8 * YEAR
"""With fewer days than this, months are cut in two to have enough of them."""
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

    timeline, seasonal = ground.timeline, np.zeros(len(dates))
    weekly = yearly = None
    if weekly_columns(dates).size:
        weekly = _pattern(timeline, np.column_stack([steady, beyond(steady, ground.seasons.yearly)]), dates.day_name())
        seasonal += _added(weekly, dates.day_name())
    if days_apart(dates) < 200 and days_covered(dates) >= TWO_YEARS:
        parts = "Q" + dates.quarter.astype(str) if days_apart(dates) > 45 else dates.month_name()
        yearly = _yearly(replace(timeline, values=timeline.values - seasonal), dates, steady, parts)
        seasonal += _added(yearly, parts)

    if ground.logs:
        added = values * (1 - np.exp(seasonal).mean() / np.exp(seasonal))
    else:
        added = pd.Series(seasonal - seasonal.mean(), dates)
    years = np.ptp(timeline.times) / YEAR
    slope = serial_fit(timeline, np.column_stack([line, ground.seasons.columns])).estimate(1)
    slope = slope.mapped(lambda change: np.expm1(min(change / years, 50)) if ground.logs else change / years)
    weekly, yearly = (_as_told(each, ground, relative) if each else None for each in (weekly, yearly))
    trend = _smoothed(values - added, timeline.times)
    return Seasonality(weekly, yearly, relative, added, trend, slope, ground.logs, steps.changes)


def _yearly(timeline: Timeline, dates: pd.DatetimeIndex, steady: np.ndarray, parts: pd.Index) -> Pattern | None:
    """From averages by month: day by day, a wandering series' months would be judged by their first and last days."""
    halves = days_covered(dates) < ENOUGH_WHOLE_MONTHS and days_apart(dates) < 10
    blocks = pd.factorize(2 * (12 * dates.year + dates.month) + (halves & (dates.day > 15)))[0]
    sizes = np.bincount(blocks, timeline.weights)
    columns = np.column_stack([timeline.times, timeline.values, waves(dates, 1), steady])
    means = pd.DataFrame(columns * timeline.weights[:, None]).groupby(blocks).sum().to_numpy() / sizes[:, None]
    coarse, smooth, base = Timeline(means[:, 0], means[:, 1], sizes / np.median(sizes)), means[:, 2:4], means[:, 4:]
    base = base[:, independent(base)]
    pattern = _pattern(coarse, base, parts[np.unique(blocks, return_index=True)[1]])
    if pattern is None or not (smooth := beyond(base, smooth)).size:
        return pattern
    # A gentle pattern is likelier to show as one wave than as twelve separate months.
    return replace(pattern, p=min(pattern.p, _p_beyond(serial_fit(coarse, np.column_stack([base, smooth])), base)))


def _pattern(timeline: Timeline, base: np.ndarray, parts: pd.Index) -> Pattern | None:
    """The effect of each part of the week or the year, on the timeline's scale."""
    columns = indicators(parts)
    spare = len(base) - base.shape[1] - columns.shape[1]
    if not columns.size or spare < SPARE_PERIODS or beyond(base, columns).shape != columns.shape:
        return None
    fit = serial_fit(timeline, np.column_stack([base, columns]))
    each = np.eye(columns.shape[1] + 1)[:, 1:]
    contrasts = np.column_stack([np.zeros((len(each), base.shape[1])), each - each.mean(axis=0)])
    estimates = [(one.value, one.low, one.high) for one in map(fit.estimate, contrasts)]
    effects = pd.DataFrame(estimates, np.unique(parts), ["effect", LOW, HIGH])
    return Pattern(effects.loc[[name for name in IN_ORDER if name in effects.index]], _p_beyond(fit, base))


def _p_beyond(fit: SerialFit, base: np.ndarray) -> float:
    return fit.joint_p(np.arange(base.shape[1], fit.coefficients.shape[1]))


def _added(pattern: Pattern | None, parts: pd.Index) -> np.ndarray | float:
    return pattern.effects["effect"][parts].to_numpy() if pattern and pattern.clear else 0.0


def _as_told(pattern: Pattern, ground: Groundwork, relative: bool) -> Pattern:
    effects = pattern.effects
    if ground.logs:
        return replace(pattern, effects=np.exp(effects) / np.exp(effects["effect"]).mean() - 1)
    return replace(pattern, effects=effects / ground.timeline.values.mean()) if relative else pattern


def _smoothed(values: pd.Series, times: np.ndarray) -> pd.Series:
    from statsmodels.nonparametric.smoothers_lowess import lowess

    part = min(1, max(0.2, 9 / len(values)))
    path = lowess(values.to_numpy(), times, frac=part, it=0, delta=np.ptp(times) / 100, return_sorted=False)
    return pd.Series(path, values.index)
