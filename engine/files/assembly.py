"""Puts a table together from its columns, with the kinds that the person asked for."""

from dataclasses import replace

import pandas as pd
import pyarrow as pa

from engine.core.errors import unknown
from engine.core.schema import Kind
from engine.core.table import Table
from engine.files.cautions import note_cautions
from engine.files.grid import cells_of, sample_of
from engine.files.kinds import table_of
from engine.files.layout.columns import Column, unique_names
from engine.files.options import ReadOptions
from engine.files.remarks import Remarks
from engine.files.values.columns import read_column
from engine.files.values.context import Context


def table_of_columns(columns: list[Column], delimiter: str, options: ReadOptions, remarks: Remarks) -> Table:
    """Empties `columns` as it goes, so that a column's text is freed as soon as it has been read."""
    _check_names([column.name for column in columns], options)
    context = Context(options, remarks, delimiter, [sample_of(column.cells.texts) for column in columns])
    values, units = {}, {}
    while columns:
        column = columns.pop(0)
        name = column.name
        values[name], unit = read_column(name, column.cells, column.shown_as, context)
        units[name] = unit or column.unit
    return _table(values, units, context)


def table_of_typed(typed: pa.Table, options: ReadOptions, remarks: Remarks) -> Table:
    """For Parquet. Its text is read like any other file's, as is a column that the person gave a kind."""
    given = [
        "index" if not name and pa.types.is_integer(kind) else name
        for name, kind in zip(typed.column_names, typed.schema.types, strict=True)
    ]
    names = unique_names(given, remarks)
    _check_names(names, options)
    context = Context(options, remarks, "", [])
    values, units = {}, {}
    for name, column in zip(names, typed.columns, strict=True):
        huge = pa.types.is_int64(column.type) and column.null_count
        if pa.types.is_string(column.type) or name in options.kinds or huge:
            cells = cells_of(column.cast(pa.string()).fill_null("").combine_chunks())
            values[name], units[name] = read_column(name, cells, "", context)
        else:
            values[name] = column.to_pandas()
    return _table(values, units, context)


def _check_names(names: list[str], options: ReadOptions) -> None:
    for name in options.kinds:
        if name not in names:
            raise unknown("a column", name, names)


def _table(values: dict[str, pd.Series], units: dict[str, str], context: Context) -> Table:
    table = table_of(pd.DataFrame(values, copy=False), context.options.kinds)
    note_cautions(table, context.remarks)
    return replace(table, units={name: unit for name in table.names(Kind.NUMBER) if (unit := units.get(name))})
