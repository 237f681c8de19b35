"""The dates at which a series moves to a new level or a new slope.

Least squares proposes changes, one after another. Each set is then judged under every kind of noise that `serial`
knows, and a change is kept only if it explains much more than a wandering level could.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
import scipy

from engine.analyses.series.groundwork import Groundwork, groundwork
from engine.analyses.statistics.seasons import YEAR
from engine.analyses.statistics.serial import serial_fit, straight_line

FEWEST_PERIODS = 12
MOST_CHANGES = 8
PRICE = 8.0
"""With twice the logarithm of the length: the deviance that a change must save. Set by simulation."""
NEAR, RESTLESS = 7, 1
"""Where the noise is this strong, only so many periods on each side tell the level at a change."""


class Term(NamedTuple):
    kind: Literal["level", "slope"]
    place: int
    """The first period after the change. A slope at 0 is the trend of the whole series."""


TREND = Term("slope", 0)


@dataclass(frozen=True)
class Change:
    date: pd.Timestamp
    """The start of the first period after it."""
    kind: Literal["level", "slope"]
    before: float
    after: float
    """The level on each side, with the seasons evened out; or for a slope, the level's change in a year."""


@dataclass(frozen=True, eq=False)
class Stretches:
    changes: list[Change]
    """In order of date."""
    level: pd.Series
    """The path between them, without seasons or noise."""
    columns: np.ndarray
    """A regression's column for each change, for whatever must allow for them."""
    trends: bool
    wanders: bool


def change_points(values: pd.Series, weights: pd.Series | None = None) -> list[Change]:
    """From figures indexed by the dates on which their periods start, with gaps where they are unknown."""
    values = values.dropna()
    if len(values) < FEWEST_PERIODS or values.nunique() < 2:
        return []
    return stretches(groundwork(values, None if weights is None else weights[values.index]), values).changes


def stretches(ground: Groundwork, values: pd.Series) -> Stretches:
    search = _Search(ground)
    terms = search.best()
    design, known = search.design(terms), search.base.shape[1]
    fit = serial_fit(ground.timeline, design, roughly=True)
    path = design[:, known:] @ fit.average[known:]
    seasonal = design[:, :known] @ fit.average[:known]
    # From here on the values are the real ones: logarithms and cut spikes both lose part of an average.
    if ground.logs:
        adjusted = values.to_numpy() / np.exp(seasonal) * np.exp(seasonal).mean()
    else:
        adjusted = values.to_numpy() - seasonal + seasonal.mean()
    shape, weights = ground.restored(path), ground.timeline.weights

    def level_over(start: int, stop: int) -> np.ndarray:
        """The path, raised or scaled to agree with the values of this stretch."""
        seen, drawn = (np.average(each[start:stop], weights=weights[start:stop]) for each in (adjusted, shape))
        return shape[start:stop] * seen / drawn if ground.logs else shape[start:stop] + seen - drawn

    turns = sorted((term for term in terms if term != TREND), key=lambda term: term.place)
    edges = [0, *(term.place for term in turns), len(path)]
    level = np.concatenate([level_over(*ends) for ends in pairwise(edges)])
    years, changes = ground.timeline.times / YEAR, []
    for (kind, place), start, stop in zip(turns, edges, edges[2:], strict=False):
        if kind == "slope":
            ends = [(level[b] - level[a]) / (years[b] - years[a]) for a, b in ((start, place - 1), (place, stop - 1))]
        else:
            reach = NEAR if fit.likeliest.strength >= RESTLESS else len(path)
            ends = [level_over(max(start, place - reach), place)[-1], level_over(place, min(stop, place + reach))[0]]
        changes.append(Change(ground.dates[place], kind, float(ends[0]), float(ends[1])))
    columns = search.design(turns)[:, known:]
    return Stretches(changes, pd.Series(level, ground.dates), columns, TREND in terms, fit.wanders)


