"""The kind of each column of a typed frame."""

import re

import pandas as pd

from engine.tables.schema import Kind
from engine.tables.table import Table, yes_value


def table_of(frame: pd.DataFrame) -> Table:
    """The frame as a Table: a kind for each column, and the dtype that goes with it."""
    typed = {str(name): _typed(str(name), cells) for name, cells in frame.reset_index(drop=True).items()}
    return Table(
        pd.DataFrame({name: cells for name, (cells, _) in typed.items()}),
        {name: kind for name, (_, kind) in typed.items()},
    )


def _typed(name: str, cells: pd.Series) -> tuple[pd.Series, Kind]:
    if pd.api.types.is_datetime64_any_dtype(cells):
        return cells.dt.tz_localize(None), Kind.DATE
    distinct = cells.dropna().unique()
    if pd.api.types.is_numeric_dtype(cells):
        whole = not cells.hasnans and not pd.api.types.is_float_dtype(cells)
        cells = cells.astype("int64" if whole else "float64")
        if len(distinct) == 2 and set(distinct) == {0, 1}:
            return cells, Kind.YES_NO
        named = re.search(r"(^|[\W_])(?i:id)$|[a-z](ID|Id|Number)$", name)
        return cells, Kind.IDENTIFIER if named and len(distinct) == len(cells) else Kind.NUMBER
    if len(distinct) == 2 and yes_value(distinct) is not None:
        return cells.astype("category"), Kind.YES_NO
    if len(distinct) > max(20, 0.9 * cells.count()):
        return cells.astype("string"), Kind.TEXT if cells.str.len().mean() > 40 else Kind.IDENTIFIER
    return cells.astype("category"), Kind.CATEGORY
