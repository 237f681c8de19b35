"""What a single cell looks like: a quick judgement for finding headers and for choosing how to read a column."""

import re
import unicodedata
from collections import Counter
from enum import Enum, auto
from functools import lru_cache

import pyarrow as pa

from engine.files.values.dates import FORMS
from engine.files.values.durations import CLOCK_FORM, SURELY_SPELT
from engine.files.values.missing import AMONG_FIGURES, FLAGGED_GAP
from engine.files.values.numbers import NUMBER

DATE = re.compile(re.sub(r"\?P<\w+>", "?:", "|".join(FORMS)))
PLAIN_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
A_NUMBER = re.compile(NUMBER)
SCORE = r"(?P<scored>\d+(?:[.,]\d+)?)(?: ?/ ?| out of | of )(?P<total>\d+(?:[.,]\d+)?)"
MEASURE = re.compile(f"{CLOCK_FORM}|{SURELY_SPELT}|{SCORE}")
LONGEST_FIGURE = 60


class Shape(Enum):
    EMPTY = auto()
    """Blank, a spelling of missing, or mere signs."""
    NUMBER = auto()
    DATE = auto()
    WORD = auto()


@lru_cache(maxsize=1 << 14)
def shape_of(text: str) -> Shape:
    if len(text) > LONGEST_FIGURE:
        return Shape.WORD
    if text in AMONG_FIGURES or not any(map(str.isalnum, text)) or re.fullmatch(FLAGGED_GAP, text):
        return Shape.EMPTY
    if PLAIN_NUMBER.fullmatch(text):
        return Shape.NUMBER
    if DATE.fullmatch(text.lower()):
        return Shape.DATE
    if MEASURE.fullmatch(text.lower()):
        return Shape.NUMBER
    plain = re.sub("[−–‐]", "-", unicodedata.normalize("NFKC", text)).replace("’", "'")
    return Shape.NUMBER if A_NUMBER.fullmatch(re.sub(r"^'|^[<>≤≥]=?|[.,]-+$| (?= )", "", plain)) else Shape.WORD


def shapes_of(sample: pa.Array) -> Counter[Shape]:
    return Counter(map(shape_of, sample.to_pylist()))
