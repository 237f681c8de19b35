"""How many people do something again, and how long they take between events."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from engine.analyses.business.events.groups import rates_compared
from engine.analyses.business.events.log import (
    EVENTS,
    SECONDS_A_DAY,
    Log,
    condition_of,
    event_name,
    log_of,
    next_after,
    required_user,
)
from engine.analyses.business.timeline import date_column
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.wording import number, percent
from engine.daw.arguments import Column, DateColumn, Expression
from engine.daw.registry import operation
from engine.daw.syntax import Name, Node
from engine.daw.work import ChartPlan, Scene, Work

BANDS = {"1": 1, "2": 2, "3": 3, "4": 4, "5 to 9": 9, "10 or more": np.inf}


def _check_repeats(
    scene: Scene, event: Node | None, within: float | None, user: str | None, date: str | None, **_: object
) -> Scene:
    if event is not None:
        condition_of(event, scene.schema)
    if within is not None:
        date_column(scene.schema, date)
    return scene.put(ChartPlan(kind="bar", columns=(required_user(scene.schema, user).key,), aggregate="count"))


@operation(
    parent="behaviour",
    description="work out the share who do it more than once[: {event}][, within {within} days][, by {by}]",
    explanation="Of the users with at least one order or `event`, the share with a second. The lines of one order "
    "count once. `within` is the days allowed after the first; those who have not yet had that long are left out. "
    f"{EVENTS}",
    illustration="What share of customers ever buy again?",
    example='repeatRate(plan = "Premium", user: age)',
    check=_check_repeats,
)
def repeat_rate(
    work: Work,
    event: Expression | None = None,
    *,
    within: Annotated[float, Field(gt=0)] | None = None,
    by: Column | None = None,
    user: Column | None = None,
    date: DateColumn | None = None,
) -> Work:
    log = log_of(work, user, date, timed=within is not None or by is not None)
    log.require_repeats("If a column counts their orders, ask for the share where it is over 1.")
    work, (events, noun) = log.work, log.occasions(event)
    in_time = f" within {number(within)} days of their first" if within else ""
    if within is not None:
        began = events.groupby("user")["time"].transform("min")
        closes = began + within * SECONDS_A_DAY
        if recent := events.loc[closes > log.end, "user"].nunique():
            work = work.remark(f"Left out {log.user.counted(recent)} who have not yet had {number(within)} days.")
        events = events[(closes <= log.end) & (events["time"] <= closes)]
    if events.empty:
        raise UserError(f"Nobody{work.scope} has a {noun}{' that early' * bool(within)}. Try other rows or events.")
    users = events.groupby("user").agg(times=("row", "size"), row=("row", "first"))
    again = users["times"] > 1
    work = work.lead(
        f"{percent(again.mean())} of {log.user.plural}{work.scope} have more than one {noun}{in_time}: "
        f"{int(again.sum()):,} of the {len(users):,} with any."
    )
    work = work.tell(value=float(again.mean()), metrics={"repeat_rate": float(again.mean())}, fewest_people=len(users))
    groups = again.groupby(log.groups(by, users["row"]))
    frame = pd.DataFrame({"repeat rate": groups.mean(), "repeated": groups.sum(), log.user.plural: groups.size()})
    frame = frame.sort_values("repeat rate", ascending=False, kind="stable")
    if by is None:
        typical = (
            f"Those who repeat typically have {number(users.loc[again, 'times'].median())}." if again.any() else ""
        )
        bands = pd.cut(users["times"], [0, *BANDS.values()], labels=list(BANDS)).value_counts(sort=False)
        data = pd.DataFrame({"times": list(BANDS), "users": bands.to_numpy()}).iloc[: np.flatnonzero(bands)[-1] + 1]
        title = f"{percent(again.mean())} of {log.user.plural} have more than one {noun}"
        chart = Chart(
            "bar", title, data, "times", "users", x_axis=Axis(f"times ({noun})"), y_axis=Axis(log.user.plural)
        )
        return (
            work.note(typical).show(Listing("Repeat rate", frame.reset_index(drop=True), ("repeat rate",))).show(chart)
        )
    title, compared = rates_compared(groups.sum(), groups.size(), by, "repeats")
    data = frame.rename_axis("group").reset_index()
    chart = Chart("bar", title, data, "group", "repeat rate", x_axis=Axis(by), y_axis=Axis(fractions=True))
    listed = Listing(f"Repeat rate by {by}", data.rename(columns={"group": by}), ("repeat rate",))
    work = work.note(compared).show(listed).show(chart)
    return work.tell(value=groups.mean().to_dict(), fewest_people=int(groups.size().min()))


def _check_gaps(
    scene: Scene, first: Node | None, then: Node | None, user: str | None, date: str | None, **_: object
) -> Scene:
    events = [condition_of(each, scene.schema) for each in (first, then) if each is not None]
    if len(events) < 2 or not all(
        isinstance(each, Name) and scene.schema[each.name].kind is Kind.DATE for each in events
    ):
        required_user(scene.schema, user)
    return scene.put(ChartPlan(kind="histogram", columns=(date_column(scene.schema, date),)))


@operation(
    parent="behaviour",
    description="measure the time between events[: {first}][, then {then}][, by {by}]",
    explanation="With two events, the days from each user's first of the one to their next of the other. With one or "
    f"none, the days between a user's consecutive ones or orders. It gives the median and the average. {EVENTS}",
    illustration="How long do people take from signing up to paying, or from one order to the next?",
    example="timeBetween(user: age)",
    check=_check_gaps,
)
def time_between(
    work: Work,
    first: Expression | None = None,
    then: Expression | None = None,
    *,
    by: Column | None = None,
    user: Column | None = None,
    date: DateColumn | None = None,
) -> Work:
    columns = [
        each.name for each in (first, then) if isinstance(each, Name) and work.table.kinds[each.name] is Kind.DATE
    ]
    log = log_of(work, user, date, timed=len(columns) < 2)
    work = log.work
    if len(columns) == 2:
        waits, started, what = _between_columns(log, *columns)
    elif first is not None and then is not None and first != then:
        waits, started, what = _from_one_to_another(log, first, then)
    else:
        waits, started, what = _consecutive(log, first or then)
    if waits.empty:
        raise UserError(f"Nobody{work.scope} has a time {what} to measure. Try other events or other rows.")

    days, who = waits["days"], waits["user"].nunique()
    scale, unit = (1, "days") if days.median() >= 2 or (days % 1 == 0).all() else (24, "hours")
    if scale == 24 and days.median() < 2 / 24:
        scale, unit = 24 * 60, "minutes"
    low, median, high, mean = (
        number(round(each * scale, 1)) for each in (*days.quantile([0.25, 0.5, 0.75]), days.mean())
    )
    work = work.lead(f"The time {what}{work.scope} is typically {median} {unit} (the median), and {mean} on average.")
    rest = f" The other {started - who:,} have none so far, and are not counted." if started > who else ""
    work = work.note(
        f"Half of the times are between {low} and {high} {unit}.", f"That is from {log.user.counted(who)}.{rest}"
    )

    groups = waits.groupby(log.groups(by, waits["row"]))
    frame = groups["days"].agg(**{"median days": "median", "average days": "mean", "times measured": "size"})
    frame = frame.sort_values("median days", kind="stable")
    title = f"The time {what} is typically {median} {unit}"
    data = pd.DataFrame({"group": log.groups(by, waits["row"]), unit: days * scale})
    work = work.tell(metrics={"median": float(days.median()), "mean": float(days.mean())})
    work = work.tell(fewest_people=int(groups["user"].nunique().min()))
    if by is None:
        work = work.show(Listing(f"Time {what}", frame.reset_index(drop=True))).tell(value=float(days.median()))
        return work.show(Chart("histogram", title, data, unit))
    ends = [
        f"{number(round(frame['median days'].iloc[end] * scale, 1))} {unit} ({frame.index[end]})" for end in (0, -1)
    ]
    work = work.note(f"By {by}, the median runs from {ends[0]} to {ends[1]}.")
    work = work.show(Listing(f"Time {what}, by {by}", frame.rename_axis(by).reset_index(allow_duplicates=True)))
    return work.show(Chart("box", title, data, "group", unit, x_axis=Axis(by))).tell(
        value=frame["median days"].to_dict()
    )


def _between_columns(log: Log, first: str, then: str) -> tuple[pd.DataFrame, int, str]:
    """Both dates are on one row, so each row is a time."""
    began, ended = log.events(Name(first)), log.events(Name(then))
    waits = began.assign(
        days=(ended.set_index("row")["time"].reindex(began["row"]).to_numpy() - began["time"]) / SECONDS_A_DAY
    )
    return waits.dropna(), began["user"].nunique(), f"from {first} to {then}"


def _from_one_to_another(log: Log, first: Node, then: Node) -> tuple[pd.DataFrame, int, str]:
    began = log.events(first).drop_duplicates("user")
    ended = next_after(began, log.events(then)).set_index("user")["time"].reindex(began["user"]).to_numpy()
    waits = began.assign(days=(ended - began["time"]) / SECONDS_A_DAY).dropna()
    return waits, len(began), f"from {event_name(first)} to {event_name(then)}"


def _consecutive(log: Log, event: Node | None) -> tuple[pd.DataFrame, int, str]:
    events, noun = log.occasions(event)
    waits = events.assign(days=events.groupby("user")["time"].diff() / SECONDS_A_DAY).dropna()
    return waits, events["user"].nunique(), f"from one {noun} to the next"
