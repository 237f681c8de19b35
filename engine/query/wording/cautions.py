"""Where chance may be behind an average or a share. Totals and counts are what they are, and get no such caution."""

import numpy as np
import pandas as pd

from engine.core.estimates import NORMAL_QUANTILE, wilson
from engine.core.wording import listing
from engine.daw.expressions import outline
from engine.daw.syntax import Name
from engine.daw.work import Work
from engine.query.as_table import grain_of
from engine.query.result import Figures, Measure
from engine.query.tabulation import key_of, tabulate
from engine.query.wording import findings
from engine.query.wording.phrases import called

SMALL_GROUP = 30
WIDE_INTERVAL = 0.2
MOST_TIES_NAMED = 2
MOST_ROWS_BY_UNIT = 200_000
"""Past this, clustered errors would take longer than the answer, and no close call is pointed out."""


def small_groups(figures: Figures, places: list[int], *, among_all: bool = False) -> str:
    """A warning for those of these groups, or of all, that are so small that their first figure is unsteady."""
    measure = figures.measures[0]
    rows = figures.counted[measure.name]
    # Where every group is one row, the figures are the table's own values, not estimates.
    if measure.aggregate not in findings.ESTIMATES or rows.max() == 1:
        return ""
    unsteady = rows < SMALL_GROUP
    if measure.of_rows:
        low, high = wilson(figures.frame[measure.name], rows.clip(lower=1))
        unsteady |= high - low > WIDE_INTERVAL
    others = rows.index[(rows > 0) & (rows < SMALL_GROUP)].difference(places) if among_all else []
    small = [place for place in places if unsteady[place]]
    small, others = ([*small, *others], []) if len(small) + len(others) <= 3 else (small, others)
    sizes = [f"{called(figures, place)} has only {figures.so_many(int(rows[place]))}" for place in small]
    if rest := len(others) + len(sizes[3:]):
        of_all = f"{'more ' if small else ''}of the {figures.so_many_groups(len(rows))}"
        sizes = [*sizes[:3], f"{rest:,} {of_all} {'is' if rest == 1 else 'are'} small"]
    return f"Take care: {listing(sizes)}, so a few {figures.nouns[1]} can move the figure a lot." if sizes else ""


def _variances(work: Work, figures: Figures) -> pd.Series | None:
    """The square of each group's standard error. Where a person or an order has several rows, they count as one."""
    measure, table = figures.measures[0], work.table
    values, rows = figures.frame[measure.name], figures.counted[measure.name]
    unit = grain_of(table).unit(*figures.columns)
    if unit is None or unit.key not in table.kinds:
        if measure.of_rows:
            # Two more of each outcome keep a share of 0 or 1 in a small group from looking certain.
            steadied = (values * rows + 2) / (rows + 4)
            return steadied * (1 - steadied) / rows
        spread = Measure("variance", measure.name, measure.subject, where=measure.where)
        return tabulate(table, figures.keys, [spread]).frame[measure.name].reindex(values.index) / rows
    if len(table) > MOST_ROWS_BY_UNIT:
        return None
    names, node = [key.name for key in figures.keys], Name(unit.key)
    by_unit = tabulate(table, (*figures.keys, key_of(node, outline(table, node))), [measure])
    units = by_unit.frame[names].assign(own=by_unit.frame[measure.name], size=by_unit.counted[measure.name])
    units = units.merge(figures.frame[names].assign(place=values.index, mean=values), on=names)
    squares = (((units["own"] - units["mean"]) * units["size"]) ** 2).groupby(units["place"])
    count = squares.count()
    return (squares.sum() * count / (count - 1).where(count > 1) / rows**2).reindex(values.index)


def too_close(work: Work, figures: Figures, leader: int, others: pd.Index) -> str:
    """Which of the groups that follow the leader might be behind it by chance alone."""
    measure = figures.measures[0]
    if (
        not (measure.of_rows or measure.aggregate == "mean")
        or figures.reworked
        or figures.counted[measure.name].max() == 1
    ):
        return ""
    if (variances := _variances(work, figures)) is None:
        return ""
    values = figures.frame[measure.name]
    close = others[
        ((values - values[leader]).abs() <= NORMAL_QUANTILE * np.sqrt(variances + variances[leader]))[others]
    ]
    if close.empty:
        return ""
    names = findings.named(figures, close, most=MOST_TIES_NAMED)
    return f"Too close to call: the gap from {called(figures, leader)} to {names} is small enough to be chance."


def rivals(work: Work, figures: Figures) -> str:
    """`too_close` for the highest group of all."""
    measure = figures.measures[0]
    if len(figures.keys) != 1 or figures.keys[0].dated or measure.aggregate not in ("mean", "share"):
        return ""
    values = figures.frame[measure.name].dropna().sort_values(ascending=False, kind="stable")
    if len(values) < 2 or len(findings.tied_with(values, values.index[0])) > 1:
        return ""
    return too_close(work, figures, values.index[0], values.index[1:])
