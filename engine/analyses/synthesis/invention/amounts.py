"""Made-up numbers: humped around a typical one, and inside the range that was asked for."""

import numpy as np

from engine.analyses.synthesis.invention.columns import Column
from engine.analyses.synthesis.invention.hints import amount

HUMP = 2.0
FEWEST_STEPS = 20
"""A column that is kept to tens or hundreds gets finer steps where its range would hold fewer."""


def numbers(column: Column, rows: int, random: np.random.Generator) -> np.ndarray:
    low, typical, high, decimals = _scale(column)
    step = 10.0**-decimals
    first, last = np.ceil(round(low / step, 6)), np.floor(round(high / step, 6))
    if column.asked.open_ended:
        first, last = first + (column.asked.low is not None), last - (column.asked.high is not None)
    # Half a step more at each end gives the ends, such as one star and five, their full chance.
    place = float(np.clip((typical / step - first + 0.5) / (last - first + 1), 0.02, 0.98))
    weight = HUMP / min(place, 1 - place)
    steps = first + np.floor(random.beta(weight * place, weight * (1 - place), rows) * (last - first + 1))
    return (np.minimum(steps, last) * step).round(max(decimals, 0)) + 0.0


def _scale(column: Column) -> tuple[float, float, float, int]:
    asked = column.asked
    low, typical, high, decimals = column.meaning.detail
    if not asked.ends:
        return low, typical, high, decimals
    if asked.centre:
        typical = amount(asked.centre)
        reach = abs(typical) / 2 or 1
        if low < typical < high:
            reach = min(reach, typical - low, high - typical)
        low, high = typical - reach, typical + reach
    elif asked.low and asked.high:
        low, high = amount(asked.low), amount(asked.high)
    elif asked.low:
        low = amount(asked.low)
        high = high if high > low + 1 else low + max(abs(low), 10)
    elif asked.high:
        high = amount(asked.high)
        low = low if low < high - 1 else 0 if high > 0 else high - max(abs(high), 10)
    if not low < typical < high or not 0.15 < (typical - low) / (high - low) < 0.85:
        typical = (low + high) / 2
    decimals = max(decimals, asked.decimals) if asked.decimals else decimals
    while decimals < 0 and (high - low) * 10.0**decimals < FEWEST_STEPS:
        decimals += 1
    # "From 0 to 1" is a fraction, unless it counts something.
    if decimals == 0 and 0 < high - low <= 1 and (column.meaning.key != "count" or asked.open_ended):
        decimals = 2
    return low, typical, high, decimals
