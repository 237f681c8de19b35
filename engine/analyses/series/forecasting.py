"""Forecasts a series by whichever of a few methods would have done best on its own past.

Every method gives a forecast from each of many past origins using only the values before that origin. The last origin
is the end of the series, so the backtest and the real forecast are the same computation.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from engine.core.estimates import margin

MOST_ORIGINS = 240
FEWEST_ORIGINS = 3

# How fast the level, the trend and the season follow each surprise, and how fast the trend fades.
LEVELS = (0.02, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 1.0)
TRENDS = ((0, 0), (0.01, 1), (0.05, 1), (0.05, 0.97), (0.15, 0.97), (0.15, 0.9), (0.4, 0.9), (0.4, 0.8))
SEASONS = (0.05, 0.15, 0.3, 0.6)


@dataclass(frozen=True, eq=False)
class Method:
    name: str
    paths: np.ndarray
    """A row for each origin and a column for each step ahead."""
    spread: np.ndarray
    """The standard error of the last row, if the method's assumptions hold."""
    logs: bool = False

    def restored(self, values: np.ndarray) -> np.ndarray:
        return np.exp(np.minimum(values, 700)) if self.logs else values


@dataclass(frozen=True, eq=False)
class Forecast:
    estimate: np.ndarray
    low: np.ndarray
    high: np.ndarray
    method: str
    miss: float
    """The mean absolute error in the backtest."""
    baselines: dict[str, float]
    """The same for the naive methods: the seasonal one, where there is a season, and then no change."""
    origins: int
    steps_tested: int
    seasonal: bool
    """Whether the history was long enough to try a seasonal pattern."""
    errors: np.ndarray
    unchanged_errors: np.ndarray
    """The forecast less what happened, by origin and step ahead: this method's, and that of no change."""


def forecast(values: np.ndarray, season: int, steps: int) -> Forecast:
    """`values` may have gaps, but not at either end."""
    count = len(values)
    season = season if count >= season + max(FEWEST_ORIGINS, season // 3) else 1
    smooth_season = season > 1 and count >= 2 * season + max(FEWEST_ORIGINS, season // 2)
    first = max(count // 2, count - MOST_ORIGINS, 2 * season if smooth_season else season + (season > 1))
    origins = np.arange(first, count + 1)
    filled = _bridged(values, season)

    lags = sorted({season, 1}, reverse=True)
    methods = [_repeating(filled, lag, drift, origins, steps) for drift in (False, True) for lag in lags]
    methods.append(_smoothing(filled, 1, False, origins, steps))
    if smooth_season:
        methods += [
            _smoothing(filled, season, logs, origins, steps) for logs in (False, True)[: 1 + (filled.min() > 0)]
        ]

    actual = np.append(values, np.full(steps, np.nan))[origins[:, None] + np.arange(steps)]
    # A bridged value knows the one after it, so a forecast that starts from one would flatter the backtest.
    actual[np.isnan(values[origins - 1]) & (np.isnan(values[origins[:-1] - 1]).mean() < 1)] = np.nan
    misses = [float(np.nanmean(np.abs(method.restored(method.paths) - actual))) for method in methods]
    best = methods[int(np.argmin(misses))]

    errors = pd.DataFrame(best.paths - (np.log(actual) if best.logs else actual))
    seen = np.sqrt((errors**2).mean()).fillna(0).to_numpy()
    half = margin(
        np.maximum.accumulate(np.maximum(best.spread, seen)), max(2, min(count - season, 2 * len(origins)) - 2)
    )
    floor = 0 if filled.min() >= 0 else -np.inf
    estimate, low, high = (np.maximum(best.restored(best.paths[-1] + sign * half), floor) for sign in (0, -1, 1))
    baselines = {method.name: miss for method, miss in zip(methods[: len(lags)], misses, strict=False)}
    origins_tested, steps_tested = (int(errors.notna().any(axis=axis).sum()) for axis in (1, 0))
    tested = (origins_tested, steps_tested, season > 1)
    own, unchanged = (method.restored(method.paths) - actual for method in (best, methods[len(lags) - 1]))
    return Forecast(estimate, low, high, best.name, min(misses), baselines, *tested, own, unchanged)


def _bridged(values: np.ndarray, season: int) -> np.ndarray:
    """Gaps filled along a straight line, plus what is usual for their place in the season."""
    series = pd.Series(values)
    level = series.rolling(season, center=True, min_periods=1).mean()
    usual = (series - level).groupby(np.arange(len(values)) % season).transform("mean").fillna(0)
    return series.fillna((series - usual).interpolate() + usual).to_numpy()


def _repeating(values: np.ndarray, lag: int, drift: bool, origins: np.ndarray, steps: int) -> Method:
    """Each value as it was one lag earlier, with or without the average change so far."""
    changes = values[lag:] - values[:-lag]
    growth = (changes.cumsum() / np.arange(1, len(changes) + 1))[origins - lag - 1] * drift
    rounds = np.arange(steps) // lag + 1
    paths = values[origins[:, None] - lag + np.arange(steps) % lag] + growth[:, None] * rounds
    spread = np.sqrt(np.mean((changes - growth[-1]) ** 2) * rounds * (1 + drift * rounds / len(changes)))
    name = "repeating the last value" if lag == 1 else "repeating the last season"
    return Method(name + (" plus the average change" if drift else ""), paths, spread)


def _smoothing(values: np.ndarray, season: int, logs: bool, origins: np.ndarray, steps: int) -> Method:
    """Holt-Winters with a fading trend, run for a grid of rates at once; each origin takes the best so far."""
    values = np.log(values) if logs else values
    grid = [(a, a * b, (1 - a) * g, phi) for a, (b, phi), g in product(LEVELS, TRENDS, SEASONS if season > 1 else [0])]
    alpha, beta, gamma, phi = np.array(grid).T

    start = values[: 2 * season if season > 1 else min(origins[0], 10)]
    times = np.arange(len(start))
    slope = (start[season:] - start[:season]).mean() / season if season > 1 else np.polyfit(times, start, 1)[0]
    trend = slope * (phi > 0)
    level = start.mean() - trend * (len(start) + 1) / 2
    pattern = (start - start.mean() - slope * (times - times.mean())).reshape(-1, season).mean(axis=0)
    offsets = np.repeat(pattern[:, None], len(grid), axis=1)

    ahead, squares, paths = np.arange(steps), np.zeros(len(grid)), []
    for time, value in enumerate(values):
        surprise = value - (level + phi * trend + offsets[time % season])
        squares += surprise**2
        level, trend = level + phi * trend + alpha * surprise, phi * trend + beta * surprise
        offsets[time % season] += gamma * surprise
        if time + 1 >= origins[0]:
            k = squares.argmin()
            reach = np.cumsum(phi[k] ** (ahead + 1))
            paths.append(level[k] + reach * trend[k] + offsets[(time + 1 + ahead) % season, k])
    carried = alpha[k] + beta[k] * reach + gamma[k] * ((ahead + 1) % season == 0)
    variance = squares[k] / (len(values) - season - 2) * (1 + np.cumsum(carried**2) - carried**2)
    pattern_words = f", with a seasonal pattern{' that grows with the level' * logs}" if season > 1 else ""
    return Method(f"smoothing the recent level and trend{pattern_words}", np.array(paths), np.sqrt(variance), logs)
