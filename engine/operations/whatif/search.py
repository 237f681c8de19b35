"""Looks for the smallest changes to one row that take a black-box prediction to a goal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.operations.whatif.familiar import Familiar
from engine.tables.schema import Kind
from engine.tables.table import Table

MOST_CHANGES = 3
MOST_WAYS = 3
MOST_COMBINED = 12
TRIES_A_ROUND = 2_500
MOST_CATEGORIES = 12
FINE_STEPS = 40
# The extremes of a column are left alone: a value there is rare, and may be a slip.
USUAL = (0.01, 0.99)
COARSE_STEPS = 9
# A number's cost is the share of rows that it moves past.
COST_OF_A_CATEGORY = 0.5

Change = tuple[tuple[int, int], ...]
"""Pairs of a lever's place and one of its settings, in the levers' order."""


@dataclass(frozen=True, eq=False)
class Lever:
    """Columns that move as one. Each setting takes their values from one real row."""

    columns: Sequence[str]
    donors: np.ndarray
    costs: np.ndarray
    ordered: bool
    """Whether the settings are the values of a number, lowest first."""
    offsets: np.ndarray
    """For a number, each setting less the row's own value."""

    def coarse(self) -> list[int]:
        count = len(self.donors)
        steps = min(COARSE_STEPS, count) if self.ordered else count
        return np.unique(np.linspace(0, count - 1, steps).round().astype(int)).tolist()

    def short_of(self, setting: int) -> list[int]:
        """This setting and those on the way to it."""
        if not self.ordered:
            return [setting]
        part = self.offsets / self.offsets[setting]
        between = np.flatnonzero((part > 0) & (part <= 1))
        return np.unique(between[np.linspace(0, len(between) - 1, FINE_STEPS).round().astype(int)]).tolist()


@dataclass(frozen=True, eq=False)
class Way:
    row: pd.DataFrame
    columns: Sequence[str]
    """Those that differ from the row's own."""


def lever_of(table: Table, columns: Sequence[str], row: pd.DataFrame) -> Lever:
    """Led by a number where there is one, as that has the finer steps."""
    lead = next((name for name in columns if table.kinds[name] is Kind.NUMBER), columns[0])
    complete = np.flatnonzero(table.frame[list(columns)].notna().all(axis=1))
    cells, own = table.frame[lead].iloc[complete], row[lead].iloc[0]
    if table.kinds[lead] is not Kind.NUMBER:
        _, first, counts = np.unique(pd.factorize(cells)[0], return_index=True, return_counts=True)
        first = first[np.argsort(-counts, kind="stable")]
        first = first[(cells.iloc[first] != own).to_numpy()][:MOST_CATEGORIES]
        return Lever(columns, complete[first], np.full(len(first), COST_OF_A_CATEGORY), False, np.empty(0))
    values, first, counts = np.unique(cells.to_numpy(float), return_index=True, return_counts=True)
    upto = counts.cumsum() / max(len(cells), 1)
    ranks = upto - counts / max(len(cells), 1) / 2
    kept = (values != own) & (upto > USUAL[0]) & (2 * ranks - upto < USUAL[1])
    own_rank = np.interp(own, values, ranks) if len(values) else 0
    return Lever(columns, complete[first[kept]], np.abs(ranks[kept] - own_rank), True, values[kept] - own)


