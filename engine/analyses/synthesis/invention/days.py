"""Made-up dates, in the order in which things happen."""

from datetime import date

import numpy as np
import pandas as pd

from engine.analyses.synthesis.invention.columns import Column
from engine.analyses.synthesis.invention.hints import span

YEARS_BACK = 3
YEAR = 365
DAY = 86_400
FAR = 10**6


def _count(day: date) -> int:
    return (day - date(1970, 1, 1)).days


def _dates(counts: np.ndarray) -> pd.Series:
    return pd.Series(counts.astype("datetime64[D]").astype("datetime64[s]"))


def _asked_range(column: Column) -> tuple[int | None, int | None]:
    asked, low, high = column.asked, None, None
    if first := asked.low or asked.centre:
        low = _count((span(first) + int(asked.open_ended)).start_time.date())
    if last := asked.high or asked.centre:
        high = _count((span(last) - int(asked.open_ended)).end_time.date())
    return low, high


def births(column: Column, ages: np.ndarray, today: date, random: np.random.Generator) -> pd.Series:
    """Days on which people of these ages were born, unless the column has a range of its own."""
    low, high = _asked_range(column)
    if high is None and low is not None:
        high = _count(today) if low <= _count(today) else low + YEAR
    if high is not None:
        return _dates(random.integers(high - 50 * YEAR if low is None else low, high, len(ages), endpoint=True))
    whole, places = np.unique(np.clip(ages, 0, 200).astype(int), return_inverse=True)
    birthdays = np.array([_count((pd.Timestamp(today) - pd.DateOffset(years=int(age))).date()) for age in whole])
    return _dates(birthdays[places] - random.integers(0, YEAR - 1, len(ages)))


def ages_on(today: date, born: pd.Series) -> pd.Series:
    to_come = born.dt.month * 100 + born.dt.day > today.month * 100 + today.day
    return (today.year - born.dt.year - to_come).astype("int64")


def events(
    columns: list[Column], rows: int, today: date, random: np.random.Generator, born: pd.Series | None = None
) -> dict[str, pd.Series]:
    """Each date on or after those of earlier stages, as far as the ranges that were asked for allow."""
    columns = sorted(columns, key=lambda each: each.meaning.detail[0])
    before = np.full(rows, -FAR) if born is None else born.to_numpy().astype("datetime64[D]").astype(int)
    made: dict[str, pd.Series] = {}
    latest, stage = before, 0
    for place, column in enumerate(columns):
        own, *wait = column.meaning.detail
        if own > stage:
            before, stage = latest, own
        follows = own > columns[0].meaning.detail[0]
        low, high = _asked_range(column)
        if follows and wait and low is None and high is None:
            counts = before + random.integers(wait[0], wait[1], rows, endpoint=True)
        else:
            low, high = _window(column, columns[place + 1 :], _count(today), before.max() if follows else None)
            counts = random.integers(np.clip(before + (wait[0] if follows and wait else 0), low, high), high + 1)
        latest, made[column.name] = np.maximum(latest, counts), _dates(counts)
        if {"timestamp", "datetime", "at", "time"} & set(column.words):
            # Each stage has its own part of the day, so that the order holds within one too.
            made[column.name] += pd.to_timedelta((3 * own + 4) * 3600 + random.integers(0, 3 * 3600, rows), unit="s")
    return made


def _window(column: Column, later: list[Column], today: int, before: int | None) -> tuple[int, int]:
    """The days that a date may take: its own range, or the last few years, with room left for later dates."""
    low, high = _asked_range(column)
    later = [each for each in later if each.meaning.detail[0] > column.meaning.detail[0]]
    if high is None:
        ahead = column.meaning.key == "expiry"
        waits = sum(each.meaning.detail[2] for each in later if each.meaning.key not in ("end", "expiry", "due"))
        high = today + YEARS_BACK * YEAR * ahead - waits
        high = high if low is None or low <= high else low + YEAR
        high = high if before is None else max(high, before)
    for each in later:
        if (end := _asked_range(each)[1]) is not None:
            high = max(min(high, end - sum(each.meaning.detail[1:2])), -FAR if low is None else low)
    if low is None:
        low = high - YEARS_BACK * YEAR if before is None else -FAR
    return low, high


def period(column: Column, dates: pd.Series) -> pd.Series:
    parts = {"year": dates.dt.year.astype("int64"), "quarter": "Q" + dates.dt.quarter.astype(str)}
    return (parts | {"month": dates.dt.month_name(), "weekday": dates.dt.day_name()})[column.meaning.key]
