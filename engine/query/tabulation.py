"""Splits a table's rows into groups and works out figures for each, in one Polars query."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
import polars as pl

from engine.core.schema import Kind, Schema
from engine.core.table import Table
from engine.daw.compiler import Compiler, Window, as_cells, evaluate, holds_several
from engine.daw.expressions import PERIODS, is_fraction, period_of, types_of, unit_of, words
from engine.daw.functions import Type
from engine.daw.syntax import Call, Name, Node
from engine.query.as_table import as_labels, kind_of, table_of_figures
from engine.query.periods import with_empty_periods
from engine.query.result import COUNTS, Figures, Key, Measure

ORDERED_WORDS = ("bins", "bands", "monthName", "weekday")
UNITLESS = (*COUNTS, "distinct", "share", "shareOfTotal", "shareOfSum", "rate", "variance")
OF_ANY_VALUES = ("distinct", "mode", "values", "first", "last")
FORMULAS = ("summarize", "whether")
"""The figures whose subject is an expression of aggregates."""


def key_of(node: Node, schema: Schema) -> Key:
    """The key for grouping by this expression."""
    types, kind = types_of(node, schema), kind_of(node, schema)
    function = node.function if isinstance(node, Call) else None
    dated = types[0] is Type.DATE or function in PERIODS
    on_a_scale = isinstance(node, Name) and schema[node.name].ordered
    ordered = dated or types == [Type.NUMBER] or function in ORDERED_WORDS or on_a_scale
    return Key(node, words(node), dated, ordered, Kind.CATEGORY if kind is Kind.SEVERAL else kind)


def tabulate(
    table: Table, keys: Sequence[Key], measures: Sequence[Measure], selected_by: Node | None = None
) -> Figures:
    """These measures for each group of the table's rows.

    `selected_by` is the filter that gave this table: a period that it rules out is not an empty one.
    """
    compiler = Compiler(table)
    groups = [compiler.key(key.node) for key in keys]
    outputs = {"rows": pl.len()}
    for place, measure in enumerate(measures):
        outputs[f"figure {place}"], outputs[f"counted {place}"] = _compiled(measure, compiler)
    result, total = _grouped(compiler, keys, groups, outputs)

    columns = {key.name: as_labels(as_cells(result[f"key {at}"], key.node, table)) for at, key in enumerate(keys)}
    for name, cells in columns.items():
        columns[name] = cells.astype("str") if getattr(cells.dtype, "ordered", None) is False else cells
    columns |= {each.name: _cells(result[f"figure {at}"], each, table) for at, each in enumerate(measures)}
    counts = {each.name: result[f"counted {at}"].cast(pl.Int64).to_numpy() for at, each in enumerate(measures)}
    overlapping = any(holds_several(key.node, table) for key in keys)
    figures = Figures(
        keys=tuple(keys),
        measures=tuple(_with_unit(replace(each, additive=False) if overlapping else each, table) for each in measures),
        frame=pd.DataFrame(columns, pd.RangeIndex(result.height)),
        rows=pd.Series(result["rows"].cast(pl.Int64).to_numpy()),
        counted=pd.DataFrame(counts, pd.RangeIndex(result.height)),
        total=total,
        ungrouped=len(table) - total,
        nouns=table.shaping.nouns or Figures.nouns,
    )
    for measure in figures.measures:
        if measure.aggregate == "shareOfTotal":
            figures.frame[measure.name] = _as_shares(figures, measure, table)
    if any(each.aggregate in COUNTS for each in measures):
        figures = with_empty_periods(figures, table, selected_by)
    return replace(figures, out_of=len(figures.frame))


def _grouped(
    compiler: Compiler, keys: Sequence[Key], groups: list[pl.Expr], outputs: dict[str, pl.Expr]
) -> tuple[pl.DataFrame, int]:
    """A row for each group, in the order of the keys, and how many rows are in any group."""
    rows = compiler.frame.lazy()
    if not keys:
        return rows.select(**outputs).collect(engine="in-memory"), compiler.frame.height
    names = [f"key {place}" for place in range(len(keys))]
    rows = rows.with_columns(**dict(zip(names, groups, strict=True)))
    for name, key in zip(names, keys, strict=True):
        if holds_several(key.node, compiler.table):
            rows = rows.with_columns(compiler.split(pl.col(name))).explode(name)
    result = rows.group_by(names).agg(**outputs).drop_nulls(names).sort(names).collect(engine="in-memory")
    return result, compiler.frame.select(pl.all_horizontal(each.is_not_null() for each in groups).sum()).item()


def _compiled(measure: Measure, compiler: Compiler) -> tuple[pl.Expr, pl.Expr]:
    """The figure, and how many of the group's rows had what it needs."""
    where = None if measure.where is None else compiler.held(compiler.rowwise(measure.where, Type.TRUTH))
    needed = (
        [] if measure.aggregate in FORMULAS else [compiler.rowwise(each).is_not_null() for each in measure.operands]
    )
    needed += [] if where is None else [where.fill_null(False)]
    counted = compiler.held(pl.all_horizontal(needed)).sum() if needed else pl.len()
    if measure.aggregate in ("mode", "values"):
        subject = measure.operands[0]
        cells = compiler.rowwise(subject)
        cells = compiler.single_values(subject, compiler.held(cells if where is None else pl.when(where).then(cells)))
        cells = cells.drop_nulls()
        return (cells.mode() if measure.aggregate == "mode" else cells.unique()).sort().implode(), counted
    figure = compiler.aggregated(_formula(measure), where)
    if where is not None and measure.aggregate == "sum":
        figure = pl.when(where.any()).then(figure).otherwise(0.0)
    return figure, counted


