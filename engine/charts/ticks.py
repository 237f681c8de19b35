"""Round places along an axis of numbers or dates, with their labels."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from engine.core.chart import Axis
from engine.core.wording import CURRENCIES, magnitude, number, percent

Ticks = dict[float, str]
DAY = 86_400
MULTIPLES = ((1e12, "tn"), (1e9, "bn"), (1e6, "M"), (1e3, "k"))
SECONDS = (1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 12 * 3600, DAY, 2 * DAY, 7 * DAY, 14 * DAY)
MONTHS = (1, 2, 3, 6, *(12 * years for years in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)))
MOST_TICKS = 12


def is_sign(unit: str) -> bool:
    """Whether a unit is short enough to go on every number. Others go in the axis's title."""
    return unit == "%" or (0 < len(unit) <= 3 and unit[-1] in CURRENCIES)


def _signed(value: float, digits: str, axis: Axis) -> str:
    sign = "-" if value < 0 else ""
    if axis.fractions or axis.unit == "%":
        return f"{sign}{digits}%"
    unit = magnitude(axis.unit)[1]
    return f"{sign}{unit if is_sign(unit) else ''}{digits}"


def _factor(axis: Axis) -> float:
    return 100 if axis.fractions else magnitude(axis.unit)[0]


def _multiple(size: float, least: float) -> tuple[float, str]:
    return next(((unit, name) for unit, name in MULTIPLES if 1e15 > size >= max(unit, least)), (1, ""))


def in_full(value: float, axis: Axis) -> str:
    """A value as the answer's text gives it."""
    unit = magnitude(axis.unit)[1]
    written = axis.unit if is_sign(unit) else axis.unit.removesuffix(unit).strip()
    return percent(value) if axis.fractions else number(value, written)


def in_short(value: float, axis: Axis) -> str:
    """A value to about three digits, such as "$1.25M"."""
    size = abs(value) * _factor(axis)
    if size < 1:
        return _signed(value, f"{size:.2g}", axis)
    unit, name = _multiple(float(f"{size:.3g}"), 1e3)
    return _signed(value, f"{size / unit:.3g}{name}", axis)


def _labelled(places: np.ndarray, axis: Axis, *, years: bool = False) -> Ticks:
    sizes = np.abs(places) * _factor(axis)
    # Close ticks on large numbers would need more digits as multiples than in full.
    close = len(places) > 1 and np.ptp(places) * magnitude(axis.unit)[0] < sizes.max() / 100
    ticks = {}
    for place, size in zip(places, sizes, strict=True):
        unit, name = _multiple(size if axis.log else sizes.max(), math.inf if close else 1e4)
        digits = f"{size / unit:{'' if years else ','}.15g}" if close else f"{size / unit:{'' if years else ','}.6g}"
        ticks[float(place)] = _signed(place, digits + (name if size else ""), axis)
    return ticks


def round_places(low: float, high: float, count: int, *, whole: bool) -> np.ndarray:
    """Evenly spaced round numbers that span the range in up to so many steps."""
    steps = [1, 2, 5, 10] if whole else [1, 2, 2.5, 5, 10]
    places = MaxNLocator(count, steps=steps, integer=whole, min_n_ticks=1).tick_values(low, high)
    # 0.1 * 3 is over 0.3, which would show in a label, and put a value on a bin's edge in the bin below.
    return np.array([0 if abs(place) < (high - low) / 1e9 else float(f"{place:.14g}") for place in places], float)


def number_ticks(low: float, high: float, axis: Axis, *, whole: bool) -> Iterator[Ticks]:
    """Sets of ticks, from the fullest to the sparest."""
    if axis.log and high / low >= 5:
        powers = np.arange(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        between = [np.outer(10.0**powers, steps).ravel() for steps in ((1, 2, 5), (1, 3))]
        for places in (*between, *(10.0 ** powers[powers % every == 0] for every in range(1, len(powers)))):
            if len(inside := places[(places >= low) & (places <= high)]) <= MOST_TICKS:
                yield _labelled(inside, axis)
        return
    years = whole and low > 1000 and high < 2300 and not axis.unit
    for count in (8, 6, 4, 3, 2, 1):
        places = round_places(low, high, count, whole=whole)
        yield _labelled(places[(places >= low) & (places <= high)], axis, years=years)


def date_ticks(low: float, high: float, grain: float, *, quarters: bool) -> Iterator[Ticks]:
    """Sets of ticks, fullest first, on an axis of days since 1970. None is finer than the `grain`, in days."""
    for seconds in SECONDS:
        step = seconds / DAY
        if step >= grain and (high - low) / step <= MOST_TICKS:
            monday = 4 if step >= 7 else 0
            counts = np.arange(math.ceil((low - monday) / step), math.floor((high - monday) / step) + 1)
            clock = "%H:%M:%S" if seconds < 60 else "%H:%M"
            formats = ("%d %b", "%Y") if step >= 1 else (clock, "%d %b %Y")
            yield _dated((counts * seconds + monday * DAY).astype("datetime64[s]"), *formats)
    first, last = np.array([math.ceil(low) - 1, math.floor(high)]).astype("datetime64[D]").astype("datetime64[M]")
    months = np.arange(first + 1, last + 1)
    for step in MONTHS:
        chosen = months[(months.astype(int) + 1970 * 12) % step == 0]
        if step * 31 >= grain and len(chosen) <= MOST_TICKS:
            yield _dated(chosen, *(("%Y", "") if step >= 12 else ("Q%q" if quarters else "%b", "%Y")))


def _dated(moments: np.ndarray, near: str, far: str) -> Ticks:
    """Labels whose second line, such as the year, appears only where it changes."""
    ticks, before = {}, ""
    for moment in moments.astype("datetime64[s]"):
        period = pd.Period(moment, "s")
        wider = period.strftime(far) if far else ""
        ticks[moment.astype(int) / DAY] = period.strftime(near) + (f"\n{wider}" if wider != before else "")
        before = wider
    return ticks
