"""The two periods that a figure is compared over, cut to be like for like."""

from dataclasses import dataclass
from typing import get_args

import pandas as pd
from dateutil.relativedelta import relativedelta

from engine.analyses.business.spans import DAY, Span, day_name
from engine.analyses.business.timeline import Timeline, date_column, date_columns, dated
from engine.core.calendar import MONTHS, Every
from engine.core.errors import UserError
from engine.core.schema import Kind, Schema
from engine.core.wording import counted, label, listing
from engine.daw.syntax import Call, Name
from engine.daw.work import Scene, Work
from engine.query.periods import with_incomplete_periods
from engine.query.result import ROW_COUNT, FigurePlan, Figures, Key
from engine.query.tabulation import key_of, tabulate

Period = tuple[str | int, ...] | None
EVERY: tuple[Every, ...] = get_args(Every)
BASES = ("previous", "lastYear")
TITLES: dict[str, str] = {every: f"the latest {every}" for every in EVERY}
TITLES |= {"previous": "the period before", "lastYear": "the same period a year earlier"}
ARGUMENTS = (
    '`period` is "2026", "2026Q3", "2026-10", "2026-W41", a day, or a list of a first and a last one; or "day", '
    '"week", "month", "quarter" or "year" for the latest, so "year" is the year to date. `base` is another period, '
    '"previous" (the default) or "lastYear". If either is incomplete, both are cut to the same stretch.'
)
TOO_YOUNG = 0.2
"""A month or week of which less than this has passed is not yet the latest one."""


@dataclass(frozen=True, eq=False)
class Periods:
    timeline: Timeline
    before: Span
    after: Span
    cautions: tuple[str, ...]

    @property
    def spans(self) -> tuple[Span, Span]:
        return self.before, self.after


def time_key(plan: FigurePlan, schema: Schema) -> tuple[Key, str, Every | None] | None:
    """The key that groups by time, with its column and its period: the one that a comparison takes over."""
    for key in plan.keys:
        match key.node:
            case Call(function, (Name(column),)) if function in EVERY:
                return key, column, EVERY[EVERY.index(function)]
            case Name(column) if column in date_columns(schema):
                return key, column, None if schema[column].kind is Kind.DATE else "year"
    return None


def check_periods(scene: Scene, period: Period, base: Period, date: str | None) -> str:
    """The date column. Raises `UserError` if there is none, or if a period cannot be read."""
    for given, words in ((period, EVERY), (base, BASES)):
        if given is not None and not (len(given) == 1 and given[0] in words):
            _span(given)
    keyed = time_key(scene.get(FigurePlan), scene.schema)
    return date_column(scene.schema, date or (keyed[1] if keyed else None))


def _span(given: tuple[str | int, ...]) -> Span:
    if len(given) not in (1, 2):
        raise UserError('Give one period, or its first and last days, as in ["2026-03-01", "2026-04-15"].')
    ends = sorted(Span.read(label(each)) for each in given)
    return Span(ends[0].start, max(end.stop for end in ends))


def two_periods(work: Work, period: Period, base: Period, date: str | None) -> tuple[Work, Periods]:
    """The periods, the earlier one first however they were given, and the work with its choices written down."""
    keyed = time_key(work.get(Figures), work.table.schema)
    work, timeline = dated(work, date or (keyed[1] if keyed else None))
    word = period[0] if period else keyed[2] if keyed and keyed[2] else _usual_period(timeline)
    if word in EVERY:
        asked = _latest(timeline, EVERY[EVERY.index(word)])
        work = work.decide(period=asked.written)
    else:
        asked = _span(period or ())
    if base is None or base == ("previous",):
        other = _previous(timeline, asked)
    else:
        other = asked.last_year() if base == ("lastYear",) else _span(base)
    if base is None:
        work = work.decide(base=other.written)
    before, after = sorted([other, asked])
    for span in (after, before):
        _check_held(work, timeline, span)
    if before.stop > after.start:
        raise UserError(f"{before.name} and {after.name} overlap. Name two periods that have no day in common.")
    before, after, caution = _like_for_like(timeline, before, after)
    cautions = [caution, _gaps(timeline, before, after), *_short_years(work, timeline, before, after)]
    return work, Periods(timeline, before, after, tuple(filter(None, cautions)))


def _short_years(work: Work, timeline: Timeline, *spans: Span) -> list[str]:
    """Rows that have only a year cannot be cut like for like, but their number shows a year that is incomplete."""
    if work.table.kinds[timeline.column] is Kind.DATE or timeline.calendar.every != "year":
        return []
    years = tabulate(work.table, [key_of(Name(timeline.column), work.table.schema)], [ROW_COUNT])
    labels = [span.label for span in spans]
    return [each.warning for each in with_incomplete_periods(work, years).cut_short if each.group in labels]