def _formula(measure: Measure) -> Node:
    """The figure in terms of the aggregate functions."""
    match measure.aggregate, measure.subject:
        case "summarize" | "whether", formula if formula is not None:
            return formula
        case "shareOfTotal", subject:
            return Call("count", ()) if subject is None else Call("sum", (subject,))
        case "spread", subject if subject is not None:
            return Call("-", (Call("max", (subject,)), Call("min", (subject,))))
    return measure.call


def _cells(computed: pl.Series, measure: Measure, table: Table) -> pd.Series:
    subject = measure.subject if measure.aggregate in (*OF_ANY_VALUES[1:], "min", "max") else None
    if measure.aggregate not in ("mode", "values"):
        return as_cells(computed, subject, table)
    sizes = computed.list.len().to_list()
    values = iter(as_labels(as_cells(computed.filter(computed.list.len() > 0).explode(), subject, table)).tolist())
    lists = [tuple(next(values) for _ in range(size)) or None for size in sizes]
    alone = measure.aggregate == "mode"
    return pd.Series([each[0] if alone and each and len(each) == 1 else each for each in lists], dtype=object)


def _as_shares(figures: Figures, measure: Measure, table: Table) -> pd.Series:
    """Each group's total over that of all the groups, or of those that share its `within` keys."""
    own = Name(measure.name)
    outer = [key for key in figures.keys if key.is_among(measure.within)]
    if not any(holds_several(key.node, table) for key in figures.keys if key not in outer):
        window = Window(tuple(Name(key.name) for key in outer))
        return evaluate(Call("/", (own, Call("sum", (own,)))), table_of_figures(figures, table), window=window)
    # A row with several values is in several groups, so the whole is counted from the rows that have any.
    answered = table.rows(
        table.frame[[key.name for key in figures.keys if key.name in table.kinds]].notna().all(axis=1)
    )
    whole = Measure("summarize", "whole", _formula(measure), where=measure.where)
    wholes, names = tabulate(answered, outer, [whole]).frame, [key.name for key in outer]
    beside = figures.frame[names].merge(wholes, how="left" if names else "cross", on=names or None)
    return figures.frame[measure.name] / beside["whole"].where(beside["whole"] != 0).to_numpy()


def _with_unit(measure: Measure, table: Table) -> Measure:
    subject = measure.subject
    if measure.aggregate == "rate":
        return replace(measure, fraction=is_fraction(Call("/", tuple(measure.operands)), table))
    if measure.unit or subject is None or measure.aggregate in UNITLESS:
        return measure
    if isinstance(subject, Name) or measure.aggregate in FORMULAS:
        fraction = is_fraction(subject, table)
    else:
        units = [unit_of(part, table) for part in getattr(subject, "operands", ())]
        fraction = getattr(subject, "function", "") == "/" and measure.aggregate != "sum" and units[0] == units[1] != ""
    if fraction:
        return replace(measure, fraction=True)
    return replace(measure, unit="" if period_of(subject, table) else unit_of(subject, table))
