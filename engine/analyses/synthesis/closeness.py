"""Measures how near new rows come to real ones."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

MOST_MEASURED, MOST_COMPARED = 1_000, 6_000


def _distances(new: pd.DataFrame, real: pd.DataFrame) -> np.ndarray:
    """From each new row to each real one: the sum of differences in rank, and 1 for each category that differs."""
    both = pd.concat([new, real], ignore_index=True)
    categories = both.select_dtypes("category")
    ranks = both.drop(columns=list(categories)).rank(pct=True).fillna(0.5).to_numpy(float)
    distances = cdist(ranks[: len(new)], ranks[len(new) :], "cityblock").astype(np.float32)
    differing = np.zeros(distances.shape, np.int16)
    for _, cells in categories.items():
        codes = cells.cat.codes.to_numpy()
        differing += codes[: len(new), None] != codes[len(new) :]
    return distances + differing


def _some(frame: pd.DataFrame, rows: int) -> pd.DataFrame:
    return frame.sample(rows, random_state=0) if len(frame) > rows else frame


def nearer_to_seen(new: pd.DataFrame, seen: pd.DataFrame, unseen: pd.DataFrame) -> float:
    """The share of new rows nearer to a seen row than to an unseen one, had there been equally many of each.

    A half means that being learnt from drew no new rows to a real one, and 1 that the new rows are copies.
    """
    share = min(1.0, MOST_COMPARED / (len(seen) + len(unseen)))
    seen, unseen = (_some(each, round(share * len(each))) for each in (seen, unseen))
    distances = _distances(_some(new, MOST_MEASURED), pd.concat([seen, unseen]))
    nearest = distances <= distances.min(axis=1, keepdims=True) + 1e-6
    to_seen = float((nearest[:, : len(seen)].sum(axis=1) / nearest.sum(axis=1)).mean())
    return to_seen / len(seen) / (to_seen / len(seen) + (1 - to_seen) / len(unseen))


def nearer_than_usual(new: pd.DataFrame, real: pd.DataFrame) -> float:
    """The chance that a new row is nearer to a real one than a real row is to its own nearest neighbour."""
    real = _some(real.sample(frac=1, random_state=0), MOST_COMPARED)
    new, own = _some(new, MOST_MEASURED), real.head(MOST_MEASURED)
    distances = _distances(pd.concat([own, new]), real)
    np.fill_diagonal(distances[: len(own)], np.inf)
    usual, found = np.split(distances.min(axis=1), [len(own)])
    return float((np.sign(usual[:, None] - found).mean() + 1) / 2)
