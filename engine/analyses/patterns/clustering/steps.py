"""The clustering operations."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from engine.analyses.patterns.clustering import methods
from engine.analyses.patterns.clustering.methods import ROWS_SEARCHED, Grouping
from engine.analyses.patterns.clustering.telling import tell_clusters
from engine.analyses.patterns.inputs import measured
from engine.analyses.preparation.matrix import Prepared
from engine.analyses.preparation.recipe import recipe_of
from engine.analyses.statistics.clustered import likeness
from engine.analyses.statistics.units import Units
from engine.core.errors import UserError
from engine.core.wording import counted, listing
from engine.daw.registry import operation
from engine.daw.work import Work

Count = Annotated[int, Field(ge=2, le=50)]
FEWEST_UNITS = 12
ALIKE = 0.3
FEWEST_ROWS = 10
MOST_DIMENSIONS = 60


@operation(
    parent="clustering",
    description="sort the rows into[ {k}] groups of similar ones",
    explanation="Places a few centres and gives each row to the nearest, moving the centres until they settle. Unless "
    "you say how many groups, I take the number that separates best. I also check whether the groups are more "
    "distinct than chance would make them.",
    example="kmeans(k: 3)",
)
def kmeans(work: Work, k: Count | None = None) -> Work:
    work, prepared, points, categories = _points(work, k)
    work = _used(work, prepared, "k-means", k)
    work, sample = _searched(work, prepared, points, k, "joins the nearest centre")
    return _told(work, prepared, methods.k_means(points, sample, categories, k, work.seed), k)


@operation(
    parent="clustering",
    description="merge similar rows, step by step, into[ {k}] groups",
    explanation="Starts with each row alone and keeps merging the two groups that are most alike (Ward's method). It "
    "is slow, so on a large table it merges a sample and gives every other row the group of its nearest neighbour.",
    example="agglomerativeClustering",
)
def agglomerative_clustering(work: Work, k: Count | None = None) -> Work:
    work, prepared, points, categories = _points(work, k)
    work = _used(work, prepared, "Ward's method", k)
    work, sample = _searched(work, prepared, points, k, "joins its nearest neighbour")
    return _told(work, prepared, methods.ward(points, sample, categories, k, work.seed), k)


@operation(
    parent="clustering",
    description="find crowds of similar rows, leaving stray ones out",
    explanation="Finds crowds of any shape that have thin ground between them, and leaves stray rows in no group. The "
    "number of groups comes from the data.",
    example="dbscan",
)
def dbscan(work: Work) -> Work:
    work, prepared, points, categories = _points(work, None)
    work = _used(work, prepared, "DBSCAN", 0)
    work, sample = _searched(work, prepared, points, None, "joins a crowd if it lies near one")
    found = methods.by_density(points, sample, categories, work.seed)
    method = "I took the crowds that last over the widest range of neighbourhood sizes." if found.labels.max() else ""
    return tell_clusters(work, prepared, found, "steadiness", method)


def _used(work: Work, prepared: Prepared, method: str, k: int | None) -> Work:
    scaled = ", put on a common scale" if recipe_of(work).scaling else ""
    chosen = f" The number of clusters was set to {k}." if k else ""
    chosen = " The number of clusters was chosen by the silhouette score." if k is None else chosen
    return work.used(
        f"{counted(len(prepared.index), 'row')} were clustered by {method} (seed {work.seed}) on "
        f"{listing(prepared.columns, most=20)}{scaled}.{chosen}"
    )


def _told(work: Work, prepared: Prepared, found: Grouping, k: int | None) -> Work:
    k = k or found.best
    method = f"Of 2 to {found.most} clusters, {found.best} separate best"
    method += "." if k == found.best else f"; I made the {k} that you asked for."
    return tell_clusters(work.decide(k=k), prepared, found, "silhouette", method)


def _searched(
    work: Work, prepared: Prepared, points: np.ndarray, k: int | None, placing: str
) -> tuple[Work, np.ndarray]:
    """The points to search on. A patient's near-identical rows would make clumps, so only one of them is taken."""
    entity = work.table.grain.unit(*prepared.columns)
    clusters = Units(work.table, entity=entity).clusters(prepared.index)
    if entity and clusters is not None and clusters.max() + 1 >= max(FEWEST_UNITS, 3 * (k or 0)):
        order = np.random.default_rng(work.seed).permutation(len(points))
        chosen = order[np.sort(np.unique(clusters[order], return_index=True)[1])[:ROWS_SEARCHED]]
        if np.mean([likeness(pd.Series(column), clusters) for column in points.T]) >= ALIKE:
            said = f"Searched on one row from each of {entity.counted(len(chosen))}; every row then {placing}."
            return work.remark(said), points[chosen]
    if len(points) > ROWS_SEARCHED:
        work = work.remark(f"Searched on a random {ROWS_SEARCHED:,} rows; every row then {placing}.")
    return work, points[methods.sample_of(len(points), ROWS_SEARCHED, work.seed)]


def _points(work: Work, k: int | None) -> tuple[Work, Prepared, np.ndarray, list[str | None]]:
    """The rows as points, and the category that each 0/1 dimension belongs to."""
    work, prepared = measured(work, FEWEST_ROWS, "find clusters")
    work, points = _tamed(work, prepared)
    if k and k > (distinct := len(np.unique(points[:ROWS_SEARCHED], axis=0))) and k > len(np.unique(points, axis=0)):
        raise UserError(f"I can't make {k} clusters from {counted(distinct, 'different row')}. Ask for fewer.")
    if points.shape[1] <= MOST_DIMENSIONS:
        pairs = zip(prepared.sources, prepared.levels, strict=True)
        return work, prepared, points, [None if level is None else source for source, level in pairs]
    from sklearn.decomposition import PCA

    sample = points[methods.sample_of(len(points), ROWS_SEARCHED, work.seed)]
    points = PCA(min(MOST_DIMENSIONS, len(sample) - 1), random_state=work.seed).fit(sample).transform(points)
    work = work.remark(f"Condensed the columns to the {points.shape[1]} blends of them that vary most.")
    return work, prepared, points, [None] * points.shape[1]


def _tamed(work: Work, prepared: Prepared) -> tuple[Work, np.ndarray]:
    """The matrix with wild values pulled in: one would take a cluster to itself, and flatten the rest of its column."""
    points, recipe = prepared.matrix, recipe_of(work)
    low, high = np.quantile(points, 0.01, axis=0, method="higher"), np.quantile(points, 0.99, axis=0, method="lower")
    floor, ceiling = low - (high - low), high + (high - low)
    wild = ((points < floor) | (points > ceiling)).any(axis=0) & (high > low)
    if not wild.any() or not recipe.scaling:
        return work, points
    points = points.copy()
    points[:, wild] = recipe.scaler().fit_transform(points[:, wild].clip(floor[wild], ceiling[wild]))
    names = listing(np.array(prepared.sources)[wild], most=4)
    return work.remark(f"Capped a few extreme values of {names}, so that they do not decide the clusters."), points
