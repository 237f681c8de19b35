"""The default synthesizer: one column after another, each drawn from trees on the columns before it."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from engine.analyses.models.fold import on_all_cores
from engine.analyses.synthesis.coding import MOST_LEVELS, Coded, Effect
from engine.analyses.synthesis.methods import Draw
from engine.analyses.synthesis.rules import find_orders
from engine.analyses.synthesis.steps import FEWEST_BOOSTED, Donors, Odds
from engine.core.table import Table

MOST_INPUTS = 80
PARTNERS = 60


class _Inputs:
    """The columns so far, as the numbers from which the next is predicted."""

    def __init__(self, rows: int, columns: list[Coded]) -> None:
        width = 1 + sum(each.parts.shape[1] + each.scales.shape[1] for each in columns)
        self.values = np.zeros((rows, width), np.float32, order="F")
        self.splits = [True]
        """Whether each is for trees too: a number's other scales would only repeat its order."""
        self.codes: dict[Coded, np.ndarray] = {}

    def add(self, column: Coded, codes: np.ndarray) -> None:
        self.codes[column] = codes
        if not column.many:
            added = np.column_stack([column.parts, column.scales])
            self.values[:, len(self.splits) : len(self.splits) + added.shape[1]] = added[codes]
            self.splits += [True] * column.parts.shape[1] + [False] * column.scales.shape[1]

    def taken(self, kept: np.ndarray, effects: list[Effect]) -> np.ndarray:
        means = [each.means[self.codes[each.column]] for each in effects]
        return np.column_stack([self.values[:, kept], *means]).astype(float)


def _turn(column: Coded) -> tuple[int, int]:
    """Long lists of values are hard to predict, so they lead. Two-valued columns come last and see all the rest."""
    if column.many:
        return 0, -column.levels
    return (3 if column.levels <= 2 else 1 if column.levels <= MOST_LEVELS else 2), 0


def fit(table: Table, seed: int, leaf: int = 5) -> Draw:
    draw = fit_given(table, [], seed, leaf)
    return lambda rows, seed: draw(pd.DataFrame(index=pd.RangeIndex(rows)), seed)


def fit_given(table: Table, given: Sequence[str], seed: int, leaf: int) -> Callable[[pd.DataFrame, int], pd.DataFrame]:
    """Learns to add the table's other columns to rows of the `given` ones."""
    random = np.random.default_rng(seed)
    shuffled = table.frame.iloc[random.permutation(len(table))]
    columns = sorted((Coded(cells, random) for _, cells in shuffled.items()), key=_turn)
    columns.sort(key=lambda column: column.name not in given)
    known, widths = _Inputs(len(table), columns), []
    for column in columns:
        widths.append(len(known.splits))
        known.add(column, column.codes)

    def learn(place: int) -> tuple[Coded, np.ndarray, list[Effect], Odds | Donors]:
        column = columns[place]
        wanted = column.parts[column.codes]
        links = np.abs(known.values[:, : widths[place]].T @ wanted).max(axis=1)
        kept = np.sort(np.argsort(-links, kind="stable")[:MOST_INPUTS])
        effects = [Effect(each, wanted[:, :3]) for each in columns[:place] if each.many]
        inputs = known.taken(kept, effects)
        splits = np.append(np.array(known.splits)[kept], np.ones(inputs.shape[1] - len(kept), bool))
        boosted = column.levels == 2 and len(table) - column.counts.max() >= FEWEST_BOOSTED and inputs.any()
        return column, kept, effects, (Odds if boosted else Donors)(column, inputs, splits, leaf)

    steps = on_all_cores(learn, range(len(given), len(columns)))
    orders = find_orders(table.frame.select_dtypes("number"), by_nature=False)

    def draw(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
        random, drawn = np.random.default_rng(seed), _Inputs(len(rows), columns)
        made = {name: rows[name].reset_index(drop=True) for name in given}
        for column in columns[: len(given)]:
            drawn.add(column, column.codes_of(made[column.name]))
        for column, kept, effects, step in steps:
            codes = step.draw(drawn.taken(kept, effects), random)
            lows = [made[each.first] for each in orders if each.second == column.name and each.first in made]
            highs = [made[each.second] for each in orders if each.first == column.name and each.second in made]
            if lows or highs:
                codes = codes[_swapped(column.cells(codes).to_numpy(), lows, highs, random)]
            drawn.add(column, codes)
            made[column.name] = column.cells(codes)
        return pd.DataFrame(made)[table.names()].set_axis(rows.index)

    return draw


def _swapped(
    values: np.ndarray, lows: list[pd.Series], highs: list[pd.Series], random: np.random.Generator
) -> np.ndarray:
    """An order of the values in which nearly all lie within their row's bounds.

    Rows trade values, which keeps every column's spread; refusing the rows would thin out its ends.
    """
    low = np.fmax.reduce([np.full(len(values), -np.inf), *lows])
    high = np.fmin.reduce([np.full(len(values), np.inf), *highs])
    order = np.arange(len(values))
    for row in np.flatnonzero((values < low) | (values > high)):
        others = random.integers(len(values), size=PARTNERS)
        own, theirs = values[order[row]], values[order[others]]
        fit = (theirs >= low[row]) & (theirs <= high[row]) & (own >= low[others]) & (own <= high[others])
        if fit.any():
            other = others[np.where(fit, np.abs(theirs - own), np.inf).argmin()]
            order[[row, other]] = order[[other, row]]
    return order
