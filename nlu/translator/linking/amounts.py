"""Reads numbers as people write them, and puts them into a column's own unit."""

import re
from collections.abc import Sequence
from itertools import pairwise

from engine.core.schema import ColumnFacts
from nlu.translator.words import spelt

SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth"
)
NAMED: dict[str, float] = (
    {word: place for place, word in enumerate(SMALL.split())}
    | {word: 20 + 10 * place for place, word in enumerate(TENS.split())}
    | {word: 1 + place for place, word in enumerate(ORDINALS.split())}
    | {f"{word[:-1]}ieth": 20 + 10 * place for place, word in enumerate(TENS.split())}
    | {"once": 1, "twice": 2, "half": 0.5}
)
SCALES: dict[str, float] = {
    "dozen": 12,
    "hundred": 100,
    "k": 1e3,
    "grand": 1e3,
    "thousand": 1e3,
    "m": 1e6,
    "million": 1e6,
}
SCALES |= {"bn": 1e9, "billion": 1e9}
DIGITS = re.compile(r"(-?[\d,]*\.?\d+)(?:(k|m|bn)|st|nd|rd|th|(?<!0)'?s)?")
MEASURES: dict[str, dict[str, float]] = {
    "mass": {"mg": 1e-3, "g gram": 1, "kg kilo kilogram": 1e3, "tonne": 1e6, "lb pound": 453.59237},
    "length": {
        "mm millimetre millimeter": 1e-3,
        "cm centimetre centimeter": 0.01,
        "m metre meter": 1,
        "km kilometre kilometer": 1e3,
        "inch inche": 0.0254,
        "ft feet foot": 0.3048,
        "mile": 1609.344,
    },
    "time": {
        "sec second": 1,
        "min minute": 60,
        "h hr hour": 3600,
        "day": 86_400,
        "week": 604_800,
        "month": 2_629_800,
        "yr year": 31_557_600,
    },
}
UNITS = {
    name + plural: (measure, size)
    for measure, units in MEASURES.items()
    for names, size in units.items()
    for name in names.split()
    for plural in ("", "s")
}
AROUND = {"a", "an", "and", "$", "£", "€", "%", "+", "percent", *UNITS} - SCALES.keys()


def amount(words: Sequence[str]) -> int | float | None:
    """The number that these words spell, such as "50k" or "two hundred"; None if they say anything else."""
    total = group = 0.0
    counted = [word for word in words if word not in AROUND or word in NAMED]
    for place, word in enumerate(counted):
        if digits := DIGITS.fullmatch(word):
            if place:
                return None
            group = float(digits[1].replace(",", "")) * SCALES.get(digits[2], 1)
        elif word in NAMED:
            group += NAMED[word]
        elif word not in SCALES:
            return None
        elif SCALES[word] < 1000:
            group = (group or 1) * SCALES[word]
        else:
            total, group = total + (group or 1) * SCALES[word], 0
    return tidy(total + group) if counted and counted[0] not in ("k", "m") else None


def tidy(number: float) -> int | float:
    number = float(f"{number:.12g}")
    return int(number) if number.is_integer() else number


def unit_of(facts: ColumnFacts) -> str | None:
    """Not that of a length in the name: claims_2yrs counts claims."""
    pairs = list(pairwise(("", *spelt(f"{facts.name} {facts.unit}"))))
    lengths = {word for before, word in pairs if before.isdigit() and int(before) < 100 and word in UNITS}
    return next(
        (word for _, word in pairs[::-1] if word in UNITS and not (word in lengths and UNITS[word][0] == "time")), None
    )


def in_unit_of(facts: ColumnFacts, number: float, unit: str | None) -> int | float:
    """The number as the column would hold it: 4 kg is 4000 in `mass_g`, and 20% is 0.2 in a column of fractions."""
    if unit in ("%", "percent") and facts.unit != "%" and isinstance(facts.high, float) and facts.high <= 1:
        return tidy(number / 100)
    own = unit_of(facts)
    if unit in UNITS and own and UNITS[unit][0] == UNITS[own][0]:
        return tidy(number * UNITS[unit][1] / UNITS[own][1])
    return tidy(number)
