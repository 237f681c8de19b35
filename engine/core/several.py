"""Cells that hold several values, such as a ticket's labels: one string, with "; " between values that differ."""

from collections.abc import Iterable

import pandas as pd

SEPARATOR = "; "


def joined(values: Iterable[str]) -> str:
    """The cell that holds these values, each once. Empty if there are none."""
    distinct = dict.fromkeys(value.strip().replace(SEPARATOR, ", ") for value in values)
    return SEPARATOR.join(filter(None, distinct))


def single_values(cells: pd.Series) -> pd.Series:
    """An entry for each value of each cell, under the index of its row. A missing cell has none."""
    return cells.dropna().astype(str).str.split(SEPARATOR, regex=False).explode().astype(str)
