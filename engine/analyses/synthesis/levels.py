"""Splits a table into a level for each entity, such as customers, their orders and the orders' lines.

A level has the columns that are constant within it, and hidden ones that say what the level under it is like.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from engine.analyses.synthesis.rules import EXPECTED
from engine.core.key_names import is_time_name

NEARLY_ALL = 0.97
"""A few slips of the pen do not make a date of birth something that changes."""
MOSTLY_ONE_VALUE = 0.9
PERSISTENT = 0.15
HIDDEN = "\0"


def hidden(*words: object) -> str:
    """A name that no column of a file has."""
    return HIDDEN + " ".join(map(str, words))


@dataclass(eq=False)
class Level:
    frame: pd.DataFrame
    """A row for each of the level's units, by its id. Those of one parent are together, and in order."""
    people: pd.Series
    parents: pd.Series
    counters: dict[str, int] = field(default_factory=dict)
    """The columns that number each parent's rows, with the number that they start from."""
    rising: list[str] = field(default_factory=list)
    """The columns that never fall from one of a parent's rows to the next."""
    unrepeated: list[str] = field(default_factory=list)
    """The columns in which no parent has a value twice."""


def depth_of(cells: pd.Series, ids: pd.DataFrame) -> int:
    """The coarsest level within which the column is constant. The rows themselves are the deepest."""
    return next((depth for depth, (_, each) in enumerate(ids.items()) if _is_constant(cells, each)), ids.shape[1])


def _is_constant(cells: pd.Series, ids: pd.Series) -> bool:
    codes = pd.Series(pd.factorize(cells)[0], cells.index)
    if codes.groupby(ids).nunique().max() == 1:
        return True
    values = codes.where(codes >= 0).groupby(ids)
    repeated = values.count() > 1
    if repeated.sum() < max(EXPECTED, (values.count() > 0).sum() / 10):
        return False
    steady = values.nunique()[repeated] == 1
    # A flag that few people ever raise is steady for nearly everybody too.
    varied = values.first().value_counts(normalize=True).max() < MOSTLY_ONE_VALUE
    return bool(steady.all() or (varied and steady.mean() >= NEARLY_ALL))


def levels_of(frame: pd.DataFrame, ids: pd.DataFrame) -> list[Level]:
    """Coarsest first, and the rows last."""
    frame = frame.sort_index()
    ids = ids.loc[frame.index]
    depths = {name: depth_of(cells, ids) for name, cells in frame.items()}
    deepest = ids.shape[1]
    for name, depth in list(depths.items()):
        gaps = frame[name].isna()
        # A constant that some of a person's rows leave blank.
        if depth < deepest and gaps.groupby(ids[depth]).nunique().max() > 1:
            frame[hidden("gap", name)], depths[hidden("gap", name)] = gaps.astype(int).astype("category"), deepest
    ids = ids.assign(rows=frame.index).set_axis(range(deepest + 1), axis=1)

    levels: list[Level] = []
    for depth in range(deepest, -1, -1):
        own = frame[[name for name in frame if depths[name] == depth]].groupby(ids[depth], sort=False).first()
        above = ids[[0, max(depth - 1, 0)]].groupby(ids[depth], sort=False).first()
        own = own.join(_summaries(levels[0], depth)) if levels else own
        level = Level(own.rename_axis(None), above.iloc[:, 0].rename_axis(None), above.iloc[:, 1].rename_axis(None))
        levels.insert(0, _ordered(level) if depth else level)
    return levels


def _ordered(level: Level) -> Level:
    """The level with each parent's rows in order of time, and with what that order shows."""
    frame = level.frame.loc[level.parents.sort_values(kind="stable").index]
    parents = level.parents.loc[frame.index]
    quantities = [name for name in frame.select_dtypes(["number", "datetime"]) if not str(name).startswith(HIDDEN)]
    clocks = [name for name in quantities if frame[name].dtype.kind == "M"]
    clocks += [name for name in quantities if is_time_name(name) and _never_repeats(frame[name], parents)]
    clocks = [name for name in clocks if frame[name].notna().mean() >= NEARLY_ALL]
    if clocks and not any(_rises(frame[name], parents) for name in clocks):
        frame = frame.sort_values(clocks[0], kind="stable")
        frame = frame.loc[parents.loc[frame.index].sort_values(kind="stable").index]
        parents = parents.loc[frame.index]
    places = parents.groupby(parents).cumcount()
    level = Level(frame, level.people.loc[frame.index], parents)
    for name, cells in frame.items():
        name = str(name)
        if name in quantities and cells.dtype.kind == "i" and (cells - places).nunique() == 1:
            level.counters[name] = int(cells.iloc[0])
            continue
        if name in quantities and (name in clocks or not cells.hasnans) and _rises(cells, parents):
            level.rising.append(name)
        if not name.startswith(HIDDEN) and _never_repeats(cells, parents):
            level.unrepeated.append(name)
    return level


def _rises(cells: pd.Series, parents: pd.Series) -> bool:
    steps = cells.rank(method="dense").groupby(parents).diff()
    return bool((steps > 0).sum() >= EXPECTED and not (steps < 0).any())


def _never_repeats(cells: pd.Series, parents: pd.Series) -> bool:
    """No two visits are on one day by nature. Of other columns, it counts only where chance would have repeats."""
    known = pd.DataFrame({"parent": parents, "value": cells}).dropna()
    sizes = known["parent"].value_counts()
    by_chance = (sizes * (sizes - 1) / 2).sum() * (known["value"].value_counts(normalize=True) ** 2).sum()
    timed = cells.dtype.kind == "M" or is_time_name(str(cells.name))
    return bool((timed or by_chance >= EXPECTED) and not known.duplicated().any())


def _summaries(level: Level, depth: int) -> pd.DataFrame:
    """For each parent: how many rows it has, where they start and end, and what is usual in them."""
    found = {hidden("count", depth): level.parents.groupby(level.parents).size()}
    for name, cells in level.frame.items():
        if name in level.rising:
            found[hidden("first", name)] = cells.groupby(level.parents).min()
            found[hidden("last", name)] = cells.groupby(level.parents).max()
        elif name not in level.counters and _persists(cells, level.parents):
            found[hidden("usual", name)] = _usual(cells, level.parents)
    return pd.DataFrame(found)


def _persists(cells: pd.Series, parents: pd.Series) -> bool:
    """Whether one of a parent's rows is more like the next than like any other row."""
    categorical = isinstance(cells.dtype, pd.CategoricalDtype)
    values = cells.cat.codes if categorical else cells.rank()
    pairs = pd.DataFrame({"this": values, "last": values.groupby(parents).shift()}).dropna()
    if len(pairs) < EXPECTED or pairs.nunique().min() < 2:
        return False
    if categorical:
        by_chance = (values.value_counts(normalize=True) ** 2).sum()
        likeness = ((pairs["this"] == pairs["last"]).mean() - by_chance) / (1 - by_chance)
    else:
        likeness = pairs["this"].corr(pairs["last"])
    return bool(likeness >= max(PERSISTENT, 3 / np.sqrt(len(pairs))))


def _usual(cells: pd.Series, parents: pd.Series) -> pd.Series:
    """The commonest of several categories. Of anything else, the mean rank."""
    if not isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.rank(pct=True).groupby(parents).mean().round(3)
    if cells.nunique(dropna=False) <= 2:
        return cells.cat.codes.rank(pct=True).groupby(parents).mean().round(3)
    held = cells.groupby([parents, cells.cat.codes]).transform("size")
    return cells.loc[held.groupby(parents).idxmax()].set_axis(np.unique(parents))
