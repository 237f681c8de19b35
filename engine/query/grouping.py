"""groupBy, and how it and the figures that follow it add up to one aggregation."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

from engine.core.errors import UserError
from engine.core.schema import Schema
from engine.daw.arguments import Condition, Expression, NewName
from engine.daw.expressions import outline
from engine.daw.registry import Goal, family, operation
from engine.daw.syntax import Node
from engine.daw.work import Scene, Work
from engine.query.result import FigurePlan, Figures, Key, Measure
from engine.query.rows import OneRow
from engine.query.stages import Aggregation, PlannedAggregation, chart_for, require_distinct_names
from engine.query.tabulation import key_of
from engine.query.wording.phrases import where_clause

MOST_KEYS = 6
OF_EVERY_FIGURE = (
    inspect.Parameter("where", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Condition | None),
    inspect.Parameter("as_", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=NewName | None),
)


def _planned(scene: Scene, keys: tuple[Key, ...] = (), measures: tuple[Measure, ...] = ()) -> Scene:
    if OneRow in scene.made:
        raise UserError("row picks one row to show. To work out a figure for some rows, use filter.")
    plan = scene.pending.plan if isinstance(scene.pending, PlannedAggregation) else FigurePlan()
    plan = FigurePlan(plan.keys + keys, plan.measures + measures)
    for share in (each for each in measures if each.aggregate == "shareOfTotal"):
        if not plan.keys:
            raise UserError("shareOfTotal needs groupBy. For the part that meets a condition, use share or shareOfSum.")
        outer = [key for key in plan.keys if key.is_among(share.within)]
        if not len(set(share.within)) == len(outer) < len(plan.keys):
            raise UserError("A share is within some of the keys of groupBy, and of the others. Group by both.")
    if len(plan.keys) > MOST_KEYS:
        raise UserError(f"I can group by up to {MOST_KEYS} things at once. Leave some out.")
    require_distinct_names(plan)
    return replace(scene.put(plan), pending=PlannedAggregation(plan), closing=chart_for(plan))


def _extended(work: Work, keys: tuple[Key, ...] = (), measures: tuple[Measure, ...] = ()) -> Work:
    earlier = work.pending if isinstance(work.pending, Aggregation) else Aggregation()
    return replace(work, pending=Aggregation(earlier.keys + keys, earlier.measures + measures))


def _check_keys(scene: Scene, keys: tuple[Node, ...]) -> Scene:
    if not keys:
        raise UserError("groupBy needs a column to group by, as in groupBy(region).")
    return _planned(scene, keys=tuple(key_of(node, scene.schema) for node in keys))


@operation(
    goal=Goal.QUERY,
    description="group the rows by {keys}",
    explanation="Splits the rows into groups, so that each figure after it is worked out for every group. A key is a "
    "column, a part of a date, bands of a number or a condition. I say how many rows fit no group. After figures, it "
    "groups their result again.",
    illustration="Sort receipts into a pile for each month, then total each pile.",
    example="groupBy(region, plan) mean(spend)",
    check=_check_keys,
)
def group_by(work: Work, *keys: Expression) -> Work:
    return _extended(work, keys=tuple(key_of(node, outline(work.table, node)) for node in keys))


@operation(
    goal=Goal.QUERY,
    description="take those groups together",
    explanation="Ends a grouping, so that the figures after it are of the groups' figures and not of the rows.",
    illustration="Total each month's sales, then average the months.",
    example="groupBy(month(signed_up)) sum(spend) overall mean(spend)",
    check=_planned,
)
def overall(work: Work) -> Work:
    return _extended(work)


@operation(
    parent="scope",
    description="",
    explanation="Puts the figures before it in the answer, and lets the steps after it see the rows again.",
    illustration="Give each plan's average age, and then test the difference on the customers themselves.",
    example="groupBy(plan) mean(age) backToRows compare(age, by: plan)",
)
def back_to_rows(work: Work) -> Work:
    return work


family(
    "figure",
    goal=Goal.QUERY,
    choose="count",
    yields=[Figures],
    explanation="Works out an exact figure from every row, or from each group's rows. Missing values are skipped, and "
    "I say how many rows the figure rests on. Figures that follow one another are of the same groups. Each takes "
    "`where`, a condition for the rows that it alone uses, and `as`, a name for later steps to call it by.",
    illustration="How many customers are there, and what do they spend on average?",
)


def figure(description: str, **declaration: Any) -> Callable[[Callable[..., Measure]], Callable[..., Work]]:
    """Declares `def some_name(schema, ...) -> Measure` as a figure; its other parameters are the arguments."""

    def declare(measure_of: Callable[..., Measure]) -> Callable[..., Work]:
        def measure(schema: Schema, *given: Any, where: Node | None, as_: str | None, **named: Any) -> Measure:
            found = measure_of(schema, *given, **named)
            name = as_ or found.name + where_clause(where)
            return replace(found, name=name, phrase=as_ or found.phrase, where=where)

        @wraps(measure_of)
        def run(work: Work, *given: Any, **named: Any) -> Work:
            nodes = (each for each in given if isinstance(each, Node))
            return _extended(work, measures=(measure(outline(work.table, *nodes), *given, **named),))

        def check(scene: Scene, **arguments: Any) -> Scene:
            return _planned(scene, measures=(measure(scene.schema, **arguments),))

        own = inspect.signature(measure_of)
        run.__signature__ = own.replace(parameters=[*own.parameters.values(), *OF_EVERY_FIGURE])  # type: ignore[attr-defined]
        words = description + "[, using only rows where {where}]"
        return operation(parent="figure", check=check, description=words, **declaration)(run)

    return declare
