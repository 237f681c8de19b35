"""What the steps that work a figure out again, by period or by group, have in common."""

from dataclasses import dataclass, replace

from engine.core.errors import UserError
from engine.daw.registry import Symbol
from engine.daw.syntax import Node
from engine.daw.work import ChartPlan, Scene, Work
from engine.query.combining import formula
from engine.query.result import FigurePlan, Figures, Measure
from engine.query.wording.context import repeated_amounts


@dataclass(frozen=True)
class _Concluded:
    """A later step would see the figures of all periods together, and pass them off as the result."""

    def before(self, scene: Scene, step: Symbol | None) -> Scene:
        if step is not None and not step.is_a("finish"):
            raise UserError(
                f"That analysis ends a question, so {step.name} can't follow it. Put it sooner, or ask apart."
            )
        return scene


def concluding(scene: Scene, chart: str, *columns: str) -> Scene:
    """The scene after such a step, which draws this kind of chart."""
    plan = scene.get(FigurePlan)
    drawn = tuple(dict.fromkeys([*plan.columns, *columns]))
    scene = scene.put(ChartPlan(kind=chart, columns=drawn, aggregate=plan.measures[0].aggregate))
    return replace(scene, pending=_Concluded())


def measures_of(plan: FigurePlan) -> tuple[Measure, ...]:
    """The figures as ones that can be worked out from any rows. Raises `UserError` for a running total or the like."""
    first, *rest = plan.measures
    if unfit := next((each for each in plan.told if not each.numeric), None):
        raise UserError(f"The {unfit.name} isn't an amount. Try a total, a count or an average.")
    if not plan.reworked:
        return plan.told
    plain = len(rest) == 2 and not any(each.of_figures or each.where for each in rest)
    if first.aggregate not in ("ratio", "difference", "change") or not plain:
        raise UserError(f"The {first.name} is made from other figures, so I can't work it out again. Leave that out.")
    combined = formula(first.aggregate, *map(as_formula, rest))
    return (replace(first, aggregate="summarize", subject=combined, of_figures=False),)


def as_formula(measure: Measure) -> Node:
    return measure.operands[0] if measure.aggregate == "summarize" else measure.call


def afresh(work: Work) -> Work:
    """The work without what the figure before this step said of all its rows, but for a warning on what it adds up."""
    cautions = repeated_amounts(work, work.get(Figures))
    work = work.tell(headline="", notes=tuple(cautions), listings=(), charts=(), suggestions=(), value=None, table=None)
    return replace(work, pending=None)
