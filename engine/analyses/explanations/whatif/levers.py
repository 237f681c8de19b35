"""The values that a row's columns could plausibly take instead, and how large a change each would be."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.core.schema import Kind
from engine.core.table import Table

MOST_CATEGORIES = 12
FINE_STEPS = 40
# The extremes of a column are left alone: a value there is rare, and may be a slip.
USUAL = (0.01, 0.99)
# A number's cost is the share of rows that it moves past.
COST_OF_A_CATEGORY = 0.5


@dataclass(frozen=True, eq=False)
class Lever:
    """Columns that move as one. Each setting takes their values from one real row."""

    columns: Sequence[str]
    donors: np.ndarray
    costs: np.ndarray
    offsets: np.ndarray | None = None
    """For a number, each setting less the row's own value, lowest first."""

    def settings(self, most: int) -> list[int]:
        """Every category, or so many values of a number."""
        every = np.arange(len(self.donors))
        return every.tolist() if self.offsets is None else _spaced(every, most)

    def short_of(self, setting: int) -> list[int]:
        """This setting and those on the way to it."""
        if self.offsets is None:
            return [setting]
        part = self.offsets / self.offsets[setting]
        return _spaced(np.flatnonzero((part > 0) & (part <= 1)), FINE_STEPS)


def _spaced(places: np.ndarray, most: int) -> list[int]:
    return np.unique(places[np.linspace(0, len(places) - 1, most).round().astype(int)]).tolist()


def lever_of(table: Table, columns: Sequence[str], row: pd.DataFrame) -> Lever:
    """Led by a number where there is one, as that has the finer steps."""
    lead = next((name for name in columns if table.kinds[name] is Kind.NUMBER), columns[0])
    complete = np.flatnonzero(table.frame[list(columns)].notna().all(axis=1))
    cells, own = table.frame[lead].iloc[complete], row[lead].iloc[0]
    if table.kinds[lead] is not Kind.NUMBER:
        _, first, counts = np.unique(pd.factorize(cells)[0], return_index=True, return_counts=True)
        first = first[np.argsort(-counts, kind="stable")]
        first = first[(cells.iloc[first] != own).to_numpy()][:MOST_CATEGORIES]
        return Lever(columns, complete[first], np.full(len(first), COST_OF_A_CATEGORY))
    values, first, counts = np.unique(cells.to_numpy(float), return_index=True, return_counts=True)
    upto = counts.cumsum()
    kept = (values != own) & (upto > USUAL[0] * len(cells)) & (upto - counts < USUAL[1] * len(cells))
    donors = complete[first[kept]]
    numbers = (name for name in columns if table.kinds[name] is Kind.NUMBER)
    costs = np.max([_distances(table.frame[name], donors, row[name].iloc[0]) for name in numbers], axis=0)
    return Lever(columns, donors, costs, values[kept] - own)


def _distances(cells: pd.Series, donors: np.ndarray, own: float) -> np.ndarray:
    """The share of rows between the row's own value and each donor's; those that tie with either count half."""
    ordered, asked = np.sort(cells.dropna().to_numpy(float)), np.r_[own, cells.to_numpy(float)[donors]]
    ranks = np.asarray(ordered.searchsorted(asked) + ordered.searchsorted(asked, side="right"))
    return np.abs(ranks[1:] - ranks[0]) / (2 * max(len(ordered), 1))
