"""What never happens in the real rows though chance would have it often, so that it never happens in new ones."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

EXPECTED = 12
"""How many rows chance must lead one to expect, before finding none counts as a rule."""
MOST_STATES = 600
ROWS_AT_FIRST_LOOK = 300


def _states(cells: pd.Series) -> np.ndarray:
    """A category's code, or for a number 0 if it is zero and else 1. A gap is -1."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.cat.codes.to_numpy()
    return np.where(cells.isna(), -1, cells != 0)


class Exclusions:
    """Pairs of values that never meet: no voicemail plan and some messages, still a customer and a leaving date."""

    def __init__(self, frame: pd.DataFrame, given: Collection[str] = ()) -> None:
        """Pairs of `given` columns are settled already, and so are no rule."""
        counted = [
            (count, str(name), state)
            for name, cells in frame.items()
            for state, count in zip(*np.unique(_states(cells), return_counts=True), strict=True)
            if EXPECTED <= count < len(frame)
        ]
        self.states = [(name, state) for _, name, state in sorted(counted, reverse=True)[:MOST_STATES]]
        marks = self._marks(frame)
        together, names = marks.T @ marks, np.array([name for name, _ in self.states])
        expected = np.outer(np.diag(together), np.diag(together)) / len(frame)
        settled = np.isin(names, list(given))
        never = (together == 0) & (expected >= EXPECTED) & (names[:, None] != names) & ~np.outer(settled, settled)
        used = never.any(axis=0)
        self.states = [state for state, kept in zip(self.states, used, strict=True) if kept]
        self.never = never[np.ix_(used, used)].astype(np.float32)

    def _marks(self, frame: pd.DataFrame) -> np.ndarray:
        states = {name: _states(frame[name]) for name in {name for name, _ in self.states}}
        marks = [states[name] == state for name, state in self.states]
        return np.array(marks, np.float32).reshape(len(marks), len(frame)).T

    def broken(self, frame: pd.DataFrame) -> np.ndarray:
        marks = self._marks(frame)
        return ((marks @ self.never) * marks).any(axis=1)

    def pairs(self) -> list[tuple[tuple[str, int], tuple[str, int]]]:
        """Each as two columns with their states."""
        return [(self.states[one], self.states[other]) for one, other in np.argwhere(np.triu(self.never))]


@dataclass(frozen=True)
class Order:
    """One column is never above, or never after, another."""

    first: str
    second: str
    strict: bool

    def broken(self, frame: pd.DataFrame) -> np.ndarray:
        first, second = frame[self.first], frame[self.second]
        return (first >= second if self.strict else first > second).to_numpy()


def find_orders(frame: pd.DataFrame, *, by_nature: bool) -> list[Order]:
    """Among dates, order is expected `by_nature`. Among numbers it counts only where the ranges overlap well."""
    if frame.shape[1] < 2:
        return []
    values, found = frame.to_numpy(), []
    head = values[:ROWS_AT_FIRST_LOOK]
    for one, first in enumerate(frame):
        for other in np.flatnonzero(~(head[:, [one]] > head).any(axis=0)):
            both = frame.iloc[:, [one, other]].dropna().to_numpy()
            if one == other or len(both) < EXPECTED // 2 or (both[:, 0] > both[:, 1]).any():
                continue
            by_chance = np.searchsorted(np.sort(both[:, 1]), both[:, 0]).mean()
            if by_nature or by_chance >= max(EXPECTED, len(both) / 50):
                strict = by_nature and bool((both[:, 0] < both[:, 1]).all())
                found.append(Order(first, frame.columns[other], strict))
    return found
