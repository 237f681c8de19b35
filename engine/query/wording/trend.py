"""Which way a figure has gone over time, in words that its periods bear out. It describes, and tests nothing."""

import numpy as np
import pandas as pd

from engine.core.wording import counted, percent
from engine.query.periods import is_period
from engine.query.result import Figures, Measure
from engine.query.wording.findings import figure
from engine.query.wording.phrases import called, capital, during

FEWEST_FOR_A_TREND = 6
IN_A_YEAR = {"month": 12, "quarter": 4, "week": 52, "day": 365}
STEADY = 0.05
CLEAR = 2
"""How many standard errors apart the start and the end must be for the figure to be said to rise or fall."""


def is_over_time(figures: Figures, measure: Measure) -> bool:
    if (
        len(figures.keys) != 1
        or figures.ranked
        or figures.ordered
        or not measure.numeric
        or measure.aggregate in ("growth", "rank")
    ):
        return False
    key = figures.keys[0]
    return is_period(key, figures.frame[key.name]) and len(figures.comparable(measure)) > 1


def trend(figures: Figures, measure: Measure, scope: str) -> str:
    """A sentence without its full stop, to serve as a chart's title too."""
    values, what = figures.comparable(measure), f"The {measure.spoken}{scope}"
    if measure.aggregate == "runningTotal":
        last = figures.frame[measure.name].last_valid_index()
        return f"{what} reaches {figure(figures, last, measure)} {during(called(figures, last))}"
    if len(values) < FEWEST_FOR_A_TREND or measure.aggregate == "movingAverage":
        return _from_to(figures, measure, values, what)
    one, several = figures.group_nouns
    year = IN_A_YEAR.get(one, len(values))
    # Whole years are set against each other where there are two, so that the season plays no part.
    span = year if len(values) >= 2 * year else len(values) // 3
    early, late = values.iloc[:span].astype(float), values.iloc[-span:].astype(float)
    gap = late.mean() - early.mean()
    paired = span == year
    error = np.std(late.to_numpy() - early.to_numpy(), ddof=1) if paired else np.sqrt(early.var() + late.var())
    each = f" a {one}" if measure.additive and one in (*IN_A_YEAR, "year") else ""
    if abs(gap) <= CLEAR * error / np.sqrt(span) or gap == 0:
        steady = values.std() <= STEADY * abs(values.mean())
        level = f"{measure.said(_typical(values))}{each}"
        return f"{what} is steady, at about {level}" if steady else f"{what} moves around {level}, with no clear trend"
    start, end = (measure.said(_typical(part)) for part in (early, late))
    size = f" {percent(abs(gap) / early.mean())}" if early.mean() > 0 and not measure.fraction else ""
    course = f"from {start}{each} in the first {counted(span, one, several)} to {end} in the last {span}"
    return f"{what} is {'up' if gap > 0 else 'down'}{size}: {course}"


def _typical(values: pd.Series) -> float:
    mean = float(values.mean())
    return round(mean) if abs(mean) >= 100 else mean


def _from_to(figures: Figures, measure: Measure, values: pd.Series, what: str) -> str:
    start, end = (f"{figure(figures, at, measure)} {during(called(figures, at))}" for at in values.index[[0, -1]])
    first, last = float(values.iloc[0]), float(values.iloc[-1])
    if first == last:
        return f"{what} was {start} and {end}"
    one_way = values.is_monotonic_increasing or values.is_monotonic_decreasing
    verb = ("rose" if last > first else "fell") if one_way else "went"
    size = f" ({'+' if last > first else ''}{percent(last / first - 1)})" if first > 0 and not measure.fraction else ""
    return capital(f"{what} {verb} from {start} to {end}{size}")