class Search:
    """`margin` scores rows in one batch: how far past the goal each prediction is, or below zero if short of it."""

    def __init__(
        self, table: Table, row: pd.DataFrame, levers: Sequence[Lever], margin: Callable[[pd.DataFrame], np.ndarray]
    ) -> None:
        self.table, self.row, self.margin = table, row, margin
        self.levers = [lever for lever in levers if len(lever.donors)]
        self.familiar = Familiar(table, list(row.columns))
        self._raw: dict[Change, float] = {}
        self.tried: dict[Change, float] = {}
        """Each margin, or minus infinity for a row whose values never occur together."""

    def ways(self) -> list[Way]:
        """The fewest changes first, then the smallest. No way holds all the columns of another."""
        moves = [(at, setting) for at, lever in enumerate(self.levers) for setting in lever.coarse()]
        changes: list[Change] = [(move,) for move in moves]
        won: dict[frozenset[int], Change] = {}
        for depth in range(MOST_CHANGES):
            self._try(changes)
            for change in sorted((each for each in changes if self.tried[each] > 0), key=self._cost):
                won.setdefault(_levers(change), change)
            if len(won) >= MOST_WAYS or not changes:
                break
            if not depth:
                moves = self._strongest(moves)
            longer = self._extended(changes, moves, last=depth == MOST_CHANGES - 1)
            changes = [each for each in longer if not any(known <= _levers(each) for known in won)]
        best = self._shrunk(sorted(won.values(), key=self._cost)[: 2 * MOST_WAYS])
        return [self._way(change) for change in sorted(best, key=self._cost)[:MOST_WAYS]]

    def nearest_miss(self) -> Way | None:
        """Of all that `ways` tried, the plausible change that came closest."""
        plausible = [change for change, margin in self.tried.items() if np.isfinite(margin)]
        return self._way(max(plausible, key=self.tried.__getitem__)) if plausible else None

    def _cost(self, change: Change) -> tuple[int, float]:
        return len(change), sum(self.levers[at].costs[setting] for at, setting in change)

    def _strongest(self, moves: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """The moves of the levers that shift the prediction most, either way."""
        raw = pd.Series([self._raw[(move,)] for move in moves]) - self.margin(self.row)[0]
        strongest = raw.abs().groupby([at for at, _ in moves]).max().nlargest(MOST_COMBINED).index
        return [move for move in moves if move[0] in strongest]

    def _extended(self, changes: list[Change], moves: list[tuple[int, int]], *, last: bool) -> list[Change]:
        """The most promising changes that fell short, each with every further move."""
        short = pd.Series({at: self._raw[each] for at, each in enumerate(changes) if self.tried[each] <= 0})
        if last or short.empty:
            return []
        short = short.sort_values(ascending=False, kind="stable")
        # No one set of levers may fill the beam with its settings.
        turn = short.groupby([_levers(changes[at]) for at in short.index], sort=False).cumcount()
        beam = turn.clip(lower=1).sort_values(kind="stable").index[: max(1, TRIES_A_ROUND // len(moves))]
        longer = ((*changes[at], move) for at in beam for move in moves if move[0] not in _levers(changes[at]))
        return list(dict.fromkeys(tuple(sorted(each)) for each in longer))

    def _shrunk(self, changes: list[Change]) -> list[Change]:
        """Takes each number back towards the row's own value, for as long as the goal is still met."""
        for place in [*range(max(map(len, changes), default=0)), 0]:
            options = [
                [
                    (*change[:place], (at, shorter), *change[place + 1 :])
                    for at, setting in change[place : place + 1]
                    for shorter in self.levers[at].short_of(setting)
                ]
                or [change]
                for change in changes
            ]
            self._try([each for some in options for each in some])
            changes = [min((each for each in some if self.tried[each] > 0), key=self._cost) for some in options]
        return changes

    def _try(self, changes: list[Change]) -> None:
        fresh = [change for change in changes if change not in self.tried]
        if not fresh:
            return
        rows = self._rows(fresh)
        moved = [name for at in set().union(*map(_levers, fresh)) for name in self.levers[at].columns]
        strange = self.familiar.clashes(self.row, rows, moved).any(axis=1).to_numpy()
        margins = self.margin(rows)
        self._raw.update(zip(fresh, margins.tolist(), strict=True))
        self.tried.update(zip(fresh, np.where(strange, -np.inf, margins).tolist(), strict=True))

    def _rows(self, changes: list[Change]) -> pd.DataFrame:
        donors = np.full((len(self.levers), len(changes)), -1)
        for place, change in enumerate(changes):
            for at, setting in change:
                donors[at, place] = self.levers[at].donors[setting]
        rows = self.row.iloc[np.zeros(len(changes), int)].reset_index(drop=True)
        given = {
            name: pd.concat([self.table.frame[name].iloc[taken], self.row[name]], ignore_index=True)
            .take(np.where(taken < 0, len(taken), np.arange(len(taken))))
            .reset_index(drop=True)
            for lever, taken in zip(self.levers, donors, strict=True)
            if (taken >= 0).any()
            for name in lever.columns
        }
        return pd.DataFrame({name: given.get(name, cells) for name, cells in rows.items()})

    def _way(self, change: Change) -> Way:
        row = self._rows([change])
        moved = [name for at, _ in change for name in self.levers[at].columns]
        return Way(row, [name for name in moved if row[name].iloc[0] != self.row[name].iloc[0]])


def _levers(change: Change) -> frozenset[int]:
    return frozenset(at for at, _ in change)
