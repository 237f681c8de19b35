"""The arithmetic of each figure, for all groups at once."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from engine.core.table import Table
from engine.daw.compiler import evaluate
from engine.daw.functions import Type
from engine.query.result import Measure

COUNTS = ("count", "countWhere")
"""The figures that are 0, not missing, in a group with no rows."""
OF_ANY_VALUES = ("distinct", "mode", "values")


def aggregated(measure: Measure, table: Table, groups: pd.Categorical) -> tuple[pd.Series, pd.Series]:
    """Each group's figure, and how many of its rows had what the figure needs. `groups` holds each row's group."""
    cells = _cells(measure, table)

    def split(values: pd.Series) -> Any:
        return values.groupby(groups, observed=False)

    parts = split(cells)
    counted = parts.count()
    match measure.aggregate:
        case "count":
            values = counted
        case "countWhere":
            values = parts.sum().astype(int)
        case "distinct":
            values = parts.nunique()
        case "sum":
            values = parts.sum(min_count=1)
        case "mean" | "share":
            values = parts.mean()
        case "spread":
            values = parts.max() - parts.min()
            values = values / pd.Timedelta(days=1) if pd.api.types.is_timedelta64_dtype(values) else values
        case "percentile":
            values = parts.quantile((measure.rank or 0) / 100)
        case "shareOfTotal":
            sums = parts.sum(min_count=1)
            values = quotient(sums, sums.sum())
        case "shareOfSum":
            meets = _cells(Measure("share", "", condition=measure.condition), table)
            known = split(cells.where(meets.notna()))
            values, counted = quotient(split(cells * meets).sum(), known.sum()), known.count()
        case "rate" | "weightedMean":
            below = _cells(Measure("sum", "", measure.divisor), table).where(cells.notna())
            above = split(cells * below if measure.aggregate == "weightedMean" else cells.where(below.notna()))
            values, counted = quotient(above.sum(min_count=1), split(below).sum(min_count=1)), above.count()
        case "mode":
            values = _listed(cells, groups, lambda pairs: pairs["n"] == pairs.groupby("group")["n"].transform("max"))
            values = values.map(lambda tied: tied[0] if len(tied) == 1 else tied, na_action="ignore")
        case "values":
            values = _listed(cells, groups, lambda pairs: pairs["n"] > 0)
        case name:
            values = parts.agg(name)
    return values.reset_index(drop=True), counted.reset_index(drop=True)


def quotient(above: pd.Series, below: pd.Series | float) -> pd.Series:
    """Missing, not infinite, where the divisor is zero."""
    return (above / below).replace([np.inf, -np.inf], np.nan)


def _cells(measure: Measure, table: Table) -> pd.Series:
    if not measure.operands:
        return pd.Series(1.0, table.frame.index)
    if measure.aggregate in OF_ANY_VALUES:
        return as_labels(evaluate(measure.operands[0], table))
    cells = evaluate(measure.operands[0], table, Type.NUMBER)
    return cells if pd.api.types.is_datetime64_any_dtype(cells) else cells.astype(float)


def as_labels(cells: pd.Series) -> pd.Series:
    """A condition's cells as "yes" and "no"; any others as they are."""
    if not pd.api.types.is_bool_dtype(cells):
        return cells
    return pd.Series(pd.Categorical.from_codes(cells.astype("Int8").fillna(-1).astype(int), ["no", "yes"]), cells.index)


def _listed(cells: pd.Series, groups: pd.Categorical, keep: Callable[[pd.DataFrame], pd.Series]) -> pd.Series:
    """For each group, a tuple of its distinct values in order, of those that `keep` picks by their counts."""
    codes, values = pd.factorize(cells, sort=True)
    pairs = pd.DataFrame({"group": groups.codes, "value": codes})[(groups.codes >= 0) & (codes >= 0)]
    pairs = pairs.groupby(["group", "value"]).size().rename("n").reset_index()
    pairs = pairs[keep(pairs)]
    held = values.take(pairs["value"]).tolist()
    found, starts = np.unique(pairs["group"], return_index=True)
    tuples = [tuple(held[start:end]) for start, end in zip(starts, [*starts[1:], len(held)], strict=False)]
    return pd.Series(tuples, found, dtype=object).reindex(groups.categories)
