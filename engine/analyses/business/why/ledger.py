"""A figure as what each row adds to it, so that any segment's part in a change can be added up."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.analyses.business.dimensions import Dimension
from engine.analyses.business.periods import Periods
from engine.analyses.business.review import as_formula
from engine.core.grain import clusters
from engine.core.table import Table
from engine.daw.compiler import evaluate, meeting
from engine.daw.functions import Type
from engine.daw.syntax import Call, Constant, Name, Node
from engine.query.result import Measure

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


def divided(above: np.ndarray | float, below: np.ndarray, otherwise: float = 0) -> np.ndarray:
    return np.divide(above, below, out=np.full(np.broadcast(above, below).shape, otherwise, float), where=below != 0)


def _fraction(measure: Measure) -> tuple[Node, Node | None] | None:
    """The figure as a total, or as one total over another. None if it is neither."""

    def total(node: Node) -> Call:
        return Call("sum", (node,))

    def with_gaps_of(node: Node, other: Node) -> Node:
        return Call("+", (node, Call("*", (Constant(0), other))))

    match as_formula(measure):
        case Call("mean" | "share", (x,)):
            return total(x), total(with_gaps_of(Constant(1), x))
        case Call("rate", (x, per)):
            return total(with_gaps_of(x, per)), total(with_gaps_of(per, x))
        case Call("weightedMean", (x, weight)) | Call("shareOfSum", (weight, x)):
            return total(Call("*", (x, weight))), total(with_gaps_of(weight, x))
        case Call("/", (above, below)) if _adds_up(above) and _adds_up(below):
            return above, below
        case formula if _adds_up(formula):
            return formula, None
    return None


def _adds_up(node: Node) -> bool:
    match node:
        case Call("+" | "-", parts):
            return all(map(_adds_up, parts))
        case Call("count" | "countWhere" | "sum" | "distinct", _):
            return True
    return False


def can_be_split(measure: Measure) -> bool:
    return _fraction(measure) is not None


def counts_values(measure: Measure) -> bool:
    """Whether it counts different values, so that what a row adds depends on the other rows of its period."""

    def counts(node: Node | None) -> bool:
        return isinstance(node, Call) and (node.function == "distinct" or any(map(counts, node.operands)))

    return any(map(counts, _fraction(measure) or ()))


def row_parts(measure: Measure, table: Table, period: np.ndarray | int = 0) -> tuple[np.ndarray, np.ndarray | None]:
    """What each row adds to the figure's numerator and, for a ratio, its denominator. A gap adds nothing to either.

    A count of different values is shared out evenly among the rows that hold each value within a `period`.
    """
    among = np.ones(len(table), bool) if measure.where is None else meeting(measure.where, table).to_numpy(bool)

    def added(node: Node) -> np.ndarray:
        match node:
            case Call("+", (left, right)):
                return added(left) + added(right)
            case Call("-", (left, right)):
                return added(left) - added(right)
            case Call("distinct", (x,)):
                codes = (pd.factorize(evaluate(x, table))[0] + 1) * among
                held = 2 * codes + period
                return np.where(codes > 0, 1 / np.bincount(held)[held], 0)
            case Call(_, (x,)):
                values = evaluate(x, table, Type.NUMBER).astype(float)
                if isinstance(x, Name) and (key := table.shaping.once_per.get(x.name)):
                    values = values.mask(table.frame.duplicated(list(key)))
                return values.fillna(0).to_numpy() * among
        return among.astype(float)

    fraction = _fraction(measure)
    assert fraction is not None
    return added(fraction[0]), None if fraction[1] is None else added(fraction[1])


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
