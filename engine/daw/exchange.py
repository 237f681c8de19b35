"""A column's cells between pandas, which holds the tables, and Polars, which queries them."""

from weakref import WeakKeyDictionary

import pandas as pd
import polars as pl

from engine.core.schema import Kind
from engine.core.table import LONG, Table
from engine.core.wording import label

_converted: WeakKeyDictionary[Table, dict[tuple[str, bool], pl.Series]] = WeakKeyDictionary()
_coded: WeakKeyDictionary[Table, dict[str, pd.Series]] = WeakKeyDictionary()


def column_of(table: Table, name: str, *, as_key: bool = False) -> pl.Series:
    """A table never changes and a worker keeps its last, so each column is converted once for many questions."""
    known = _converted.setdefault(table, {})
    cells = coded(table, name) if as_key else table.frame[name]
    key = name, isinstance(cells.dtype, pd.CategoricalDtype)
    if key not in known:
        known[key] = to_polars(cells)
    return known[key]


def coded(table: Table, name: str) -> pd.Series:
    """A long column of identifiers as a category, which is several times quicker to group and to match by."""
    cells = table.frame[name]
    if len(table) < LONG or table.kinds[name] is not Kind.IDENTIFIER or not isinstance(cells.dtype, pd.StringDtype):
        return cells
    known = _coded.setdefault(table, {})
    if name not in known:
        repeats = not cells.iloc[:LONG].is_unique
        known[name] = cells.astype("category") if repeats else cells
    return known[name]


def to_polars(cells: pd.Series) -> pl.Series:
    """A category keeps its order and its codes, and any gap is null."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        names = cells.cat.categories
        kind = pl.Enum(
            pl.Series(names if pd.api.types.is_string_dtype(names) else names.map(label).astype(str)).cast(pl.String)
        )
        codes = pl.Series(cells.cat.codes.to_numpy())
        # A gap's code, -1, fits no unsigned type.
        return codes.cast(pl.Series(dtype=kind).to_physical().dtype, strict=False).cat.to(kind)
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.dt.start_time
    if cells.dtype == object:
        cells = cells.infer_objects()
        cells = cells.map(label, na_action="ignore").astype("string") if cells.dtype == object else cells
    converted = pl.Series(cells.rename(None), nan_to_null=True)
    return converted.dt.cast_time_unit("us") if converted.dtype == pl.Datetime else converted


def to_pandas(cells: pl.Series) -> pd.Series:
    if cells.dtype == pl.Boolean:
        return pd.Series(pd.arrays.BooleanArray(cells.fill_null(False).to_numpy(), cells.is_null().to_numpy()))
    if cells.dtype == pl.Null:
        cells = cells.cast(pl.Float64)
    if isinstance(cells.dtype, pl.List):
        values = [tuple(each) if each else None for each in cells.to_list()]
        return pd.Series(values, dtype=object)
    return (cells.cast(pl.Int64) if cells.dtype.is_integer() else cells).to_pandas().rename(None)
