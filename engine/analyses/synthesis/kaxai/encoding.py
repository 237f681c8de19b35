"""A table as the networks see it: a normal score for each number, and a 1 among 0s for each category and gap."""

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri


class Encoding:
    def __init__(self, frame: pd.DataFrame, random: np.random.Generator) -> None:
        self.dtypes = frame.dtypes
        self.sorted = {name: np.sort(cells.dropna()) for name, cells in frame.select_dtypes("number").items()}
        scores = [_scores(frame[name], random) for name in self.sorted]
        # A number's own choice is whether it is a gap.
        choices = {
            name: cells.isna() if name in self.sorted else cells.cat.codes
            for name, cells in frame.items()
            if name not in self.sorted or cells.hasnans
        }
        self.levels = {name: np.unique(cells) for name, cells in choices.items()}
        marks = [cells.to_numpy()[:, None] == self.levels[name] for name, cells in choices.items()]
        self.rows = np.column_stack([*scores, *marks]).astype(np.float32)
        self.numbers = len(scores)
        """How many of the first places hold scores."""
        self.widths = [len(each) for each in self.levels.values()]
        """How many places each choice then takes."""

    def decoded(self, rows: np.ndarray) -> pd.DataFrame:
        scores, *marks = np.split(rows, np.cumsum([self.numbers, *self.widths])[:-1], axis=1)
        columns = {}
        for (name, known), score in zip(self.sorted.items(), scores.T, strict=True):
            places = np.minimum((ndtr(score) * len(known)).astype(int), len(known) - 1)
            columns[name] = known[places] if len(known) else np.nan
        for (name, levels), mark in zip(self.levels.items(), marks, strict=True):
            chosen = levels[mark.argmax(axis=1)]
            if name in self.sorted:
                columns[name] = np.where(chosen, np.nan, columns[name])
            else:
                columns[name] = pd.Categorical.from_codes(chosen, dtype=self.dtypes[name])
        return pd.DataFrame(columns)[list(self.dtypes.index)]


def _scores(cells: pd.Series, random: np.random.Generator) -> np.ndarray:
    """Ties and gaps are spread at random, since a generator's smooth output could never match a spike."""
    ranks = cells.iloc[order := random.permutation(len(cells))].rank(method="first").to_numpy()[np.argsort(order)]
    return np.where(np.isnan(ranks), random.normal(size=len(cells)), ndtri((ranks - 0.5) / max(cells.count(), 1)))
