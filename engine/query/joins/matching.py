"""Finds a second file, its columns that go by our names, and its rows that share our keys."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import polars as pl

from engine.core.errors import UserError, unknown
from engine.core.schema import Schema
from engine.core.spelling import spelt
from engine.core.table import Table
from engine.daw.exchange import coded
from engine.daw.work import Scene


def schema_of_file(scene: Scene, name: str) -> Schema:
    if not scene.files:
        raise UserError(f'I don\'t have a file called "{name}". Attach it to this conversation first.')
    if name not in scene.files:
        raise unknown("a file", name, scene.files)
    return scene.files[name]


def namesakes(ours: Sequence[str], theirs: Sequence[str]) -> dict[str, str]:
    """Their column for each of ours that has one: the same name, but for case, spaces and underscores."""

    def bare(name: str) -> str:
        return re.sub(r"[\s_]", "", name).casefold()

    spare = {bare(name): name for name in reversed(theirs) if name not in ours}
    pairs = {name: name if name in theirs else spare.pop(bare(name), None) for name in ours}
    return {name: other for name, other in pairs.items() if other is not None}


def key_codes(ours: pd.DataFrame, theirs: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """A number for each row's key on both sides, equal where the keys are; -1 where any part of the key is missing."""
    codes, *others = (_codes(ours.iloc[:, place], theirs.iloc[:, place]) for place in range(ours.shape[1]))
    for part in others:
        combined = pd.factorize(codes * (part.max(initial=0) + 1) + part)[0]
        codes = np.where((codes >= 0) & (part >= 0), combined, -1)
    return pd.Series(codes[: len(ours)]), pd.Series(codes[len(ours) :])


def keys_of(table: Table, names: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame({name: coded(table, name) for name in names}, copy=False)


def _codes(ours: pd.Series, theirs: pd.Series) -> np.ndarray:
    """Each distinct value is put into the common form only once."""
    sides = [_factorized(cells) for cells in (ours, theirs)]
    common = pd.factorize(pd.concat(_comparable(*(values for _, values in sides)), ignore_index=True))[0]
    lookups = np.split(common, [len(sides[0][1])])
    return np.concatenate([np.append(lookup, -1)[codes] for lookup, (codes, _) in zip(lookups, sides, strict=True)])


def _factorized(cells: pd.Series) -> tuple[np.ndarray, pd.Series]:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.cat.codes.to_numpy(), cells.cat.categories.to_series()
    codes, values = pd.factorize(cells)
    return codes, pd.Series(values)


def _comparable(ours: pd.Series, theirs: pd.Series) -> list[pd.Series]:
    """Both sides' distinct keys in one form, so that 7 matches "007", and "north " matches "North"."""
    numeric = [pd.api.types.is_numeric_dtype(cells) for cells in (ours, theirs)]
    if all(numeric) and ours.dtype == theirs.dtype:
        return [ours, theirs]
    pair = [spelt(cells).str.strip() for cells in (ours, theirs)]
    loose = [cells.str.replace(r"^0+(\d)", r"\1", regex=True) if any(numeric) else cells.str.lower() for cells in pair]
    # Where a file tells two keys apart by case or zeros alone, so do we.
    return loose if all(b.is_unique or a.nunique() == b.nunique() for a, b in zip(pair, loose, strict=True)) else pair


def matches(left: pd.Series, right: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """The places of each pair of rows with equal codes, in our rows' order. A row with no match is paired with -1."""
    there = pl.DataFrame({"key": right.to_numpy()}).with_row_index("there").filter(pl.col("key") >= 0)

    def joined(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        here = pl.DataFrame({"key": keys}).with_row_index("here")
        pairs = here.join(there, on="key", how="left", maintain_order="left_right")
        return pairs["here"].to_numpy(), pairs["there"].cast(pl.Int64).fill_null(-1).to_numpy()

    if not there["key"].is_unique().all():
        return joined(left.to_numpy())
    # With one match at most, it is enough to look each code up once.
    codes = left.to_numpy()
    return np.arange(len(codes)), joined(np.arange(-1, codes.max(initial=0) + 1))[1][codes + 1]
