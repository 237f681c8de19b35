"""How many of each cohort come back in the periods after their first."""

from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from engine.analyses.business.events.groups import rates_compared
from engine.analyses.business.events.log import EVENTS, Log, condition_of, event_name, log_of, required_user
from engine.analyses.business.spans import Span
from engine.analyses.business.timeline import Timeline, date_column
from engine.core.answer import Listing
from engine.core.calendar import MONTHS, Every
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.wording import counted, percent
from engine.daw.arguments import Column, DateColumn, Expression
from engine.daw.expressions import PERIODS
from engine.daw.registry import operation
from engine.daw.syntax import Node
from engine.daw.work import ChartPlan, Scene, Work

MOST_PERIODS = 400
MOST_DRAWN = 12
FEWEST_DRAWN = 30
"""Where the latest cohorts are smaller than this, the first ones are drawn."""
CROWDED = 2
"""A first cohort this many times the usual size holds people who began before the table did."""


def _check(
    scene: Scene, start: Node | None, active: Node | None, user: str | None, date: str | None, **_: object
) -> Scene:
    for event in filter(None, (start, active)):
        condition_of(event, scene.schema)
    columns = (required_user(scene.schema, user).key, date_column(scene.schema, date))
    return scene.put(ChartPlan(kind="heatmap", columns=columns))


@operation(
    parent="behaviour",
    description="work out how many of each cohort come back[, by {every}][, from {start}][, counting {active}]",
    explanation="Puts each user in the cohort of the calendar period of their first `start` event (or first row), and "
    "gives the share with an `active` event (or any row) in each later period. A period that has not ended is left "
    f"blank. `after` is how many periods later the headline figure is. {EVENTS}",
    illustration="Of those who signed up in July, how many were still logging in by September?",
    example='retention("year", user: age)',
    check=_check,
)
def retention(
    work: Work,
    every: Literal["day", "week", "month", "quarter", "year"] | None = None,
    *,
    start: Expression | None = None,
    active: Expression | None = None,
    after: Annotated[int, Field(ge=1)] = 1,
    by: Column | None = None,
    user: Column | None = None,
    date: DateColumn | None = None,
) -> Work:
    log = log_of(work, user, date)
    assert log.timeline is not None
    log.require_repeats("For how long each stayed, ask for a survival curve.")
    every = every or usual_period(log.timeline, at_least=4)
    work = log.work.decide(every=every)
    entered = log.events(start).drop_duplicates("user")
    whole = log.timeline.periods(every)
    if len(whole) > MOST_PERIODS:
        raise UserError(f"That is {len(whole):,} {every}s, and I can follow {MOST_PERIODS}. Try longer periods.")
    cohort = pd.Series(period_numbers(entered["time"], every), entered["user"])
    observed = [span.start.to_period(PERIODS[every]).ordinal for span in whole]
    if not (cohort + after).isin(observed).any():
        raise UserError(
            f"No cohort{work.scope} has had {counted(after, 'whole ' + every)} after its first. Try shorter periods."
        )

    seen = log.events(active)
    seen = seen[seen["time"].to_numpy() >= entered.set_index("user")["time"].reindex(seen["user"]).to_numpy()]
    seen = pd.DataFrame({"user": seen["user"], "period": period_numbers(seen["time"], every)}).drop_duplicates()
    seen["cohort"] = cohort[seen["user"]].to_numpy()
    seen["age"] = seen["period"] - seen["cohort"]
    sizes = cohort.value_counts().sort_index()
    ages = np.arange(1, min(observed[-1] - sizes.index[0], MOST_PERIODS) + 1)
    back = (
        seen.groupby(["cohort", "age"])
        .size()
        .unstack(fill_value=0)
        .reindex(index=sizes.index, columns=ages, fill_value=0)
    )
    back = back.where(np.isin(sizes.index.to_numpy()[:, None] + ages, observed))
    shares = back.div(sizes, axis=0)
    eligible = back.notna().mul(sizes, axis=0).sum()
    curve = back.sum() / eligible.where(eligible > 0)

    spans = [Span.of(pd.Period(ordinal=each, freq=PERIODS[every])) for each in sizes.index]
    what = f"have a {event_name(active)}" if active else "are active again"
    first = f"their {event_name(start)}" if start else "their first"
    when = f"in the {every} after {first}" if after == 1 else f"{after} {every}s after {first}"
    work = work.lead(
        f"{percent(curve[after])} of {log.user.plural}{work.scope} {what} {when}: {int(back[after].sum()):,} of the "
        f"{int(eligible[after]):,} who have had that long."
    )
    value = dict(zip(map(cell_of, spans), shares[after], strict=True))
    if by is not None:
        kept = entered[(cohort + after).isin(observed).to_numpy()]
        returned = kept["user"].isin(seen.loc[seen["age"] == after, "user"]).groupby(log.groups(by, kept["row"]))
        work, value = _by_group(work, log, returned.sum(), returned.size(), by), returned.mean().to_dict()
    work = work.note(_later(curve, eligible, after, every))
    if start is None and len(sizes) > 3 and sizes.iloc[0] > CROWDED * sizes.iloc[1:].median():
        work = work.note(_first_cohort(log, spans[0], back[after], sizes))
    else:
        work = work.note(_cohorts(back[after].set_axis([each.name for each in spans]), sizes))
    work = work.used(f"Cohorts are calendar {every}s, and the overall figure weights each by its size.")
    work = work.remark(f"A {every} that the table does not cover whole is left blank, and counts in no average.")
    work = work.show(_listing(shares, sizes, spans, log, every)).show(
        _chart(shares, sizes, spans, curve[after], when, log, every)
    )
    return work.tell(
        value={name: float(share) for name, share in value.items() if not np.isnan(share)},
        metrics={"retention": float(curve[after])},
        fewest_people=min(int(sizes.min()), work.answer.fewest_people or len(cohort)),
    )


