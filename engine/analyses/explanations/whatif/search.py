"""Looks for the smallest changes to one row that take a black-box prediction to a goal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pandas as pd

from engine.analyses.explanations.whatif.familiar import Familiar
from engine.analyses.explanations.whatif.levers import FINE_STEPS, Lever

MOST_CHANGES = 3
MOST_WAYS = 3
MOST_COMBINED = 12
COARSE_STEPS = 9

Change = tuple[tuple[int, int], ...]
"""Pairs of a lever's place and one of its settings, in the levers' order."""


@dataclass(frozen=True, eq=False)
class Way:
    row: pd.DataFrame
    changed: Sequence[Sequence[str]]
    """The columns that differ from the row's own, lever by lever."""


class Search:
    """`margin` scores rows in one batch: how far past the goal each prediction is, or below zero if short of it."""

    def __init__(
        self,
        familiar: Familiar,
        row: pd.DataFrame,
        levers: Sequence[Lever],
        margin: Callable[[pd.DataFrame], np.ndarray],
    ) -> None:
        self.familiar, self.row, self.margin = familiar, row, margin
        self.levers = [lever for lever in levers if len(lever.donors)]
        self._raw: dict[Change, float] = {}
        self.tried: dict[Change, float] = {}
        """Each margin, or minus infinity for a row whose values never occur together."""

    def ways(self, tries: int) -> list[Way]:
        """The fewest changes first, then the smallest, from about so many tries for each number of changes.

        No way holds all the columns of another.
        """
        steps = int(np.clip(tries // max(len(self.levers), 1), COARSE_STEPS, FINE_STEPS))
        changes: list[Change] = [
            ((at, each),) for at, lever in enumerate(self.levers) for each in lever.settings(steps)
        ]
        if not changes:
            return []
        self._try([(), *changes])
        moves = [(at, each) for at in self._strongest(changes) for each in self.levers[at].settings(COARSE_STEPS)]
        won: dict[frozenset[int], Change] = {}
        for size in range(1, MOST_CHANGES + 1):
            if size > 1:
                longer = self._extended(changes, moves, tries)
                changes = [each for each in longer if not any(known <= _levers(each) for known in won)]
                self._try(changes)
            for change in sorted((each for each in changes if self.tried[each] > 0), key=self._cost):
                won.setdefault(_levers(change), change)
            # Beside a way of one change, nobody wants one of three.
            if len(won) >= MOST_WAYS or any(len(known) < size for known in won):
                break
        best = self._shrunk(sorted(won.values(), key=self._cost)[: 2 * MOST_WAYS])
        return [self._way(change) for change in sorted(best, key=self._cost)[:MOST_WAYS]]

    def nearest_miss(self) -> Way | None:
        """Of all that `ways` tried, the plausible change that came closest."""
        plausible = [change for change, margin in self.tried.items() if margin > self.tried[()]]
        return self._way(max(plausible, key=self.tried.__getitem__)) if plausible else None

    def _cost(self, change: Change) -> tuple[int, float]:
        return len(change), sum(self.levers[at].costs[setting] for at, setting in change)

    def _strongest(self, singles: list[Change]) -> list[int]:
        """The levers that shift the prediction most, either way."""
        shifts = pd.Series([abs(self._raw[each] - self._raw[()]) for each in singles], [each[0][0] for each in singles])
        return shifts.groupby(level=0).max().nlargest(MOST_COMBINED).index.tolist()

    def _extended(self, changes: list[Change], moves: list[tuple[int, int]], tries: int) -> list[Change]:
        """The most promising changes that fell short, each with every further move."""
        short = pd.Series(
            {at: self._raw[each] for at, each in enumerate(changes) if self.tried[each] <= 0}, dtype=float
        )
        short = short.sort_values(ascending=False, kind="stable")
        queues: dict[frozenset[int], list[int]] = {}
        for at in short.index:
            queues.setdefault(_levers(changes[at]), []).append(at)
        # Each set of levers offers its best setting, then its farthest, as some pairs work only with both at an end.
        for queue in queues.values():
            queue[1:] = sorted(queue[1:], key=lambda at: self._cost(changes[at]), reverse=True)
        turns = [at for turn in zip_longest(*queues.values()) for at in turn if at is not None]
        beam = turns[: max(1, tries // len(moves))]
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
            name: pd.concat([self.familiar.table.frame[name].iloc[taken], self.row[name]], ignore_index=True)
            .take(np.where(taken < 0, len(taken), np.arange(len(taken))))
            .reset_index(drop=True)
            for lever, taken in zip(self.levers, donors, strict=True)
            if (taken >= 0).any()
            for name in lever.columns
        }
        return pd.DataFrame({name: given.get(name, cells) for name, cells in rows.items()})

    def _way(self, change: Change) -> Way:
        row = self._rows([change])
        moved = (self.levers[at].columns for at, _ in change)
        return Way(row, [[name for name in some if row[name].iloc[0] != self.row[name].iloc[0]] for some in moved])


def _levers(change: Change) -> frozenset[int]:
    return frozenset(at for at, _ in change)
