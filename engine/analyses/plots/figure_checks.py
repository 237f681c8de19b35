"""Which kind of chart suits some figures, and which kinds cannot show them, told before anything runs."""

from dataclasses import dataclass

from engine.analyses.plots.parts import has_order, planned
from engine.core.chart import ChartKind
from engine.core.errors import UserError
from engine.core.schema import Schema
from engine.daw.syntax import Call, Name, Node
from engine.daw.work import Scene
from engine.query.periods import YEARS
from engine.query.result import FigurePlan, Key
from engine.query.stages import MOST_KEYS_DRAWN

MOST_BARS_OF_NUMBERS = 10


@dataclass(frozen=True)
class _Before:
    """The scene as it was before `check_any` planned a chart, for a step that names its own kind."""

    scene: Scene


def _runs_on(key: Key, schema: Schema) -> bool:
    """Whether a line from each group to the next means something. A few numbers, bands or weekdays suit bars."""
    if isinstance(key.node, Name) and has_order(key, schema) and not key.dated:
        facts = schema[key.node.name]
        few = facts.distinct is not None and facts.distinct <= MOST_BARS_OF_NUMBERS
        return not few or all(value in YEARS for value in facts.values)
    return key.dated or (isinstance(key.node, Call) and key.node.function in ("monthName", "hour"))


def along_first(keys: tuple[Key, ...], schema: Schema) -> tuple[Key, ...]:
    """The keys, with the one that a line should run along in front."""
    return tuple(sorted(keys, key=lambda key: (not _runs_on(key, schema), not has_order(key, schema))))


def fitting_kind(plan: FigurePlan, schema: Schema) -> ChartKind:
    keys = plan.keys
    # Bars stand on zero, which is what tells a rise from a fall.
    changes = len(keys) == 1 and plan.measures[0].aggregate == "growth"
    along = keys and (_runs_on(keys[0], schema) or any(key.dated for key in keys))
    return "line" if along and not (plan.in_given_order or changes) else "bar"


def _plan(scene: Scene) -> FigurePlan:
    if (plan := scene.find(FigurePlan)) is None:
        raise UserError("This chart draws figures, and by then they have become a plain table. Group that table first.")
    return plan


def _planned(scene: Scene, kind: ChartKind, facet: Node | None = None) -> Scene:
    plan = scene.get(FigurePlan)
    aggregate = next(each.aggregate for each in plan.measures if each.numeric)
    return planned(scene, kind, *map(Name, plan.columns), facet, aggregate=aggregate)


def check_any(scene: Scene, **_: object) -> Scene:
    """Never fails, since enrichment adds this step unasked. It also runs before the check of each named kind."""
    plan, scene = _plan(scene), scene.put(_Before(scene))
    if not any(each.numeric for each in plan.told) or len(plan.keys) > MOST_KEYS_DRAWN:
        return scene
    return _planned(scene, fitting_kind(plan, scene.schema))


def check_named(scene: Scene, kind: ChartKind, facet: Node | None = None) -> Scene:
    plan = scene.get(FigurePlan)
    if not any(each.numeric for each in plan.told):
        raise UserError(
            f"I can only draw numbers, not the {plan.measures[0].name}. Try a count, a total or an average."
        )
    is_new = facet is not None and facet not in [key.node for key in plan.keys]
    if len(plan.keys) + is_new > MOST_KEYS_DRAWN:
        raise UserError(f"One chart can show up to {MOST_KEYS_DRAWN} groupings, panels included. Leave one out.")
    if is_new and plan.reworked:
        raise UserError(f"I can't split figures that were made from others into panels. Group by {facet} as well.")
    return _planned(scene.get(_Before).scene, kind, facet)


def check_line(scene: Scene, facet: Node | None) -> Scene:
    if not scene.get(FigurePlan).keys:
        raise UserError("A line needs something to run along. Say what to group by, such as the month of a date.")
    return check_named(scene, "line", facet)


def check_pie(scene: Scene) -> Scene:
    plan = scene.get(FigurePlan)
    first = plan.measures[0]
    if plan.keys and not first.additive:
        raise UserError(
            f"A pie shows the parts of a whole, and the {first.name} does not add up across groups. "
            "Ask for bars, or for a pie of a count or a total."
        )
    if not plan.keys and not (first.fraction and first.condition):
        raise UserError("A pie needs groups for its slices. Say what to group by.")
    return check_named(scene, "pie")


def check_heatmap(scene: Scene) -> Scene:
    if len(scene.get(FigurePlan).keys) < 2:
        raise UserError(
            "A heatmap needs two groupings, one for its rows and one for its columns. Name both, or ask for the "
            "correlations to get a heatmap of those."
        )
    return check_named(scene, "heatmap")
