"""Dates and calendars as a person would write them."""

import calendar as english

import numpy as np
import pandas as pd

from engine.core.calendar import DAYS, MONTHS, Calendar, Every, calendar_of, dating_columns, series_holes
from engine.core.table import Table
from engine.core.wording import counted, label, listing


def date_name(start: pd.Timestamp, every: Every = "day") -> str:
    """The period that starts then, such as "8 October 2025" or "Q4 2025"."""
    day = f"{start.day} {start:%B} {start.year}"
    names = {"week": f"the week of {day}", "month": f"{start:%B} {start.year}", "year": str(start.year)}
    return (names | {"quarter": f"Q{start.quarter} {start.year}"}).get(every, day)


def period_apart(dates: pd.DatetimeIndex) -> Every:
    """What each of these dates, in order, stands for: a month if they are a month apart. Weeks go by their day."""
    gap = dates.to_series().diff().dt.days.quantile(0.1)
    return next((every for every in reversed(MONTHS) if gap >= 0.9 * DAYS[every]), "day")


def stretch_name(first: pd.Timestamp, last: pd.Timestamp, every: Every = "day") -> str:
    """Such as "8 to 24 October 2025"."""
    start, end = date_name(first, every), date_name(last, every)
    if start == end:
        return start
    if first.year == last.year:
        start = start.removesuffix(f" {first.year}")
        start = start.removesuffix(f" {first:%B}") if first.month == last.month else start
    return f"{start} to {end.removeprefix('the week of ')}".replace("the week of", "the weeks of")


def absent_stretches(calendar: Calendar) -> pd.DataFrame:
    """The `first` and `last` date of each hole, and its `length` in dates."""
    absent = calendar.absent
    if absent.empty:
        return pd.DataFrame({"first": absent, "last": absent, "length": 0})
    if (calendar.every, calendar.stride) == ("day", 1):
        due = pd.date_range(absent[0], absent[-1])
        steps = np.diff(due[~calendar.shut(due) | due.isin(absent)].get_indexer(absent), prepend=0)
    else:
        steps = np.round(absent.to_series().diff().dt.days.fillna(0).to_numpy() / calendar.days_apart)
    return absent.to_series().groupby((steps > 1).cumsum()).agg(first="min", last="max", length="size")


def absences(calendar: Calendar) -> str:
    """Such as "31 days have no rows: 8 to 24 October 2025 and 3 to 16 December 2025", or nothing."""
    count = len(calendar.absent)
    if not count:
        return ""
    holes = absent_stretches(calendar).sort_values("length", ascending=False, kind="stable")
    named = [stretch_name(hole.first, hole.last, calendar.every) for hole in holes.itertuples()]
    return f"{counted(count, calendar.noun)} {'has' if count == 1 else 'have'} no rows: {listing(named, most=3)}"


def partial_absences(table: Table, column: str) -> str:
    """What is absent from dates that do have rows: single series, or hours of readings. Empty if nothing is."""
    return "; ".join(filter(None, [_absent_series(table, column), _absent_readings(table, column)]))


def _absent_readings(table: Table, column: str) -> str:
    if calendar_of(table, column).interval is None:
        return ""
    stamps = table.frame[column].dropna().drop_duplicates()
    readings = stamps.dt.normalize().value_counts().sort_index().iloc[1:-1]
    lacking = readings.groupby(readings.index.day_of_week).transform("median").round() - readings
    lacking = lacking[lacking > 0].sort_values(ascending=False, kind="stable")
    if lacking.empty:
        return ""
    days = listing(map(date_name, lacking.index), most=3)
    return f"{counted(int(lacking.sum()), 'reading')} {'is' if lacking.sum() == 1 else 'are'} absent, on {days}"


def _absent_series(table: Table, column: str) -> str:
    holes, keys = series_holes(table, column), list(calendar_of(table, column).series)
    if holes.empty:
        return ""
    counts = holes.groupby(keys, observed=True, dropna=False).size().sort_values(ascending=False)
    names = [" / ".join(map(label, key)) if len(keys) > 1 else label(key) for key in counts.index]
    which = listing((f"{name} ({counted(n, 'date')})" for name, n in zip(names, counts, strict=True)), most=3)
    return f"On dates that the others have, there is no row for {which}"


def layout(calendar: Calendar) -> str:
    """Such as "There is one row a day for each store, from 1 January to 30 June 2025, except on Sundays."."""
    assert calendar.span
    if calendar.interval is not None:
        minutes = calendar.interval / pd.Timedelta(minutes=1)
        size, unit = (minutes / 60, "hour") if minutes % 60 == 0 else (minutes, "minute")
        size, unit = (size, unit) if size % 1 == 0 else (minutes * 60, "second")
    else:
        size, unit = calendar.stride, calendar.every
    pace = f"every {unit}" if size == 1 else f"every {size:g} {unit}s"
    if calendar.series:
        rows = f"has one row {pace} for each {listing(calendar.series)},"
    elif calendar.scheduled:
        rows = f"has rows {pace}"
    else:
        rows = "runs" + ("" if pace == "every day" else f" by {unit},")
    weekdays = [f"{english.day_name[day]}s" for day in calendar.closed_weekdays]
    closed = ["weekends"] if calendar.closed_weekdays == (5, 6) else weekdays
    closed += [f"{counted(len(calendar.closed), 'day')} of holidays or yearly closure"] if len(calendar.closed) else []
    but = f", with no rows on {listing(closed, 'or')}" if closed else ""
    span = stretch_name(*calendar.span, "day" if calendar.every == "week" else calendar.every)
    return f"{calendar.column} {rows} from {span}{but}."


def described(table: Table) -> list[str]:
    """The calendar of the column that dates the rows, with what is absent from it."""
    column = next(iter(dating_columns(table)), None)
    if column is None or table.schema[column].distinct in (0, 1):
        return []
    calendar = calendar_of(table, column)
    if calendar.span is None or calendar.span[0] == calendar.span[1]:
        return []
    holes = absences(calendar)
    reading = "I take that as not recorded, rather than as zero; tell me if nothing happened then."
    return [
        " ".join(filter(None, [layout(calendar), holes and f"{holes}. {reading}"])),
        *([f"{single}."] if (single := partial_absences(table, column)) else []),
    ]
