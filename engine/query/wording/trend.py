"""Which way a figure has gone over time, in words that its periods bear out. It describes, and tests nothing."""

import numpy as np
import pandas as pd

from engine.core.wording import counted, number, percent
from engine.query.periods import is_period
from engine.query.result import Figures, Measure
from engine.query.wording.findings import figure
from engine.query.wording.phrases import called, capital, during, group_called

FEWEST_FOR_A_TREND = 6
IN_A_YEAR = {"month": 12, "quarter": 4, "week": 52, "day": 365}
MOST_SERIES = 50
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
    span = _span(len(values), one)
    early, late = values.iloc[:span].astype(float), values.iloc[-span:].astype(float)
    gap = late.mean() - early.mean()
    paired = span == IN_A_YEAR.get(one)
    error = np.std(late.to_numpy() - early.to_numpy(), ddof=1) if paired else np.sqrt(early.var() + late.var())
    each = f" a {one}" if measure.grows_with_time and one in (*IN_A_YEAR, "year") else ""
    if abs(gap) <= CLEAR * error / np.sqrt(span) or gap == 0:
        steady = values.std() <= STEADY * abs(values.mean())
        level = f"{measure.said(_typical(values))}{each}"
        return f"{what} is steady, at about {level}" if steady else f"{what} moves around {level}, with no clear trend"
    start, end = (measure.said(_typical(part)) for part in (early, late))
    size = f" {percent(abs(gap) / early.mean())}" if early.mean() > 0 and not measure.fraction else ""
    course = f"from {start}{each} in the first {counted(span, one, several)} to {end} in the last {span}"
    return f"{what} is {'up' if gap > 0 else 'down'}{size}: {course}"


def trends(figures: Figures, measure: Measure, scope: str) -> str:
    """For a figure by a period and one other key: whose series moved most, from start to end. Otherwise empty."""
    over_time = [key for key in figures.keys if is_period(key, figures.frame[key.name])]
    if (
        len(figures.keys) != 2
        or len(over_time) != 1
        or figures.in_given_order
        or not measure.numeric
        or measure.of_figures
    ):
        return ""
    time, other = over_time[0], next(key for key in figures.keys if key not in over_time)
    known = figures.frame.loc[figures.comparable(measure).index]
    periods = known[time.name].drop_duplicates().sort_values()
    if len(periods) < 2 or known[other.name].nunique() > MOST_SERIES:
        return ""
    noun = figures.key_nouns[figures.keys.index(time)] or "period"
    span = _span(len(periods), noun)
    early, late = (
        known[known[time.name].isin(some)].groupby(other.name, observed=True)[measure.name].mean()
        for some in (periods.iloc[:span], periods.iloc[-span:])
    )
    moves = ((late - early) if measure.fraction else (late / early.where(early > 0) - 1)).dropna().sort_values()
    if len(moves) < 2 or moves.iloc[0] == moves.iloc[-1]:
        return ""

    def of(place: int) -> str:
        size = number(moves.iloc[place] * 100, "points") if measure.fraction else percent(moves.iloc[place])
        return f"for {group_called(other, moves.index[place])} ({'+' if moves.iloc[place] > 0 else ''}{size})"

    if moves.iloc[0] >= 0 or moves.iloc[-1] <= 0:
        verb, most, least = ("rose", -1, 0) if moves.iloc[0] >= 0 else ("fell", 0, -1)
        found = f"{verb} most {of(most)} and least {of(least)}"
    else:
        found = f"rose most {of(-1)} and fell most {of(0)}"
    ends = [group_called(time, each) for each in periods.iloc[[0, -1]]]
    when = f"From {ends[0]} to {ends[1]}" if span == 1 else f"From the first {counted(span, noun)} to the last {span}"
    return f"{when}, the {measure.spoken}{scope} {found}"


def _span(periods: int, noun: str) -> int:
    """How many periods make the start, and the end. Whole years where there are two, so that seasons play no part."""
    year = IN_A_YEAR.get(noun, periods)
    return 1 if periods < FEWEST_FOR_A_TREND else year if periods >= 2 * year else periods // 3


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
