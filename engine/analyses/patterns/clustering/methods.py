"""Three ways to find clusters. Each searches on a sample, places every row, and is judged against look-alike data."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

import numpy as np
import scipy

from engine.analyses.patterns.clustering.reference import lookalikes

ROWS_SEARCHED = 2000
MOST_CLUSTERS = 8
SMALLEST_SHARE = 0.01
NEAR_TIE = 0.005
NOISE = -1

Cutter = Callable[[np.ndarray], Callable[[int], np.ndarray]]
"""From some rows to a function that cuts them into so many clusters."""


@dataclass(frozen=True, eq=False)
class Grouping:
    labels: np.ndarray
    """Each row's cluster, from 0 for the largest; `NOISE` for a row in none."""
    score: float
    """How well separated the clusters are, up to 1."""
    chance_scores: np.ndarray
    """The same for look-alike tables that have no clusters."""
    best: int | None = None
    """The number of clusters that separates best, among 2 to `most`."""
    most: int = MOST_CLUSTERS

    @property
    def excess(self) -> float:
        """How much of the way from chance to perfect separation the clusters go; 0 if chance could explain it."""
        usual = self.chance_scores.mean()
        beyond = self.score > usual + 3 * self.chance_scores.std()
        return float((self.score - usual) / (1 - usual)) if beyond and usual < 1 else 0


def sample_of(rows: int, most: int, seed: int) -> np.ndarray:
    """The places of up to so many rows, in order."""
    return np.sort(np.random.default_rng(seed).permutation(rows)[:most])


def _distances(points: np.ndarray) -> np.ndarray:
    from sklearn.metrics import euclidean_distances

    return euclidean_distances(points - points.mean(axis=0))


def silhouette(distances: np.ndarray, labels: np.ndarray) -> float:
    """How much nearer rows are, on average, to their own cluster than to the next."""
    members = labels[:, None] == np.unique(labels)
    sizes, sums = members.sum(axis=0), distances @ members.astype(float)
    if len(sizes) < 2:
        return 0
    others = members @ sizes - 1
    own, nearest = sums[members] / np.maximum(others, 1), np.where(members, np.inf, sums / sizes).min(axis=1)
    return float(np.mean((others > 0) * (nearest - own) / np.maximum(np.maximum(own, nearest), 1e-12)))


def _chance(
    points: np.ndarray, categories: Sequence[str | None], seed: int, score: Callable[[np.ndarray], float]
) -> np.ndarray:
    # Scores vary less on more rows, so fewer tables will do.
    tables = islice(lookalikes(points, categories, seed), 12 if len(points) < 500 else 5)
    return np.array([score(table) for table in tables])


def _searched(
    points: np.ndarray, categories: Sequence[str | None], k: int | None, cutter: Cutter, seed: int
) -> Grouping:
    most = min(MOST_CLUSTERS, len(np.unique(points, axis=0)), len(points) // 3)
    cut, distances = cutter(points), _distances(points)
    cuts = {count: cut(count) for count in {*range(2, most + 1), k or 2}}
    scores = {count: silhouette(distances, labels) for count, labels in cuts.items()}
    # A cluster of a few stray rows scores well and tells nothing.
    least = max(2, SMALLEST_SHARE * len(points))
    counts = [count for count in range(2, most + 1) if np.unique_counts(cuts[count]).counts.min() >= least] or [2]
    best = next(count for count in counts if scores[count] >= max(map(scores.__getitem__, counts)) - NEAR_TIE)
    chosen = k or best
    chance = _chance(points, categories, seed, lambda table: silhouette(_distances(table), cutter(table)(chosen)))
    return Grouping(cuts[chosen], scores[chosen], chance, best, most)


def _placed(found: Grouping, labels: np.ndarray) -> Grouping:
    names, sizes = np.unique_counts(labels[labels != NOISE])
    ranks = np.full(labels.max() + 2, NOISE)
    ranks[names[np.argsort(-sizes, kind="stable")]] = np.arange(len(names))
    return Grouping(ranks[labels], found.score, found.chance_scores, found.best, found.most)


def k_means(
    points: np.ndarray, sample: np.ndarray, categories: Sequence[str | None], k: int | None, seed: int
) -> Grouping:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    def cutter(rows: np.ndarray) -> Callable[[int], np.ndarray]:
        return lambda count: KMeans(count, n_init=5, random_state=seed).fit_predict(rows)

    # Fits this small spend their time waiting on each other's threads. A sample may have too few different rows.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        found = _searched(sample, categories, k, cutter, seed)
        centres = np.array([sample[found.labels == name].mean(axis=0) for name in np.unique(found.labels)])
        return _placed(found, KMeans(len(centres), init=centres, n_init=1).fit_predict(points))


def ward(
    points: np.ndarray, sample: np.ndarray, categories: Sequence[str | None], k: int | None, seed: int
) -> Grouping:
    from sklearn.metrics import pairwise_distances_argmin

    def cutter(rows: np.ndarray) -> Callable[[int], np.ndarray]:
        tree = scipy.cluster.hierarchy.linkage(rows, "ward")
        tree[:, 2] = np.arange(len(tree))  # Cut by the order of merging, as ties in height would give too few.
        return lambda count: scipy.cluster.hierarchy.fcluster(tree, count, "maxclust")

    found = _searched(sample, categories, k, cutter, seed)
    return _placed(found, found.labels[pairwise_distances_argmin(points, sample)])


def by_density(points: np.ndarray, sample: np.ndarray, categories: Sequence[str | None], seed: int) -> Grouping:
    """DBSCAN at the radius whose number of clusters lasts over the widest range of radii."""
    from sklearn.metrics import pairwise_distances_argmin_min

    score, radius, cores = _steadiest(sample)
    nearest, distance = pairwise_distances_argmin_min(points - points[0], sample[cores != NOISE] - points[0])
    chance = _chance(sample, categories, seed, lambda table: _steadiest(table)[0])
    return _placed(
        Grouping(cores, score, chance), np.where(distance <= radius + 1e-6, cores[cores != NOISE][nearest], NOISE)
    )


def _steadiest(points: np.ndarray) -> tuple[float, float, np.ndarray]:
    """How long the clusters last as the radius shrinks, the radius, and the cluster of each core row."""
    neighbours = min(max(5, len(points) // 150), len(points) // 3)
    distances = _distances(points)
    core = np.partition(distances, neighbours - 1, axis=1)[:, neighbours - 1]
    # Single linkage on these distances gives DBSCAN's core rows at every radius from one tree.
    reach = scipy.spatial.distance.squareform(np.maximum(distances, np.maximum(core, core[:, None])), checks=False)
    tree = scipy.cluster.hierarchy.linkage(reach, "single")
    widest = max(tree[-1, 2], 1e-9)

    def clusters(radius: float) -> np.ndarray:
        labels = scipy.cluster.hierarchy.fcluster(tree, radius, "distance")
        return np.where(np.bincount(labels)[labels] >= max(neighbours, 3 * SMALLEST_SHARE * len(points)), labels, NOISE)

    def count(radius: float) -> int:
        labels = clusters(radius)
        return len(set(labels) - {NOISE}) if (labels != NOISE).mean() >= 0.6 else 0

    radii = np.geomspace(widest, max(np.median(core), widest / 1000), 60)
    runs = [list(run) for found, run in groupby(radii, count) if 2 <= found <= 2 * MOST_CLUSTERS]
    if not runs:
        return 0, widest, np.zeros(len(points), int)
    run = max(runs, key=len)
    return float(1 - run[-1] / run[0]), float(run[0]), clusters(run[0])
