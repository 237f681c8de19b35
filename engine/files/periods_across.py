"""Columns that are the periods of a series, such as Jan-26 to Dec-26, and the table with a row for each period."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.core.names import unused, words_of
from engine.core.schema import ColumnFacts, Kind, Schema
from engine.core.table import Table
from engine.files.values.dates import MONTH_NUMBERS, dates_in

SUMMARIES = {"total", "totals", "sum", "ytd", "fy", "annual", "average", "avg", "mean"}
A_YEAR = re.compile(r"(?:fy|cy|yr|y|x)? ?((?:18|19|20|21)\d\d)", re.I)
MONTH_NAMES = pd.date_range("2000-01", periods=12, freq="MS").month_name().tolist()
FEWEST_PERIODS = 3
MOST_WORDS = 6


@dataclass(frozen=True)
class PeriodsAcross:
    name: str
    """Of the column that the periods become."""
    period: str
    starts: tuple[pd.Timestamp, ...]
    """Of each period. Months without a year are given any."""
    measures: dict[str, tuple[str | None, ...]]
    """Each new column of figures, with the column that holds it in each period."""
    kept: tuple[str, ...]
    """The columns that describe the rows. A total across the periods is not among them."""
    yearless: bool = False
    year: str | None = None
    """The column that has each row's year, for months without one."""

    @property
    def kind(self) -> Kind:
        if self.period == "year" and self.name != "date":
            return Kind.NUMBER
        return Kind.CATEGORY if self.yearless and self.year is None else Kind.DATE

    @property
    def ends(self) -> tuple[str, str]:
        """The first and the last of the columns."""
        columns = [name for period in zip(*self.measures.values(), strict=True) for name in period if name]
        return columns[0], columns[-1]

    def schema(self, wide: Schema) -> Schema:
        """What is known of the long table before it is made."""
        if self.kind is Kind.CATEGORY:
            names = tuple(MONTH_NAMES[start.month - 1] for start in self.starts)
            periods = ColumnFacts(name=self.name, kind=self.kind, distinct=len(names), values=names, order=names)
        elif self.kind is Kind.NUMBER:
            low, high = float(min(self.starts).year), float(max(self.starts).year)
            periods = ColumnFacts(name=self.name, kind=self.kind, numeric=True, low=low, high=high)
        else:
            first, last, count = min(self.starts), max(self.starts), len(self.starts)
            if self.year:
                years = wide[self.year]
                first, last = first.replace(year=int(years.low or 0)), last.replace(year=int(years.high or 0))
                count *= years.distinct or 1
            periods = ColumnFacts(
                name=self.name, kind=self.kind, distinct=count, low=first.isoformat(), high=last.isoformat()
            )
        figures = [
            ColumnFacts(name=name, kind=Kind.NUMBER, numeric=True, unit=wide[next(filter(None, columns))].unit)
            for name, columns in self.measures.items()
        ]
        return Schema(
            rows=wide.rows * len(self.starts), columns=(*(wide[name] for name in self.kept), periods, *figures)
        )

    def columns(self, wide: Table) -> dict[str, tuple[pd.Series, Kind]]:
        """The new columns, for the wide table's rows repeated once for each period."""
        which = np.tile(np.arange(len(self.starts)), len(wide))
        starts = pd.DatetimeIndex(self.starts).as_unit("us")
        if self.kind is Kind.CATEGORY:
            periods = pd.Series(pd.Categorical.from_codes(which, starts.month_name(), ordered=True))
        elif self.kind is Kind.NUMBER:
            periods = pd.Series(starts.year[which], dtype="int64")
        elif self.year:
            years = wide.frame[self.year].to_numpy().repeat(len(starts))
            periods = pd.to_datetime(pd.DataFrame({"year": years, "month": starts.month[which], "day": 1}))
        else:
            periods = pd.Series(starts[which])
        made = {self.name: (periods, self.kind)}
        for name, columns in self.measures.items():
            figures = [pd.to_numeric(wide.frame[each]) if each else np.full(len(wide), np.nan) for each in columns]
            made[name] = pd.Series(np.column_stack(figures).ravel().astype(float)), Kind.NUMBER
        return made


