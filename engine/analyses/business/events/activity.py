"""Daily, weekly and monthly active users."""

from typing import Literal

import pandas as pd

from engine.analyses.business.events.log import EVENTS, Log, condition_of, log_of, required_user
from engine.analyses.business.events.retention import cell_of, period_numbers, usual_period
from engine.analyses.business.spans import Span
from engine.analyses.business.timeline import date_column
from engine.analyses.business.voice import Figure
from engine.core.answer import ROWS_IN_CHAT, ROWS_PREVIEWED, Listing
from engine.core.calendar import Every
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.wording import listing, number, percent
from engine.daw.arguments import Column, DateColumn, Expression
from engine.daw.expressions import PERIODS
from engine.daw.registry import operation
from engine.daw.syntax import Node
from engine.daw.work import ChartPlan, Scene, Work
from engine.query.wording.phrases import capital

ADJECTIVES = {"day": "daily", "week": "weekly", "month": "monthly", "quarter": "quarterly", "year": "yearly"}


def _check(scene: Scene, event: Node | None, user: str | None, date: str | None, **_: object) -> Scene:
    if event is not None:
        condition_of(event, scene.schema)
    columns = (date_column(scene.schema, date), required_user(scene.schema, user).key)
    return scene.put(ChartPlan(kind="line", columns=columns, aggregate="distinct"))


@operation(
    parent="behaviour",
    description="count the active users[ of each {every}][, going by {event}]",
    explanation="Counts the different users with any row, or with this `event`, in each calendar day, week or month. "
    f"It also gives the latest month's daily actives over its monthly actives (DAU/MAU). {EVENTS}",
    illustration="How many people use the product each week, and is that growing?",
    example='activeUsers("month", user: age)',
    check=_check,
)
def active_users(
    work: Work,
    every: Literal["day", "week", "month", "quarter", "year"] | None = None,
    event: Expression | None = None,
    *,
    user: Column | None = None,
    date: DateColumn | None = None,
) -> Work:
    log = log_of(work, user, date)
    assert log.timeline is not None
    every = every or usual_period(log.timeline, at_least=8)
    work, events = log.work.decide(every=every), log.events(event)
    if events.empty:
        raise UserError(f"Nobody{work.scope} has that event. Try another event or other rows.")
    counts = _counts(log, events, every)
    complete = counts[[log.timeline.covers(span) for span in counts.index]]
    told = complete if len(complete) else counts
    latest, name = told.index[-1], f"active {log.user.plural}"
    since = f", against {told.iloc[-2]:,} the {every} before" if len(told) > 1 else ""
    work = work.lead(f"There were {told.iloc[-1]:,} {name}{work.scope} {latest.during}{since}.")
    if len(told) > 2:
        first = f"it was {told.iloc[0]:,} {told.index[0].during}"
        work = work.note(f"The {ADJECTIVES[every]} average is {number(round(told.mean(), 1))}; {first}.")
    work = _with_stickiness(work, log, events)
    if partial := [span.name for span in counts.index if span not in complete.index]:
        work = work.remark(f"The rows cover only part of {listing(partial)}, so the count there is low.")

    frame = pd.DataFrame({every: [cell_of(span) for span in counts.index], name: counts.to_numpy()})
    title = capital(f"{ADJECTIVES[every]} {name}")
    work = work.show(Listing(title, frame, in_chat=len(frame) <= ROWS_IN_CHAT))
    if len(frame) > ROWS_IN_CHAT:
        work = work.show(Listing(f"{title}: the latest only", frame.tail(ROWS_PREVIEWED)))
    data = pd.DataFrame({every: [span.start for span in told.index], name: told.to_numpy()})
    ends = max(1, len(told) // 20)  # One day is too noisy to stand for either end of a long run.
    trend = Figure("").went(told.iloc[:ends].mean(), told.iloc[-ends:].mean())
    chart = Chart("line", f"{title} {trend} over the period", data, every, name, x_axis=Axis(""), y_axis=Axis(low=0))
    return work.show(chart).tell(value=dict(zip(frame[every], counts.tolist(), strict=True)))


def _counts(log: Log, events: pd.DataFrame, every: Every) -> pd.Series:
    """The users in each period that the table touches, by its span. Days that were never recorded have no count."""
    assert log.timeline is not None
    covered, calendar = log.timeline.covered, log.timeline.calendar
    periods = pd.period_range(covered.start, covered.last_day, freq=PERIODS[every])
    if every == "day":
        periods = periods[~periods.start_time.isin(calendar.unrecorded)]
    counts = events["user"].groupby(period_numbers(events["time"], every)).nunique()
    return counts.reindex(periods.asi8, fill_value=0).set_axis(pd.Index(list(map(Span.of, periods)), dtype=object))


def _with_stickiness(work: Work, log: Log, events: pd.DataFrame) -> Work:
    assert log.timeline is not None
    if log.timeline.calendar.every != "day" or not (months := log.timeline.periods("month")):
        return work
    month = months[-1]
    within = events[month.holds(pd.to_datetime(events["time"], unit="s"))]
    if within.empty:
        return work
    days = month.days - month.holds(log.timeline.calendar.unrecorded.to_series()).sum()
    daily = within["user"].groupby(period_numbers(within["time"], "day")).nunique().sum() / days
    monthly = within["user"].nunique()
    work = work.tell(metrics={"dau": float(daily), "mau": monthly, "dau_over_mau": float(daily / monthly)})
    return work.note(
        f"On an average day of {month.name}, {number(round(daily, 1))} of that month's {monthly:,} were active: "
        f"{percent(daily / monthly)} (DAU/MAU)."
    )
