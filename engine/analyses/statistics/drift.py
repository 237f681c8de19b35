"""Correlation between dated columns that trend, follow the seasons or wander, and so line up by coincidence."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import scipy

from engine.analyses.statistics.clock import clock_of, moments
from engine.analyses.statistics.correlation import coefficients, correlation
from engine.analyses.statistics.seasons import beyond, weekly_columns, yearly_shapes
from engine.analyses.statistics.serial import FEWEST_PERIODS, Timeline, serial_fit, straight_line
from engine.core.estimates import ALPHA, Estimate
from engine.core.table import Table

MOST_LAGS = 7
MOST_TRENDS_TESTED = 30


@dataclass(frozen=True, eq=False)
class Drift:
    """The columns whose average at a date can be foretold from the dates before. Matrices are by pair of them."""

    means: pd.DataFrame
    clocks: list[str]
    """Those that only count time, such as the year."""
    governs: np.ndarray
    """Whether most of what the pair shares lies between dates, as opposed to among the rows of one date."""
    surprises: np.ndarray
    """The correlation of what could not be foretold."""
    periods: np.ndarray
    """How many independent periods that rests on."""

    def beyond(self, first: str, second: str) -> Estimate | None:
        """The link that is left without trend, season and wandering, if drift is what this pair's link rests on."""
        if first not in self.means or second not in self.means or {first, second} & set(self.clocks):
            return None
        place = (self.means.columns.get_loc(first), self.means.columns.get_loc(second))
        usable = self.governs[place] and self.periods[place] > 3 and np.isfinite(self.surprises[place])
        return correlation(self.surprises[place], self.periods[place]) if usable else None

    def widened(self, plain: Estimate, first: str, second: str) -> Estimate:
        """The coefficient with an interval for as few independent periods as the two series amount to (Bartlett)."""
        pair = self.means[[first, second]].dropna().to_numpy()
        pair = pair - pair.mean(axis=0)
        lags = np.fft.irfft(np.abs(np.fft.rfft(pair, 2 * len(pair), axis=0)) ** 2, axis=0)[: len(pair)]
        count = len(pair) / max(1, 1 + 2 * (lags[1:] / lags[0]).prod(axis=1).sum())
        wide = correlation(plain.value, max(count, 3.5))
        return replace(plain, low=min(plain.low, wide.low), high=max(plain.high, wide.high))

    def trend_p(self, first: str, second: str) -> float:
        """For a clock and a column that drifts, in either order: the p value of its trend."""
        timeline = Timeline.of(self.means[second if first in self.clocks else first].dropna())
        return serial_fit(timeline, straight_line(timeline)).estimate(1).p


def drift_of(numbers: pd.DataFrame, table: Table) -> Drift | None:
    """None unless the rows are dated, and at least two columns drift."""
    clock = clock_of(table)
    if clock is None or numbers.shape[1] < 2 or clock.count() < FEWEST_PERIODS:
        return None
    when = moments(clock[numbers.index].dropna())
    means = numbers.groupby(when).mean()
    means = means.loc[:, (means.count() >= FEWEST_PERIODS) & (means.max() > means.min())]
    if means.shape[1] < 2:
        return None
    dates, line = pd.DatetimeIndex(means.index), straight_line(Timeline.of(means.iloc[:, 0]))
    design, curve = line, line[:, 1:] ** 2
    for columns in (curve, weekly_columns(dates), *yearly_shapes(dates)[:4]):
        wider = np.column_stack([design, beyond(design, columns)])
        design = wider if len(dates) >= 1.5 * wider.shape[1] + 4 else design

    filled = means.interpolate(limit_direction="both").to_numpy()
    filled = (filled - filled.mean(axis=0)) / filled.std(axis=0)
    lags = int(np.clip(len(dates) // 25, 1, MOST_LAGS))
    basis = scipy.linalg.orth(design[lags:])
    surprises = np.column_stack([_surprises(column, lags, basis) for column in filled.T])
    surprises[means.isna().to_numpy()[lags:]] = np.nan
    spent = design.shape[1] - 1 + lags
    left, known = np.nanmean(surprises**2, axis=0), means.count().to_numpy() - lags
    freedom = np.maximum(known - spent - 1, 1)
    ratio = (1 - left) / spent / np.maximum(left / freedom, 1e-300)
    drifts = scipy.special.fdtrc(spent, freedom, np.maximum(ratio, 0)) < 2 * ALPHA
    if drifts.sum() < 2:
        return None

    means, surprises = means.loc[:, drifts], pd.DataFrame(surprises[:, drifts])
    steady = np.abs(filled[:, drifts].T @ line[:, 1]) > 0.9999 * np.sqrt(len(dates)) * np.linalg.norm(line[:, 1])
    clocks = [name for name, even in zip(means, steady, strict=True) if even or name == clock.name]
    r, pairs = coefficients(surprises, surprises)
    return Drift(means, clocks, _lies_between_dates(numbers.loc[when.index, means.columns], when), r, pairs - spent)


def _surprises(column: np.ndarray, lags: int, basis: np.ndarray) -> np.ndarray:
    """What is left of each value but the first few, once it is regressed on those before it and on the basis."""
    windows = np.lib.stride_tricks.sliding_window_view(column, lags + 1)
    windows = windows - basis @ (basis.T @ windows)
    return windows[:, -1] - windows[:, :-1] @ np.linalg.lstsq(windows[:, :-1], windows[:, -1])[0]


def _lies_between_dates(numbers: pd.DataFrame, when: pd.Series) -> np.ndarray:
    centred = numbers - numbers.mean()
    between = centred.groupby(when).transform("mean").fillna(0).to_numpy()
    within = (centred - between).fillna(0).to_numpy()
    return np.abs(between.T @ between) >= np.abs(within.T @ within)
