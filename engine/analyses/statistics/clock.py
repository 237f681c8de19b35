"""Rows as a series: what dates them, and their average at each date."""

import numpy as np
import pandas as pd

from engine.analyses.statistics.serial import FEWEST_PERIODS
from engine.analyses.statistics.variables import calendar_years, with_years_as_dates
from engine.core.calendar import calendar_of, dating_columns
from engine.core.table import Table

MOST_PERIODS = 2000
SWEEPS = 8


def clock_of(table: Table, preferred: list[str] | None = None) -> pd.Series | None:
    """Each row's date, by a preferred column if one will do, or else by the one that dates the table."""
    names = dating_columns(table) + calendar_years(table.schema)
    name = next((name for name in [*(preferred or ()), *names] if name in names), None)
    return None if name is None else with_years_as_dates(table, name).frame[name]


def series_of(table: Table, column: str) -> pd.Series | None:
    """Each row's series, such as its store, where there is one row for each at each date."""
    keys = list(calendar_of(with_years_as_dates(table, column), column).series)
    return table.frame.groupby(keys, observed=True, dropna=False).ngroup() if keys else None


def moments(times: pd.Series) -> pd.Series:
    """The times rounded down to days, or to as much finer or coarser a step as gives a series of a workable length."""
    if not pd.api.types.is_datetime64_any_dtype(times):
        width = np.ptp(times) / MOST_PERIODS
        return times if times.nunique() <= MOST_PERIODS else times // width * width
    for step in ("D", "h", "min", "s"):
        rounded = times.dt.floor(step)
        if (count := rounded.nunique()) >= FEWEST_PERIODS:
            break
    if count <= MOST_PERIODS or step != "D":
        return rounded
    weeks = int(np.ceil((rounded.max() - rounded.min()).days / 7 / MOST_PERIODS))
    return rounded.dt.floor(f"{7 * weeks}D")


def averages(values: pd.Series, when: pd.Series, weights: pd.Series, series: pd.Series | None = None) -> pd.DataFrame:
    """The `value` and `weight` at each moment. Each series' own level is taken out, lest its arrival read as change."""
    weight = weights.groupby(when).sum()

    def means(cells: pd.Series) -> pd.Series:
        return (cells * weights).groupby(when).sum() / weight

    offsets = pd.Series(0.0, values.index)
    for _ in range(SWEEPS if series is not None else 0):
        offsets = (values - when.map(means(values - offsets))).groupby(series).transform("mean")
    return pd.DataFrame({"value": means(values - offsets + offsets.mean()), "weight": weight})