class _Search:
    def __init__(self, ground: Groundwork) -> None:
        self.timeline, self.count = ground.timeline, len(ground.dates)
        self.base = np.column_stack([np.ones(self.count), ground.seasons.columns])
        self.times = straight_line(self.timeline)[:, 1] - straight_line(self.timeline)[0, 1]
        self.noises = list(self.timeline.noises(roughly=True))
        self.shortest = 3 if self.count < 100 else 7
        """A briefer stretch is an unusual spell, not a new level."""
        self.most = min(MOST_CHANGES, (self.count - self.base.shape[1]) // 6)
        self.seasonal = ground.seasonal

    def design(self, terms: list[Term]) -> np.ndarray:
        after = [np.arange(self.count) >= place for _, place in terms]
        slopes = [self.times - self.times[place] if kind == "slope" else 1.0 for kind, place in terms]
        return np.column_stack([self.base, *(each * slope for each, slope in zip(after, slopes, strict=True))])

    def costs(self, terms: list[Term]) -> np.ndarray:
        """The penalised deviance with none of the terms, with the first, with the first two, and so on."""
        design, known = self.design(terms), self.base.shape[1]
        scores = []
        for noise in self.noises:
            factor, determinant = self.timeline.factored(design, noise)
            squares = np.cumsum(factor[: known - 1 : -1, -1] ** 2)[::-1]
            fixed = np.log(noise.prior) - determinant / 2 - np.log(np.diag(factor)[:known]).sum()
            scores.append(fixed - (self.count - known - 3) / 2 * np.log(np.maximum(squares, self._floor)))
        length = np.log(self.count)
        prices = [length if term == TREND else 2 * length + PRICE for term in terms]
        return -2 * scipy.special.logsumexp(scores, axis=0) + np.cumsum([0, *prices])

    @property
    def _floor(self) -> float:
        """What is left of an exact fit is rounding, and no further change may be read into it."""
        return 1e-9 * self.count * float(self.timeline.values.var())

    def best(self) -> list[Term]:
        paths = [self._greedy([]), self._greedy([TREND]), self._jumps([]), self._jumps([TREND])]
        shortened = dict.fromkeys(tuple(path[: int(self.costs(path).argmin())]) for path in paths)
        return min(self._improved(list(terms)) for terms in shortened)[1]

    def _improved(self, terms: list[Term]) -> tuple[float, list[Term]]:
        """With each term dropped or moved if that costs less."""
        cost = self.costs(terms)[-1]
        for term in terms[::-1]:
            others = [each for each in terms if each != term]
            moved = None if term == TREND else self._proposal(others)
            for option in [others, *([[*others, moved]] if moved and moved != term else [])]:
                if (new := self.costs(option)[-1]) < cost:
                    cost, terms = new, option
        return cost, terms

    def _free(self, terms: list[Term], margin: int) -> np.ndarray:
        """Where a further change leaves no stretch too short."""
        taken = np.array([0, self.count, *(term.place for term in terms)])
        return np.abs(np.arange(self.count)[:, None] - taken).min(axis=1) >= margin

    def _greedy(self, terms: list[Term]) -> list[Term]:
        while len(terms) < self.most + (TREND in terms) and (term := self._proposal(terms)):
            terms = [*terms, term]
        return terms

    def _proposal(self, terms: list[Term]) -> Term | None:
        """The change that takes most from the sum of squares. Sums from the end try every place in one pass."""
        weights, times = self.timeline.weights[:, None], self.times[:, None]
        basis = np.linalg.qr(self.design(terms) * np.sqrt(weights))[0] / np.sqrt(weights)
        values = self.timeline.values[:, None]
        columns = np.column_stack([values - basis @ (basis.T @ (weights * values)), basis]) * weights

        def onward(cells: np.ndarray) -> np.ndarray:
            return np.cumsum(cells[::-1], axis=0)[::-1]

        def gains(products: np.ndarray, size: np.ndarray, margin: int) -> np.ndarray:
            new = size[:, 0] - (products[:, 1:] ** 2).sum(axis=1)
            usable = self._free(terms, margin) & (new > 1e-6 * size[:, 0])
            return np.where(usable, products[:, 0] ** 2 / np.where(usable, new, 1), 0)

        levels = gains(onward(columns), onward(weights), self.shortest)
        size = onward(weights * times**2) - 2 * times * onward(weights * times) + times**2 * onward(weights)
        slopes = gains(onward(columns * times) - times * onward(columns), size, max(5, self.count // 20))
        if max(levels.max(), slopes.max()) <= self._floor:
            return None
        return (
            Term("level", int(levels.argmax())) if levels.max() >= slopes.max() else Term("slope", int(slopes.argmax()))
        )

    def _jumps(self, terms: list[Term]) -> list[Term]:
        """The sharpest moves, which least squares passes over in a series that wanders."""
        moves = np.abs(np.diff(self.timeline.values - self.seasonal, prepend=0))
        for _ in range(min(self.most, 4)):
            if not (free := self._free(terms, self.shortest)).any():
                break
            terms = [*terms, Term("level", int(np.where(free, moves, -1).argmax()))]
        return terms
