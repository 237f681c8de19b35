"""A date column's calendar: how its dates are spaced, what tells its series apart, and which were not recorded."""

from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from engine.core import closures
from engine.core.names import is_birth_name
from engine.core.schema import Kind, StatedCalendar
from engine.core.table import Table

Every = Literal["day", "week", "month", "quarter", "year"]
MONTHS: dict[Every, int] = {"month": 1, "quarter": 3, "year": 12}
DAYS: dict[Every, float] = {"day": 1, "week": 7, "month": 30.4, "quarter": 91.3, "year": 365.25}
FEWEST_DATES = 4
MOSTLY = 0.7
ROWS_SEARCHED = 30_000
MOST_KEYS_TRIED = 8
NO_DATES = pd.DatetimeIndex([], dtype="datetime64[s]")


@dataclass(frozen=True, eq=False)
class Calendar:
    column: str
    every: Every = "day"
    """The period that each date stands for."""
    stride: int = 1
    """How many of them lie between one date and the next: 2 for fortnights."""
    scheduled: bool = False
    """Whether rows are readings that are due at each date, as opposed to events that come when they happen."""
    interval: pd.Timedelta | None = None
    """The time between readings, where there are several a day."""
    series: tuple[str, ...] = ()
    """The columns that tell apart the readings of one date."""
    closed_weekdays: tuple[int, ...] = ()
    """From Monday as 0."""
    closed: pd.DatetimeIndex = field(default_factory=lambda: NO_DATES)
    """Other days without rows that are so every year, such as Christmas."""
    absent: pd.DatetimeIndex = field(default_factory=lambda: NO_DATES)
    """The first day of each period that should have rows and has none."""
    span: tuple[pd.Timestamp, pd.Timestamp] | None = None
    """The first and last day with rows, but for a few far from all the others."""

    @property
    def unrecorded(self) -> pd.DatetimeIndex:
        """Every day of the absent periods."""
        if self.absent.empty or (self.every, self.stride) == ("day", 1):
            return self.absent
        stops = self.dates_at(self.places_of(self.absent.to_series()) + 1)
        days = [pd.date_range(*ends, inclusive="left") for ends in zip(self.absent, stops, strict=True)]
        return days[0].append(days[1:])

    @property
    def days_apart(self) -> float:
        return DAYS[self.every] * self.stride

    @property
    def noun(self) -> str:
        """What to call one of its dates."""
        return self.every if self.stride == 1 else "date"

    def shut(self, days: pd.DatetimeIndex) -> np.ndarray:
        """Which of these days are closed or, beyond the span, presumably were or will be."""
        shut = days.day_of_week.isin(self.closed_weekdays) | days.isin(self.closed)
        if self.span and len(self.closed) and len(days):
            beyond = (days < self.span[0]) | (days > self.span[1])
            shut |= beyond & closures.recurrences(self.closed, pd.date_range(*self.span), self.closed_weekdays, days)
        return shut

    def places_of(self, dates: pd.Series) -> np.ndarray:
        """How many of the calendar's steps each date lies after its first."""
        counts = dates.to_numpy().astype(self._clock).view("int64") - self._origin
        step = self._units * self.stride
        return counts // step if self.every in MONTHS else (counts + step // 2) // step

    def dates_at(self, places: np.ndarray) -> pd.DatetimeIndex:
        return _dates((self._origin + places * self._units * self.stride).astype(self._clock))

    @property
    def _clock(self) -> str:
        return "datetime64[M]" if self.every in MONTHS else "datetime64[D]"

    @property
    def _origin(self) -> int:
        assert self.span
        first = int(self.span[0].to_datetime64().astype(self._clock).view("int64"))
        return first - first % MONTHS.get(self.every, 1)

    @property
    def _units(self) -> int:
        return MONTHS.get(self.every) or (7 if self.every == "week" else 1)


_known: WeakKeyDictionary[Table, dict[str, Calendar]] = WeakKeyDictionary()


def calendar_of(table: Table, column: str) -> Calendar:
    """Give the table before any filter: days that a filter empties were recorded all the same."""
    known = _known.setdefault(table, {})
    if column not in known:
        known[column] = _read(table, column)
    return known[column]


def unrecorded(table: Table, column: str) -> pd.DatetimeIndex:
    """The days, in order, that have no rows although something must have happened. See `calendar_of`."""
    return calendar_of(table, column).unrecorded


def dating_columns(table: Table) -> list[str]:
    """The columns that could say when each row happened, the fullest first."""
    names = [name for name in table.names(Kind.DATE) if not is_birth_name(name)]
    return sorted(names, key=lambda name: -table.frame[name].count())


