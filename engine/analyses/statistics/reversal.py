"""Finds a grouping within which a relation runs the other way: Simpson's paradox."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.statistics.clustered import design_effect
from engine.analyses.statistics.correlation import chance
from engine.analyses.statistics.variables import groups_of
from engine.core.estimates import ALPHA
from engine.core.schema import Kind
from engine.core.table import Table
from engine.daw.syntax import Name

MOST_GROUPS = 12
MOST_GROUPINGS = 50
FEWEST_ROWS = 8


@dataclass(frozen=True, eq=False)
class Reversal:
    column: str
    groups: pd.DataFrame
    """The correlation `r` and the `slope` in each group that is large enough to tell."""
    reversed_in: int
    clear: bool
    """Whether the relation within the groups is itself beyond chance."""

    @property
    def where(self) -> str:
        if self.reversed_in == len(self.groups):
            return f"within each {self.column} group"
        return f"within {self.reversed_in} of the {len(self.groups)} {self.column} groups"


def groupings(table: Table) -> list[pd.Series]:
    """The columns that split the rows into a few groups, categories first."""
    names = table.names(Kind.CATEGORY, Kind.YES_NO) + table.names(Kind.NUMBER)
    few = [name for name in names if 2 <= (table.schema[name].distinct or 0) <= MOST_GROUPS]
    return [groups_of(Name(name), table) for name in few[:MOST_GROUPINGS]]


def find_reversal(
    x: pd.Series, y: pd.Series, among: list[pd.Series], besides: Collection[str], clusters: np.ndarray | None = None
) -> Reversal | None:
    """The grouping that most turns round the relation of two complete variables, if any does."""
    inflation = 1 if clusters is None else design_effect(((x - x.mean()) * (y - y.mean())).to_numpy(), clusters)
    found, largest, both = None, 0.0, np.stack([x.to_numpy(), y.to_numpy()])
    for grouping in (each for each in among if each.name not in besides):
        codes = grouping.cat.codes.loc[x.index].to_numpy(np.intp)
        # Indexing by the mask would lay the rows out crosswise, and each sum below would take several times as long.
        pair = both.compress(codes >= 0, axis=1)
        codes = codes[codes >= 0]
        rows = np.bincount(codes)
        if (rows >= FEWEST_ROWS).sum() < 2 or np.ptp(pair, axis=1).min() == 0:
            continue
        overall = np.corrcoef(pair)[0, 1]
        dx, dy = (each - (np.bincount(codes, each) / np.maximum(rows, 1))[codes] for each in pair)
        xy, xx, yy = (np.bincount(codes, product) for product in (dx * dy, dx**2, dy**2))
        telling = np.flatnonzero((rows >= FEWEST_ROWS) & (xx > 1e-9 * pair[0].var()) & (yy > 1e-9 * pair[1].var()))
        against = int((xy[telling] * overall < 0).sum())
        if len(telling) < 2 or against <= len(telling) / 2:
            continue
        within = np.clip(xy.sum() / np.sqrt(xx.sum() * yy.sum()), -1, 1)
        worth = len(codes) / inflation
        clear = chance(within, max(3, worth - len(rows) + 1)) < ALPHA / len(among)
        # Signs flip at random around zero, so the grouping must move the correlation by more than its own error.
        shift = abs(overall - within)
        notable = clear or against == len(telling) or chance(overall, max(3, worth)) < ALPHA
        if within * overall < 0 and notable and shift > max(largest, 2 / np.sqrt(worth)):
            xy, xx, yy = xy[telling], xx[telling], yy[telling]
            each = pd.DataFrame({"r": xy / np.sqrt(xx * yy), "slope": xy / xx}, grouping.cat.categories[telling])
            found, largest = Reversal(str(grouping.name), each, against, bool(clear)), shift
    return found
