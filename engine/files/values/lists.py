"""Lists in a cell, such as a survey's ticked boxes, told from names and phrases that merely hold a comma."""

import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.names import REMARK_WORDS, words_of
from engine.core.several import joined
from engine.files.grid import Cells, cells_of, matching, sample_of
from engine.files.kinds import STRINGS
from engine.files.values.missing import ALWAYS, DASHES

SEPARATORS = (";", "|", "\n", ",")
LIST_WORDS = {"tags", "labels", "genres", "skills", "keywords", "topics", "categories", "languages", "apply"}
# One value of these has parts, which may well come in another order elsewhere.
WHOLE_WORDS = {"address", "location", "place", "city", "name", "title", "path", "route", "agent", "birthplace"}
BRACKETED = r"\[.*\]|\{.*\}"
TEXTS_TRIED = 1000
MOST_WORDS = 6
LONGEST_LIST = 2000


def separator_in(name: str, texts: pa.Array) -> str | None:
    """What stands between a cell's values, if the column's cells are lists."""
    if not matching(sample_of(texts), rf"(?s).*[;|\n,].*|{BRACKETED}").any():
        return None
    cells = [
        text
        for text in texts[:TEXTS_TRIED].unique().to_pylist()
        if 0 < len(text) <= LONGEST_LIST and text not in ALWAYS
    ]
    return next((each for each in SEPARATORS if _are_lists(name, cells, each)), None)


def likeliest_separator(texts: pa.Array) -> str:
    return next((each for each in SEPARATORS if pc.match_substring(texts, each).true_count), SEPARATORS[0])


def several_values(cells: Cells, separator: str) -> pd.Series:
    """The cells in the one form that a table holds lists in. Spellings that differ only in case become the first."""
    if cells.codes is None:
        cells = cells_of(cells.texts)
    spellings: dict[str, str] = {}
    texts = [
        joined(
            spellings.setdefault(value.casefold() if len(value) > 2 else value, value)
            for value in _split(text, separator)
        )
        for text in cells.texts.to_pylist()
    ]
    lists = pa.array([text or None for text in texts], pa.string())
    return pd.Series(pd.array(lists.take(cells.codes), dtype=STRINGS))


def _split(text: str, separator: str) -> list[str]:
    if text in ALWAYS | DASHES | {"NA"}:
        return []
    bracketed = re.fullmatch(BRACKETED, text, re.S)
    # A separator within brackets belongs to its value: "Other (phone, fax)".
    pieces = re.split(rf"{re.escape(separator)}(?![^()]{{0,80}}\))", text[1:-1] if bracketed else text)
    return [value for piece in pieces if (value := piece.strip().strip("'\"" if bracketed else ""))]


def _are_lists(name: str, cells: list[str], separator: str) -> bool:
    """Whether the same values come in several combinations, now first and now later. A surname is always first."""
    if not any(separator in cell for cell in cells):
        return False
    lists, words = [_split(cell, separator) for cell in cells], set(words_of(name))
    longer = [values for values in lists if len(values) > 1]
    first, later = {values[0] for values in lists if values}, {value for values in longer for value in values[1:]}
    mentions = [value for values in lists for value in values]
    if not longer or sum(len(value.split()) > MOST_WORDS for value in mentions) > len(mentions) / 2:
        return False
    if any(re.search(r'":|=|://', value) for value in later) or len(longer) < 0.05 * len(lists):
        return False
    if sum(cell.endswith((".", "!", "?")) for cell in cells) > len(cells) / 4 or words & REMARK_WORDS:
        return False
    varied, either = len({len(values) for values in lists}) > 1, len(first & later)
    if words & LIST_WORDS or all(re.fullmatch(BRACKETED, cell) for cell in cells):
        return varied or either > 0
    if sum(len(set(values)) < len(values) for values in longer) > 0.1 * len(longer):
        return False
    recurring = len(first | later) <= 0.75 * len(mentions)
    if separator != ",":
        return recurring and either >= max(1, len(later) / 4) and (varied or not words & WHOLE_WORDS)
    return recurring and varied and either >= max(2, 0.4 * len(later)) and not words & WHOLE_WORDS
