import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score, silhouette_score

from engine.analyses.patterns.clustering.methods import silhouette
from engine.analyses.patterns.products import Clusters, Projection
from engine.core.errors import UserError
from engine.daw.checker import check
from engine.daw.executor import execute
from engine.daw.parser import parse
from engine.daw.work import Scene, Work
from engine.files.kinds import table_of
from tests.samples import Shelf, answer, attempt, said

CORNERS = [[0, 0], [8, 0], [0, 8], [8, 8]]


def agreement(work, truth):
    labels = work.get(Clusters).labels
    return adjusted_rand_score(np.asarray(truth)[labels.index], labels.cat.codes)


def test_enrichment_improves_the_penguin_clusters(penguins):
    table = table_of(penguins)
    bare = check(parse("label(species) removeMissingValues oneHotEncoder kmeans(k: 3)"), Scene(table.schema))
    assert agreement(execute(bare, Work(table, Shelf())).work, penguins["species"]) < 0.4
    assert agreement(attempt("label(species) kmeans(k: 3)", table).work, penguins["species"]) > 0.75


def test_clusters_are_described_crossed_with_the_label_and_handed_back(penguins):
    found = answer("label(species) kmeans", penguins)
    assert "Cluster 2 (123 rows, 36%): higher flipper_length_mm (average 217.2" in said(found)
    assert "Left out year" in said(found)
    cross, rows = found.listings[0].frame, found.listings[-1].frame
    assert cross["Gentoo"].tolist() == [0, 123]
    assert (rows["row"].tolist(), rows["cluster"].count()) == (list(range(1, 345)), 342)


@pytest.mark.parametrize("method", ["kmeans", "agglomerativeClustering", "dbscan"])
def test_planted_clusters_are_found_beyond_the_sample(method):
    points, truth = make_blobs(2400, centers=CORNERS, random_state=0)
    work = attempt(method, pd.DataFrame(points)).work
    assert "2,400 rows fall into 4 distinct clusters" in work.answer.headline
    assert agreement(work, truth) > 0.95


def test_dbscan_follows_curved_crowds():
    points, truth = make_moons(400, noise=0.05, random_state=0)
    assert agreement(attempt("dbscan", pd.DataFrame(points)).work, truth) > 0.95


@pytest.mark.parametrize("method", ["kmeans", "dbscan"])
@pytest.mark.parametrize("shape", ["flat", "skewed", "correlated", "categories"])
def test_one_crowd_is_not_called_clusters(method, shape):
    random = np.random.default_rng(0)
    cells = {
        "flat": random.random((300, 2)),
        "skewed": random.lognormal(size=(300, 2)),
        "correlated": random.normal(size=(300, 3)) * 0.3 + random.normal(size=(300, 1)),
        "categories": random.choice(["red", "green", "blue"], (300, 3)),
    }[shape]
    assert "no natural clusters" in answer(method, pd.DataFrame(cells)).headline


def test_one_wild_value_does_not_decide_the_clusters():
    points, truth = make_blobs(400, centers=CORNERS, random_state=0)
    points[0, 0] = 1e6
    assert agreement(attempt("kmeans", pd.DataFrame(points)).work, truth) > 0.95


def test_a_category_that_was_picked_counts():
    assert "Clustered by age and plan" in said(answer("userFeatureSelection(columns: [age, plan]) kmeans"))


def test_more_clusters_than_different_rows_are_refused():
    with pytest.raises(UserError, match="3 different rows"):
        answer("kmeans(k: 4)", pd.DataFrame({"x": [2, 5, 9] * 10}))


@pytest.mark.parametrize("seed", range(3))
def test_silhouette_matches_scikit_learn(seed):
    random = np.random.default_rng(seed)
    points, labels = random.normal(size=(40, 3)), np.r_[random.integers(0, 3, 39), 7]
    assert silhouette(cdist(points, points), labels) == pytest.approx(silhouette_score(points, labels))


def test_the_axes_say_how_much_they_show(penguins):
    shares = np.linalg.eigvalsh(penguins.filter(regex="_mm|_g").corr())[::-1] / 4
    axes = list(attempt("pca2", penguins).work.get(Projection).coordinates)
    assert axes == [f"Component {n + 1} ({shares[n]:.1%} of variation)" for n in range(2)]


def test_mds_recovers_a_flat_table_from_a_sample():
    flat = np.random.default_rng(0).normal(size=(900, 2)) @ [[1, 2, 3], [3, -1, 1]]
    found = answer("mds2", pd.DataFrame(flat))
    assert found.metrics["stress"] < 0.01
    assert "800 of the 900 rows" in said(found)
