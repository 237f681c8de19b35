"""Flat maps of many columns."""

import numpy as np
import pandas as pd
import scipy

from engine.analyses.patterns.clustering.methods import sample_of
from engine.analyses.patterns.inputs import measured
from engine.analyses.patterns.products import Clusters, Projection
from engine.analyses.preparation.matrix import Prepared
from engine.core.wording import counted, listing, percent
from engine.daw.arguments import Column
from engine.daw.registry import operation
from engine.daw.work import Work

FEWEST_ROWS = 3
ROWS_PLACED = 800
FAITHFUL = 0.5


@operation(
    parent="projection",
    description="map the rows in two dimensions[, with a shape for each {shape}]",
    explanation="Principal component analysis finds the two blends of the columns along which the rows differ most, "
    "and uses them as the axes of a map. Each axis says how much of all the variation it shows.",
    example="pca2",
)
def pca2(work: Work, shape: Column | None = None) -> Work:
    from sklearn.decomposition import PCA

    work, prepared = measured(work, FEWEST_ROWS, "draw a map")
    if prepared.matrix.shape[1] == 1:
        return _along_one(work, prepared)
    model = PCA(2, random_state=work.seed)
    places = model.fit_transform(prepared.matrix - prepared.matrix.mean(axis=0))
    shares = model.explained_variance_ratio_
    axes = [f"Component {n} ({percent(share)} of variation)" for n, share in enumerate(shares, 1)]
    finding = f"The map shows {percent(shares.sum())} of the variation in {counted(len(prepared.columns), 'column')}"
    flat = "" if shares.sum() >= FAITHFUL else " That is under half, so rows that look close may not be."
    across, up = (_blend(weights, prepared) for weights in model.components_)
    work = _told(work, finding, f"Further right means {across}. Further up means {up}.{flat}", prepared)
    work = work.tell(metrics={**work.answer.metrics, "variance_explained": float(shares.sum())})
    work = work.used("The rows were drawn on their first two principal components.")
    if shape and work.find(Clusters):
        work = work.lead(f"{finding}, with a colour for each cluster and a shape for each {shape}.")
    return work.put(Projection(pd.DataFrame(places, prepared.index, axes), finding + work.scope, shape))


@operation(
    parent="projection",
    description="map the rows so that their distances are kept",
    explanation="Multidimensional scaling moves the rows about on a page until the distances between them match those "
    "in the table as well as they can. The axes have no meaning of their own. It is slow, so it places a sample.",
    example="mds2",
)
def mds2(work: Work) -> Work:
    from sklearn.decomposition import PCA
    from sklearn.manifold import smacof

    work, prepared = measured(work, FEWEST_ROWS, "draw a map")
    kept = sample_of(len(prepared.index), ROWS_PLACED, work.seed)
    points, distance = prepared.matrix[kept], scipy.spatial.distance
    true = distance.pdist(points)
    if points.shape[1] == 1 or not true.any():
        return _along_one(work, prepared)
    if len(kept) < len(prepared.index):
        work = work.remark(f"The map places a random {len(kept):,} of the {len(prepared.index):,} rows.")
    start = PCA(2, random_state=work.seed).fit_transform(points)
    places, _ = smacof(distance.squareform(true), init=start, n_init=1, max_iter=60)
    stress = float(np.linalg.norm(distance.pdist(places) - true) / np.linalg.norm(true))
    finding = f"The map keeps the distances between rows to within about {stress:.0%}"
    work = _told(work, finding, "Only closeness on the map has meaning, not its directions.", prepared)
    work = work.tell(metrics={**work.answer.metrics, "stress": stress})
    coordinates = pd.DataFrame(places, prepared.index[kept], ["Map across", "Map up"])
    return work.put(Projection(coordinates, finding + work.scope))


def _told(work: Work, finding: str, reading: str, prepared: Prepared) -> Work:
    """A map that only illustrates clusters leaves the headline to them."""
    if work.find(Clusters):
        return work.remark(f"{finding}. {reading}")
    work = work.lead(f"{finding}{work.scope} ({counted(len(prepared.index), 'row')}).").note(reading)
    return work.remark(f"Mapped by {listing(prepared.columns)}.")


def _blend(weights: np.ndarray, prepared: Prepared) -> str:
    """An axis by the columns that weigh most in it."""
    leading = [place for place in np.argsort(-np.abs(weights))[:3] if abs(weights[place]) >= np.abs(weights).max() / 2]
    return listing(
        f"{'higher' if weights[place] > 0 else 'lower'} {prepared.sources[place]}"
        if prepared.levels[place] is None
        else f"{prepared.sources[place]} {'is' if weights[place] > 0 else 'is not'} {prepared.levels[place]}"
        for place in leading
    )


def _along_one(work: Work, prepared: Prepared) -> Work:
    name = prepared.sources[0]
    finding = f"The rows differ only in {name}, so the map shows that against the row number"
    values = work.table.frame[name][prepared.index] if prepared.levels[0] is None else prepared.matrix[:, 0]
    coordinates = pd.DataFrame({name: values, "Row number": prepared.index + 1}, prepared.index)
    return _told(work, finding, "Only left and right have meaning.", prepared).put(Projection(coordinates, finding))
