"""Which column dates a table's rows, and which stretch of time they cover."""

from calendar import month_abbr, month_name
from dataclasses import dataclass, replace
from typing import Annotated

import pandas as pd

from engine.analyses.business.spans import DAY, Span
from engine.core.calendar import MONTHS, Calendar, Every, calendar_of
from engine.core.errors import UserError
from engine.core.names import is_birth_name, words_of
from engine.core.schema import ColumnFacts, Kind, Schema
from engine.core.spelling import spelt
from engine.core.table import Table
from engine.daw.arguments import ColumnOf
from engine.daw.compiler import evaluate
from engine.daw.expressions import PERIODS
from engine.daw.functions import Type
from engine.daw.syntax import Name, columns_in, conjuncts
from engine.daw.work import Selection, Work

TimeColumn = Annotated[str, ColumnOf("a column of dates or years", (Kind.DATE, Kind.NUMBER))]
YEAR_WORDS = {"year", "yr", "fy"}
FEWEST_DAYS_TO_JUDGE = 10
PARTS_OF_A_YEAR: dict[str, Every] = {"month": "month", "mon": "month", "quarter": "quarter", "qtr": "quarter"}
PLACES = {
    "month": {
        spelling.casefold(): place - 1
        for place in range(1, 13)
        for spelling in (str(place), f"{place:02}", month_name[place], month_abbr[place])
    },
    "quarter": {spelling: place - 1 for place in range(1, 5) for spelling in (str(place), f"q{place}")},
}


@dataclass(frozen=True, eq=False)
class Timeline:
    column: str
    dates: pd.Series
    """Of the rows that the sentence selects."""
    calendar: Calendar
    """Of the whole table: a filter on anything but the date does not shorten a month."""
    covered: Span
    slack: pd.Timedelta
    """How long the table can go without a row when nothing is missing."""
    held: pd.DatetimeIndex
    """The whole table's days with rows, in order."""

    def lacks(self, span: Span) -> bool:
        """Whether the whole table has no row in it."""
        return not span.holds(self.held.to_series()).any()

    def covers(self, span: Span) -> bool:
        return self.part_of(span) == span

    def part_of(self, span: Span) -> Span:
        """As much of the span as the table covers. Its start is not before its stop if that is nothing."""
        start = span.start if self.covered.start - span.start <= self.slack else self.covered.start
        stop = span.stop if span.stop - self.covered.stop <= self.slack else self.covered.stop
        return Span(start, stop)

    def periods(self, every: Every) -> list[Span]:
        """The calendar periods that the table covers whole, in order."""
        periods = pd.period_range(self.covered.start, self.covered.last_day, freq=PERIODS[every])
        return [span for span in map(Span.of, periods) if self.covers(span)]


def _holds_years(facts: ColumnFacts) -> bool:
    if facts.kind is not Kind.NUMBER or facts.low is None or facts.high is None:
        return False
    return float(facts.low) >= 1700 and float(facts.high) < 2200


def date_columns(schema: Schema) -> list[str]:
    """The columns that could date the rows, the likeliest first: the fullest, and never a date of birth."""
    dates = [facts for facts in schema.columns if facts.kind is Kind.DATE]
    years = [facts for facts in schema.columns if _holds_years(facts) and YEAR_WORDS & set(words_of(facts.name))]
    usable = [facts for facts in dates + years if not is_birth_name(facts.name)]
    # The day that a customer joined is on each of their orders, but does not date them.
    personal = schema.grain.person.constant if schema.grain.person else ()
    usable.sort(key=lambda each: (each.kind is not Kind.DATE, each.name in personal, each.missing > schema.rows / 20))
    return [facts.name for facts in usable]


def date_column(schema: Schema, given: str | None) -> str:
    if given is not None and schema[given].kind is not Kind.DATE and not _holds_years(schema[given]):
        raise UserError(f"{given} holds neither dates nor years. Name the column that says when each row happened.")
    if given is None and not date_columns(schema):
        raise UserError(
            "This needs a column of dates, and the table has none. If one of its columns holds dates, tell me which."
        )
    return given or date_columns(schema)[0]


