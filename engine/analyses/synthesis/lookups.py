"""Finds columns that one other column settles: a city's country, an age's band, a wage's logarithm."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.synthesis.numbers import COMMON, Grid
from engine.core.rare import holders, is_rare

EVIDENCE = 15
FIRST_LOOK = 200
MOSTLY = 0.9


@dataclass(frozen=True, eq=False)
class Lookup:
    target: str
    source: str
    table: pd.Series
    """The target's value for each of the source's, in the source's order."""
    curve: Grid | None = None
    """Set where both are numbers that rise or fall together, so that a new source gets a value in between."""

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.source,)

    def values(self, frame: pd.DataFrame) -> np.ndarray:
        cells, table = frame[self.source], self.table
        if isinstance(cells.dtype, pd.CategoricalDtype):
            return table.reindex(cells.cat.codes).to_numpy()
        known = table[table.index.notna()]
        keys = known.index.to_numpy(float)
        if self.curve:
            return self.curve.rounded(np.interp(cells, keys, known.to_numpy(float)))
        nearest = keys[np.searchsorted((keys[1:] + keys[:-1]) / 2, cells.fillna(0))]
        return table.reindex(np.where(cells.isna(), np.nan, nearest)).to_numpy()


def find_lookups(frame: pd.DataFrame, needed: set[str], people: pd.Series | None = None) -> list[Lookup]:
    """Lookups from columns that are not looked up themselves. The `needed` columns are never targets."""
    codes = {name: pd.factorize(cells, sort=True)[0] + 1 for name, cells in frame.items()}
    sizes = {name: len(np.unique(each)) for name, each in codes.items()}
    # A source has at least as many values as its target.
    names = sorted((name for name in frame if sizes[name] > 1), key=lambda name: (-sizes[name], name not in needed))
    if not names:
        return []
    matrix = np.column_stack([codes[name] for name in names])
    found: dict[str, Lookup] = {}
    for place, source in enumerate(names):
        if source in found:
            continue
        order = np.argsort(codes[source], kind="stable")
        same = np.diff(codes[source][order]) == 0
        pairs = np.flatnonzero(same)[:: max(1, int(same.sum()) // FIRST_LOOK)]
        likely = (matrix[order[pairs]] == matrix[order[pairs + 1]]).all(axis=0)
        for target in np.array(names, object)[likely & (np.arange(len(names)) > place)]:
            if target not in found and target not in needed:
                steps = np.diff(codes[target][order])
                if not steps[same].any() and (lookup := _lookup(frame[source], frame[target], same, steps, people)):
                    found[target] = lookup
    return list(found.values())


def _lookup(
    source: pd.Series, target: pd.Series, same: np.ndarray, steps: np.ndarray, people: pd.Series | None
) -> Lookup | None:
    """The lookup, unless the two agree only because the source seldom repeats or the target seldom varies."""
    counts = target.value_counts(dropna=False).loc[lambda each: each > 0]
    differing = 1 - float(((counts / len(target)) ** 2).sum())
    by_number, of_numbers = (not isinstance(cells.dtype, pd.CategoricalDtype) for cells in (source, target))
    keys = source if by_number else source.cat.codes
    table = target.set_axis(keys.to_numpy())[~keys.duplicated().to_numpy()].sort_index()
    # One person's rows agree with each other whatever the columns are, so only other people's are evidence.
    shared = holders(source, people)
    repeats = same.sum() if people is None else (shared - 1).sum()
    repeated = source.isna() | source.isin(shared.index[shared > 1])
    evident = repeats * differing >= EVIDENCE and (repeated.mean() > MOSTLY or not by_number)
    banded = by_number and np.count_nonzero(steps) < len(counts) and len(target) * differing >= 2 * EVIDENCE
    if (evident or banded) and counts.min() >= COMMON and not is_rare(target, COMMON, people).any():
        return Lookup(str(target.name), str(source.name), table)
    if by_number and of_numbers and source.isna().equals(target.isna()) and source.count() >= 2 * EVIDENCE:
        known = table.dropna()
        if len(counts) >= EVIDENCE and (known.is_monotonic_increasing or known.is_monotonic_decreasing):
            return Lookup(str(target.name), str(source.name), table, Grid.of(target.to_numpy()))
    return None
