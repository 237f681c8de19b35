"""How many people reach each step, having done the earlier ones in order."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from engine.analyses.business.events.groups import rates_compared
from engine.analyses.business.events.log import (
    EVENT_WORDS,
    EVENTS,
    SECONDS_A_DAY,
    Log,
    condition_of,
    event_columns,
    event_name,
    log_of,
    next_after,
)
from engine.analyses.business.timeline import date_column
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.names import words_of
from engine.core.wording import number, percent
from engine.daw.arguments import Column, DateColumn, Expression
from engine.daw.expressions import types_of
from engine.daw.functions import Type
from engine.daw.registry import operation
from engine.daw.syntax import Call, Constant, Name, Node, columns_in
from engine.daw.work import ChartPlan, Scene, Work

MOST_STEPS = 12


def _check(scene: Scene, steps: tuple[Node, ...], within: float | None, date: str | None, **_: object) -> Scene:
    if len(steps) == 1 or len(steps) > MOST_STEPS:
        raise UserError(f'A funnel has from 2 to {MOST_STEPS} steps, as in funnel("signup", "purchase").')
    if within is not None:
        date_column(scene.schema, date)
    conditions = [condition_of(each, scene.schema) for each in steps]
    return scene.put(ChartPlan(kind="bar", columns=tuple(columns_in(*conditions)), aggregate="count"))


@operation(
    parent="behaviour",
    description="count who reaches each step of the funnel[ {steps}][ within {within} days][, by {by}]",
    explanation="Counts the users who did each step after doing all the earlier ones, in order of time. "
    f"{EVENTS} It may also be a column of the dates when it happened. `within` is the days allowed from a user's "
    "first step, and `ordered: false` accepts any order.",
    illustration="Of those who signed up, how many started a project, and how many of those went on to pay?",
    example='funnel(months > 3, months > 12, churned = "no", by: plan)',
    check=_check,
)
def funnel(
    work: Work,
    *steps: Expression,
    by: Column | None = None,
    within: Annotated[float, Field(gt=0)] | None = None,
    ordered: bool = True,
    user: Column | None = None,
    date: DateColumn | None = None,
) -> Work:
    own_dates = bool(steps) and all(
        isinstance(each, Name) and Type.DATE in types_of(each, work.table.schema) for each in steps
    )
    first_date = steps[0].name if own_dates and isinstance(steps[0], Name) else None
    log = log_of(work, user, date or first_date, timed=within is not None or (ordered and not own_dates))
    work = log.work
    if not steps:
        steps = _usual_steps(log)
        work = work.remark("Took the steps in order of how many reach them. Name them for another order.")
    names = [event_name(each) for each in steps]
    names = [
        f"{name} ({names[:place].count(name) + 1})" if name in names[:place] else name
        for place, name in enumerate(names)
    ]
    events = [log.events(each) for each in steps]
    entered = events[0].drop_duplicates("user")
    if within is not None:
        early = entered["time"] + within * SECONDS_A_DAY <= log.end
        if recent := int((~early).sum()):
            work = work.remark(f"Left out {log.user.counted(recent)} who have not yet had {number(within)} days.")
        entered = entered[early]
    if entered.empty:
        in_time = f" at least {number(within)} days before the table ends" if within else ""
        raise UserError(f"Nobody{work.scope} reached {names[0]}{in_time}. Try another first step or other rows.")

    reached = _reached(entered, steps, events, within, ordered=ordered)
    counts = pd.DataFrame({name: entered["user"].isin(each["user"]) for name, each in zip(names, reached, strict=True)})
    totals = counts.sum()
    outside = 0 if steps[-1] in steps[:-1] else events[-1]["user"].nunique() - totals.iloc[-1]
    work = _told(work, log, totals, within, outside=outside, ordered=ordered)
    if by is None:
        return (
            work.show(_listing(totals, log))
            .show(_chart(totals, log))
            .tell(value=totals.to_dict(), fewest_people=len(entered))
        )
    groups = counts.groupby(log.groups(by, entered["row"])).sum()
    return _by_group(work, log, groups, by)


def _usual_steps(log: Log) -> tuple[Node, ...]:
    columns = [name for name in event_columns(log.schema) if EVENT_WORDS & set(words_of(name))]
    if not columns or not 2 <= (log.schema[columns[0]].distinct or 0) <= MOST_STEPS or not log.user.key:
        raise UserError("I can't tell what the funnel's steps are. Name them in order, such as signup, then purchase.")
    users = pd.Series(log.users).groupby(log.work.table.frame[columns[0]].to_numpy()).nunique()
    steps: list[Node] = []
    for value in users.sort_values(ascending=False, kind="stable").index:
        step = Call("=", (Name(columns[0]), Constant(str(value))))
        # What mostly starts after the next step, as logging in does, is a habit and not a stage.
        while len(steps) > 1 and not _mostly_before(log.events(steps[-1]), log.events(step)):
            steps.pop()
        steps.append(step)
    return tuple(steps)


def _mostly_before(earlier: pd.DataFrame, later: pd.DataFrame) -> bool:
    both = later.loc[later["user"].isin(earlier["user"]), "user"].nunique()
    return len(next_after(earlier.drop_duplicates("user"), later)) >= both / 2


def _reached(
    entered: pd.DataFrame, steps: tuple[Node, ...], events: list[pd.DataFrame], within: float | None, *, ordered: bool
) -> list[pd.DataFrame]:
    """For each step, the event by which each user reached it."""
    reached = [entered]
    for place, happened in enumerate(events[1:], 1):
        if within is not None:
            waited = happened["time"] - entered.set_index("user")["time"].reindex(happened["user"]).to_numpy()
            happened = happened[waited.abs() <= within * SECONDS_A_DAY]
        same = [earlier for earlier in range(place) if steps[earlier] == steps[place]]
        if same:
            used = reached[same[-1]].reset_index().set_index("user")["index"]
            happened = happened[happened.index > used.reindex(happened["user"]).to_numpy()]
        if ordered:
            reached.append(next_after(reached[-1], happened))
        else:
            reached.append(happened[happened["user"].isin(reached[-1]["user"])].drop_duplicates("user"))
    return reached


def _told(work: Work, log: Log, totals: pd.Series, within: float | None, *, outside: int, ordered: bool) -> Work:
    names, first, last = totals.index, int(totals.iloc[0]), int(totals.iloc[-1])
    in_time = f" within {number(within)} days" if within else ""
    work = work.lead(
        f"{percent(last / first)} of {log.user.plural}{work.scope} go from {names[0]} through to {names[-1]}{in_time}: "
        f"{last:,} of {first:,}."
    )
    onward = (totals / totals.shift()).to_numpy()
    if len(totals) > 2 and last < first:
        worst = int(np.nanargmin(onward))
        work = work.note(
            f"The biggest drop is from {names[worst - 1]} to {names[worst]}: {percent(onward[worst])} go on, and "
            f"{log.user.counted(int(totals.iloc[worst - 1] - totals.iloc[worst]))} stop there."
        )
    if outside and not within:
        how = "without doing every earlier step" + (" first, in order" if ordered else "")
        work = work.note(f"Another {log.user.counted(int(outside))} reached {names[-1]} {how}.")
    order = "after the earlier ones, in order" if ordered else "and all the earlier ones, in any order"
    work = work.used(f"Each {log.user.noun} counts once at a step, if they did it{in_time} {order}.")
    return work.tell(metrics={"conversion": last / first})


def _listing(totals: pd.Series, log: Log) -> Listing:
    shares = {"of the first step": totals / totals.iloc[0], "of the step before": totals / totals.shift()}
    frame = pd.DataFrame({log.user.plural: totals, **shares}).rename_axis("step").reset_index()
    return Listing(f"Funnel from {totals.index[0]} to {totals.index[-1]}", frame, tuple(shares))


def _chart(totals: pd.Series, log: Log) -> Chart:
    words = [f"{count:,} ({percent(count / totals.iloc[0])})" for count in totals]
    data = pd.DataFrame({"step": totals.index, "reached": totals.to_numpy(), "text": words})
    conversion = percent(totals.iloc[-1] / totals.iloc[0])
    title = f"{conversion} of {log.user.plural} go from {totals.index[0]} to {totals.index[-1]}"
    return Chart("bar", title, data, "step", "reached", text="text", x_axis=Axis(""), y_axis=Axis(log.user.plural))


def _by_group(work: Work, log: Log, groups: pd.DataFrame, by: str) -> Work:
    first, last = groups.iloc[:, 0], groups.iloc[:, -1]
    conversion = (last / first).sort_values(ascending=False, kind="stable")
    groups = groups.loc[conversion.index]
    title, compared = rates_compared(last, first, by, "converts")
    work = work.tell(notes=(*filter(None, [compared]), *work.answer.notes))
    frame = pd.concat([groups, conversion.rename("conversion")], axis=1).rename_axis(by)
    work = work.show(Listing(f"Funnel by {by}", frame.reset_index(allow_duplicates=True), ("conversion",)))
    shares = groups.div(groups.iloc[:, 0], axis=0).iloc[:, 1:].rename_axis("group")
    data = shares.reset_index().melt("group", var_name="step", value_name="share").rename(columns={"group": f"{by} "})
    axis = Axis(f"{log.user.plural}, as a share of {groups.columns[0]}", fractions=True)
    chart = Chart("bar", title, data, "step", "share", colour=f"{by} ", x_axis=Axis(""), y_axis=axis)
    return work.show(chart).tell(value=conversion.to_dict(), fewest_people=int(first.min()))