@lru_cache(maxsize=32)
def periods_across(schema: Schema, names: str | None = None, values: str = "value") -> PeriodsAcross | None:
    """None unless at least three columns of figures are named after periods of one length.

    `names` and `values` are what to call the new columns. The first is by default the period, such as "month".
    """
    figures = [each.name for each in schema.columns if each.numeric or each.missing == schema.rows]
    by_period: dict[tuple[str, bool], dict[str, tuple[pd.Timestamp, str]]] = defaultdict(dict)
    for name, (start, period, yearless, rest) in _periods_in(figures).items():
        by_period[period, yearless][name] = start, rest
    if not by_period:
        return None
    (period, yearless), found = max(by_period.items(), key=lambda entry: len(entry[1]))
    starts = tuple(dict.fromkeys(start for start, _ in found.values()))
    places = {where: name for name, where in found.items()}
    if len(starts) < FEWEST_PERIODS or len(places) < len(found):
        return None
    dated = {name for each in by_period.values() for name in each}
    kept = [name for name in schema.names() if name not in dated and not _sums_up(schema[name])]
    rests = dict.fromkeys(rest for _, rest in found.values())
    measures = {unused(rest or values, kept): tuple(places.get((start, rest)) for start in starts) for rest in rests}
    year = next((name for name in kept if yearless and _holds_years(schema[name])), None)
    name = unused(names or ("date" if period == "day" else period), [*kept, *measures])
    return PeriodsAcross(name, period, starts, measures, tuple(kept), yearless, year)


def _sums_up(facts: ColumnFacts) -> bool:
    return facts.kind is Kind.NUMBER and not SUMMARIES.isdisjoint(words_of(facts.name)) and not _holds_years(facts)


def _holds_years(facts: ColumnFacts) -> bool:
    if not (isinstance(facts.low, float) and isinstance(facts.high, float)) or facts.missing:
        return False
    return bool({"year", "yr"}.intersection(words_of(facts.name))) and 1700 < facts.low <= facts.high < 2200


def _periods_in(names: list[str]) -> dict[str, tuple[pd.Timestamp, str, bool, str]]:
    """For each name that starts or ends with a period: its first day and length, whether it lacks a year, the rest."""
    cuts = [(name, *cut) for name in names for cut in _cuts(name)]
    texts = pa.array([text for _, text, _ in cuts], pa.string())
    dates = dates_in(texts)
    days = dates.day_first if _is_day_first(dates.day_first, dates.month_first) else dates.month_first
    monthly = (pd.DatetimeIndex(days).dropna().day == 1).all() or pd.DatetimeIndex(days).dropna().is_month_end.all()
    found: dict[str, tuple[pd.Timestamp, str, bool, str]] = {}
    for (name, text, rest), day in zip(cuts, days, strict=True):
        if name in found:
            continue
        if not np.isnat(day):
            period = "quarter" if re.search(r"q\d", text, re.I) else "month" if monthly else "day"
            start = pd.Timestamp(day)
            found[name] = (start if period == "day" else start.replace(day=1)), period, False, rest
        elif year := A_YEAR.fullmatch(text):
            found[name] = pd.Timestamp(int(year[1]), 1, 1), "year", False, rest
        elif month := MONTH_NUMBERS.get(text.casefold().rstrip(".")):
            found[name] = pd.Timestamp(2000, month, 1), "month", True, rest
    return found


def _cuts(name: str) -> list[tuple[str, str]]:
    """The ways to cut a name into what may be a period and the rest, the longest period first."""
    words = name.replace("_", " ").split()
    if len(words) > MOST_WORDS:
        return []
    sizes = range(len(words), 0, -1)
    ways = [way for size in sizes for way in ((words[:size], words[size:]), (words[-size:], words[:-size]))]
    return [(" ".join(period), " ".join(rest).strip("-–:()[] ")) for period, rest in ways]


def _is_day_first(day_first: np.ndarray, month_first: np.ndarray) -> bool:
    """Periods come in order, and 01/02/26 follows 01/01/26 as a month far more often than as a day."""
    steps = [np.diff(days[~np.isnat(days)]).astype("timedelta64[D]").astype(int) for days in (day_first, month_first)]
    monthly = [bool(np.isin(each, (0, 28, 29, 30, 31)).all()) for each in steps]
    return monthly[0] if any(monthly) else bool(np.abs(steps[0]).sum() < np.abs(steps[1]).sum())
