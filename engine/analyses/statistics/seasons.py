"""The weekly and the yearly pattern of a dated series, as columns for a regression."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.statistics.serial import Timeline, independent, serial_fit
from engine.core.wording import listing

YEAR = 365.25
TWO_YEARS = 1.8 * YEAR
"""Nearly every part of the year has been seen twice."""
OVER_A_YEAR = 1.25 * YEAR
SPARE_PERIODS = 6


@dataclass(frozen=True, eq=False)
class Seasons:
    weekly: np.ndarray
    yearly: np.ndarray

    @property
    def columns(self) -> np.ndarray:
        return np.column_stack([self.weekly, self.yearly])

    def named(self, *also: str) -> str:
        """Such as "the trend, the day of the week and the time of year"."""
        own = {"the day of the week": self.weekly.size, "the time of year": self.yearly.size}
        return listing([*also, *(name for name, present in own.items() if present)])


def indicators(groups: pd.Index) -> np.ndarray:
    """A 0/1 column for each group but the first."""
    return (groups.to_numpy()[:, None] == np.unique(groups)[1:]).astype(float)


def waves(dates: pd.DatetimeIndex, count: int) -> np.ndarray:
    """Sines and cosines that repeat once a year, twice, and so on."""
    turns = (dates.day_of_year.to_numpy() - 0.5) / (365 + dates.is_leap_year)
    angles = 2 * np.pi * np.outer(turns, np.arange(1, count + 1))
    return np.stack([np.sin(angles), np.cos(angles)], axis=2).reshape(len(dates), -1)


def days_apart(dates: pd.DatetimeIndex) -> float:
    return float(np.median(np.diff(dates.to_numpy()) / np.timedelta64(1, "D")))


def days_covered(dates: pd.DatetimeIndex) -> float:
    return (dates[-1] - dates[0]).days + days_apart(dates)


def weekly_columns(dates: pd.DatetimeIndex) -> np.ndarray:
    daily = days_apart(dates) < 4 and len(dates) >= 15 and days_covered(dates) >= 14
    return indicators(dates.day_of_week) if daily else np.empty((len(dates), 0))


def yearly_shapes(dates: pd.DatetimeIndex) -> list[np.ndarray]:
    """The shapes of a year that these dates could show, the simplest first: smooth, or month by month."""
    apart, covered = days_apart(dates), days_covered(dates)
    if apart > 200 or covered < OVER_A_YEAR:
        return []
    if apart > 45:
        return [indicators(dates.quarter)] if covered >= TWO_YEARS else []
    smooth, months = [waves(dates, 1), waves(dates, 2)], indicators(dates.month)
    if covered < TWO_YEARS:
        return smooth
    if apart > 20:
        return [*smooth, months]
    return [*smooth, waves(dates, 4), months, np.column_stack([months, waves(dates, 2)]), waves(dates, 10)]


def beyond(design: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Those of the columns that add something to the design."""
    places = independent(np.column_stack([design, columns])) - design.shape[1]
    return columns[:, places[places >= 0]]


def seasons_of(dates: pd.Index, timeline: Timeline, design: np.ndarray) -> Seasons:
    """The patterns that earn their place beside the design, by the corrected Akaike criterion.

    One that would all but determine a column of the design is left out: it is what is being asked about.
    """
    none = np.empty((len(dates), 0))
    if not isinstance(dates, pd.DatetimeIndex):
        return Seasons(none, none)

    def usable(base: np.ndarray, columns: np.ndarray) -> bool:
        rest = base[:, 1:] - base[:, 1:].mean(axis=0)
        centred = columns - columns.mean(axis=0)
        left = rest - centred @ np.linalg.lstsq(centred, rest)[0]
        room = len(dates) - base.shape[1] - columns.shape[1] >= SPARE_PERIODS
        return room and bool((left.var(axis=0) > 0.05 * rest.var(axis=0)).all())

    def best(base: np.ndarray, shapes: list[np.ndarray]) -> np.ndarray:
        options = [none, *(beyond(base, shape) for shape in shapes if shape.size and usable(base, shape))]
        if len(options) == 1:
            return none
        noises = {
            serial_fit(timeline, np.column_stack([base, each]), roughly=True).likeliest for each in (none, options[-1])
        }

        def criterion(columns: np.ndarray) -> float:
            count, terms = len(dates), base.shape[1] + columns.shape[1] + 1
            fits = (timeline.factored(np.column_stack([base, columns]), noise) for noise in noises)
            # The constant's entry offsets the unknown start of a level that wanders for good.
            misfit = min(2 * count * np.log(r[-1, -1]) + 2 * np.log(r[0, 0]) + determinant for r, determinant in fits)
            return misfit + 2.5 * terms * count / (count - terms - 1)

        return min(options, key=criterion)

    weekly = best(design, [weekly_columns(dates)])
    return Seasons(weekly, best(np.column_stack([design, weekly]), yearly_shapes(dates)))
