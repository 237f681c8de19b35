"""Forecasts a series by whichever of a few methods has done best on its own past.

The last origin is the end of the series, so the backtest and the real forecast are the same computation. That includes
the choice of method: each origin takes the one that had missed least by then, so the error that is reported comes from
values that had no part in the choice.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.series.methods import Method, repeating, smoothing, with_yearly_pattern
from engine.analyses.statistics.seasons import TWO_YEARS, YEAR, days_apart, days_covered
from engine.core.estimates import margin

MOST_ORIGINS = 365
FEWEST_ORIGINS = 3
ONLY_CHOOSING = 0.25
"""The part of the origins, the earliest, that is not scored, because too little is yet known to choose a method."""


@dataclass(frozen=True, eq=False)
class Forecast:
    estimate: np.ndarray
    low: np.ndarray
    high: np.ndarray
    method: str
    baselines: dict[str, float]
    """The mean absolute error of the naive methods: the seasonal one, where there is a season, and then no change."""
    seasonal: bool
    """Whether the history was long enough to try a seasonal pattern."""
    errors: np.ndarray
    unchanged_errors: np.ndarray
    """The forecast less what happened, by scored origin and step ahead: this way's, and that of no change."""

    @property
    def miss(self) -> float:
        return float(np.nanmean(np.abs(self.errors)))

    @property
    def origins(self) -> int:
        return int((~np.isnan(self.errors)).any(axis=1).sum())

    @property
    def steps_tested(self) -> int:
        return int((~np.isnan(self.errors)).any(axis=0).sum())


def forecast(
    values: np.ndarray,
    season: int,
    steps: int,
    dates: pd.DatetimeIndex | None = None,
    lengths: np.ndarray | None = None,
) -> Forecast:
    """`values` may have gaps, but not at either end. `dates` and `lengths` go on to the last step ahead.

    With `lengths`, it is the figure for each unit of length that is carried forward.
    """
    count = len(values)
    lengths = np.ones(count + steps) if lengths is None else lengths
    season = season if count >= season + max(FEWEST_ORIGINS, season // 3) else 1
    floor = 0 if np.nanmin(values) >= 0 else -np.inf
    filled = _bridged(values / lengths[:count], season)
    origins, methods = _candidates(filled, season, steps, dates)

    targets = origins[:, None] + np.arange(steps)
    actual = np.append(values, np.full(steps, np.nan))[targets]
    # A bridged value knows the one after it, so a forecast that starts from one would flatter the backtest.
    skipped = int(np.ceil(ONLY_CHOOSING * (len(origins) - 1)))
    if not np.isnan(actual[skipped:][~np.isnan(values[origins[skipped:] - 1])]).all():
        actual[np.isnan(values[origins - 1])] = np.nan
    paths = np.array([np.maximum(each.restored(each.paths), floor) * lengths[targets] for each in methods])
    chosen = _least_missed(np.abs(paths - actual), targets)
    own, best = paths[chosen, np.arange(len(origins))][skipped:], methods[chosen[-1]]
    actual, naive = actual[skipped:], paths[: 1 + (season > 1), skipped:]

    if best.logs:
        errors = np.log(np.where(own > 0, own, np.nan) / actual)
    else:
        errors = (own - actual) / lengths[targets[skipped:]]
    seen = np.sqrt(pd.DataFrame(errors**2).mean()).fillna(0).to_numpy()
    freedom = max(2, min(count - season, 2 * len(origins)) - 2)
    half = margin(np.maximum.accumulate(np.maximum(best.spread, seen)), freedom)
    estimate, low, high = (
        np.maximum(best.restored(best.paths[-1] + sign * half), floor) * lengths[count:] for sign in (0, -1, 1)
    )
    baselines = {
        each.name: float(np.nanmean(np.abs(path - actual))) for each, path in zip(methods, naive, strict=False)
    }
    return Forecast(estimate, low, high, best.name, baselines, season > 1, own - actual, naive[-1] - actual)


def _candidates(
    values: np.ndarray, season: int, steps: int, dates: pd.DatetimeIndex | None
) -> tuple[np.ndarray, list[Method]]:
    """The origins, and each method's forecasts from them: the naive ones first."""
    count = len(values)
    smooth_season = season > 1 and count >= 2 * season + max(FEWEST_ORIGINS, season // 2)
    first = max(count // 2, count - MOST_ORIGINS, 2 * season if smooth_season else season + (season > 1))
    yearly = dates is not None and days_apart(dates) < 20 and days_covered(dates[:count]) >= TWO_YEARS
    if yearly and dates is not None:
        first = max(first, int(dates.searchsorted(dates[0] + pd.Timedelta(days=int(YEAR)))))
    origins = np.arange(first, count + 1)

    lags = sorted({season, 1}, reverse=True)
    methods = [repeating(values, lag, drift, origins, steps) for drift in (False, True) for lag in lags]
    methods.append(smoothing(values, 1, False, origins, steps))
    if smooth_season:
        scales = (False, True) if values.min() > 0 else (False,)
        methods += [smoothing(values, season, logs, origins, steps) for logs in scales]
    if yearly and dates is not None:
        methods.append(with_yearly_pattern(values, dates, season if season <= 7 else 1, origins))
    return origins, methods


def _least_missed(misses: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For each origin, the method that had missed least over the periods before it. A tie goes to the simplest."""
    by_period = [np.bincount(targets.ravel() + 1, np.nan_to_num(each).ravel()) for each in misses]
    so_far = np.cumsum(by_period, axis=1)[:, targets[:, 0]]
    return np.argmax(so_far <= so_far.min(axis=0) + 1e-9 * so_far.max(axis=0), axis=0)


def _bridged(values: np.ndarray, season: int) -> np.ndarray:
    """Gaps filled along a straight line, plus what is usual for their place in the season."""
    series = pd.Series(values)
    level = series.rolling(season, center=True, min_periods=1).mean()
    usual = (series - level).groupby(np.arange(len(values)) % season).transform("mean").fillna(0)
    return series.fillna(((series - usual).interpolate() + usual).clip(lower=series.min())).to_numpy()