def series_holes(table: Table, column: str) -> pd.DataFrame:
    """The keys and the date of each row that one series lacks, within its life, on a date that others have."""
    calendar = calendar_of(table, column)
    keys = list(calendar.series)
    rows = table.frame[[*keys, column]].dropna(subset=column)
    if not keys or rows.empty:
        return rows.iloc[:0]
    moment, dates = pd.factorize(rows[column].dt.normalize(), sort=True)
    series = rows.groupby(keys, observed=True, dropna=False).ngroup().to_numpy()
    cells = np.sort(series * len(dates) + moment)
    before = np.flatnonzero((np.diff(cells) > 1) & (np.diff(cells // len(dates)) == 0))
    lengths = cells[before + 1] - cells[before] - 1
    hole = np.repeat(np.arange(len(before)), lengths)
    lacking = cells[before][hole] + 1 + np.arange(len(hole)) - (lengths.cumsum() - lengths)[hole]
    owner, when = lacking // len(dates), dates[lacking % len(dates)]

    due = np.ones(len(hole), bool)
    if calendar.every == "day":
        weekdays_open = np.bincount(series * 7 + dates.day_of_week.to_numpy()[moment], minlength=7 * series.max() + 7)
        due = weekdays_open[owner * 7 + when.day_of_week.to_numpy()] > 0
    lengths = np.bincount(hole, due)
    if (lengths > 0).sum() > closures.PATCHY * len(rows) or _tally(table, table.frame, due.sum() / len(rows)):
        due &= closures.outsize(lengths)[hole]
    due = _as_stated(table, column, when, due)
    example = np.zeros(series.max() + 1, int)
    example[series] = np.arange(len(rows))
    return rows.iloc[example[owner[due]]].assign(**{column: when[due]})


def _as_stated(table: Table, column: str, empty: pd.DatetimeIndex, absent: np.ndarray) -> np.ndarray:
    """Which of these empty dates are unrecorded, once a person has had their say."""
    for said in table.calendars.get(column, StatedCalendar()).empty:
        since = empty >= pd.Period(said.since).start_time if said.since else True
        until = empty <= pd.Period(said.until).end_time if said.until else True
        absent = np.where(since & until, not said.recorded, absent)
    return absent


def _read(table: Table, column: str) -> Calendar:
    stamps = table.frame[column].to_numpy()
    day_of_row = stamps.astype("datetime64[D]").view("int64")
    dated = day_of_row[~np.isnat(stamps)]
    if not len(dated):
        return Calendar(column)
    per_day = np.bincount(dated - dated.min())
    days, rows = _without_strays(np.flatnonzero(per_day) + dated.min(), per_day[per_day > 0])
    span = (_dates(days)[0], _dates(days)[-1])
    if len(days) < FEWEST_DATES:
        return Calendar(column, span=span)

    every, stride, slots, starts = _grid(days)
    counts = np.bincount(slots, rows)
    weekdays = closures.closed_weekdays(starts, counts) if (every, stride) == ("day", 1) else ()
    due = ~starts.day_of_week.isin(weekdays)
    starts, counts = starts[due], counts[due]

    sample = _sample(table, day_of_row, days, rows)
    interval = _interval(sample[column]) if every == "day" else None
    unbroken = (np.diff(np.flatnonzero(counts)) == 1).mean() >= 0.6
    series = _series_keys(table, sample, column, interval) if unbroken and rows.max() > 1 else ()
    if (stated := table.calendars.get(column, StatedCalendar()).series) is not None:
        series = tuple(name for name in stated if name in table.kinds)
    steady = (np.diff(counts[counts > 0]) == 0).mean() >= MOSTLY
    scheduled = bool(unbroken and (steady or series or interval is not None))

    empty = counts == 0
    shut = closures.holidays(starts, empty) if every == "day" and unbroken and empty.any() else np.zeros_like(empty)
    closed, starts, counts = starts[shut], starts[~shut], counts[~shut]
    if scheduled and (tally := _tally(table, sample, (counts == 0).mean())) and not series:
        # A table of counts that leaves out its zeros is a log of events, added up.
        totals = table.frame[tally].groupby(day_of_row).sum()[days].clip(lower=1)
        counts, scheduled = np.bincount(slots, totals)[due][~shut], False
    weekday = starts.day_of_week.to_numpy() if every == "day" else np.zeros(len(starts), int)
    absent = counts == 0 if scheduled else closures.too_quiet(counts, weekday)
    empty_dates = starts[counts == 0]
    lacking = empty_dates[_as_stated(table, column, empty_dates, absent[counts == 0])]
    return Calendar(column, every, stride, scheduled, interval, series, weekdays, closed, lacking, span)


def _dates(days: np.ndarray) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(days.astype("datetime64[D]").astype("datetime64[s]"))


def _without_strays(days: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Without a few days that lie further off than all the rest span, as a mistyped year does."""
    while len(days) > 12:
        gaps = np.diff(days)
        place = int(gaps.argmax()) + 1
        kept = slice(place) if 2 * place > len(days) else slice(place, None)
        if len(days[kept]) < 0.9 * len(days) or gaps.max() <= np.ptp(days[kept]):
            break
        days, rows = days[kept], rows[kept]
    return days, rows


def _grid(days: np.ndarray) -> tuple[Every, int, np.ndarray, pd.DatetimeIndex]:
    """The period and stride that the days keep to, each day's place on that grid, and where each place starts."""
    gaps = np.diff(days)
    usual = int(np.quantile(gaps, 0.5, method="lower"))
    months = days.astype("datetime64[D]").astype("datetime64[M]").view("int64")
    for every in reversed(MONTHS):
        length = MONTHS[every] * 30.44
        stride = round(usual / length)
        periods = months // MONTHS[every]
        on_time = np.abs(gaps - np.round(gaps / length) * length) <= 4 + length / 30
        if stride and on_time.mean() >= 0.9 and np.diff(periods).all() and not (np.diff(periods) % stride).any():
            starts = np.arange(periods[0], periods[-1] + 1, stride) * MONTHS[every]
            return every, stride, (periods - periods[0]) // stride, _dates(starts.astype("datetime64[M]"))
    step = usual if usual > 1 and (gaps % usual == 0).mean() >= 0.85 else 1
    slots = np.round((days - days[0]) / step).astype(int)
    starts = _dates(days[0] + step * np.arange(slots[-1] + 1))
    return ("day", step, slots, starts) if step % 7 else ("week", step // 7, slots, starts)


def _sample(table: Table, day_of_row: np.ndarray, days: np.ndarray, rows: np.ndarray) -> pd.DataFrame:
    """All the rows of some consecutive dates: enough to see how they are laid out."""
    count = max(FEWEST_DATES, int(ROWS_SEARCHED / rows.mean()))
    chosen = days[max(0, (len(days) - count) // 2) :][:count]
    return table.frame[(day_of_row >= chosen[0]) & (day_of_row <= chosen[-1])]


def _interval(stamps: pd.Series) -> pd.Timedelta | None:
    gaps = stamps.drop_duplicates().sort_values().diff().dropna()
    usual = gaps.median()
    if usual >= pd.Timedelta(hours=20) or (gaps == usual).mean() < 0.8:
        return None
    # A busy log that is stamped to the minute has every minute too, but not the same number of rows in each.
    return usual if (stamps.value_counts().sort_index().diff() == 0).mean() >= MOSTLY else None


def _series_keys(table: Table, sample: pd.DataFrame, column: str, interval: pd.Timedelta | None) -> tuple[str, ...]:
    """The fewest columns whose every combination has one row at nearly each date of its life."""
    moment = pd.factorize(sample[column] if interval else sample[column].dt.normalize(), sort=True)[0]
    busiest = np.bincount(moment).max()
    codes: dict[str, np.ndarray] = {}
    for name in table.names(Kind.CATEGORY, Kind.IDENTIFIER, Kind.YES_NO) + table.names(Kind.NUMBER):
        if len(codes) < MOST_KEYS_TRIED and busiest > 1:
            values, distinct = pd.factorize(sample[name], use_na_sentinel=False)
            if 1 < len(distinct) <= min(3 * busiest, len(sample) / 3):
                codes[name] = values
    for keys in (keys for size in (1, 2, 3) for keys in combinations(codes, size)):
        shape = [codes[name].max() + 1 for name in keys]
        if not busiest / 2 <= np.prod(shape, dtype=float) <= len(sample) * busiest:
            continue
        series = np.ravel_multi_index([codes[name] for name in keys], shape)
        if pd.Series(series * (moment.max() + 1) + moment).duplicated().mean() > 0.005:
            continue
        lives = pd.Series(moment).groupby(series).agg(["min", "max", "size"])
        if lives["size"].median() >= 3 and len(sample) >= MOSTLY * (lives["max"] - lives["min"] + 1).sum():
            return keys
    return ()


def _tally(table: Table, sample: pd.DataFrame, absent_share: float) -> str | None:
    """A column of counts that is so often 1 that it must sometimes have been 0, yet never is."""
    for name in table.names(Kind.NUMBER) if absent_share else ():
        cells = sample[name]
        ones = (cells == 1).mean()
        tails_off = (cells == cells.max()).mean() < ones / 3
        if cells.min() == 1 and (cells % 1 == 0).all() and ones >= max(absent_share / 2, 0.03) and tails_off:
            return name
    return None
