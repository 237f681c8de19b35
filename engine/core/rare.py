"""Keeps categories that few rows have out of what a synthesizer learns."""

from dataclasses import dataclass

import pandas as pd

OTHER = "Other"
FEWEST_ROWS, LONG = 20, 500
MOST_LEFT_OUT_BY_ONE, MOST_LEFT_OUT = 0.04, 0.1


def crowd_for(rows: int) -> int:
    """How many rows must share a value before it is safe to show."""
    return 5 if rows >= LONG else 3


def is_rare(cells: pd.Series, crowd: int) -> pd.Series:
    counts = cells.value_counts()
    return cells.isin(counts.index[counts < crowd])


@dataclass(frozen=True, eq=False)
class Common:
    frame: pd.DataFrame
    left_out: tuple[str, ...]
    """The columns whose rare values went with their rows."""
    pooled: tuple[str, ...]
    """The columns whose rare values became "Other", or gaps where the values are not words."""


def without_rare(frame: pd.DataFrame, crowd: int) -> Common:
    """Leaving a few rows out adds no new value and breaks no relation. Where it would be many, values are pooled."""
    frame, gone = frame.copy(), pd.Series(False, frame.index)
    left_out, pooled = [], []
    names = list(frame.select_dtypes("category"))
    for name in names:
        cells = frame[name]
        if not (rare := is_rare(cells, crowd)).any():
            continue
        if rare.mean() <= MOST_LEFT_OUT_BY_ONE and (gone | rare).mean() <= MOST_LEFT_OUT:
            gone |= rare
            left_out.append(name)
        else:
            words = pd.api.types.is_string_dtype(cells.cat.categories)
            frame[name] = cells.astype(object).mask(rare, OTHER if words else None).astype("category")
            pooled.append(name)
    frame = frame[~gone].copy()
    for name in names:
        frame[name] = frame[name].cat.remove_unused_categories()
    return Common(frame, tuple(left_out), tuple(pooled))
