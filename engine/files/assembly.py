"""Puts a table together from its columns, with the kinds that the person asked for."""

from dataclasses import replace

import pandas as pd
import pyarrow as pa

from engine.core.errors import unknown
from engine.core.names import words_of
from engine.core.schema import Kind
from engine.core.several import SEPARATOR
from engine.core.table import Table
from engine.files.grid import Column, cells_of, sample_of
from engine.files.kinds import table_of
from engine.files.layout.columns import unique_names
from engine.files.options import ReadOptions
from engine.files.remarks import Remarks
from engine.files.tidying.date_parts import with_a_date
from engine.files.tidying.stand_ins import without_stand_ins
from engine.files.tidying.total_rows import without_total_rows
from engine.files.values.columns import Values, read_column
from engine.files.values.context import Context
from engine.files.values.lists import several_values
from engine.files.values.zones import on_one_clock


def table_of_columns(columns: list[Column], delimiter: str, options: ReadOptions, remarks: Remarks) -> Table:
    """Empties `columns` as it goes, so that a column's text is freed as soon as it has been read."""
    _check_names([column.name for column in columns], options)
    context = Context(options, remarks, delimiter, [sample_of(column.cells.texts) for column in columns])
    read = {}
    while columns:
        column = columns.pop(0)
        if column.several and column.name not in options.kinds:
            values = Values(several_values(column.cells, SEPARATOR), kind=Kind.SEVERAL)
        else:
            values = read_column(column.name, column.cells, column.shown_as, context)
        read[column.name] = replace(values, unit=values.unit or column.unit, description=column.description)
    return _table(read, context)


def table_of_typed(typed: pa.Table, options: ReadOptions, remarks: Remarks) -> Table:
    """For columns that come typed. Text is read like any other file's, as is a column that the person gave a kind."""
    given = [
        "index" if not name and pa.types.is_integer(kind) else name
        for name, kind in zip(typed.column_names, typed.schema.types, strict=True)
    ]
    names = unique_names(given, remarks)
    _check_names(names, options)
    context = Context(options, remarks, "", [])
    read = {}
    for name, column, field in zip(names, typed.columns, typed.schema, strict=True):
        huge = pa.types.is_int64(column.type) and column.null_count
        if pa.types.is_string(column.type) or name in options.kinds or huge:
            cells = cells_of(column.cast(pa.string()).fill_null("").combine_chunks())
            read[name] = read_column(name, cells, "", context)
        elif pa.types.is_timestamp(column.type) and column.type.tz and column.null_count < len(column):
            read[name] = _zoned(column.to_pandas())
        else:
            read[name] = Values(column.to_pandas())
        if description := (field.metadata or {}).get(b"description"):
            read[name] = replace(read[name], description=description.decode(errors="replace"))
    return _table(read, context)


def _zoned(times: pd.Series) -> Values:
    clocks = times.dt.tz_localize(None)
    return Values(clocks, offsets=((clocks - times.dt.tz_convert(None)) / pd.Timedelta(minutes=1)).to_numpy())


def _check_names(names: list[str], options: ReadOptions) -> None:
    for name in options.kinds:
        if name not in names:
            raise unknown("a column", name, names)


def _table(read: dict[str, Values], context: Context) -> Table:
    options, remarks = context.options, context.remarks
    cells = {name: without_stand_ins(name, each.cells, each.unit, options, remarks) for name, each in read.items()}
    offsets = {name: each.offsets for name, each in read.items() if each.offsets is not None}
    cells |= on_one_clock(cells, offsets, remarks)
    kinds = {name: each.kind for name, each in read.items() if each.kind} | options.kinds
    table = without_total_rows(table_of(pd.DataFrame(cells, copy=False), kinds), options, remarks)
    for name in table.names(Kind.TEXT):
        if not table.frame[name].count():
            remarks.note("found no values in", name)
    units = {name: read[name].unit for name in table.names(Kind.NUMBER) if read[name].unit}
    descriptions = {name: each.description for name, each in read.items() if _adds_to(name, each.description)}
    return with_a_date(replace(table, units=units, descriptions=descriptions), remarks)


def _adds_to(name: str, description: str) -> bool:
    return bool(description) and words_of(description) != words_of(name)
