"""The periods whose figure is far from what their weekday, their season and their neighbours would suggest."""

import warnings

import numpy as np
import pandas as pd
import scipy

from engine.analyses.patterns.outliers.oddness import FALSE_ALARM, limit, oddness
from engine.analyses.series.groundwork import Groundwork, groundwork, robust_spread
from engine.analyses.statistics.seasons import days_apart
from engine.core.closures import public_holidays

FEWEST_PERIODS = 14
SHOWS_ITS_TAILS = 150
REACHES = (4, 14)
"""How many periods on each side may tell the level. The one that foretells the series better is taken."""


def unusual_periods(values: pd.Series, rows: pd.Series | None = None, *, shares: bool = False) -> pd.DataFrame:
    """From figures without gaps, indexed by their dates. `rows` are those behind each figure, if it is an average.

    For each period: the `expected` figure, the `score` of the miss in standard deviations, whether it is `unusual`,
    and whether it is instead `regular`: as far out, but so every year or every month.
    """
    dates = pd.DatetimeIndex(values.index)
    daily = days_apart(dates) < 4
    # The neighbouring days follow the time of year more closely than any fitted pattern.
    ground = groundwork(values, rows, yearly=not daily)
    actual, sizes = values.to_numpy(float), np.sqrt(ground.timeline.weights)
    expected, before, after = _expectations(ground)
    spread = _spread(actual - expected, expected, sizes)
    misses, bound = (actual - expected) / spread, limit(len(actual), 1)
    # Holidays would make the tails look so long that an outage as deep as one passed for chance.
    recurs = _recurs(dates, misses, bound) if daily else np.zeros(len(actual), bool)
    scores = np.where(recurs, misses, _scores(np.where(recurs, np.nan, misses)))
    far = np.abs(scores) > bound

    # Next to a lasting step, a period differs from one side only. At either end there is only one.
    for side, other in ((before, after), (after, before)):
        miss = (actual - side) / spread * np.sign(scores)
        alone = np.abs(_scores((actual - side) / spread)) > bound
        far &= np.isnan(side) | (miss > bound / 2) & (alone | ~np.isnan(other))
    if shares and rows is not None:
        rate = _local_mean(actual, rows.to_numpy(float))
        far &= _is_rare(
            scipy.stats.binom(rows.astype(int), rate.clip(1e-9, 1 - 1e-9)), np.round(actual * rows.to_numpy())
        )
    elif rows is None and actual.min() >= 0 and (actual % 1 == 0).all() and np.median(actual) < 20:
        far &= _is_rare(scipy.stats.poisson(np.maximum(expected, _local_mean(actual, np.ones(len(actual))))), actual)
    found = {"expected": expected, "score": scores, "unusual": far & ~recurs, "regular": far & recurs}
    return pd.DataFrame(found, dates)


def _scores(misses: np.ndarray) -> np.ndarray:
    """A long series shows how long its tails are. A short one is taken to have a bell curve's."""
    if len(misses) >= SHOWS_ITS_TAILS:
        return oddness(misses)
    rough = robust_spread(misses)
    ordinary = misses[np.abs(misses) <= 4 * rough]
    return np.nan_to_num(misses / np.sqrt(np.mean(ordinary**2))) if rough > 1e-3 else oddness(misses)


def _expectations(ground: Groundwork) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each period's figure going by the periods on both sides of it, by those before, and by those after."""
    timeline = ground.timeline
    rest = timeline.values - ground.seasonal
    known = ground.seasonal + np.polyval(np.polyfit(timeline.times, rest, 1), timeline.times)
    rest, most = timeline.values - known, min(REACHES[-1], len(rest) // 3)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(rest, most, constant_values=np.nan), 2 * most + 1)
    offsets = np.arange(-most, most + 1)

    def median(chosen: np.ndarray) -> np.ndarray:
        with warnings.catch_warnings(action="ignore"):  # The first period has none before it.
            levels = np.nanmedian(windows[:, chosen], axis=1)
        return np.where((~np.isnan(windows[:, chosen])).sum(axis=1) >= 3, levels, np.nan)

    near, wide = (median((offsets != 0) & (np.abs(offsets) <= reach)) for reach in REACHES)
    level = near if robust_spread(rest - near) < 0.8 * robust_spread(rest - wide) else wide
    both, before, after = (ground.restored(known + each) for each in (level, median(offsets < 0), median(offsets > 0)))
    return both, before, after


def _spread(misses: np.ndarray, expected: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The usual miss for each period: constant, or growing with the expected figure as a count's or a price's does."""
    typical = float(np.mean(np.abs(expected))) or 1.0
    level = np.maximum(expected / typical, 0.05)
    shapes = [level**power / sizes for power in ((0, 0.5, 1) if np.quantile(expected, 0.05) > 0 else (0,))]

    def deviance(shape: np.ndarray) -> float:
        distances = np.abs(misses / shape)
        return float(np.log(distances.clip(max=np.quantile(distances, 0.97)).mean() + 1e-300) + np.log(shape).mean())

    shape = min(shapes, key=deviance)
    # Where the pattern is exact, rounding must not pass for a miss.
    return shape * max(robust_spread(misses / shape), 1e-6 * typical)


def _local_mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    sums = pd.DataFrame({"values": values * weights, "weights": weights}).rolling(57, center=True, min_periods=1).sum()
    return (sums["values"] / sums["weights"]).to_numpy()


def _is_rare(distribution: "scipy.stats.rv_discrete", counts: np.ndarray) -> np.ndarray:
    """Small counts jump about by chance more than their usual misses show."""
    return np.minimum(distribution.cdf(counts), distribution.sf(counts - 1)) < FALSE_ALARM / len(counts)


def _recurs(dates: pd.DatetimeIndex, scores: np.ndarray, bound: float) -> np.ndarray:
    """Which days are out in the same direction nearly every time that their date, or their holiday, comes round."""
    holiday = np.full(len(dates), np.nan)
    for place, days in reversed(list(enumerate(public_holidays(dates[0], dates[-1]).values()))):
        holiday[dates.isin(days)] = place
    month_end = np.where(dates.is_month_end, 1, np.nan)
    recurs = np.zeros(len(dates), bool)
    for keys, fewest in ((dates.month * 100 + dates.day, 2), (holiday, 2), (dates.day, 4), (month_end, 4)):
        for sign in (1, -1):
            out = pd.Series(sign * scores > bound / 2).groupby(np.asarray(keys))
            recurs |= ((out.transform("mean") >= 0.75) & (out.transform("size") >= fewest)).to_numpy() & (
                sign * scores > 0
            )
    return recurs
