"""A column's effect in words."""

import calendar
import math

import numpy as np
import pandas as pd

from engine.analyses.explanations.probing import is_tested_group
from engine.analyses.models.codebook import Feature
from engine.analyses.models.effects import Band, Effect, Shape, observed
from engine.analyses.models.prediction.verdict import amount, class_name, observed_name
from engine.analyses.models.problem import Problem
from engine.analyses.models.using.subject import Subject
from engine.core.table import yes_value
from engine.core.wording import label, number, percent

# From the charts' colour-blind-safe palette.
COLOURS = {
    Shape.RISES: ("Rises with it", "#e69f00"),
    Shape.FALLS: ("Falls with it", "#0072b2"),
    Shape.DIFFERS: ("Differs by group", "#009e73"),
}


def seen_in(subject: Subject, effect: Effect) -> Effect:
    """What the outcome itself does along that feature: in the rows asked about if they can show it, or else in all."""
    return observed(subject.model.problem, rows_to_count(subject), effect.feature, effect.output)


def rows_to_count(subject: Subject) -> np.ndarray:
    model = subject.model
    return model.rows[subject.tests] if speaks_for_itself(subject) else np.arange(len(model.problem.y))


def speaks_for_itself(subject: Subject) -> bool:
    return bool(subject.scope) and is_tested_group(subject)


def direction(problem: Problem, seen: Effect) -> str:
    """A few words for a bar, such as "highest for Month-to-month"."""
    if seen.highest is None or seen.lowest is None:
        return "no clear effect" if seen.shape is Shape.NONE else "no single direction"
    whose = f"{class_name(problem, seen.output)} " if problem.classes else ""
    if seen.shape is Shape.DIPS:
        return f"{whose}lowest {where(problem, seen.feature, seen.lowest)}"
    return f"{whose}highest {where(problem, seen.feature, seen.highest)}"


def explanation(problem: Problem, seen: Effect, modelled: Effect) -> str:
    """A sentence with the observed figures, and another if the model goes the other way."""
    column, what = seen.feature.column, observed_name(problem, seen.output)
    if seen.shape is Shape.NONE:
        return f"Too few rows share a value of {column} to give the {what} by it."
    if seen.highest is None or seen.lowest is None:
        return f"Taken alone, {column} makes no clear difference to the {what}."
    high, low = (
        f"{percent(band.level) if problem.classes else amount(problem, band.level)} "
        f"{where(problem, seen.feature, band)}"
        for band in (seen.highest, seen.lowest)
    )
    said = {
        Shape.RISES: f"The {what} rises with {column}: it is {low}, and {high}.",
        Shape.FALLS: f"The {what} falls as {column} rises: it is {high}, and {low}.",
        Shape.PEAKS: f"The {what} rises and then falls with {column}: it is {high}, against {low}.",
        Shape.DIPS: f"The {what} falls and then rises with {column}: it is {low}, against {high}.",
    }.get(seen.shape, f"By {column}, the {what} is {high}, against {low}.")
    opposite = {seen.shape, modelled.shape} == {Shape.RISES, Shape.FALLS}
    swapped = modelled.shape is Shape.DIFFERS and modelled.lowest and modelled.lowest.low == seen.highest.low
    return f"{said} Among rows that are otherwise alike, the model finds the reverse." if opposite or swapped else said


def colour(seen: Effect) -> tuple[str, str]:
    """What a bar's colour stands for, and the colour, which is the same on every chart."""
    return COLOURS.get(seen.shape, ("Other patterns", "#9a9a9a"))


def where(problem: Problem, feature: Feature, band: Band) -> str:
    """A band of values, such as "at 18 to 28", "for Basic" or "on Fridays"."""
    if math.isnan(band.low):
        return "when empty"
    if math.isinf(band.low) and math.isinf(band.high):
        return "when given"
    if feature.wording:
        return f'{"with" if band.low else "without"} "{feature.wording}"'
    earlier, later = ("earlier", "later") if feature.part == "date" else ("less", "more")
    if math.isinf(band.low):
        return f"at {value(problem, feature, band.high)} or {earlier}"
    if math.isinf(band.high):
        return f"at {value(problem, feature, band.low)} or {later}"
    if (yes := yes_value(feature.levels)) is not None:
        return "for yes" if feature.levels[int(band.low)] == yes else "for no"
    ends = " to ".join(dict.fromkeys(value(problem, feature, end) for end in (band.low, band.high)))
    return {"category": "for {}", "month": "in {}", "day_of_week": "on {}s", "hour": "around {}"}.get(
        feature.part, "at {}"
    ).format(ends)


def value(problem: Problem, feature: Feature, code: float) -> str:
    """A feature's number as the table would show it."""
    match feature.part:
        case "category":
            return label(feature.levels[int(code)])
        case "phrase" | "option":
            return f'{"" if code else "no "}"{feature.wording}"'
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
