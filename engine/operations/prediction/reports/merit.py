"""The one measure by which models, settings and amounts of data are compared, as people are shown it."""

from engine.charts.spec import Axis
from engine.models.problem import Problem
from engine.operations.prediction.verdict import amount
from engine.wording import percent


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
