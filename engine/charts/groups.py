"""Splits a chart's rows into groups, and keeps the leading ones where there are too many to read."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.charts.text import clean
from engine.core.chart import is_continuous
from engine.core.wording import label

MOST_BANDS_NAMED = 12
MOST_IN_SEQUENCE = 2000


@dataclass(frozen=True, eq=False)
class Groups:
    column: str | None
    values: pd.Index
    codes: np.ndarray
    """Each row's place among the values, or -1 if it is in none."""
    out_of: int
    """How many groups there were before any was left out."""
    chosen: str = ""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def names(self) -> list[str]:
        return [clean(label(value)) for value in self.values]

    @property
    def ordered(self) -> bool:
        """Whether the groups run in an order of their own."""
        if isinstance(self.values, pd.CategoricalIndex):
            return bool(self.values.ordered)
        return is_continuous(self.values) and self.values.is_monotonic_increasing

    @property
    def is_sequence(self) -> bool:
        """Whether a reader can work out an unnamed group from its neighbours, as with years or many bands."""
        if not (self.ordered and isinstance(self.values, pd.CategoricalIndex)):
            return self.ordered
        pattern = r"-?\d.*" if len(self) > MOST_BANDS_NAMED else r"-?\d\S*"
        return all(re.fullmatch(pattern, label(value)) for value in self.values[1:50])

    @property
    def note(self) -> str:
        if len(self) == self.out_of:
            return ""
        return f"{self.column}: showing the {self.chosen} {len(self):,} of {self.out_of:,}."

    def legible(self, most: int, sizes: np.ndarray | None = None) -> "Groups":
        """The groups for an axis with room for so many names, which a sequence may pass."""
        return self.leading(MOST_IN_SEQUENCE if self.is_sequence else most, sizes)

    def leading(self, most: int, sizes: np.ndarray | None = None) -> "Groups":
        """At most so many: the first, if they are ranked already, or else those with the most rows or `sizes`."""
        if len(self) <= most:
            return self
        known = self.codes >= 0
        totals = np.bincount(self.codes[known], None if sizes is None else np.nan_to_num(sizes[known]), len(self))
        ranked = sizes is not None and (np.all(np.diff(totals) >= 0) or np.all(np.diff(totals) <= 0))
        kept = np.arange(most) if ranked else np.sort(np.argsort(-np.abs(totals), kind="stable")[:most])
        places = np.full(len(self) + 1, -1)
        places[kept] = np.arange(most)
        chosen = "first" if ranked else "commonest" if sizes is None else "largest"
        return Groups(self.column, self.values[kept], places[self.codes], self.out_of, chosen)


def groups_of(data: pd.DataFrame, column: str | None) -> Groups:
    """In the order of their categories, or else of their first rows. Without a column, all rows are one group."""
    if column is None:
        return Groups(None, pd.Index([""]), np.zeros(len(data), int), 1)
    codes, values = pd.factorize(data[column], sort=isinstance(data[column].dtype, pd.CategoricalDtype))
    return Groups(column, values, codes, len(values))
