"""How few people stand behind the figures of an answer."""

from collections.abc import Iterable

import numpy as np

from engine.core.grain import people
from engine.core.table import Table


def fewest_among(table: Table, groups: Iterable[np.ndarray]) -> int | None:
    """The people, or else the rows, in the smallest of these sets of rows that is not empty."""
    who = people(table)
    codes = np.arange(len(table)) if who is None else who.to_numpy()
    counts = (np.count_nonzero(np.bincount(codes[rows])) for rows in groups)
    return min((int(count) for count in counts if count), default=None)
