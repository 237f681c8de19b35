"""Each method against its definition, or against the package that is known for it."""

from itertools import combinations

import numpy as np
import pytest
import shap
from lime.lime_tabular import LimeTabularExplainer
from scipy.special import expit
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.inspection import partial_dependence

from engine.analyses.explanations.methods import curves
from engine.analyses.explanations.methods.interactions import pair_strengths
from engine.analyses.explanations.methods.lime import lime
from engine.analyses.explanations.methods.measures import agreement, prediction_change, stability
from engine.analyses.explanations.methods.medley import medley
from engine.analyses.explanations.methods.shapley import shapley
from tests.explanations.boxes import box, cells, enumerated


def paired(x):
    return 2 * x[:, 0] + x[:, 1] ** 2 + 3 * x[:, 2] * x[:, 3]


def tangled(x):
    return expit(paired(x) + x[:, 0] * x[:, 1] * x[:, 4])


@pytest.mark.parametrize("owners", [None, [0, 1, 2, 2, 0, 3]])
def test_shapley_values_are_exact_where_at_most_two_act_together(owners):
    row, pool = cells(1, 6, 1), cells(60, 6)
    found = shapley(box(paired, row, pool, owners), 0)[0, :, 0]
    assert found == pytest.approx(enumerated(paired, row[0], pool, owners), abs=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_shapley_values_are_close_add_up_and_ignore_an_idle_feature(seed):
    row, pool = cells(1, 6, seed + 1), cells(150, 6)
    found = shapley(box(tangled, row, pool), seed)[0, :, 0]
    assert found == pytest.approx(enumerated(tangled, row[0], pool), abs=0.012)
    assert found.sum() == pytest.approx(tangled(row)[0] - tangled(pool).mean())
    assert found[5] == 0


def test_shapley_values_match_the_shap_package():
    pool, rows = cells(100, 5), cells(3, 5, 1)
    model = GradientBoostingRegressor(n_estimators=40, random_state=0).fit(pool, paired(pool))
    theirs = shap.TreeExplainer(model, pool, feature_perturbation="interventional").shap_values(rows)
    assert shapley(box(model.predict, rows, pool), 0)[..., 0] == pytest.approx(theirs, abs=0.02)


def test_many_rows_with_few_walks_each_are_as_if_from_the_whole_background():
    rows, pool, weights = cells(160, 20, 1), cells(160, 20), np.arange(20.0)
    found = shapley(box(lambda x: x @ weights, rows, pool), 0)[..., 0]
    errors = found - (rows - pool.mean(axis=0)) * weights
    assert errors.std(axis=0).max() < 1e-3
    assert (np.abs(errors.mean(axis=0)) <= 0.2 * weights).all()


def test_lime_matches_the_lime_package():
    pool, row = cells(2000, 5), np.array([[1.2, -1.5, 0.3, 0.1, 2.0]])
    pool[:, 4] = np.arange(len(pool)) % 3

    def function(x):
        return 2 * x[:, 0] + x[:, 1] ** 2 - x[:, 2] + 3 * (x[:, 4] == 2)

    explainer = LimeTabularExplainer(pool, mode="regression", categorical_features=[4], random_state=0)
    theirs = explainer.explain_instance(row[0], function, num_features=5, num_samples=20_000)
    ours = lime(box(function, row, pool, named=[4]), 0)
    # Within a quartile the package draws from a bell curve, and we draw real cells.
    assert ours.weights == pytest.approx([weight for _, weight in sorted(theirs.as_map()[1])], rel=0.1, abs=0.15)
    assert ours.fit == pytest.approx(theirs.score, abs=0.05)


def test_lime_takes_a_gap_as_a_value():
    pool = cells(400, 2)
    pool[::4, 0] = np.nan
    found = lime(box(lambda x: 5.0 * np.isnan(x[:, 0]), pool[:1], pool), 0)
    assert found.weights == pytest.approx([5, 0], abs=0.05)
    assert found.fit > 0.99


def test_medley_is_the_mean_of_the_neutral_and_the_shuffled_loss():
    pool = np.column_stack([np.repeat([0.0, 1, 2, 3, 14], 40), np.repeat([0.0, 0, 1, 2, 3], 40)])
    found = medley(box(lambda x: x @ [2, 10], np.array([[5.0, 3]]), pool, named=[1]), 0)[0, :, 0]
    # The medians and modes are 2 and 0, and the means 4 and 1.2.
    assert found == pytest.approx([2 * (3 + 1) / 2, 10 * (3 + 1.8) / 2])


def test_individual_curves_match_scikit_learn():
    x = cells(80, 4)
    model = GradientBoostingRegressor(n_estimators=20, random_state=0).fit(x, paired(x))
    probe = box(model.predict, x, x)
    grid = curves.grid_of(probe, 2)
    theirs = partial_dependence(model, x, [2], custom_values={2: grid}, kind="individual")
    assert curves.individual(probe, 2, grid)[..., 0] == pytest.approx(theirs["individual"][0])


def test_accumulated_effects_ignore_what_a_model_does_far_from_any_row():
    x = cells(2000, 1) + 0.02 * cells(2000, 2, 1)
    probe = box(lambda x: 2 * x[:, 0] + 9 * (x[:, 0] - x[:, 1] > 1.5), x, x)
    grid = curves.grid_of(probe, 0)
    assert curves.accumulated(probe, 0, grid)[:, 0] == pytest.approx(2 * grid, abs=0.02)
    assert curves.individual(probe, 0, grid).mean(axis=0)[-1, 0] > 2 * grid[-1] + 3


def test_a_pairs_strength_is_its_share_of_the_variance():
    x = cells(4000, 5)
    strengths = pair_strengths(box(paired, x, x, effort=4), 0, chances=False)
    assert strengths.pop((2, 3)) == pytest.approx(9 / (4 + 2 + 9), abs=0.06)
    assert max(strengths.values()) < 1e-12


def test_causes_of_a_chance_that_add_up_as_log_odds_do_not_act_together():
    x = cells(500, 3)
    assert max(pair_strengths(box(lambda x: expit(x @ [2, 2, 1]), x, x), 0, chances=True).values()) < 1e-3


@pytest.mark.parametrize("seed", range(5))
def test_stability_is_the_mean_distance_over_all_pairs(seed):
    values = np.random.default_rng(seed).exponential(size=2 + 20 * seed).round(1)
    pairwise = np.mean([abs(one - other) for one, other in combinations(values, 2)])
    assert stability([*values, np.nan]) == pytest.approx(pairwise)
    assert np.isnan(stability(values[:1]))


def test_prediction_change_is_relative_and_undefined_at_zero():
    assert prediction_change([0.8, -2, 0], [0.2, -3, 1]) == pytest.approx([0.75, 0.5, np.nan], nan_ok=True)


def test_agreement_is_the_shared_weight_whatever_the_scale_or_shape():
    picture = cells(8, 8)
    assert agreement([picture, 7 * picture]) == pytest.approx(1)
    assert agreement([picture, -picture]) == agreement([picture, 0 * picture]) == 0
    assert agreement([[3, 1, 0], [1, 1, 2], [3, 1, 0]]) == pytest.approx((0.5 + 0.5 + 1) / 3)
