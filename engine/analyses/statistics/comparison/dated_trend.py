"""The slope of a trend over time, where one period's rows are not independent of the next's."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.statistics.clock import averages, clock_of, moments, series_of
from engine.analyses.statistics.comparison.outcome import Outcome
from engine.analyses.statistics.regression import regress
from engine.analyses.statistics.seasons import OVER_A_YEAR, YEAR, Seasons, seasons_of
from engine.analyses.statistics.serial import FEWEST_PERIODS, Timeline, no_surer_than, serial_fit, straight_line
from engine.analyses.statistics.variables import calendar_years
from engine.core.estimates import Estimate


@dataclass(frozen=True, eq=False)
class Trend:
    slope: Estimate
    """For each unit of the key, which for dates is a year."""
    seasons: Seasons
    caveat: str


def over_time(outcome: Outcome, key: pd.Series, held: list[pd.Series], dates: pd.Series | None) -> Trend | None:
    """None unless the key is a date, a year or the rows' place in a sequence, with enough periods to be a series."""
    table = outcome.units.table
    clock = clock_of(table, [str(key.name)])
    in_years = dates is not None or key.name in calendar_years(table.schema)
    in_years = in_years or (clock is not None and bool((clock[key.index].dt.year == key).all()))
    if not in_years and not (key.is_unique and key.sort_values().diff().nunique() == 1):
        return None
    times = key if dates is None else dates[key.index]
    # The year or month of a date is followed by the date itself, which shows the seasons and the wandering.
    by_clock = in_years and clock is not None and _is_finer(clock[key.index], key)
    when = moments(clock[key.index] if clock is not None and by_clock else times)
    if when.nunique() < FEWEST_PERIODS:
        return None
    dated = pd.api.types.is_datetime64_any_dtype(when)
    along = ((when - when.min()) / pd.Timedelta(days=YEAR) if dated else when).rename(key.name)

    series = series_of(table, str(when.name)) if by_clock else None
    by_rows = regress(outcome.values, along, held, outcome.share, outcome.clusters if series is None else None)
    # Partial residuals, on the scale of the log odds for a share, keep what the other columns explain out of it.
    expected = by_rows.expected(by_rows.matrix)
    weights = pd.Series(np.maximum(expected * (1 - expected), 1e-6) if outcome.share else 1.0, key.index)
    partial = by_rows.slope().value * along + (outcome.values - expected) / weights
    means = averages(partial, when, weights, None if series is None else series[key.index])
    timeline = Timeline.of(means["value"], means["weight"])
    line = straight_line(timeline)
    seasons = seasons_of(means.index, timeline, line)
    fit = serial_fit(timeline, np.column_stack([line, seasons.columns]))
    slope = fit.estimate(1).mapped(lambda change: change / np.ptp(along))
    if series is None and outcome.clusters is not None:
        slope = no_surer_than(slope, by_rows.slope())

    if not slope.clear:
        drifts = "It wanders, and could have drifted this far with no trend. " if fit.wanders else ""
        return Trend(slope, seasons, f"{drifts}A trend within that interval may still exist.")
    short = dated and 60 < np.ptp(along) * YEAR < OVER_A_YEAR
    return Trend(slope, seasons, "With so little of a second year to go by, it may be the season." if short else "")


def _is_finer(clock: pd.Series, key: pd.Series) -> bool:
    """Whether the key's values follow one another on this clock."""
    if clock.hasnans:
        return False
    ends = clock.groupby(key).agg(["min", "max"])
    return bool((ends["min"].to_numpy()[1:] > ends["max"].to_numpy()[:-1]).all())
