"""Keeps categories that few people have out of what a synthesizer learns.

`people` is each row's person, on the rows' index. Without it, each row is a person of its own.
"""

from dataclasses import dataclass

import pandas as pd

OTHER = "Other"
FEW_PEOPLE = 5
"""What fewer people than this share may point to one of them."""
FEWEST_PEOPLE_LEARNT, MANY_PEOPLE = 20, 100
MOST_LEFT_OUT_BY_ONE, MOST_LEFT_OUT = 0.04, 0.1


def head_count(rows: pd.DataFrame | pd.Series, people: pd.Series | None) -> int:
    """How many people these rows belong to."""
    return len(rows) if people is None else int(people.loc[rows.index].nunique())


def crowd_for(heads: int) -> int:
    """How many people must share a value before it is safe to show."""
    return FEW_PEOPLE if heads >= MANY_PEOPLE else 3


def holders(cells: pd.Series, people: pd.Series | None = None) -> pd.Series:
    """For each value, how many people have it."""
    if people is None:
        return cells.value_counts()
    return people.loc[cells.index].groupby(cells, observed=True).nunique()


def is_rare(cells: pd.Series, crowd: int, people: pd.Series | None = None) -> pd.Series:
    counts = holders(cells, people)
    return cells.isin(counts.index[counts < crowd])


def pooled(cells: pd.Series, rare: pd.Series) -> pd.Series:
    """A category with "Other" for its rare values, or with gaps where the values are not words."""
    words = pd.api.types.is_string_dtype(cells.cat.categories)
    return cells.astype(object).mask(rare, OTHER if words else None).astype("category")


@dataclass(frozen=True, eq=False)
class Common:
    frame: pd.DataFrame
    hidden: tuple[str, ...]
    """The columns that had rare values."""


def without_rare(frame: pd.DataFrame, crowd: int, people: pd.Series | None = None) -> Common:
    """Leaving a few people out adds no new value and breaks no relation. Where it would be many, values are pooled."""
    frame, gone = frame.copy(), pd.Series(False, frame.index)
    owners = frame.index.to_series() if people is None else people.loc[frame.index]
    hidden = []
    names = list(frame.select_dtypes("category"))
    for name in names:
        if not (rare := is_rare(frame[name], crowd, people)).any():
            continue
        hidden.append(name)
        theirs = owners.isin(owners[rare])
        if theirs.mean() <= MOST_LEFT_OUT_BY_ONE and (gone | theirs).mean() <= MOST_LEFT_OUT:
            gone |= theirs
        else:
            frame[name] = pooled(frame[name], rare)
    frame = frame[~gone].copy()
    for name in names:
        frame[name] = frame[name].cat.remove_unused_categories()
    return Common(frame, tuple(hidden))