def usual_period(timeline: Timeline, at_least: int) -> Every:
    """The longest of month, week and day of which the table has so many, unless its rows are coarser."""
    if timeline.calendar.every in MONTHS:
        return timeline.calendar.every
    days = timeline.covered.days
    return "month" if days >= 30 * at_least else "week" if days >= 7 * at_least else "day"


def period_numbers(seconds: pd.Series, every: Every) -> np.ndarray:
    """Consecutive periods have consecutive numbers."""
    days = pd.DatetimeIndex(np.floor(seconds.to_numpy()).astype("int64").astype("datetime64[s]"))
    return days.to_period(PERIODS[every]).asi8


def cell_of(span: Span) -> str:
    """As the query steps spell a period: a week by its Monday."""
    return f"{span.start:%Y-%m-%d}" if span.every == "week" else span.label


def _later(curve: pd.Series, eligible: pd.Series, after: int, every: Every) -> str:
    usual = {"day": (7, 30), "week": (4, 12), "month": (3, 6, 12)}.get(every, (2, 4))
    ages = [age for age in usual if age > after and eligible.get(age, 0) >= eligible[after] / 5]
    said = [f"{percent(curve[age])} after {age} {every}s" for age in ages]
    return f"It is {', and '.join(said[-2:])}." if said else ""


def _first_cohort(log: Log, span: Span, back: pd.Series, sizes: pd.Series) -> str:
    others = back.iloc[1:].dropna()
    without = f" Without it, the figure is {percent(others.sum() / sizes[others.index].sum())}." if len(others) else ""
    return f"The cohort of {span.name} may include {log.user.plural} from before the table starts.{without}"


def _cohorts(back: pd.Series, sizes: pd.Series) -> str:
    known = back.notna()
    sizes = sizes.set_axis(back.index)[known]
    return rates_compared(back[known], sizes, "cohort", "retains")[1]


def _by_group(work: Work, log: Log, back: pd.Series, sizes: pd.Series, by: str) -> Work:
    frame = pd.DataFrame({"retention": back / sizes, "came back": back, log.user.plural: sizes}).rename_axis(by)
    frame = frame.sort_values("retention", ascending=False, kind="stable").reset_index(allow_duplicates=True)
    work = work.note(rates_compared(back, sizes, by, "retains")[1]).tell(fewest_people=int(sizes.min()))
    return work.show(Listing(f"Retention by {by}", frame, ("retention",)))


def _listing(shares: pd.DataFrame, sizes: pd.Series, spans: list[Span], log: Log, every: Every) -> Listing:
    frame = shares.set_axis([f"{every} {age}" for age in shares], axis=1).reset_index(drop=True)
    fractions = tuple(frame.columns)
    frame.insert(0, "cohort", [cell_of(span) for span in spans])
    frame.insert(1, log.user.plural, sizes.to_numpy())
    return Listing("Retention by cohort", frame, fractions)


def _chart(
    shares: pd.DataFrame, sizes: pd.Series, spans: list[Span], overall: float, when: str, log: Log, every: Every
) -> Chart:
    grid = shares.set_axis([cell_of(span) for span in spans]).dropna(how="all")
    latest = sizes.to_numpy()[-MOST_DRAWN:].mean() >= FEWEST_DRAWN
    subtitle = f"The {'latest' if latest else 'first'} {MOST_DRAWN} of {len(grid)} cohorts." * (len(grid) > MOST_DRAWN)
    grid = grid.tail(MOST_DRAWN) if latest else grid.head(MOST_DRAWN)
    grid = grid.dropna(axis=1, how="all").iloc[:, :MOST_DRAWN].rename(columns=str).rename_axis("cohort")
    data = grid.reset_index().melt("cohort", var_name="age", value_name="retained").dropna()
    return Chart(
        "heatmap",
        f"{percent(overall)} of {log.user.plural} come back {when}",
        data.assign(retained=data["retained"].round(2)),
        "age",
        "cohort",
        "retained",
        subtitle=subtitle,
        x_axis=Axis(f"{every}s later"),
        value_axis=Axis(fractions=True),
    )
