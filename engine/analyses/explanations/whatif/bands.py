"""A model's inputs cut into bands of values, and any set of a column's bands in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from engine.analyses.models.codebook import Feature, encode
from engine.analyses.models.problem import Problem
from engine.analyses.preparation.matrix import MOST_LEVELS, as_numbers
from engine.analyses.preparation.recipe import TEXT_KINDS
from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import having, label, listing, number

YEARS = (1900, 2100)
MOST_PHRASES = 6


def spelt(table: Table, column: str, value: object) -> str:
    """A cell with its unit, and with digits enough to be typed back in."""
    if pd.isna(value):
        return "empty"
    if table.kinds[column] is not Kind.NUMBER:
        return label(value)
    size, unit = float(str(value)), table.units.get(column, "")
    if not unit and size.is_integer() and all(YEARS[0] <= end <= YEARS[1] for end in (size, table.frame[column].min())):
        return label(size)
    rounded = number(size)
    close = abs(float(rounded.replace(",", "")) - size) <= 1e-4 * abs(size)
    return number(size, unit) if close else number(size, unit).replace(rounded.lstrip("-"), f"{abs(size):.5g}")


@dataclass(frozen=True, eq=False)
class Bands:
    """Numbers and dates are cut at `edges`, each the lowest value of a band. A category has a band for each of its
    common `levels`, then one for the rest. The last band is for gaps."""

    table: Table
    column: str
    edges: np.ndarray
    levels: tuple[object, ...]

    @property
    def count(self) -> int:
        return len(self.edges) + len(self.levels) + 2

    def of(self, frame: pd.DataFrame) -> np.ndarray:
        """Each row's band."""
        cells = frame[self.column]
        if self.levels:
            places = pd.Index(self.levels).get_indexer(cells)
            places = np.where(places < 0, len(self.levels), places)
        else:
            places = self.edges.searchsorted(as_numbers(cells), side="right")
        return np.where(cells.isna(), self.count - 1, places)

    @cached_property
    def splits(self) -> np.ndarray:
        """A row for each simple way to part the bands in two: true for those on one side."""
        alone = np.eye(self.count, dtype=bool)
        if self.levels:
            return alone[[*range(len(self.levels)), -1]]
        below = np.tri(len(self.edges), self.count, dtype=bool)
        return np.vstack([below, below | alone[-1], alone[-1]])

    def words(self, held: np.ndarray) -> str:
        """Such as "age is 30 to 44" or "plan is not Basic", for these bands."""
        values, gaps = held[:-1], held[-1] and self.table.frame[self.column].hasnans
        if values.all() or not values.any():
            return f"{self.column} is {'not ' if values.any() else ''}empty"
        if not self.levels:
            return f"{self.column} is {self._range(values)}{' (or empty)' if gaps else ''}"
        inside, outside = ([label(self.levels[at]) for at in np.flatnonzero(side[:-1])] for side in (values, ~values))
        others = values[-1] and self.table.frame[self.column].nunique() > len(self.levels)
        if others or not inside or len(inside) > len(outside):
            unless = ["empty"] if not gaps and self.table.frame[self.column].hasnans else []
            return f"{self.column} is not {listing(outside + unless, 'or')}"
        return having(self.column, listing(inside + (["empty"] if gaps else []), "or"))

    def _range(self, values: np.ndarray) -> str:
        first, last = np.flatnonzero(values)[[0, -1]]
        low, high = self.edges[first - 1] if first else None, self.edges[last] if last < len(self.edges) else None
        if self.table.kinds[self.column] is Kind.DATE:
            ends = (("in or after", low), ("before", high))
            return " and ".join(
                f"{word} {label(pd.Timestamp(int(day), unit='D'))}" for word, day in ends if day is not None
            )
        whole = (self.table.frame[self.column].dropna() % 1 == 0).all()
        start, end = (spelt(self.table, self.column, each) for each in (low, high - 1 if whole and high else high))
        if high is None:
            return f"at least {start}"
        if not whole or not high:
            return f"under {end}" if low is None else f"{start} to under {end}"
        if low is None:
            return end if high - 1 == self.table.frame[self.column].min() else f"at most {end}"
        return start if start == end else f"{start} to {end}"


@dataclass(frozen=True, eq=False)
class PhraseBands(Bands):
    """The rows whose text lacks a phrase, and those whose text holds it."""

    feature: Feature

    def of(self, frame: pd.DataFrame) -> np.ndarray:
        return encode([self.feature], frame)[:, 0].astype(int)

    def words(self, held: np.ndarray) -> str:
        return f'{self.column} {"mentions" if held[1] else "does not mention"} "{self.feature.wording}"'


def phrase_bands(problem: Problem) -> list[Bands]:
    leading = [problem.features[at] for name in problem.texts for at in list(problem.phrases_of(name))[:MOST_PHRASES]]
    return [PhraseBands(problem.table, each.column, np.ones(1), (), each) for each in leading]


def bands_of(table: Table, columns: Sequence[str], most: int) -> list[Bands]:
    """Up to so many bands of about equal size for each number or date, with short edges. Text gets none."""
    found = []
    for name in columns:
        cells = table.frame[name].dropna()
        if table.kinds[name] in (Kind.NUMBER, Kind.DATE):
            found.append(Bands(table, name, _edges(as_numbers(cells), most, table.kinds[name]), ()))
        elif table.kinds[name] not in TEXT_KINDS:
            counts = cells.value_counts()
            found.append(Bands(table, name, np.empty(0), tuple(counts.index[counts > 0][:MOST_LEVELS])))
    return found


def _edges(values: np.ndarray, most: int, kind: Kind) -> np.ndarray:
    values = np.floor(values) if kind is Kind.DATE else values[~np.isnan(values)]
    distinct = np.unique(values)
    if len(distinct) <= most:
        return distinct[1:]
    cuts = np.quantile(values, np.linspace(0, 1, most + 1)[1:-1], method="lower")
    # A value that fills many rows, such as zero, is a band by itself.
    after_ties = distinct.searchsorted(cuts[1:][np.diff(cuts) == 0], side="right").clip(max=len(distinct) - 1)
    cuts = np.unique(np.r_[cuts, distinct[after_ties]])
    room = np.diff(np.r_[distinct[0], cuts])
    cuts, room = cuts[room > 0], room[room > 0]
    digits = np.ceil(-np.log10(room)).astype(int)
    if kind is Kind.DATE or (distinct % 1 == 0).all():
        digits = digits.clip(max=0)
    edges = np.unique([round(cut, places) for cut, places in zip(cuts.tolist(), digits.tolist(), strict=True)])
    return edges[(edges > distinct[0]) & (edges <= distinct[-1])]
