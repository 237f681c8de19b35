"""A column's effect in words."""

import calendar
import math

import pandas as pd

from engine.models.effects import Band, Effect, Shape
from engine.models.problem import Problem
from engine.operations.prediction.verdict import amount, class_name, roughly
from engine.wording import label, number

# From the charts' colour-blind-safe palette.
COLOURS = {
    Shape.RISES: ("Higher → more", "#e69f00"),
    Shape.FALLS: ("Higher → less", "#0072b2"),
    Shape.DIFFERS: ("Differs by group", "#009e73"),
}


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

    high, low = (
        (
            roughly(band.prediction) if problem.classes else amount(problem, band.prediction),
            _where(problem, effect, band),
        )
        for band in (effect.highest, effect.lowest)
    )
    if effect.shape in (Shape.RISES, Shape.FALLS):
        first, last = (low, high) if effect.shape is Shape.RISES else (high, low)
        return f"{direction(problem, effect)} ({' '.join(first)}, {' '.join(last)})"
    course = {Shape.PEAKS: " rises, then falls: it", Shape.DIPS: " falls, then rises: it"}.get(effect.shape, "")
    return f"{_subject(problem, effect.output)}{course} is highest {high[1]} ({high[0]}) and lowest {low[1]} ({low[0]})"


def colour(effect: Effect) -> tuple[str, str]:
    """What a bar's colour stands for, and the colour, which is the same on every chart."""
    return COLOURS.get(effect.shape, ("Other patterns", "#9a9a9a"))


def _subject(problem: Problem, output: int) -> str:
    return problem.label if _plain(problem) else class_name(problem, output)


def _plain(problem: Problem) -> bool:
    """Whether the outcome's name alone says what there is more or less of."""
    return not problem.classes or problem.table.yes(problem.label) is not None


def _moves(problem: Problem, output: int, *, up: bool) -> str:
    if not problem.classes:
        return f"{'higher' if up else 'lower'} {problem.label}"
    return f"{'more' if up else 'less'} {_subject(problem, output)}"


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