def _usual_period(timeline: Timeline) -> Every:
    if timeline.calendar.every in MONTHS:
        return timeline.calendar.every
    return "month" if timeline.covered.days >= 56 else "week" if timeline.covered.days >= 14 else "day"


def _latest(timeline: Timeline, every: Every) -> Span:
    span = Span.around(timeline.covered.last_day, every)
    young = every != "year" and timeline.part_of(span).days < TOO_YOUNG * span.days
    return span.previous() if young and timeline.covers(span.previous().previous()) else span


def _previous(timeline: Timeline, span: Span) -> Span:
    """In a table with a figure every five years, that is five years before."""
    earlier = timeline.held[timeline.held < span.start]
    if span.every == timeline.calendar.every and span.every in MONTHS and len(earlier):
        return Span.around(earlier[-1], span.every)
    return span.previous()


def _check_held(work: Work, timeline: Timeline, span: Span) -> None:
    covered, every = timeline.covered, timeline.calendar.every
    if span.stop <= covered.start or span.start >= covered.stop:
        raise UserError(
            f"There are no rows for {span.name}{work.scope}: {timeline.column} runs from {day_name(covered.start)} to "
            f"{day_name(covered.last_day)}. Name two periods within that."
        )
    if every in MONTHS and (not span.months or span.months % MONTHS[every]):
        raise UserError(f"The table has figures by {every}, so I can't pick out {span.name}. Name whole {every}s.")
    if timeline.lacks(span) and (every != "day" or span.days > 1):
        raise UserError(f"The table has no rows at all for {span.name}, so it can't be compared. Name another period.")


def _like_for_like(timeline: Timeline, before: Span, after: Span) -> tuple[Span, Span, str]:
    """Both periods without the stretch at either end that one of them lacks."""
    partial = [span for span in (before, after) if not timeline.covers(span)]
    if not partial:
        return before, after, ""
    lacking = f"{listing(span.name for span in partial)} {'is' if len(partial) == 1 else 'are'} incomplete"
    lacking = f"The table covers only {timeline.covered.name}, so {lacking}"
    if (before.months or before.days) != (after.months or after.days):
        return timeline.part_of(before), timeline.part_of(after), f"{lacking}."

    def moved(moment: pd.Timestamp, source: Span, target: Span) -> pd.Timestamp:
        if moment == source.stop:
            return target.stop
        if not source.months:
            return target.start + (moment - source.start)
        return min(target.start + relativedelta(moment, source.start), target.stop)

    held_before, held_after = timeline.part_of(before), timeline.part_of(after)
    cut_before = Span(held_before.start, moved(held_after.stop, after, before))
    cut_after = Span(moved(held_before.start, before, after), held_after.stop)
    if cut_before.days <= 0 or cut_after.days <= 0:
        raise UserError(f"{lacking}, with no like stretch to compare. Try shorter periods, such as two months.")
    ends = "end on " + day_name(timeline.covered.last_day) if after in partial else ""
    starts = "start on " + day_name(timeline.covered.start) if before in partial else ""
    reason = f"The rows {listing(filter(None, [starts, ends]))}"
    return cut_before, cut_after, f"{reason}, so I compared the same stretch of each {after.every or 'period'}."


def _gaps(timeline: Timeline, *spans: Span) -> str:
    days = timeline.calendar.unrecorded.to_series()
    found = [(span, days[span.holds(days)]) for span in spans]
    said = [f"{counted(len(lost), 'day')} {span.during} ({_range(lost)})" for span, lost in found if len(lost)]
    return f"The table has no rows at all for {listing(said)}, which looks like missing data." if said else ""


def _range(days: pd.Series) -> str:
    whole = Span(days.iloc[0], days.iloc[-1] + DAY)
    return whole.name if whole.days == len(days) else f"the first is {day_name(whole.start)}"


def open_days(timeline: Timeline, span: Span) -> tuple[float, str] | None:
    """How many days or weeks of the span could have rows, and what they are called. None for figures by month."""
    calendar = timeline.calendar
    if calendar.every in MONTHS or span.days < 7:
        return None
    if calendar.every == "week":
        return timeline.dates[span.holds(timeline.dates)].dt.normalize().nunique(), "week"
    days = pd.date_range(span.start, span.last_day)
    shut = days.day_of_week.isin(calendar.closed_weekdays) | days.isin(calendar.closed.union(calendar.unrecorded))
    return int((~shut).sum()), "recorded day" if shut.any() else "day"
