"""A column's effect in words."""

import calendar
import math

import pandas as pd

from engine.analyses.models.codebook import Feature
from engine.analyses.models.effects import Band, Effect, Shape
from engine.analyses.models.prediction.verdict import amount, class_name, roughly
from engine.analyses.models.problem import Problem
from engine.core.wording import label, number

# From the charts' colour-blind-safe palette.
COLOURS = {
    Shape.RISES: ("Higher → more", "#e69f00"),
    Shape.FALLS: ("Higher → less", "#0072b2"),
    Shape.DIFFERS: ("Differs by group", "#009e73"),
}


def direction(problem: Problem, effect: Effect) -> str:
    """A few words, such as "higher → more churn" or "highest for Month-to-month"."""
    if effect.highest is None or effect.lowest is None:
        return "no clear effect" if effect.shape is Shape.NONE else "no single direction"
    if effect.shape in (Shape.RISES, Shape.FALLS):
        cause = "later" if effect.feature.part == "date" else "higher"
        return f"{cause} → {_moves(problem, effect.output, up=effect.shape is Shape.RISES)}"
    whose = "" if _plain(problem) else f"{class_name(problem, effect.output)} "
    if effect.shape is Shape.DIPS:
        return f"{whose}lowest {where(problem, effect.feature, effect.lowest)}"
    return f"{whose}highest {where(problem, effect.feature, effect.highest)}"


def explanation(problem: Problem, effect: Effect) -> str:
    """The direction with the model's figures for it."""
    if effect.highest is None or effect.lowest is None:
        return "no single direction: its effect depends on other columns, or changes from one value to the next"

    high, low = (
        (
            roughly(band.prediction) if problem.classes else amount(problem, band.prediction),
            where(problem, effect.feature, band),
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
    way = "more" if up else "less"
    return f"{way} {problem.label}" if _plain(problem) else f"{class_name(problem, output)} is {way} likely"


def where(problem: Problem, feature: Feature, band: Band) -> str:
    """A band of values, such as "at 18 to 28", "for Basic" or "on Fridays"."""
    if math.isnan(band.low):
        return "when empty"
    ends = " to ".join(dict.fromkeys(value(problem, feature, end) for end in (band.low, band.high)))
    return {"category": "for {}", "month": "in {}", "day_of_week": "on {}s", "hour": "around {}"}.get(
        feature.part, "at {}"
    ).format(ends)


def value(problem: Problem, feature: Feature, code: float) -> str:
    """A feature's number as the table would show it."""
    match feature.part:
        case "category":
            return label(feature.levels[int(code)])
        case "month":
            return calendar.month_name[int(code)]
        case "day_of_week":
            return calendar.day_name[int(code)]
        case "hour":
            return f"{int(code):02}:30"
        case "date":
            return pd.Timestamp(math.floor(code), unit="D").date().isoformat()
    unit = problem.table.units.get(feature.column, "")
    return label(code) if 1900 <= code <= 2100 and code.is_integer() and not unit else number(code, unit)
