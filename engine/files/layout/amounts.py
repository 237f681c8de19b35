"""A grid's figures as numbers, and whether some add up to others."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa

from engine.files.grid import Cells, Grid
from engine.files.values.durations import hours_in
from engine.files.values.missing import blanked
from engine.files.values.numbers import numbers_in

MOST_COLUMNS_ADDED = 12


def amounts_in(grid: Grid, places: Sequence[int], rows: np.ndarray) -> np.ndarray:
    """A row of numbers for each of these rows, from the first few of these columns."""
    likely_mark = "," if grid.delimiter == ";" else "."
    columns = [amounts_of(grid.columns[place].take(rows), likely_mark) for place in places[:MOST_COLUMNS_ADDED]]
    return np.array(columns).reshape(-1, len(rows)).T


def amounts_of(cells: Cells, likely_mark: str = ".") -> np.ndarray:
    texts = blanked(cells.texts)
    if likely_mark == ".":
        with suppress(pa.ArrowInvalid):
            return cells.numbers(texts.cast(pa.float64()).to_numpy(zero_copy_only=False))
    numbers = numbers_in(texts)
    return cells.numbers(numbers.values(numbers.proven_mark or likely_mark) if numbers.found.any() else hours_in(texts))


def rounding_of(stated: np.ndarray, terms: int | np.ndarray) -> np.ndarray:
    """How far a sum may be off, since published figures are rounded one by one."""
    return np.minimum(0.5 * terms, 0.005 * np.abs(stated))


def agreeing(stated: np.ndarray, expected: np.ndarray, terms: int) -> int:
    """How many of a row's figures are as expected; 0 if under a third are, as the rest can be rates."""
    given = ~np.isnan(stated) & (stated != 0)
    close = int(np.count_nonzero(given & (np.abs(stated - expected) <= rounding_of(stated, terms))))
    return close if 3 * close >= np.count_nonzero(given) else 0
