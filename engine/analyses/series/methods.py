"""Ways to carry a series forward. Each forecasts from many origins at once, from only the values before each."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from engine.analyses.statistics.seasons import indicators, waves
from engine.core.closures import public_holidays

# How fast the level, the trend and the season follow each surprise, and how fast the trend fades.
LEVELS = (0.02, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 1.0)
TRENDS = ((0, 0), (0.01, 1), (0.05, 1), (0.05, 0.97), (0.15, 0.97), (0.15, 0.9), (0.4, 0.9), (0.4, 0.8))
SEASONS = (0.05, 0.15, 0.3, 0.6)
YEARLY_WAVES = 10
STRIKING = 4
"""In standard deviations, how far a holiday must be from its season to be forecast for itself."""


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


def repeating(values: np.ndarray, lag: int, drift: bool, origins: np.ndarray, steps: int) -> Method:
    """Each value as it was one lag earlier, with or without the average change so far."""
    changes = values[lag:] - values[:-lag]
    growth = (changes.cumsum() / np.arange(1, len(changes) + 1))[origins - lag - 1] * drift
    rounds = np.arange(steps) // lag + 1
    paths = values[origins[:, None] - lag + np.arange(steps) % lag] + growth[:, None] * rounds
    spread = np.sqrt(np.mean((changes - growth[-1]) ** 2) * rounds * (1 + drift * rounds / len(changes)))
    name = "repeating the last value" if lag == 1 else "repeating the last season"
    return Method(name + (" plus the average change" if drift else ""), paths, spread)


def smoothing(values: np.ndarray, season: int, logs: bool, origins: np.ndarray, steps: int) -> Method:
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


def with_yearly_pattern(values: np.ndarray, dates: pd.DatetimeIndex, week: int, origins: np.ndarray) -> Method:
    """Smoothing, once the shape of the year is taken out. `dates` go on to the last step ahead.

    The shape is learned before the first origin for the backtest, and from all the values for the forecast itself.
    """
    logs, steps = bool(values.min() > 0), len(dates) - len(values)
    values = np.log(values) if logs else values

    def tried(origins: np.ndarray) -> Method:
        shape = _shape_of_year(values[: origins[0]], dates)
        plain = smoothing(values - shape[: len(values)], week, False, origins, steps)
        return replace(plain, paths=plain.paths + shape[origins[:, None] + np.arange(steps)])

    past, last = tried(origins), tried(origins[-1:])
    name = f"smoothing the recent level and trend, with a {'weekly and a ' if week > 1 else ''}yearly pattern"
    return Method(name, np.vstack([past.paths[:-1], last.paths]), last.spread, logs)


def _shape_of_year(values: np.ndarray, dates: pd.DatetimeIndex) -> np.ndarray:
    """For every date, what the time of year adds: waves, whole months and holidays, shrunk as far as fits best."""
    count = len(values)
    steady = np.column_stack([np.ones(len(dates)), np.arange(len(dates)) / count, indicators(dates.day_of_week)])
    months = (dates.month.to_numpy()[:, None] == np.arange(1, 13)).astype(float)
    yearly = np.column_stack([waves(dates, YEARLY_WAVES) / np.repeat(np.arange(1, YEARLY_WAVES + 1), 2), months / 2])

    def beyond_steady(columns: np.ndarray) -> np.ndarray:
        return columns - steady[:count] @ np.linalg.lstsq(steady[:count], columns)[0]

    # Ridge regression, its penalty chosen by generalised cross-validation.
    target = beyond_steady(values)
    left, sizes, right = np.linalg.svd(beyond_steady(yearly[:count]), full_matrices=False)
    kept = sizes**2 / (sizes**2 + np.logspace(-1, 4, 11)[:, None])
    misses = target - (kept * (left.T @ target)) @ left.T
    best = int(np.argmin((misses**2).sum(axis=1) / (count - kept.sum(axis=1) - 2) ** 2))
    shape = yearly @ right.T @ (kept[best] / np.maximum(sizes, 1e-9) * (left.T @ target))
    if (dates[1] - dates[0]).days < 7:
        rest = pd.Series(misses[best])
        rest = (rest - rest.rolling(15, center=True, min_periods=1).median()).to_numpy()
        limit = STRIKING * 1.48 * np.median(np.abs(rest))
        for holiday in {
            days.tobytes(): days for days in map(dates.isin, public_holidays(dates[0], dates[-1]).values())
        }.values():
            seen = rest[holiday[:count]]
            if len(seen) and (seen.min() > limit or seen.max() < -limit):
                shape, rest = shape + holiday * seen.mean(), rest - holiday[:count] * seen.mean()
    return shape
