"""The common questions about figures over time, one step each. All are `derive` with a window function."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field

from engine.core.errors import UserError
from engine.daw.arguments import Column
from engine.daw.expressions import period_of
from engine.daw.registry import family, operation
from engine.daw.syntax import Call, Constant, Name, Node
from engine.daw.work import Scene, Work
from engine.query import stages
from engine.query.combining import formula
from engine.query.deriving import with_figure
from engine.query.neighbours import time_key
from engine.query.result import FigurePlan, Figures, Measure

Span = Annotated[int, Field(ge=1, le=10_000)]
IN_A_YEAR = {"year": 1, "quarter": 4, "month": 12, "week": 52, "day": 364}
"""A year of days is 52 weeks, so that like weekdays are compared."""

family(
    "window",
    parent="rework",
    explanation="Follows the first figure, or the figure `of`, along its date or period, apart for each group of the "
    "other keys. Periods are the calendar's: a month with no rows has a total of 0.",
    illustration="How did each month's sales compare with the month before?",
)


def _source(plan: FigurePlan, of: str | None, step: str) -> Measure:
    source = next((each for each in plan.measures if of in (None, each.name)), None)
    if not plan.keys:
        raise UserError(f"{step} follows a figure from group to group. Group the rows first, such as by month.")
    if source is None or not source.numeric:
        raise UserError(f"{step} needs a figure that is a number, such as a total, a count or an average.")
    return source


def _made(step: str, source: Measure, words: str, **differences: Any) -> Measure:
    name, phrase = words.format(source.name), words.format(source.spoken.removeprefix("total "))
    alike = Measure(step, name, unit=source.unit, fraction=source.fraction, of_figures=True, phrase=phrase)
    return replace(alike, **differences)


def _checking(step: str, words: str) -> Callable[..., Scene]:
    def check(scene: Scene, of: str | None, **_: object) -> Scene:
        plan = stages.to_rework(scene, step)
        return stages.replanned(scene, plan.led_by(_made(step, _source(plan, of, step), words)))

    return check


def _adding(work: Work, measure: Measure, expression: Node, within: tuple[str, ...] = ()) -> Work:
    figures = with_figure(work, stages.figures_of(work), measure, expression, tuple(map(Name, within)))
    return stages.reworked(work, figures)


RUNNING, MOVING, GROWTH, RANK = "running total of {}", "moving average of {}", "growth in {}", "rank by {}"


@operation(
    parent="window",
    description="keep a running total[ of {of}][, afresh for each {within}]",
    example="groupBy(quarter(signed_up)) sum(spend) runningTotal",
    check=_checking("runningTotal", RUNNING),
)
def running_total(work: Work, of: Column | None = None, within: tuple[Column, ...] = ()) -> Work:
    source = _source(stages.figures_of(work), of, "runningTotal")
    return _adding(work, _made("runningTotal", source, RUNNING), Call("runningTotal", (Name(source.name),)), within)


@operation(
    parent="window",
    description="average each figure[ of {of}] over the last {periods} periods",
    explanation="Smooths a figure by averaging each period with those just before it. The first few periods, which "
    "have too few before them, get no value.",
    example="groupBy(month(signed_up)) count movingAverage(3)",
    check=_checking("movingAverage", MOVING),
)
def moving_average(work: Work, periods: Span = 3, of: Column | None = None) -> Work:
    figures = stages.figures_of(work)
    source = _source(figures, of, "movingAverage")
    measure = _made("movingAverage", source, MOVING, of_totals=source.grows_with_time)
    measure = replace(measure, phrase=f"{periods}-{_period(work, figures)} {measure.spoken}")
    return _adding(work, measure, Call("movingAverage", (Name(source.name), Constant(periods))))


@operation(
    parent="window",
    description="work out the growth[ in {of}] since the {since} before[, as an amount{absolute:.0}]",
    explanation='Sets each period against the one before, or with `since: "year"` against the same period a year '
    "earlier. It is a percentage, or with `absolute: true` the difference. To keep January's growth in a list of one "
    "year, filter after this step, not before it.",
    example='groupBy(quarter(signed_up)) sum(spend) growth(since: "year")',
    check=_checking("growth", GROWTH),
)
def growth(
    work: Work, of: Column | None = None, since: Literal["period", "year"] = "period", absolute: bool = False
) -> Work:
    figures = stages.figures_of(work)
    source, period = _source(figures, of, "growth"), _period(work, figures)
    if since == "year" and period not in IN_A_YEAR:
        raise UserError("To compare with a year earlier, group by the year, quarter, month, week or day of a date.")
    figure, back = Name(source.name), IN_A_YEAR[period] if since == "year" else 1
    measure = _made("growth", source, GROWTH, of_totals=source.grows_with_time)
    measure = replace(measure, phrase=f"{measure.spoken} on the {'year' if since == 'year' else period} before")
    measure = measure if absolute else replace(measure, unit="", fraction=True)
    earlier = Call("previous", (figure, Constant(back)))
    return _adding(work, measure, formula("difference" if absolute else "change", figure, earlier))


@operation(
    parent="window",
    description="number the groups by their figure[ {of}][, within each {within}][, from the lowest{lowest:.0}]",
    explanation="Gives each group its place, with 1 for the highest figure. Equal figures share the best place.",
    illustration="Where does each shop stand in its region?",
    example="groupBy(region, plan) sum(spend) rank(within: region)",
    check=_checking("rank", RANK),
)
def rank(work: Work, of: Column | None = None, within: tuple[Column, ...] = (), lowest: bool = False) -> Work:
    source = _source(stages.figures_of(work), of, "rank")
    figure: Node = Call("-", (Constant(0), Name(source.name))) if lowest else Name(source.name)
    return _adding(work, _made("rank", source, RANK, unit="", fraction=False), Call("rank", (figure,)), within)


def _period(work: Work, figures: Figures) -> str:
    key = time_key(figures)
    return period_of(key.node, work.table) or ("year" if key.name.lower() == "year" else "period")
