"""The input columns as one matrix of numbers, for the methods that measure distances between rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.preparation.recipe import Recipe, input_columns, recipe_of
from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import counted, label, listing
from engine.daw.work import Work

MOST_LEVELS = 30
# Beyond this, squares overflow and scikit-learn's trees refuse the number.
LARGEST = 1e30
ROWS_TO_LEARN_FILLING = 20_000


@dataclass(frozen=True, eq=False)
class Prepared:
    matrix: np.ndarray
    """Finite floats: a row for each entry of `index`, and no constant column."""
    index: pd.Index
    """The rows' labels in the table's frame."""
    sources: tuple[str, ...]
    """For each column of the matrix, the person's column that it came from."""
    levels: tuple[str | None, ...]
    """For each column of the matrix, the category that it marks with 1, or None for a measurement."""

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(self.sources))


def prepare(work: Work, columns: Sequence[str] = ()) -> tuple[Work, Prepared]:
    """The matrix of these columns, or else of the inputs, and the work with remarks on rows left out or filled.

    Of the inputs it takes the numbers, and the categories only after `oneHotEncoder` or when there are no numbers.
    Raises `UserError` if fewer than two rows or no varying columns are left.
    """
    recipe, table = recipe_of(work), work.table
    if not columns:
        inputs = [name for name in input_columns(work) if name not in recipe.sparse]
        columns = [name for name in inputs if table.kinds[name] is Kind.NUMBER]
        if recipe.one_hot or not columns:
            columns = [name for name in inputs if table.kinds[name] is not Kind.DATE]
    gappy = table.frame[list(columns)].isna().any(axis=1)
    if gappy.any():
        where = listing(name for name in columns if table.frame[name].hasnans)
        if recipe.gaps == "drop if few":
            table = table.rows(~gappy)
            work = work.remark(f"Left out {counted(int(gappy.sum()), 'row')} with gaps in {where}.")
        else:
            work = work.remark(f"Filled the gaps in {where} ({counted(int(gappy.sum()), 'row')}).")
    prepared = matrix_of(table, columns, recipe, work.seed)
    if len(table) < 2:
        raise UserError(f"I need several rows to compare, and there are {len(table)}{work.scope}. Try with more rows.")
    if not prepared.sources:
        raise UserError(f"No column of numbers or categories varies{work.scope}, so I have nothing to compare rows by.")
    return work, prepared


def matrix_of(table: Table, columns: Sequence[str], recipe: Recipe, seed: int) -> Prepared:
    """These columns filled and scaled as the recipe says, with a 0/1 column for each common category."""
    frame = table.frame
    measured = [name for name in columns if table.kinds[name] in (Kind.NUMBER, Kind.DATE)]
    numbers = np.column_stack([np.empty((len(frame), 0)), *(as_numbers(frame[name]) for name in measured)])
    varies = np.fmax.reduce(numbers, initial=-np.inf) > np.fmin.reduce(numbers, initial=np.inf)
    numbers, sources = numbers[:, varies], [name for name, kept in zip(measured, varies, strict=True) if kept]
    if np.isnan(numbers).any():
        numbers = recipe.imputer(seed).fit(numbers[:: 1 + len(frame) // ROWS_TO_LEARN_FILLING]).transform(numbers)
    if recipe.scaling and sources:
        numbers = recipe.scaler().fit_transform(numbers)
    parts: list[np.ndarray] = [numbers]
    levels: list[str | None] = [None] * len(sources)
    for name in columns:
        if table.kinds[name] in (Kind.NUMBER, Kind.DATE):
            continue
        counts = frame[name].value_counts()
        common = counts.index[counts > 0][:MOST_LEVELS]
        if len(common) < 2:
            continue
        cells = frame[name].fillna(common[0])
        for level in sorted(common)[1:] if len(common) == 2 else common:
            parts.append((cells == level).to_numpy(float))
            sources.append(name)
            levels.append(label(level))
    return Prepared(np.column_stack(parts), frame.index, tuple(sources), tuple(levels))


def as_numbers(cells: pd.Series) -> np.ndarray:
    """Floats, with NaN for gaps and infinities. Dates become days since 1970."""
    if pd.api.types.is_datetime64_any_dtype(cells):
        return (cells.to_numpy() - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    numbers = cells.to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(numbers), numbers.clip(-LARGEST, LARGEST), np.nan)
