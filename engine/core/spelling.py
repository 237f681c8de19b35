"""A column's cells as text, and as plain Python values."""

import math
from typing import Any

import numpy as np
import pandas as pd
from pydantic import JsonValue

from engine.core.wording import label


def spelt(cells: pd.Series) -> pd.Series:
    """Each cell as `label` spells it; a gap stays a gap. Each distinct value is spelt only once."""
    if not isinstance(cells.dtype, pd.CategoricalDtype) and pd.api.types.is_string_dtype(cells):
        return cells.astype("string")
    codes, values = pd.factorize(cells)
    words = pd.array([label(value) for value in values.tolist()], dtype="string")
    return pd.Series(words.take(codes, allow_fill=True), cells.index, name=cells.name)


def plain(value: Any) -> JsonValue:
    """A cell as JSON can hold it: a number, a whole one where it can be, a label, a list of those, or None."""
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if isinstance(value, float):
        return None if not math.isfinite(value) else int(value) if value.is_integer() and abs(value) < 2**53 else value
    if isinstance(value, int | str):
        return value
    if isinstance(value, tuple | list | np.ndarray):
        return [plain(each) for each in value]
    return None if pd.isna(value) else label(value)
