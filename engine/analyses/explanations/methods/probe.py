"""A predictor as a black box: some rows, and its outputs when parts of them are taken from other rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

MOST_CELLS_AT_ONCE = 2_000_000
FEWEST_ROWS_A_CALL = 1_000
PREDICTIONS_TO_SCREEN = 12_000
HELD = -1


@dataclass(frozen=True, eq=False)
class Probe:
    """A player is a set of features that change together. Outputs have a column for each class, or one for amounts."""

    predict: Callable[[np.ndarray, np.ndarray], np.ndarray]
    """Called with changed copies of rows, and for each the place in `x` of the row that it was made from."""
    x: np.ndarray
    predictors: np.ndarray
    """For each row, a number that it shares with the rows that have the same predictor."""
    pool: np.ndarray
    """The rows to compare with."""
    levels: np.ndarray
    """For each row of the pool, about what its output in `focus` is."""
    players: tuple[tuple[str, ...], ...]
    """Each player's columns."""
    owners: np.ndarray
    """Each feature's player, or HELD for one that always keeps its value."""
    named: np.ndarray
    """Which features are categories."""
    focus: int = -1
    """The output that is spoken of."""
    effort: float = 1.0
    """Scales every method's number of predictions."""

    @property
    def neutral(self) -> np.ndarray:
        """A row of each feature's median, or a category's commonest value."""
        row = np.full(self.pool.shape[1], np.nan)
        for place, cells in enumerate(self.pool.T):
            if (known := np.sort(cells[~np.isnan(cells)])).size:
                row[place] = np.bincount(known.astype(int)).argmax() if self.named[place] else known[len(known) // 2]
        return row

    def run(self, rows: np.ndarray, copies: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """The outputs for a changed copy of each of `rows`. `copies` makes those at some places, a batch at a time."""
        from engine.analyses.models.fitting import steadily
        from engine.analyses.models.fold import on_all_cores

        batches: list[np.ndarray] = []
        present = np.unique(self.predictors[rows])
        for each in present:
            own = np.flatnonzero(self.predictors[rows] == each)
            # A call has a fixed cost, so one predictor's work is split only to fill two cores or to bound memory.
            least = 2 if len(present) == 1 and len(own) > FEWEST_ROWS_A_CALL else 1
            batches += np.array_split(own, least + len(own) * self.x.shape[1] // MOST_CELLS_AT_ONCE)
        with steadily():
            found = np.vstack(on_all_cores(lambda batch: self.predict(copies(batch), rows[batch]), batches))
        return found[np.argsort(np.concatenate(batches))]

    def mixed(self, rows: np.ndarray, kept: np.ndarray, others: np.ndarray, donors: np.ndarray | int = 0) -> np.ndarray:
        """The outputs when rows keep the `kept` players (the last axis) and take the rest from `others[donors]`.

        The other axes broadcast, and come before that of the outputs.
        """
        shape = np.broadcast_shapes(np.shape(rows), np.shape(donors), kept.shape[:-1])
        own, given = (np.broadcast_to(each, shape).ravel() for each in (rows, donors))
        masks = np.broadcast_to(kept, (*shape, len(self.players))).reshape(len(own), -1)

        def copies(at: np.ndarray) -> np.ndarray:
            return np.where(masks[at][:, self.owners] | (self.owners == HELD), self.x[own[at]], others[given[at]])

        return self.run(own, copies).reshape(*shape, -1)

    def swaps(self, kept: np.ndarray, count: int, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """So many rows, their random donors in the pool, and by mask and row the outputs when they are `mixed`."""
        random = np.random.default_rng(seed)
        rows, donors = dealt(random, len(self.x), count), dealt(random, len(self.pool), count)
        return rows, donors, self.mixed(rows, kept[:, None], self.pool, donors)

    @property
    def all_but_each(self) -> np.ndarray:
        """Masks that keep every player, and then all but each in turn."""
        return ~np.eye(len(self.players) + 1, len(self.players), -1, dtype=bool)

    def only(self, players: Sequence[int]) -> "Probe":
        """The probe with all other players held."""
        places = np.full(len(self.players) + 1, HELD)
        places[list(players)] = np.arange(len(players))
        return replace(self, players=tuple(self.players[at] for at in players), owners=places[self.owners])

    def leading(self, most: int, seed: int, asked: Sequence[str] = ()) -> "Probe":
        """The probe with only so many players: those `asked` about, and those that move the outputs most."""
        if len(self.players) <= most:
            return self
        count = max(20, int(PREDICTIONS_TO_SCREEN * self.effort) // len(self.players))
        found = self.swaps(self.all_but_each, count, seed)[2]
        moved = ((found[1:] - found[0]) ** 2).sum(axis=(1, 2))
        moved[[bool(set(player) & set(asked)) for player in self.players]] = np.inf
        return self.only(np.argsort(-moved, kind="stable")[:most].tolist())


def dealt(random: np.random.Generator, cards: int, count: int) -> np.ndarray:
    """So many places in random order, none repeated until all have been used."""
    return random.permuted(np.tile(np.arange(cards), (-(-count // cards), 1)), axis=1).ravel()[:count]


def evenly(levels: np.ndarray, count: int) -> np.ndarray:
    """The places of up to so many rows whose levels have the spread and the mean of all, from lowest to highest."""
    strata = np.array_split(np.argsort(levels, kind="stable"), min(count, len(levels)))
    return np.array([each[_nearest_the_mean(levels[each])] for each in strata])


def _nearest_the_mean(levels: np.ndarray) -> int:
    """The first that is. Two are always equally near their mean, and rounding must not choose between them."""
    distances = np.abs(levels - levels.mean())
    return int(np.isclose(distances, distances.min(), rtol=1e-6, atol=1e-12).argmax())
