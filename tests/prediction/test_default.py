"""The default model's pool, its time budget and its folds."""

from dataclasses import replace
from functools import cache
from itertools import count

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeCV
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier, MLPRegressor
from statsmodels.api import Logit

from engine.analyses.models import candidates, harder, network, smooth
from engine.analyses.models.bag import outputs
from engine.analyses.models.fitting import folds_of
from engine.analyses.models.pooling import pool_weights, pooled
from engine.analyses.models.prediction.training import Trained
from engine.analyses.models.problem import pose
from engine.analyses.preparation.recipe import Recipe
from engine.core.errors import UserError
from engine.files.kinds import table_of
from tests.prediction.tables import by_odds, model_of, noise
from tests.samples import answer, attempt, said

EVEN = np.array([0.5, 0.5])
KERNELS = "kernel sharpness=0.1 centres=250; kernel sharpness=3 centres=250; kernel sharpness=4 centres=250"


def chances(log_odds):
    return softmax(np.stack([0 * log_odds, log_odds], axis=-1), axis=-1)


@cache
def ripples():
    """Too fine for the default's kernel, so that a search has something to find."""
    frame = noise(400, 2).clip(-2, 2)
    return frame.assign(y=np.sin(3 * (frame.x0 + frame.x1)) + noise(400, 1, seed=1).x0 / 20)


def test_the_pool_weighs_its_members_as_logistic_regression_does():
    odds = noise(20_000, 3).to_numpy()
    y = (by_odds(odds @ [1.5, 0.5, 0]) == "yes").astype(int)
    weights = pool_weights(chances(odds.T), y, EVEN)
    assert weights[:2] == pytest.approx(Logit(y, odds[:, :2]).fit(disp=0).params, abs=0.01)
    assert weights[2] == 0


def test_a_clean_record_on_few_rows_does_not_make_the_pool_certain():
    y = np.arange(40) % 2
    given = np.stack([chances(8.0 * y - 4)] * 3)
    assert 0.97 < pooled(pool_weights(given, y, EVEN), given, EVEN).max() < 0.995


@pytest.mark.parametrize("columns", [0, slice(3)])
def test_the_quick_ridge_agrees_with_scikit_learn(columns):
    x = noise(60, 30).to_numpy() / 8 + 1
    y = (9 * x[:, :3] + noise(60, 3, seed=1).to_numpy())[:, columns]
    expected = RidgeCV(smooth.KERNEL_PENALTIES).fit(x, y)
    ridge, left_out = smooth._ridge(x, y, smooth.KERNEL_PENALTIES)
    assert ridge.alpha == expected.alpha_
    assert np.allclose(ridge.predict(x), expected.predict(x))
    assert np.allclose(-((left_out - y) ** 2).mean(), expected.best_score_)


def test_the_kernel_member_agrees_with_scikit_learns_parts():
    problem = pose(table_of(ripples()), "y", ["x0", "x1"], classify=False, seed=0)
    fold = folds_of(problem, Recipe())[0]
    view = smooth.view_of(fold)
    member = smooth.kernel(fold, view, sharpness=4, centres=40)
    ours = member[-1][0]
    nearness = Nystroem(gamma=ours.gamma, n_components=40).fit(ours.components_)
    ridge = RidgeCV(smooth.KERNEL_PENALTIES).fit(nearness.transform(view.x), fold.y)
    assert np.allclose(member.predict(fold.x), ridge.predict(nearness.transform(view.x)), atol=0.01)


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_the_network_reaches_the_loss_that_scikit_learns_solver_does(classes):
    x = noise(600, 3).to_numpy()
    y = x[:, 0] * x[:, 1] + x[:, 2] + noise(600, 1, seed=1).x0.to_numpy() / 2
    y = y.argsort().argsort() * classes // 600 if classes else (y - y.mean()) / y.std()
    ours = network.trained(x, y, classes, units=16, penalty=3, steps=400, seed=0)
    kind = MLPClassifier if classes else MLPRegressor
    theirs = kind(hidden_layer_sizes=(16,), solver="lbfgs", alpha=3, max_iter=5000, random_state=0).fit(x, y)
    loss = log_loss(y, ours.predict_proba(x)) if classes else ((ours.predict(x) - y) ** 2).mean() / 2
    penalty = 3 * sum((layer**2).sum() for layer in ours.coefs_) / 2 / 600
    assert loss + penalty == pytest.approx(theirs.loss_, rel=0.03)


def test_the_network_answers_in_the_outcomes_own_scale():
    x = noise(200, 2).to_numpy()
    small, large = (
        network.trained(x, scale * (x[:, 0] + 5), 0, units=8, penalty=1, steps=20, seed=0) for scale in (1, 2**30)
    )
    assert np.allclose(large.predict(x) / 2**30, small.predict(x))
    assert np.abs(small.predict(x) - x[:, 0] - 5).mean() < 0.1


