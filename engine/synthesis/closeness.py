"""How near new rows come to real ones: copies, copies but for one column, and nearest neighbours."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

NARROW = 0.01
FEWEST_COLUMNS_FOR_NEAR = 3
MOST_LEVELS, STEPS, BLOCK, SLACK = 30, 3, 256, 1e-3
MOST_MEASURED, MOST_COMPARED = 1_000, 8_000


def _hashes(frame: pd.DataFrame) -> np.ndarray:
    """A number for each cell, such that a row's sum stands for the row."""
    plain = frame.astype({name: float for name in frame.select_dtypes("number")})
    cells = [pd.util.hash_pandas_object(cells, index=False).to_numpy() for _, cells in plain.items()]
    return np.column_stack([pd.util.hash_array(each + np.uint64(place)) for place, each in enumerate(cells)])


def _count(ordered: np.ndarray, keys: np.ndarray) -> np.ndarray:
    return np.searchsorted(ordered, keys, side="right") - np.searchsorted(ordered, keys)


class Matcher:
    """Counts the real rows that a new row repeats."""

    def __init__(self, real: pd.DataFrame) -> None:
        self.columns = list(real)
        cells = _hashes(real)
        whole = cells.sum(axis=1)
        self.whole, self.but_one = np.sort(whole), np.sort(whole - cells.T, axis=1)
        shuffled = np.random.default_rng(0).permuted(cells, axis=0).sum(axis=1)
        self.narrow = bool((_count(self.whole, shuffled) > 0).mean() >= NARROW)
        """Whether there are so few combinations of values that rows put together at random match real ones."""

    def matches(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """For each row, how many real ones are the same, and how many differ in just one column."""
        cells = _hashes(frame[self.columns])
        whole = cells.sum(axis=1)
        same, near = _count(self.whole, whole), np.zeros(len(frame), int)
        if len(self.columns) >= FEWEST_COLUMNS_FOR_NEAR:
            for ordered, column in zip(self.but_one, cells.T, strict=True):
                near += _count(ordered, whole - column) - same
        return same, near

    def singles_out(self, frame: pd.DataFrame) -> np.ndarray:
        """Which rows point to a real one. In a narrow table, a match with a crowd of rows points to none of them."""
        same, near = self.matches(frame)
        if self.narrow:
            return (same == 1) | (same + near == 1)
        return (same > 0) | (near == 1)


class Shield:
    """Finds new rows that are much nearer to a real row than its nearest real neighbour is."""

    def __init__(self, real: pd.DataFrame) -> None:
        self.levels = {
            name: cells.cat.codes.value_counts().index[:MOST_LEVELS].to_numpy()
            for name, cells in real.select_dtypes("category").items()
        }
        self.sorted = {name: np.sort(_floats(cells)) for name, cells in real.items() if name not in self.levels}
        self.points = self._points(real)
        self.room = self._nearest(self.points, own=True)[1]

    def _points(self, frame: pd.DataFrame) -> np.ndarray:
        """Such that a squared distance is close to the one in `_distances`, which a matrix product finds quickly."""
        parts = [(frame[name].cat.codes.to_numpy()[:, None] == each) * 0.5**0.5 for name, each in self.levels.items()]
        for name, known in self.sorted.items():
            values = _floats(frame[name])
            ranks = sum(np.searchsorted(known, values, side) for side in ("left", "right")) / (2 * len(known))
            parts.append(np.clip(ranks[:, None] * STEPS - np.arange(STEPS), 0, 1) / STEPS**0.5)
        return np.hstack(parts).astype(np.float32)

    def _nearest(self, points: np.ndarray, *, own: bool = False) -> tuple[np.ndarray, np.ndarray]:
        real = np.vstack([-2 * self.points.T, (self.points**2).sum(axis=1)])
        places, distances = np.empty(len(points), int), (points**2).sum(axis=1)
        for start in range(0, len(points), BLOCK):
            block = np.pad(points[start : start + BLOCK], ((0, 0), (0, 1)), constant_values=1) @ real
            rows = np.arange(len(block))
            if own:
                block[rows, start + rows] = np.inf
            places[start + rows] = block.argmin(axis=1)
            distances[start + rows] += block[rows, places[start + rows]]
        return places, np.maximum(distances, 0)

    def intrusion(self, frame: pd.DataFrame) -> np.ndarray:
        """Each row's distance to the nearest real row, over that row's to its own neighbour. Near 0 is a copy."""
        places, distances = self._nearest(self._points(frame))
        return (distances + SLACK) / (self.room[places] + SLACK)


def _floats(cells: pd.Series) -> np.ndarray:
    return cells.to_numpy().astype(float)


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
