"""Finds new rows that give a real one away: copies, copies but for one column, and rows that crowd a real one."""

from copy import copy

import numpy as np
import pandas as pd

from engine.analyses.synthesis.numbers import COMMON

NARROW = 0.01
FEWEST_COLUMNS_FOR_NEAR = 3
MOST_LEVELS, STEPS, BLOCK, SLACK = 30, 3, 256, 1e-3


def _hashes(frame: pd.DataFrame) -> np.ndarray:
    """A number for each cell, such that a row's sum stands for the row."""
    plain = frame.astype(dict.fromkeys(frame.select_dtypes("number"), float))
    cells = [pd.util.hash_pandas_object(cells, index=False).to_numpy() for _, cells in plain.items()]
    return np.column_stack([pd.util.hash_array(each + np.uint64(place)) for place, each in enumerate(cells)])


def _count(ordered: np.ndarray, keys: np.ndarray) -> np.ndarray:
    return np.searchsorted(ordered, keys, side="right") - np.searchsorted(ordered, keys)


def _once_a_person(keys: np.ndarray, owners: np.ndarray | None) -> np.ndarray:
    """The keys, sorted."""
    if owners is not None:
        keys = keys[~pd.DataFrame({"key": keys, "owner": owners}).duplicated()]
    return np.sort(keys)


class Matcher:
    """Counts the real people who have a row that a new row repeats."""

    def __init__(self, real: pd.DataFrame, likely: pd.DataFrame | None = None, people: pd.Series | None = None) -> None:
        """`likely` rows are a sample of those to come, and `people` is each real row's person."""
        self.columns = list(real)
        cells = self._index(real, people)
        shuffled = np.random.default_rng(0).permuted(cells, axis=0).sum(axis=1)
        crowded = likely is not None and (self.matches(likely)[0] >= COMMON).sum() > NARROW * len(likely)
        self.narrow = bool(crowded or (_count(self.whole, shuffled) > 0).mean() >= NARROW)
        """Whether there are so few combinations of values that rows match real ones by chance."""

    def _index(self, real: pd.DataFrame, people: pd.Series | None) -> np.ndarray:
        cells = _hashes(real[self.columns])
        whole = cells.sum(axis=1)
        owners = None if people is None else people.loc[real.index].to_numpy()
        self.whole = _once_a_person(whole, owners)
        self.but_one = [_once_a_person(whole - column, owners) for column in cells.T]
        return cells

    def widened(self, real: pd.DataFrame, people: pd.Series | None) -> "Matcher":
        """The same judge for all the real rows, learnt from or not."""
        wider = copy(self)
        wider._index(real, people)
        return wider

    def matches(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """For each row, how many people have the same, and how many have one that differs in just one column."""
        cells = _hashes(frame[self.columns])
        whole = cells.sum(axis=1)
        same, near = _count(self.whole, whole), np.zeros(len(frame), int)
        if len(self.columns) >= FEWEST_COLUMNS_FOR_NEAR:
            for ordered, column in zip(self.but_one, cells.T, strict=True):
                near += _count(ordered, whole - column) - same
        return same, near

    def singles_out(self, frame: pd.DataFrame) -> np.ndarray:
        """Which rows point to a real one. In a narrow table, a match with a crowd of people points to none of them."""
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
        self.real = np.vstack([-2 * self.points.T, (self.points**2).sum(axis=1)])
        self.room = np.full(len(real), np.nan)
        """Each real row's distance to its own nearest neighbour, worked out when it is first needed."""

    def _points(self, frame: pd.DataFrame) -> np.ndarray:
        """Such that a squared distance, which a matrix product finds quickly, is close to a sum of rank gaps."""
        parts = [(frame[name].cat.codes.to_numpy()[:, None] == each) * 0.5**0.5 for name, each in self.levels.items()]
        for name, known in self.sorted.items():
            values = _floats(frame[name])
            ranks = (known.searchsorted(values, "left") + known.searchsorted(values, "right")) / (2 * len(known))
            parts.append(np.clip(ranks[:, None] * STEPS - np.arange(STEPS), 0, 1) / STEPS**0.5)
        return np.hstack(parts).astype(np.float32)

    def _nearest(self, points: np.ndarray, own: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        places, distances = np.empty(len(points), int), np.einsum("ij,ij->i", points, points)
        for start in range(0, len(points), BLOCK):
            block = np.pad(points[start : start + BLOCK], ((0, 0), (0, 1)), constant_values=1) @ self.real
            rows = np.arange(len(block))
            if own is not None:
                block[rows, own[start + rows]] = np.inf
            places[start + rows] = block.argmin(axis=1)
            distances[start + rows] += block[rows, places[start + rows]]
        return places, np.maximum(distances, 0)

    def intrusion(self, frame: pd.DataFrame) -> np.ndarray:
        """Each row's distance to the nearest real row, over that row's to its own neighbour. Near 0 is a copy."""
        places, distances = self._nearest(self._points(frame))
        new = np.unique(places[np.isnan(self.room[places])])
        self.room[new] = self._nearest(self.points[new], new)[1]
        return (distances + SLACK) / (self.room[places] + SLACK)


def _floats(cells: pd.Series) -> np.ndarray:
    return cells.to_numpy().astype(float)
