"""The columns that split a table into segments, and the segments that one or two of them make."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from engine.core.chart import NO_GROUP
from engine.core.grain import Entity
from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import label

FEW_LEVELS = 60
"""A column with more values, such as the customer, is searched alone and never in a pair."""
MOST_DIMENSIONS = 40
MOST_PAIRED = 12
ROWS_A_LEVEL = 3


@dataclass(frozen=True, eq=False)
class Dimension:
    name: str
    codes: np.ndarray
    levels: pd.Index
    ambiguous: bool = False
    """Whether another column has the same levels, as the questions of a survey do."""

    @staticmethod
    def of(name: str, cells: pd.Series) -> "Dimension":
        """Rows with no value are a level of their own."""
        codes, levels = pd.factorize(cells, use_na_sentinel=False)
        return Dimension(name, codes, pd.Index(levels))

    def __len__(self) -> int:
        return len(self.levels)

    def taken(self, rows: np.ndarray) -> "Dimension":
        return replace(self, codes=self.codes[rows])

    def said(self, code: int) -> str:
        """A level's label, after the column's name where it would mean nothing alone: "Returned Yes", "store 12"."""
        level = self.levels[code]
        if pd.isna(level):
            return f"{self.name} {NO_GROUP}"
        text = label(level)
        vague = len(text) < 2 or not any(map(str.isalpha, text)) or text.casefold() in VAGUE
        if self.ambiguous and not vague:
            return f"{text} ({self.name})"
        return f"{self.name} {text}" if vague else text


VAGUE = {"yes", "no", "true", "false", "other", "none", "unknown", "high", "medium", "low"}


@dataclass(frozen=True, eq=False)
class Split:
    """The segments that one dimension or a pair makes."""

    dimensions: tuple[Dimension, ...]

    def __len__(self) -> int:
        return int(np.prod([len(each) for each in self.dimensions]))

    @property
    def codes(self) -> np.ndarray:
        first, *second = self.dimensions
        return first.codes * len(second[0]) + second[0].codes if second else first.codes

    def segment(self, code: int) -> "Segment":
        places = np.unravel_index(code, [len(each) for each in self.dimensions])
        parts = list(zip(self.dimensions, map(int, places), strict=True))
        return Segment(
            {each.name: place for each, place in parts}, " / ".join(each.said(place) for each, place in parts)
        )


@dataclass(frozen=True)
class Segment:
    levels: Mapping[str, int]
    """Each of its one or two dimensions, with the code of its level."""
    name: str

    def rows(self, dimensions: Mapping[str, Dimension]) -> np.ndarray:
        return np.logical_and.reduce([dimensions[name].codes == code for name, code in self.levels.items()])


def dimensions_of(table: Table, leaving_out: Collection[str] = ()) -> dict[str, Dimension]:
    """The categories, the yes/no columns and the keys that repeat."""
    keys = {entity.key for entity in table.grain.entities + table.grain.possible if not _only_numbers(entity, table)}
    found = {}
    for name in table.names():
        if name in leaving_out or not (table.kinds[name] in (Kind.CATEGORY, Kind.YES_NO) or name in keys):
            continue
        dimension = Dimension.of(name, table.frame[name])
        if 1 < len(dimension) <= max(FEW_LEVELS, len(table) / ROWS_A_LEVEL):
            found[name] = dimension
        if len(found) == MOST_DIMENSIONS:
            break
    few = {name: set(each.levels.dropna()) for name, each in found.items() if len(each) <= FEW_LEVELS}
    for name, levels in few.items():
        if any(len(levels & theirs) > 1 for other, theirs in few.items() if other != name):
            found[name] = replace(found[name], ambiguous=True)
    return found


def _only_numbers(entity: Entity, table: Table) -> bool:
    """Whether the key just numbers the combinations of one or two categories, which name a segment better."""
    names = [name for name in entity.constant if table.kinds[name] is Kind.CATEGORY]
    return 0 < len(names) <= 2 and len(table.frame[names].drop_duplicates()) == table.frame[entity.key].nunique()


def splits(dimensions: Mapping[str, Dimension]) -> Iterator[Split]:
    """Each dimension, then each pair that makes new segments: not a product with its own category."""
    for dimension in dimensions.values():
        yield Split((dimension,))
    for pair in combinations([each for each in dimensions.values() if len(each) <= FEW_LEVELS][:MOST_PAIRED], 2):
        if _held(Split(pair).codes) > max(_held(each.codes) for each in pair):
            yield Split(pair)


def _held(codes: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(codes)))
