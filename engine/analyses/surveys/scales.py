"""A scale of answers: its levels in order, and which of them are against, in the middle and for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.core.errors import UserError
from engine.core.schema import ColumnFacts, Kind, Schema
from engine.core.table import is_no_answer
from engine.core.wording import label, listing
from engine.files.values.scales import MIDDLE, POLES, in_order

AGAINST = {pair.split("/")[0] for pair in POLES.split()}
USUAL_TOPS = (5, 7, 10)
FEWEST_TO_TRUST_THE_TOP = 100


@dataclass(frozen=True)
class Scale:
    levels: tuple[str, ...]
    sides: tuple[int, ...]
    """For each level: -1 for against, 0 for the middle and 1 for for."""
    assumed: str = ""
    """What had to be taken for granted about a scale of bare numbers."""

    def on_side(self, side: int) -> list[str]:
        return [level for level, each in zip(self.levels, self.sides, strict=True) if each == side]

    def verb(self, side: int) -> str:
        """Such as "agree" or "answer 4 or 5"."""
        levels = self.on_side(side)
        ends = {level.casefold().rpartition(" ")[2] for level in levels}
        if ends in ({"agree"}, {"disagree"}):
            return ends.pop()
        return f"answer {listing(levels, 'or')}" if levels else "answer on the other side"

    def answers(self, cells: pd.Series) -> pd.Series:
        """The cells that are on the scale, as its levels. "Don't know" is not."""
        known = {level.casefold(): level for level in self.levels}
        spelt = {value: known.get(label(value).casefold()) for value in cells.dropna().unique()}
        return cells.astype(object).map(spelt).dropna().astype(pd.CategoricalDtype(self.levels, ordered=True))


def numbers_in(cells: pd.Series) -> pd.Series:
    """The cells as numbers, which may be written as "10 - Extremely likely"."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells.astype(float)
    return cells.astype(str).str.extract(r"^\(?(-?\d+(?:\.\d+)?)(?!\d|\s*(?:-|to)\s*\d)")[0].astype(float)


def questions_on_a_scale(schema: Schema) -> list[str]:
    """The largest set of columns that share a scale of words, or else of numbers from 1 to 5 or 7."""
    sets: list[list[ColumnFacts]] = []
    for facts in schema.columns:
        if facts.kind is Kind.CATEGORY and _worded([facts]):
            shared = next((each for each in sets if _worded([*each, facts])), None)
            if shared:
                shared.append(facts)
            else:
                sets.append([facts])
    if not sets:
        rated = [facts for facts in schema.columns if facts.kind is Kind.NUMBER and _is_rating(facts)]
        sets = [[facts for facts in rated if facts.high == top] for top in USUAL_TOPS[:2]]
        sets = [each for each in sets if len(each) > 1]
    if not sets:
        raise UserError("I found no questions with a scale such as Disagree to Agree. Name the ones to use.")
    return [facts.name for facts in max(sets, key=len)]


def _is_rating(facts: ColumnFacts) -> bool:
    return facts.lists_all_values and set(facts.values) <= set(range(1, 8))


def scale_of(questions: Sequence[ColumnFacts], rows: int) -> Scale:
    """The one scale that all these questions are answered on."""
    if all(facts.numeric for facts in questions):
        values = {value for facts in questions for value in facts.values}
        if values and all(facts.lists_all_values for facts in questions) and values <= set(range(11)):
            return _numbered({int(value): label(value) for value in values}, rows)
    elif levels := _worded(questions):
        numbers = numbers_in(pd.Series(levels))
        if numbers.isin(range(11)).all():
            return _numbered(dict(zip(numbers.astype(int), levels, strict=True)), rows)
        return Scale(tuple(levels), _sides(levels))
    names = listing((facts.name for facts in questions), most=3)
    problem = "is not answered on a scale" if len(questions) == 1 else "are not all answered on one scale"
    raise UserError(f"{names} {problem}, such as Disagree to Agree or 1 to 5. Name questions that are.")


def _worded(questions: Sequence[ColumnFacts]) -> list[str] | None:
    """The levels that any of them has, in order. A level that nobody chose is in no column's values."""
    if not all(facts.kind is Kind.CATEGORY and facts.lists_all_values for facts in questions):
        return None
    values = (label(value) for facts in questions for value in (*facts.order, *facts.values))
    levels = {value.casefold(): value for value in values if not is_no_answer(value)}
    stated = max((facts.order for facts in questions), key=len)
    if stated and len(stated) == len(levels):
        return list(stated)
    # Two levels alone are too few to be known as a scale.
    padding = ["Neutral"] if len(levels) == 2 and "neutral" not in levels else []
    return in_order([*levels.values(), *padding])


def _sides(levels: Sequence[str]) -> tuple[int, ...]:
    """By the words where they tell, since the lowest level may be one that nobody chose."""
    plain, places = [level.casefold() for level in levels], np.arange(len(levels))
    middles = [place for place, level in enumerate(plain) if re.fullmatch(f"{MIDDLE}|sometimes", level)]
    against = [place for place, level in enumerate(plain) if AGAINST & set(level.split())]
    middle = middles[0] if middles else max(against) + 0.5 if against else (len(levels) - 1) / 2
    return tuple(np.sign(places - middle).astype(int).tolist())


def _numbered(names: dict[int, str], rows: int) -> Scale:
    low, high = min(1, *names), max(names)
    if high not in (4, 6) or rows < FEWEST_TO_TRUST_THE_TOP:
        high = next(top for top in USUAL_TOPS if top >= high)
    low = 0 if high == USUAL_TOPS[-1] else low
    numbers = np.arange(low, high + 1)
    sides = np.sign(numbers - (low + high) / 2).astype(int).tolist()
    bare = all(name.isdigit() for name in names.values())
    assumed = f"I took the scale to run from {low} to {high}, with {high} the most in favour." if bare else ""
    return Scale(tuple(names.get(each, str(each)) for each in numbers.tolist()), tuple(sides), assumed)
