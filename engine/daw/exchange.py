"""A column's cells between pandas, which holds the tables, and Polars, which queries them."""

import pandas as pd
import polars as pl

from engine.core.wording import label


def to_polars(cells: pd.Series) -> pl.Series:
    """A category keeps its order and its codes, and any gap is null."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        names = cells.cat.categories
        kind = pl.Enum(
            pl.from_pandas(names if pd.api.types.is_string_dtype(names) else names.map(label).astype(str)).cast(
                pl.String
            )
        )
        codes = pl.Series(cells.cat.codes.to_numpy())
        # A gap's code, -1, fits no unsigned type.
        return codes.cast(pl.Series(dtype=kind).to_physical().dtype, strict=False).cat.to(kind)
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.dt.start_time
    if cells.dtype == object:
        cells = cells.infer_objects()
        cells = cells.map(label, na_action="ignore").astype("string") if cells.dtype == object else cells
    converted = pl.from_pandas(cells.rename(None))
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
