"""Whether two results are the same, though another processor rounds their last digits otherwise.

A result may have millions of rows, so a digest is kept in its place. A hash would do for words but not for numbers,
since rounding them first only moves the trouble to the rounding's edges.
"""

import hashlib
import math

import numpy as np
import pandas as pd
from pydantic import BaseModel

RELATIVE = 1e-5
"""A hundredth of the last of three digits shown."""
MOST = 0.005
"""Half a cent, for a number that is shown in more digits."""
PRECISION = 1e-12
"""What arithmetic may lose of the largest number that it meets."""
WEIGHTS = np.exp(1j * math.sqrt(2) * np.arange(1009) ** 2)
"""Of one size, so that every cell counts alike, and in scattered directions, so that changes do not cancel."""
BLOCKS_AT_ONCE = 16
"""Few enough to stay in the processor's cache."""
ROWS_TO_DOUBLE = 1000
"""Rounding errors add up over a column, so this many rows are allowed twice what one is."""


def is_same(one: float, other: float, largest: float = 1.0) -> bool:
    """Whether they differ only far below the digits shown. `largest` is of the numbers that they stand among."""
    if not (math.isfinite(one) and math.isfinite(other)):
        return str(one) == str(other)
    size = max(abs(one), abs(other))
    return abs(one - other) <= max(min(RELATIVE * size, MOST), PRECISION * max(size, largest))


class Digest(BaseModel, frozen=True):
    """Of the whole of a table, or of a chart's data."""

    title: str
    rows: int
    exact: str
    """A hash of all but its finite numbers."""
    numbers: tuple[tuple[float, float, float], ...]
    """For each column of numbers: its largest size, and the two parts of a weighted sum in units of the tolerance."""

    def matches(self, other: "Digest") -> bool:
        if (self.rows, self.exact, len(self.numbers)) != (other.rows, other.exact, len(other.numbers)):
            return False
        allowed = 1 + math.sqrt(self.rows / ROWS_TO_DOUBLE)
        return all(
            is_same(size, other_size) and (size < PRECISION or math.dist(sums, other_sums) <= allowed)
            for (size, *sums), (other_size, *other_sums) in zip(self.numbers, other.numbers, strict=True)
        )


def digest_of(title: str, frame: pd.DataFrame) -> Digest:
    exact, numbers = hashlib.sha256(), []
    for _, cells in frame.items():
        if pd.api.types.is_any_real_numeric_dtype(cells.dtype):
            values = cells.to_numpy(dtype=float, na_value=np.nan)
            finite = np.isfinite(values)
            exact.update(np.flatnonzero(~finite).tobytes() + np.nan_to_num(values[~finite]).tobytes())
            numbers.append(_summary(values if finite.all() else values[finite]))
        elif cells.dtype == object:
            exact.update("\0".join(map(_in_words, cells)).encode(errors="replace"))
        else:
            exact.update(pd.util.hash_pandas_object(cells, index=False).to_numpy().tobytes())
    return Digest(title=title, rows=len(frame), exact=exact.hexdigest(), numbers=tuple(numbers))


def _summary(values: np.ndarray) -> tuple[float, float, float]:
    largest = float(np.abs(values).max(initial=0))
    if largest < PRECISION:
        return largest, 0.0, 0.0
    # The slope of each term is one over a tolerance of `is_same`, so a change that matters moves a cell by 1 or more.
    small, huge = largest * RELATIVE, MOST / PRECISION
    total, step = 0j, len(WEIGHTS) * BLOCKS_AT_ONCE
    for start in range(0, len(values), step):
        part = values[start : start + step]
        scaled = np.arcsinh(part / small) / RELATIVE + np.arcsinh(part / huge) / PRECISION
        blocks = np.pad(scaled, (0, -len(scaled) % len(WEIGHTS))).reshape(-1, len(WEIGHTS))
        total += complex(blocks.sum(axis=0) @ WEIGHTS)
    return largest, total.real, total.imag


def _in_words(cell: object) -> str:
    """A cell of a mixed column. A picture is left to the figures beside it."""
    if isinstance(cell, bytes):
        return ""
    return f"{cell:.6g}" if isinstance(cell, float) else str(cell)
