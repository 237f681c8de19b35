"""Finds a second file, its columns that go by our names, and its rows that share our keys."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.core.errors import UserError, unknown
from engine.core.schema import Schema
from engine.core.spelling import spelt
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
    parts = [_comparable(ours.iloc[:, place], theirs.iloc[:, place]) for place in range(ours.shape[1])]
    keys = pd.concat([pd.concat(pair, ignore_index=True) for pair in parts], axis=1, ignore_index=True)
    codes = keys.groupby(list(keys.columns), sort=False).ngroup().fillna(-1).to_numpy(np.int64)
    return pd.Series(codes[: len(ours)]), pd.Series(codes[len(ours) :])


def _comparable(ours: pd.Series, theirs: pd.Series) -> list[pd.Series]:
    """Both keys in one form, so that 7 matches "007", and "north " matches "North"."""
    numeric = [pd.api.types.is_numeric_dtype(cells) for cells in (ours, theirs)]
    if all(numeric) and ours.dtype == theirs.dtype:
        return [ours, theirs]
    pair = [spelt(cells).str.strip() for cells in (ours, theirs)]
    loose = [cells.str.replace(r"^0+(\d)", r"\1", regex=True) if any(numeric) else cells.str.lower() for cells in pair]
    # Where a file tells two keys apart by case or zeros alone, so do we.
    return loose if all(a.nunique() == b.nunique() for a, b in zip(pair, loose, strict=True)) else pair
