"""A table as a learning problem: inputs and outcome as numbers, and which rows belong together."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.analyses.models.codebook import Feature, encode, features_of
from engine.analyses.models.splits import copies
from engine.analyses.preparation.matrix import as_numbers
from engine.core.schema import Value
from engine.core.table import Table

RARE_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Problem:
    table: Table
    """Every row has an outcome."""
    label: str
    features: tuple[Feature, ...]
    x: np.ndarray
    y: np.ndarray
    """Amounts, or each class's place in `classes`."""
    classes: tuple[Value, ...]
    """Empty when the outcome is an amount. Of two, the second is the one of interest: the yes, or else the rarer."""
    groups: np.ndarray
    """A number from 0 for each row, shared by its copies."""
    seed: int

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(feature.column for feature in self.features))

    @cached_property
    def truth(self) -> np.ndarray:
        """The outcome in the shape of a prediction: a 0/1 column for each class, or one column of amounts."""
        return np.eye(len(self.classes))[self.y] if self.classes else self.y[:, None]

    @cached_property
    def rare(self) -> int | None:
        """Of two classes, the one that is so rare that being right most of the time means little."""
        shares = self.truth.mean(axis=0)
        return int(shares.argmin()) if len(self.classes) == 2 and shares.min() < RARE_SHARE else None

    def places(self, columns: Collection[str]) -> list[int]:
        """The columns of `x` that come from these columns of the table."""
        return [place for place, feature in enumerate(self.features) if feature.column in columns]

    def part(self, rows: np.ndarray) -> Table:
        return replace(self.table, frame=self.table.frame.iloc[rows])


def pose(table: Table, label: str, columns: Sequence[str], *, classify: bool, seed: int) -> Problem:
    cells = table.frame[label]
    classes = sorted(cells.unique().tolist()) if classify else []
    if len(classes) == 2:
        yes, counts = table.yes(label), cells.value_counts()
        classes.sort(key=lambda value: -counts.loc[value] if yes is None else value == yes)
    y = Feature(label, "category", tuple(classes)).encode(cells).astype(int) if classify else as_numbers(cells)
    features = features_of(table, columns)
    groups = copies(table, label, columns)
    return Problem(table, label, features, encode(features, table.frame), y, tuple(classes), groups, seed)
