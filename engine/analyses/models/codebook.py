"""How a person's columns become the numbers that a model takes. Nothing here is learned from the outcome."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from engine.analyses.preparation.matrix import as_numbers
from engine.core.errors import UserError
from engine.core.schema import Kind, Value
from engine.core.several import SEPARATOR
from engine.core.table import Table
from engine.core.wording import listing

DAYS_IN_WEEK, DAYS_IN_YEAR = 7, 365
TOKENS = {
    # Punctuation is kept, so that no phrase spans it. An address is one token, so that no part of it is a word.
    "phrase": re.compile(r"[\w.+-]{1,64}@\S+|(?:https?://|www\.)\S+|\w+(?:['’]\w+)?|[.,;:!?()]"),
    "option": re.compile(f"(?:^|{SEPARATOR})(.+?)(?={SEPARATOR}|$)"),
}


@dataclass(frozen=True)
class Feature:
    column: str
    part: Literal["number", "category", "date", "month", "day_of_week", "hour", "phrase", "option"]
    levels: tuple[Value, ...] = ()
    """A category's values. Each is coded by its place; a gap or a value never seen is NaN."""
    wording: str = ""
    """The phrase that free text holds or not, or the option among a cell's several values."""

    def encode(self, cells: pd.Series) -> np.ndarray:
        """Not for phrases and options, which `encode` finds all at once."""
        if self.part == "category":
            places = pd.Index(self.levels).get_indexer(cells)
            return np.where(places < 0, np.nan, places)
        return as_numbers(cells if self.part in ("number", "date") else getattr(cells.dt, self.part))


def features_of(table: Table, columns: Sequence[str]) -> tuple[Feature, ...]:
    """One feature for each column, and for a date also those cycles that the table spans."""
    features = []
    for name in columns:
        cells = table.frame[name]
        if table.kinds[name] is Kind.NUMBER:
            features.append(Feature(name, "number"))
        elif table.kinds[name] is Kind.DATE:
            days = (cells.max() - cells.min()).days if cells.count() else 0
            cycles = [Feature(name, "month")] if days > DAYS_IN_YEAR else []
            cycles += [Feature(name, "day_of_week")] if days > DAYS_IN_WEEK else []
            cycles += [Feature(name, "hour")]
            features += [
                Feature(name, "date"),
                *(each for each in cycles if getattr(cells.dt, each.part).nunique() > 1),
            ]
        else:
            features.append(Feature(name, "category", tuple(sorted(cells.dropna().unique().tolist()))))
    return tuple(features)


def encode(features: Sequence[Feature], frame: pd.DataFrame) -> np.ndarray:
    """A row for each of the frame's, and a column for each feature. Columns are matched by name."""
    if absent := list(dict.fromkeys(each.column for each in features if each.column not in frame)):
        raise UserError(f"The model needs {listing(absent)}, which these rows lack. Add that and try again.")
    x = np.empty((len(frame), len(features)), order="F")
    texts = {each.column: each.part for each in features if each.wording}
    read = {name: _tokenized(frame[name], part) for name, part in texts.items()}
    for place, feature in enumerate(features):
        if feature.wording:
            codes, distinct = read[feature.column]
            tokens = feature.wording.split() if feature.part == "phrase" else [feature.wording]
            x[:, place] = distinct.str.contains(_joined(tokens), regex=False).to_numpy(float)[codes]
        else:
            x[:, place] = feature.encode(frame[feature.column])
    return np.ascontiguousarray(x)


def _tokenized(cells: pd.Series, part: str) -> tuple[np.ndarray, pd.Series]:
    """Each row's place among the distinct texts, and each of those as its tokens. Phrases ignore letter case."""
    codes, texts = pd.factorize(cells.astype("string").fillna(""))
    texts = [text.lower() if part == "phrase" else text for text in texts.tolist()]
    return codes, pd.Series([_joined(TOKENS[part].findall(text)) for text in texts], dtype="string[pyarrow]")


def _joined(tokens: Sequence[str]) -> str:
    return "\n" + "\n".join(tokens) + "\n"
