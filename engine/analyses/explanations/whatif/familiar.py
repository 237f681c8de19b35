"""Which pairs of values never occur in one row, such as messages on an account without voicemail."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.analyses.explanations.whatif.bands import bands_of
from engine.core.table import Table

BANDS = 6
MOST_CELLS = 600_000
# Where this many rows would have both values by luck, having none means something.
FEWEST_EXPECTED = 10


class Familiar:
    def __init__(self, table: Table, columns: Sequence[str]) -> None:
        self.table = table
        self.bands = {each.column: each for each in bands_of(table, columns, BANDS)}
        frame = table.frame.iloc[:: 1 + len(table) * len(columns) // MOST_CELLS]
        self._codes = {name: each.of(frame) for name, each in self.bands.items()}

    def clashes(self, before: pd.DataFrame, after: pd.DataFrame, changed: Sequence[str]) -> pd.DataFrame:
        """For each pair of a changed column and another that ever clash, whether each row is given values that never
        occur together. `before` has the same rows, or the one that they all started from."""
        old, new = ({name: each.of(frame) for name, each in self.bands.items()} for frame in (before, after))
        found = {}
        for name in changed:
            for other in self.bands.keys() - {name}:
                never = self._never(name, other)
                clash = never[new[name], new[other]] & ~never[old[name], old[other]]
                if clash.any():
                    found[name, other] = clash
        return pd.DataFrame(dict(sorted(found.items())), index=range(len(after)))

    def _never(self, name: str, other: str) -> np.ndarray:
        shape = self.bands[name].count, self.bands[other].count
        seen = np.bincount(self._codes[name] * shape[1] + self._codes[other], minlength=shape[0] * shape[1])
        seen = seen.reshape(shape)
        return (seen == 0) & (np.outer(seen.sum(axis=1), seen.sum(axis=0)) >= FEWEST_EXPECTED * seen.sum())
