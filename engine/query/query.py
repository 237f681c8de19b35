"""groupBy, and how it and the figures that follow it add up to one query."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any

from engine.core.errors import UserError
from engine.daw.arguments import Expression
from engine.daw.expressions import outline
from engine.daw.registry import Goal, family, operation
from engine.daw.syntax import Node
from engine.daw.work import Scene, Selection, Work
from engine.query.result import FigurePlan, Figures, Key, Measure
from engine.query.rows import OneRow
from engine.query.tabulation import Grouping, key_of
from engine.query.telling import described

MOST_KEYS = 3
ROW_COUNT = Measure("count", "number of rows", additive=True)


class Concluded:
    """Yielded by a step that ranks or combines figures, after which no figure can be added."""


@dataclass(frozen=True)
class Query:
    grouping: Grouping
    measures: tuple[Measure, ...] = ()


def _planned(scene: Scene, keys: tuple[Key, ...] = (), measures: tuple[Measure, ...] = ()) -> Scene:
    plan = scene.find(FigurePlan) or FigurePlan()
    if OneRow in scene.made:
        raise UserError("row picks one row to show. To work out a figure for some rows, use filter.")
    if Concluded in scene.made or (keys and plan.measures):
        raise UserError("Put groupBy first, then every figure, and only then a ranking, a difference or a ratio.")
    plan = FigurePlan(plan.keys + keys, plan.measures + measures)
    if not plan.keys and any(each.aggregate == "shareOfTotal" for each in measures):
        raise UserError("shareOfTotal needs groupBy. For the part that meets a condition, use share or shareOfSum.")
    if len(plan.keys) > MOST_KEYS:
        raise UserError(f"I can group by up to {MOST_KEYS} things at once. Leave some out.")
    names = [each.name for each in plan.keys] + [each.name for each in plan.measures or (ROW_COUNT,)]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise UserError(f'"{repeated}" would be in the result twice. Ask for it once, or rename the column.')
    return scene.put(plan)


def _grouping(work: Work, keys: tuple[Key, ...]) -> Grouping:
    selection = work.find(Selection)
    return Grouping(work.table, keys, selection.condition if selection else None)


def _check_keys(scene: Scene, keys: tuple[Node, ...]) -> Scene:
    if not keys:
        raise UserError("groupBy needs a column to group by, as in groupBy(region).")
    return _planned(scene, keys=tuple(key_of(node, scene.schema) for node in keys))


@operation(
    goal=Goal.QUERY,
    description="group the rows by {keys}",
    explanation="Splits the rows into groups, so that each figure after it is worked out for every group. A key is a "
    "column, a part of a date, bands of a number or a condition. I say how many rows fit no group.",
    illustration="Sort receipts into a pile for each month, then total each pile.",
    example="groupBy(region, plan) mean(spend)",
    check=_check_keys,
)
def group_by(work: Work, *keys: Expression) -> Work:
    earlier = work.find(Query)
    added = tuple(key_of(node, outline(work.table, node)) for node in keys)
    grouping = _grouping(work, (earlier.grouping.keys if earlier else ()) + added)
    # The groups' sizes stand as the answer unless a figure follows.
    return described(work.put(Query(grouping)), grouping.figures([ROW_COUNT]))


family(
    "figure",
    goal=Goal.QUERY,
    choose="count",
    yields=[Figures],
    explanation="Works out an exact figure from every row, or from each group's rows. Missing values are skipped, and "
    "I say how many rows the figure rests on.",
    illustration="How many customers are there, and what do they spend on average?",
)


def _measured(work: Work, measure: Measure) -> Work:
    query = work.find(Query) or Query(_grouping(work, ()))
    if query.grouping.table is not work.table:
        if query.measures:
            raise UserError("The figures of one sentence are about the same rows. Put filters and changes before them.")
        query = Query(_grouping(work, query.grouping.keys))
    query = replace(query, measures=(*query.measures, measure))
    return described(work.put(query), query.grouping.figures(query.measures))


def figure(**declaration: Any) -> Callable[[Callable[..., Measure]], Callable[..., Work]]:
    """Declares `def some_name(schema, ...) -> Measure` as a figure; its other parameters are the arguments."""

    def declare(measure_of: Callable[..., Measure]) -> Callable[..., Work]:
        @wraps(measure_of)
        def run(work: Work, *arguments: Any) -> Work:
            nodes = (each for each in arguments if isinstance(each, Node))
            return _measured(work, measure_of(outline(work.table, *nodes), *arguments))

        def check(scene: Scene, **arguments: Any) -> Scene:
            return _planned(scene, measures=(measure_of(scene.schema, **arguments),))

        return operation(parent="figure", check=check, **declaration)(run)

    return declare
