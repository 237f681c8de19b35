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
from engine.analyses.statistics.seasons import YEAR, days_apart
from engine.analyses.statistics.serial import serial_fit, straight_line

FEWEST_PERIODS = 12
MOST_CHANGES = 8
PRICE = 8.0
"""With twice the logarithm of the length: the deviance that a change must save. Set by simulation."""
NEAR = 3
"""How many periods on each side tell the level at a change, where it wanders as much as the fresh noise."""


class Term(NamedTuple):
    power: int
    """Of the time since: 0 for a step, 1 for a slope and 2 for a curve."""
    place: int
    """The first period after the change. At 0, it is part of the trend of the whole series."""


STEP, SLOPE = 0, 1
TREND, CURVE = Term(SLOPE, 0), Term(2, 0)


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

    turns = sorted((term for term in terms if term.place), key=lambda term: term.place)
    edges = [0, *(term.place for term in turns), len(path)]
    level = np.concatenate([level_over(*ends) for ends in pairwise(edges)])
    reach = int(np.ceil(NEAR / np.sqrt(fit.likeliest.strength))) if fit.wanders else len(path)
    years, changes = ground.timeline.times / YEAR, []
    for (power, place), start, stop in zip(turns, edges, edges[2:], strict=False):
        if power == SLOPE:
            ends = [(level[b] - level[a]) / (years[b] - years[a]) for a, b in ((start, place - 1), (place, stop - 1))]
        else:
            ends = [level_over(max(start, place - reach), place)[-1], level_over(place, min(stop, place + reach))[0]]
        changes.append(
            Change(ground.dates[place], "slope" if power == SLOPE else "level", float(ends[0]), float(ends[1]))
        )
    if fit.wanders:
        window = max(3, min(2 * reach + 1, len(path) // 10))
        nearby = [
            pd.Series(adjusted[a:b]).rolling(window, center=True, min_periods=1).mean() for a, b in pairwise(edges)
        ]
        level = np.concatenate(nearby)
    columns = search.design(turns)[:, known:]
    return Stretches(changes, pd.Series(level, ground.dates), columns, len(turns) < len(terms), fit.wanders)


class _Search:
    def __init__(self, ground: Groundwork) -> None:
        self.timeline, self.count = ground.timeline, len(ground.dates)
        self.dates = ground.dates
        self.base = np.column_stack([np.ones(self.count), ground.seasons.columns])
        self.times = straight_line(self.timeline)[:, 1] - straight_line(self.timeline)[0, 1]
        self.noises = list(self.timeline.noises(roughly=True))
        self.shortest = 3 if self.count < 100 else 7
        """A briefer stretch is an unusual spell, not a new level."""
        self.most = min(MOST_CHANGES, (self.count - self.base.shape[1]) // 6)
        self.seasonal = ground.seasonal
        whites, determinants = zip(*(self.timeline.whitened(self.base, noise) for noise in self.noises), strict=True)
        self.bases, factors = np.linalg.qr(np.array(whites))
        sizes = np.log(np.abs(np.diagonal(factors, axis1=1, axis2=2))).sum(axis=1)
        self.priors = np.log([noise.prior for noise in self.noises]) - np.array(determinants) / 2 - sizes
        """The part of each noise's restricted likelihood that no change alters."""
        self.values = self._filtered(self.timeline.values - self.timeline.values.mean())
        self.filtered: dict[Term, np.ndarray] = {}

    def design(self, terms: list[Term]) -> np.ndarray:
        places = np.arange(self.count)
        columns = ((places >= place) * (self.times - self.times[place]) ** power for power, place in terms)
        return np.column_stack([self.base, *columns])

    def _filtered(self, column: np.ndarray) -> np.ndarray:
        """A row for each noise: the column whitened, less what the constant and the seasons explain."""
        whites = (self.timeline.whitened(column[:, None], noise)[0][:, 0] for noise in self.noises)
        return np.array([white - basis @ (basis.T @ white) for white, basis in zip(whites, self.bases, strict=True)])

    def costs(self, terms: list[Term]) -> np.ndarray:
        """The penalised deviance with none of the terms, with the first, with the first two, and so on."""
        for term in terms:
            if term not in self.filtered:
                self.filtered[term] = self._filtered(self.design([term])[:, -1])
        columns = np.stack([*(self.filtered[term] for term in terms), self.values], axis=2)
        left = np.asarray(np.linalg.qr(columns, mode="r"))[:, :, -1] ** 2
        squares = np.maximum(np.cumsum(left[:, ::-1], axis=1)[:, ::-1], self._floor)
        scores = self.priors[:, None] - (self.count - self.base.shape[1] - 3) / 2 * np.log(squares)
        length = np.log(self.count)
        prices = [2 * length + PRICE if term.place else length for term in terms]
        return -2 * scipy.special.logsumexp(scores, axis=0) + np.cumsum([0, *prices])

    @property
    def _floor(self) -> float:
        """What is left of an exact fit is rounding, and no further change may be read into it."""
        return 1e-9 * self.count * float(self.timeline.values.var())

    def best(self) -> list[Term]:
        paths = [self._greedy([]), self._greedy([TREND]), self._jumps([]), self._jumps([TREND])]
        paths.append(self._greedy([TREND, CURVE]))
        shortened = dict.fromkeys(tuple(path[: int(self.costs(path).argmin())]) for path in paths)
        terms = min(self._improved(list(terms)) for terms in shortened)[1]
        lasting = self._lasting(terms)
        # Some of the rest may only have made up for those that are gone.
        return terms if lasting == terms else self._lasting(self._improved(lasting)[1])

    def _lasting(self, terms: list[Term]) -> list[Term]:
        """Without the jumps that only begin or end a spell, or that come at the same date every year."""
        design, known = self.design(terms), self.base.shape[1]
        fitted = serial_fit(self.timeline, design, roughly=True).average
        rest = self.timeline.values - design @ fitted
        sizes = dict(zip(terms, fitted[known:], strict=True))
        steps = {
            term: size * (np.arange(self.count) >= term.place) for term, size in sizes.items() if term.power == STEP
        }
        with_all, reach = rest + sum(steps.values()), int(np.clip(self.count // 20, 3, 28))

        def jump(values: np.ndarray, place: int, reach: int) -> float:
            return np.median(values[place : place + reach]) - np.median(values[max(0, place - reach) : place])

        def is_change(term: Term) -> bool:
            others = [jump(with_all, place, min(reach, 7)) / sizes[term] for place in self._anniversaries(term.place)]
            seasonal = bool(others) and np.median(others) > 1 / 2
            return not seasonal and jump(rest + steps[term], term.place, reach) / sizes[term] > 1 / 3

        return [term for term in terms if term not in steps or is_change(term)]

    def _anniversaries(self, place: int) -> list[int]:
        """The same date in the other years, where periods are shorter than years."""
        times = self.timeline.times
        if days_apart(self.dates) > YEAR / 2:
            return []
        years = np.arange(np.ceil(-times[place] / YEAR), (times[-1] - times[place]) // YEAR + 1)
        places = np.searchsorted(times, times[place] + years[years != 0] * YEAR - days_apart(self.dates) / 2)
        return [int(each) for each in places if 0 < each < self.count]

    def _improved(self, terms: list[Term]) -> tuple[float, list[Term]]:
        """With each term dropped or moved if that costs less."""
        cost = self.costs(terms)[-1]
        for term in terms[::-1]:
            others = [each for each in terms if each != term]
            moved = self._proposal(others) if term.place else None
            for option in [others, *([[*others, moved]] if moved and moved != term else [])]:
                if (new := self.costs(option)[-1]) < cost:
                    cost, terms = new, option
        return cost, terms

    def _free(self, terms: list[Term], margin: int) -> np.ndarray:
        """Where a further change leaves no stretch too short."""
        places = np.arange(self.count)
        free = (places >= margin) & (places <= self.count - margin)
        # In years of days, a fortnight's dip is a holiday.
        apart = max(margin, min(21, self.count // 40))
        for term in terms:
            free &= (np.abs(places - term.place) >= apart) | (term.place == 0)
        return free

    def _greedy(self, terms: list[Term]) -> list[Term]:
        while sum(term.place > 0 for term in terms) < self.most and (term := self._proposal(terms)):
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
        return Term(STEP, int(levels.argmax())) if levels.max() >= slopes.max() else Term(SLOPE, int(slopes.argmax()))

    def _jumps(self, terms: list[Term]) -> list[Term]:
        """The sharpest moves, which least squares passes over in a series that wanders."""
        moves = np.abs(np.diff(self.timeline.values - self.seasonal, prepend=0))
        for _ in range(min(self.most, 4)):
            if not (free := self._free(terms, self.shortest)).any():
                break
            terms = [*terms, Term(STEP, int(np.where(free, moves, -1).argmax()))]
        return terms
