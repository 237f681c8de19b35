"""A column's effect in words."""

import calendar
import math

import pandas as pd

from engine.models.effects import Band, Effect, Shape
from engine.models.problem import Problem
from engine.operations.prediction.verdict import amount, class_name
from engine.wording import label, number, percent


def direction(problem: Problem, effect: Effect) -> str:
    """A few words, such as "higher → more churn" or "highest for Month-to-month"."""
    if effect.highest is None or effect.lowest is None:
        return "no single direction"
    if effect.shape in (Shape.RISES, Shape.FALLS):
        cause = "later" if effect.feature.part == "date" else "higher"
        return f"{cause} → {_moves(problem, effect.output, up=effect.shape is Shape.RISES)}"
    whose = "" if _plain(problem) else f"{class_name(problem, effect.output)} "
    if effect.shape is Shape.DIPS:
        return f"{whose}lowest {_where(problem, effect, effect.lowest)}"
    return f"{whose}highest {_where(problem, effect, effect.highest)}"


def explanation(problem: Problem, effect: Effect) -> str:
    """The direction with the model's figures for it."""
    if effect.highest is None or effect.lowest is None:
        return "no single direction: its effect depends on other columns, or changes from one value to the next"

    def level(band: Band) -> str:
        size = (
            percent(round(band.prediction, 2) or band.prediction)
            if problem.classes
            else amount(problem, band.prediction)
        )
        return f"{size} {_where(problem, effect, band)}"

    ends = (
        [effect.lowest, effect.highest]
        if effect.shape in (Shape.RISES, Shape.DIPS)
        else [effect.highest, effect.lowest]
    )
    figures = ", ".join(map(level, ends))
    if effect.shape in (Shape.RISES, Shape.FALLS):
        return f"{direction(problem, effect)} ({figures})"
    subject = class_name(problem, effect.output) if problem.classes else problem.label
    course = {Shape.PEAKS: "rises, then falls", Shape.DIPS: "falls, then rises"}.get(effect.shape)
    return f"{subject} {course or 'is highest ' + _where(problem, effect, effect.highest)} ({figures})"


def colour(problem: Problem, effect: Effect) -> str:
    """What the bar's colour stands for."""
    if effect.shape not in (Shape.RISES, Shape.FALLS):
        return "Depends on the value" if effect.shape is not Shape.DEPENDS else "No single direction"
    return "Goes up with it" if effect.shape is Shape.RISES else "Goes down with it"


def _plain(problem: Problem) -> bool:
    """Whether the outcome's name alone says what there is more or less of."""
    return not problem.classes or problem.table.yes(problem.label) is not None


def _moves(problem: Problem, output: int, *, up: bool) -> str:
    if not problem.classes:
        return f"{'higher' if up else 'lower'} {problem.label}"
    return f"{'more' if up else 'less'} {problem.label if _plain(problem) else class_name(problem, output)}"


def _where(problem: Problem, effect: Effect, band: Band) -> str:
    feature = effect.feature
    if math.isnan(band.low):
        return "when empty"
    match feature.part:
        case "category":
            return f"for {label(feature.levels[int(band.low)])}"
        case "month":
            return f"in {calendar.month_name[int(band.low)]}"
        case "day_of_week":
            return f"on {calendar.day_name[int(band.low)]}s"
        case "hour":
            return f"around {int(band.low):02}:30"
        case "date":
            ends = [pd.Timestamp(math.floor(end), unit="D").date().isoformat() for end in (band.low, band.high)]
        case _:
            unit = problem.table.units.get(feature.column, "")
            years = 1900 <= band.low <= band.high <= 2100 and band.low.is_integer() and not unit
            ends = [label(end) if years else number(end, unit) for end in (band.low, band.high)]
    return "at " + " to ".join(dict.fromkeys(ends))