@pytest.mark.parametrize("label", ["plan", "spend"])
def test_the_stored_predictors_give_what_was_scored(label):
    model = model_of(f"label({label}) kFold(3) prediction")
    given = [outputs(fold.predictor, model.problem.x[fold.test]) for fold in model.folds]
    assert len(given) == 3
    assert sorted(model.rows) == list(range(400))
    assert np.allclose(np.vstack(given), model.predicted)


def test_effects_that_multiply_are_learned():
    frame = noise(2000, 4).clip(-2, 2)
    model = model_of("label(y) kFold(2) prediction", frame.assign(y=np.exp(frame.round().sum(axis=1) / 2)))
    assert all(max(fold.weights, key=fold.weights.get) == "shallow" for fold in model.folds)


def test_more_parts_than_rows_are_refused():
    with pytest.raises(UserError, match="in 20 parts"):
        answer("label(y) kFold(20) prediction", ripples().head(15))


def test_try_harder_keeps_the_preparation_and_fits_the_time_limit(monkeypatch):
    monkeypatch.setenv("DAWBOT_JOB_SECONDS", "25")
    offered = {each.question: each.daw for each in answer("label(y) kFold(2) prediction", ripples()).suggestions}
    assert offered["Try harder"] == "label(y) kFold(2) autoRegression(seconds: 20)"
    with pytest.raises(UserError, match="at most 20 seconds"):
        answer("label(y) autoRegression(seconds: 21)", ripples())


def test_a_search_stops_by_the_clock_improves_and_replays_without_it(monkeypatch):
    # A clock that moves only when a candidate is tried, so that a busy machine changes nothing.
    now, enter = [0], harder._Contest.enter

    def a_second_each(contest, candidate, deadline):
        enter(contest, candidate, deadline)
        now[0] += 1

    monkeypatch.setattr("time.monotonic", lambda: now[0])
    monkeypatch.setattr(harder._Contest, "enter", a_second_each)
    searched = attempt("label(y) kFold(2) autoRegression(seconds: 7)", ripples())
    assert now == [8]
    quick, found = answer("label(y) kFold(2) autoRegression", ripples()), searched.work.answer
    assert found.metrics["rmse"] < quick.metrics["rmse"]
    assert f"about {1 - found.metrics['rmse'] / quick.metrics['rmse']:.0%} smaller" in said(found)
    monkeypatch.setattr("time.monotonic", count(step=1000).__next__)
    replayed = attempt(str(searched.sentence), ripples())
    assert replayed.sentence == searched.sentence
    assert np.array_equal(replayed.work.get(Trained).model.predicted, searched.work.get(Trained).model.predicted)


def test_a_budget_that_runs_out_at_once_gives_the_default(monkeypatch):
    expected = answer("label(y) kFold(2) autoRegression", ripples()).metrics
    monkeypatch.setattr("time.monotonic", count(step=1000).__next__)
    done = attempt("label(y) kFold(2) autoRegression(seconds: 1)", ripples())
    assert done.work.answer.metrics == expected
    assert 'found: "none"' in str(done.sentence)


def test_a_folds_own_outcomes_have_no_say_in_its_winner():
    problem = pose(table_of(ripples()), "y", ["x0", "x1"], classify=False, seed=0)
    folds = folds_of(problem, Recipe(folds=2))

    def winners():
        contest = harder._Contest(folds)
        for candidate in candidates.read(KERNELS):
            contest.enter(candidate, np.inf)
        return [contest.winners(at) for at in range(2)]

    honest = winners()
    flipped = replace(problem, y=np.where(np.isin(np.arange(400), folds[0].test), -problem.y, problem.y))
    for fold in folds:
        fold.problem = flipped
    tampered = winners()
    assert tampered[0] == honest[0]
    assert tampered[1] != honest[1]


def test_every_candidate_drawn_reads_back_as_it_was():
    problem = pose(table_of(ripples()), "y", ["x0", "x1"], classify=False, seed=0)
    drawn = harder._drawn(folds_of(problem, Recipe(folds=2)))
    for _ in range(5):
        batch = [next(drawn) for _ in range(50)]
        assert candidates.read(candidates.write(batch)) == batch


@pytest.mark.parametrize(
    ("found", "reason"),
    [
        ("", "must start with"),
        ("forest trees=9", "must start with"),
        ("kernel sharpness=1", "takes sharpness and centres"),
        ("kernel sharpness=nan centres=300", "sharpness must be a number from 0.03 to 8"),
        ("kernel sharpness=1 centres=300.5", "centres must be a whole number"),
        ("kernel sharpness=1 centres=9000000", "from 250 to 700"),
        (";".join([KERNELS] * 21), "more than 60"),
    ],
)
def test_settings_that_no_search_could_have_found_are_refused(found, reason):
    with pytest.raises(UserError, match=reason):
        answer(f'label(spend) autoRegression(found: "{found}")')
