"""The one measure by which models, settings and amounts of data are compared, as people are shown it."""

from engine.analyses.models.prediction.verdict import amount
from engine.analyses.models.problem import Problem
from engine.core.chart import Axis
from engine.core.wording import percent


def merit_axis(problem: Problem) -> Axis:
    if problem.classes:
        return Axis("Chance given to the truth", fractions=True)
    return Axis("Typical error", problem.table.units.get(problem.label, ""))


def merit_remark(problem: Problem) -> str:
    if problem.classes:
        return (
            "I go by the typical chance given to the true answer (log-loss), which is steadier than the share right "
            "and counts confident mistakes more."
        )
    return "I go by the typical error (RMSE), which counts large misses more than the average error does."


def merit_change(problem: Problem, start: float, end: float) -> str:
    if problem.classes:
        return f"the typical chance given to the true answer goes from {percent(start)} to {percent(end)}"
    return f"the typical error goes from {amount(problem, start)} to {amount(problem, end)}"
