"""A modelled column as the trees see it: a code for each row, and a few numbers for each code."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

MOST_LEVELS = 12
SPIKE = 0.1


class Coded:
    """A code is a place among the column's sorted values; the last place is a gap."""

    def __init__(self, cells: pd.Series, random: np.random.Generator) -> None:
        codes, self.values = pd.factorize(cells, sort=True)
        self.name, self.dtype, gap = cells.name, cells.dtype, len(self.values)
        self.codes = np.where(codes < 0, gap, codes)
        self.counts = counts = np.bincount(self.codes, minlength=gap + 1)
        self.levels = int(np.count_nonzero(counts))
        numeric = not isinstance(cells.dtype, pd.CategoricalDtype) and gap > 2
        self.many = not numeric and self.levels > MOST_LEVELS
        """Whether it is a category with too many values to give each a part."""
        self.smooth = np.zeros(gap + 1, bool)
        """The codes of a many-valued number, other than a gap and a spike such as all the zeros."""
        self.scales = np.zeros((gap + 1, 0))
        """Such a number as it is and as its logarithm, in which sums and products are straight lines."""
        if numeric:
            known, commonest = counts[:-1], int(counts[:-1].argmax())
            marked = [gap] * bool(counts[gap]) + [commonest] * bool(known[commonest] >= SPIKE * known.sum())
            score = np.append(ndtri((known.cumsum() - known / 2) / known.sum()), 0)
            parts = np.column_stack([score, *(np.arange(gap + 1) == code for code in marked)])
            if gap > MOST_LEVELS:
                self.smooth[:-1] = known < SPIKE * known.sum()
                self.scales = self._standard(_scales(self.values.to_numpy()))
        elif self.many:
            # Random signatures tell many values apart in a few numbers.
            parts = random.normal(size=(gap + 1, MOST_LEVELS // 2))
        else:
            parts = np.eye(gap + 1)[:, counts > 0][:, int(self.levels == 2) :]
        self.parts = self._standard(parts)

    def _standard(self, parts: np.ndarray) -> np.ndarray:
        centred = parts - np.average(parts, axis=0, weights=self.counts)
        spread = np.sqrt(np.average(centred**2, axis=0, weights=self.counts))
        return (centred / np.where(spread > 0, spread, 1)).astype(np.float32)

    def codes_of(self, cells: pd.Series) -> np.ndarray:
        """The code of the nearest number, or of the category. One that was never seen counts as a gap."""
        gap = len(self.values)
        if isinstance(self.dtype, pd.CategoricalDtype) or not gap:
            codes = self.values.get_indexer(cells)
            return np.where(codes < 0, gap, codes)
        known = self.values.to_numpy()
        return np.where(cells.isna(), gap, np.searchsorted((known[1:] + known[:-1]) / 2, cells.to_numpy()))

    def cells(self, codes: np.ndarray) -> pd.Series:
        return pd.Series(self.values).reindex(codes).astype(self.dtype).reset_index(drop=True)


def _scales(values: np.ndarray) -> np.ndarray:
    logs = [np.log(np.maximum(values, values[values > 0][0]))] if values[0] >= 0 else []
    scales = np.column_stack([values, *logs])
    return np.vstack([scales, np.median(scales, axis=0)])


class Effect:
    """What each of an earlier column's many values says of a later one, shrunk by as much as may be chance."""

    def __init__(self, column: Coded, wanted: np.ndarray) -> None:
        counts = column.counts[:, None]
        sums = np.column_stack([np.bincount(column.codes, each, len(counts)) for each in wanted.T])
        chance = column.levels + 2 * np.sqrt(2 * column.levels)
        between = ((sums**2 / np.maximum(counts, 1)).sum(axis=0) - chance) / len(wanted)
        self.column = column
        self.means = sums / (counts + np.maximum(1 - between, 1e-3) / np.maximum(between, 1e-9)) * (between > 0)
