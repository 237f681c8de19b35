from itertools import combinations, product

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.distance import pdist

from engine.analyses.pictures.vision import consistency, mixing
from engine.analyses.pictures.vision.head import learned
from engine.analyses.pictures.vision.maps import METHODS, five_maps
from engine.core.pixels import decoded, encoded, masked


@pytest.mark.parametrize("count", [2, 3, 50, 10_000])
def test_stability_equals_the_mean_over_all_pairs(count):
    changes = np.random.default_rng(count).exponential(size=count).round(2)
    assert consistency.stability(changes) == pytest.approx(pdist(changes[:, None]).mean(), rel=1e-10)


def test_stability_of_more_samples_than_pairs_could_be_listed_for():
    assert consistency.stability(np.random.default_rng(0).uniform(size=2_000_000)) == pytest.approx(1 / 3, abs=1e-3)


def test_prediction_change_is_relative_and_undefined_from_nothing():
    found = consistency.prediction_change(np.array([0.8, 0.1, 0.0]), np.array([0.2, 0.3, 0.5]))
    assert found == pytest.approx([0.75, 2, np.nan], nan_ok=True)


def test_a_steadier_method_is_told_from_luck():
    one, other = np.random.default_rng(0).uniform(size=(2, 60))
    assert consistency.is_clearly_steadier(one / 3, other, 0)
    assert not consistency.is_clearly_steadier(one, one[::-1], 0)


def test_a_mask_is_each_pixel_times_its_saliency():
    left_to_right = np.array([[0.0, 0.5, 1.0]])
    found = decoded(masked(encoded(Image.new("RGB", (90, 30), (200, 100, 50))), left_to_right))
    assert found[15, [2, 45, 87]] == pytest.approx(np.outer([0, 0.5, 1], [200, 100, 50]), abs=5)


@pytest.mark.parametrize("seed", range(10))
def test_the_label_s_share_is_that_of_the_pixels(seed):
    random, black, white = np.random.default_rng(seed), np.zeros((224, 224, 3)), np.full((224, 224, 3), 255.0)
    for mixed, share in (
        mixing.cut_mix(black, white, random),
        mixing.puzzle_mix(black, white, tuple(random.uniform(size=(2, 7, 7))), random),
    ):
        assert mixed.mean() / 255 == pytest.approx(share)


def test_puzzle_mix_keeps_what_matters_in_both_pictures():
    first, second, maps = np.zeros((224, 224, 3)), np.zeros((224, 224, 3)), np.zeros((2, 8, 8))
    first[:112, :112, 0], maps[0, :4, :4] = 255, 1
    second[112:, 112:, 1], maps[1, 4:, 4:] = 255, 1
    mixed, _ = mixing.puzzle_mix(first, second, tuple(maps), np.random.default_rng(0))
    assert mixed.mean(axis=(0, 1))[:2] == pytest.approx([255 / 4] * 2)


def test_the_grid_s_neighbours_are_those_that_touch():
    cells = list(product(range(mixing.BLOCKS), repeat=2))
    touching = [
        (a, b) for a, b in combinations(range(len(cells)), 2) if np.abs(np.subtract(cells[a], cells[b])).sum() == 1
    ]
    assert sorted(mixing.neighbours()) == touching


@pytest.mark.parametrize("classes", [2, 3])
def test_a_head_gives_its_regression_s_chances(classes):
    from sklearn.linear_model import LogisticRegression

    random = np.random.default_rng(0)
    y = np.arange(60) % classes
    x = random.normal(size=(60, 5)) + y[:, None]
    scaled = x / x.std(axis=0).mean()
    expected = LogisticRegression(C=0.1).fit(scaled, y).predict_proba(scaled)
    assert learned(x, np.eye(classes)[y], tuple("abc"[:classes])).chances(x) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_eigencam_lights_the_subject_and_not_its_background(seed):
    random = np.random.default_rng(seed)
    activations = random.random((30, 7, 7)) / 10
    activations[:, 4:, :3] += random.normal(1, 1, (30, 1, 1)).clip(0)
    grid = five_maps(activations, random.normal(size=30))[list(METHODS).index("eigenCam")]
    assert grid[4:, :3].min() > 0.8 > 0.2 > grid[:4].max()
