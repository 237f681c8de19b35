"""A figure as what each row adds to it, so that any segment's part in a change can be added up."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.analyses.business.dimensions import Dimension
from engine.analyses.business.periods import Periods
from engine.core.grain import clusters
from engine.core.table import Table
from engine.daw.compiler import evaluate
from engine.daw.functions import Type
from engine.daw.syntax import Node
from engine.query.result import Measure

SPLITTABLE = ("count", "countWhere", "sum", "distinct", "mean", "share", "shareOfSum", "rate", "weightedMean")
MOST_SLICES = 60
ENOUGH_DATES = 8
"""With fewer in a period, its days say too little of the noise."""
BATCHES = 30


@dataclass(frozen=True, eq=False)
class Ledger:
    """The rows of the two periods. The figure is the total `amount`, over the total `base` if there is one."""

    amount: np.ndarray
    base: np.ndarray | None
    later: np.ndarray
    dimensions: dict[str, Dimension]
    slices: np.ndarray | None
    """Each row's day, run of days or batch: what varies by chance. Even numbers are in the earlier period."""
    cells: np.ndarray | None
    """Where the table has a row for each series at each date: each row's series."""

    def taken(self, rows: np.ndarray) -> "Ledger":
        base, slices, cells = (None if each is None else each[rows] for each in (self.base, self.slices, self.cells))
        dimensions = {name: each.taken(rows) for name, each in self.dimensions.items()}
        return Ledger(self.amount[rows], base, self.later[rows], dimensions, slices, cells)

    def totals(self, values: np.ndarray, codes: np.ndarray | None = None, size: int = 1) -> np.ndarray:
        """The values added up: a row for each period, and a column for each code."""
        places = self.later * size + (0 if codes is None else codes)
        return np.bincount(places, values, 2 * size).reshape(2, size)

    def figures(self) -> tuple[float, float]:
        """The figure in the earlier period and in the later."""
        totals = self.totals(self.amount)[:, 0]
        before, after = totals if self.base is None else divided(totals, self.totals(self.base)[:, 0], np.nan)
        return float(before), float(after)


def divided(above: np.ndarray, below: np.ndarray, otherwise: float = 0) -> np.ndarray:
    above, below = np.broadcast_arrays(above, below)
    return np.divide(above, below, out=np.full(above.shape, otherwise, float), where=below != 0)


def row_parts(measure: Measure, table: Table, period: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray | None]:
    """What each row adds to the figure's numerator and, for a ratio, its denominator. A gap adds nothing to either.

    A count of different values is shared out evenly among the rows that hold each value within a `period`.
    """

    def numbers(node: Node | None) -> np.ndarray:
        assert node is not None
        return evaluate(node, table, Type.NUMBER).to_numpy(float, na_value=np.nan)

    if measure.aggregate == "count":
        return np.ones(len(table)), None
    if measure.aggregate == "distinct":
        codes = pd.factorize(evaluate(measure.operands[0], table))[0] + 1
        held = 2 * codes + (0 if period is None else period)
        return np.where(codes > 0, 1 / np.bincount(held)[held], 0), None
    amount = numbers(measure.operands[0])
    match measure.aggregate:
        case "sum" | "countWhere":
            return np.nan_to_num(amount), None
        case "shareOfSum":
            amount, base = amount * numbers(measure.condition), amount
        case "rate":
            base = numbers(measure.divisor)
        case "weightedMean":
            base = numbers(measure.divisor)
            amount = amount * base
        case _:
            base = np.ones(len(table))
    known = ~np.isnan(amount + base)
    return np.where(known, amount, 0), np.where(known, base, 0)


def ledger_of(table: Table, measure: Measure, periods: Periods, dimensions: dict[str, Dimension]) -> Ledger:
    """`table` and `dimensions` hold the rows of the two periods only."""
    dates = periods.timeline.dates[table.frame.index]
    later = periods.after.holds(dates).to_numpy()
    amount, base = row_parts(measure, table, later)
    days = dates.to_numpy().astype("datetime64[D]").view("int64")
    ledger = Ledger(amount, base, later, dimensions, None, _cells(dimensions, days, later))
    day = np.zeros(len(days), int)
    counts = []
    for rows in (~later, later):
        places, distinct = pd.factorize(days[rows], sort=True)
        day[rows] = places * min(len(distinct), MOST_SLICES) // max(len(distinct), 1)
        counts.append(len(distinct))
    if min(counts) >= (ENOUGH_DATES if ledger.cells is None else 3):
        return replace(ledger, slices=2 * day + later)
    if ledger.cells is not None:
        return ledger
    units = clusters(table)
    batch = (np.arange(len(table)) if units is None else units.to_numpy()) % BATCHES
    return replace(ledger, slices=2 * batch + later)


def _cells(dimensions: dict[str, Dimension], days: np.ndarray, later: np.ndarray) -> np.ndarray | None:
    """Each row's series, by the fewest leading dimensions that leave one row a date, if most dates have one."""
    cells = np.zeros(len(days), int)
    dates, distinct = pd.factorize(days)
    for dimension in dimensions.values():
        cells = pd.factorize(cells * len(dimension) + dimension.codes)[0]
        if len(pd.unique(cells * len(distinct) + dates)) >= 0.99 * len(days):
            filled = len(days) / ((cells.max() + 1) * len(distinct))
            return cells if filled >= 0.75 and later.any() and not later.all() else None
    return None
