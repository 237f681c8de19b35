"""What a person knows of a table's calendar, and the report of its absent dates."""

from dataclasses import replace
from typing import Literal

import pandas as pd

from engine.core import calendar_words
from engine.core.answer import Listing
from engine.core.calendar import calendar_of, dating_columns
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.schema import EmptyDates, Kind, StatedCalendar
from engine.core.table import Table
from engine.daw.arguments import Column
from engine.daw.calendars import Day, unfiltered
from engine.daw.registry import operation
from engine.daw.syntax import Name
from engine.daw.work import NewVersion, Scene, Work


def _check(scene: Scene, column: str | None, empty: str | None, series: tuple[str, ...] | None, **_: object) -> None:
    if empty is None and series is None:
        raise UserError("Tell me what the dates with no rows mean, or which columns tell the series apart.")
    dates = scene.schema.names(Kind.DATE)
    if not dates or (column and column not in dates):
        raise UserError(f"{column or 'This table'} holds no dates, so it has no calendar. Name a column of dates.")
    if set(series or ()) & set(dates):
        raise UserError("A series is told apart by something other than its dates, such as a store or a product.")


@operation(
    parent="meaning",
    description="correct the calendar[ of {column}][: on dates with no rows, {empty}][, from {since}][, up to {until}]"
    "[; there is a series for each {series}]",
    titles={"not recorded": "nothing was recorded"},
    explanation='Says what a date with no rows means. If "nothing happened", it counts as zero; if it was "not '
    'recorded", it is unknown, and does not lower a total that is forecast or ranked. `since` and `until` are ISO '
    "dates that limit this to one stretch. `series` names the columns that tell the rows of one date apart.",
    illustration="The shop was shut for two weeks in October, so those days really had no sales.",
    example='setCalendar(signed_up, empty: "nothing happened")',
    check=_check,
)
def set_calendar(
    work: Work,
    column: Column | None = None,
    *,
    empty: Literal["nothing happened", "not recorded"] | None = None,
    since: Day | None = None,
    until: Day | None = None,
    series: tuple[Column, ...] | None = None,
) -> Work:
    column = column or (dating_columns(work.table) or work.table.names(Kind.DATE))[0]
    earlier = work.table.calendars.get(column, StatedCalendar())
    said = (EmptyDates(recorded=empty == "nothing happened", since=since, until=until),) if empty else ()
    stated = StatedCalendar(empty=earlier.empty + said, series=earlier.series if series is None else series)
    table = replace(work.table, calendars={**work.table.calendars, column: stated})
    calendar = calendar_of(table, column)
    if calendar.span is None:
        raise UserError(f"{column} is empty, so it has no calendar. Name another column of dates.")
    holes = calendar_words.absences(calendar)
    verdict = f"{holes}. I take that as not recorded." if holes else "No date is taken as unrecorded."
    work = work.decide(column=Name(column)).having(table).put(NewVersion(table))
    return work.lead(f"Noted. {calendar_words.layout(calendar)} {verdict}")


def with_absent_dates(work: Work) -> Work:
    """Leads with the dates that should have rows and have none, if there are any."""
    column = next(iter(dating_columns(work.table)), None)
    if column is None:
        return work
    whole = unfiltered(work, column)
    calendar, dates = calendar_of(whole, column), work.table.frame[column]
    calendar = replace(
        calendar, absent=calendar.absent[(calendar.absent > dates.min()) & (calendar.absent < dates.max())]
    )
    if single := calendar_words.partial_absences(whole, column):
        work = work.lead(f"{single}{' in the whole table' if work.scope else ''}.")
    if calendar.absent.empty:
        return work
    holes = calendar_words.absent_stretches(calendar).set_axis(["From", "To", f"{calendar.noun.title()}s"], axis=1)
    said = calendar_words.absences(calendar)
    work = work.lead(f"In {column}, {said}.").note("I take that as not recorded, rather than as zero.")
    work = work.show(Listing("Dates with no rows", holes, in_chat=len(holes) > 4))
    return work.show(_rows_by_date(work.table, column, calendar.absent, said.partition(":")[0]))


def _rows_by_date(table: Table, column: str, absent: pd.DatetimeIndex, title: str) -> Chart:
    rows = pd.concat([table.frame[column].dt.normalize().value_counts(), pd.Series(0, absent)]).sort_index()
    data = pd.DataFrame({"date": rows.index, "rows": rows.to_numpy()})
    return Chart("line", title, data, "date", "rows", steps=True, x_axis=Axis(column), y_axis=Axis("Rows", low=0))