def dated(work: Work, given: str | None) -> tuple[Work, Timeline]:
    """The timeline by this column or else the likeliest, and the work with that choice written down."""
    column = given or date_column(work.table.schema, None)
    if given is None:
        work = work.decide(date=Name(column))
        if len(work.table.names(Kind.DATE)) > 1:
            work = work.remark(f"Dated the rows by {column}.")
    return work, timeline_of(work, column)


def timeline_of(work: Work, column: str) -> Timeline:
    dates = _as_dates(work.table, column)
    if not dates.count():
        raise UserError(f"There are no rows with a {column}{work.scope}. Try other rows or another column of dates.")
    selection = work.find(Selection)
    whole = selection.whole if selection and column in selection.whole.kinds else work.table
    every_date = _as_dates(whole, column)
    if whole.kinds[column] is Kind.DATE:
        calendar = _with_coarse_spacing(calendar_of(whole, column), every_date)
    else:
        calendar = Calendar(column, _within_the_year(whole)[0], span=(every_date.min(), every_date.max()))
    assert calendar.span is not None
    within = Span(calendar.span[0], calendar.span[1] + DAY).holds(every_date)
    for condition in conjuncts(selection.condition) if selection else ():
        if columns_in(condition) == [column] and whole is not work.table:
            within &= evaluate(condition, whole, Type.TRUTH).fillna(False).astype(bool)
    known = every_date[within] if within.any() else dates.dropna()
    held = pd.DatetimeIndex(known.dt.normalize().unique()).sort_values()
    return Timeline(column, dates, calendar, *_cover(known, calendar), held)


def _as_dates(table: Table, column: str) -> pd.Series:
    """A year stands for its first day, or for that of the month or quarter that another column gives."""
    cells = table.frame[column]
    if table.kinds[column] is Kind.DATE:
        return cells
    months = (12 * (cells - 1970) + _within_the_year(table)[1]).dropna()
    starts = months.to_numpy().astype("int64").astype("datetime64[M]").astype("datetime64[s]")
    return pd.Series(starts, months.index).reindex(cells.index)


def _within_the_year(table: Table) -> tuple[Every, pd.Series | int]:
    """The period that rows dated by a year stand for, and the months of that year before each row's."""
    for name in table.names(Kind.NUMBER, Kind.CATEGORY):
        if (every := PARTS_OF_A_YEAR.get("".join(words_of(name)))) is not None:
            places = spelt(table.frame[name]).str.casefold().map(PLACES[every]).astype(float)
            if places.count() == table.frame[name].count():
                return every, places * MONTHS[every]
    return "year", 0


def _with_coarse_spacing(calendar: Calendar, dates: pd.Series) -> Calendar:
    """Two or three dates are too few for a calendar, but if each opens or closes a month they stand for periods."""
    days = pd.DatetimeIndex(dates.dropna().unique()).sort_values()
    if calendar.every != "day" or not 1 < len(days) < 4 or not (days.is_month_start.all() or days.is_month_end.all()):
        return calendar
    apart = pd.Series(12 * days.year + days.month).diff().min()
    if apart == 12 and not (days.is_year_start.all() or days.is_year_end.all()):
        return replace(calendar, every="month")
    return replace(calendar, every=next((every for every, months in MONTHS.items() if months == apart), "month"))


def _cover(dates: pd.Series, calendar: Calendar) -> tuple[Span, pd.Timedelta]:
    first, last = dates.min(), dates.max()
    if calendar.every in MONTHS:
        return Span(Span.around(first, calendar.every).start, Span.around(last, calendar.every).stop), 0 * DAY
    latest = dates.groupby(dates.dt.normalize()).max()
    waits = latest.index.to_series().diff().dropna()
    slack = waits.quantile(0.95, interpolation="lower") - DAY if len(waits) > 1 else 0 * DAY
    stop = last.normalize() + DAY
    closing_times = latest - latest.index
    if len(latest) >= FEWEST_DAYS_TO_JUDGE and slack < DAY:
        usual = closing_times.iloc[:-1].quantile(0.02)
        if closing_times.iloc[-1] < usual - pd.Timedelta(hours=2):  # The table was taken part-way through a day.
            stop = last.floor("min") + pd.Timedelta(minutes=1)
    return Span(first.normalize(), stop), slack
