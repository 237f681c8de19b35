import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.base import BaseEstimator, RegressorMixin

from engine.analyses.models.problem import pose
from engine.analyses.models.zoo.leaderboard import fit_best
from engine.analyses.models.zoo.learner import Learner
from engine.analyses.preparation.recipe import Recipe
from engine.core.errors import UserError
from engine.files.kinds import table_of
from tests.prediction.tables import model_of, noise
from tests.samples import answer, customers_frame, said


def test_near_twins_are_too_close_to_call_and_guessing_is_behind():
    found = answer('label(spend) leaderboard("zeroR", "linearRegression", "ridgeRegression")')
    board = found.listings[0].frame
    assert board.Standing.tolist() == ["Winner", "Too close to call", "Clearly behind"]
    assert board.Model.iloc[-1] == "Always guessing"
    assert "can't tell it apart from" in said(found)
    assert (board["Likely from"] < board["Typical error"]).all()
    assert (board["Typical error"] < board["Likely to"]).all()


def test_the_winner_is_the_model_and_its_figures_match_scikit_learn():
    daw = 'label(churned) leaderboard("zeroR", "logisticRegression")'
    best, alone = model_of(daw), model_of("label(churned) logisticRegression")
    pd.testing.assert_frame_equal(best.bag.predict(customers_frame()), alone.bag.predict(customers_frame()))
    y, found = alone.problem.y[alone.rows], answer(f"{daw} spiderPlot")
    assert best.study["board"][0]["merit"] == pytest.approx(np.exp(-metrics.log_loss(y, alone.predicted)))
    drawn = found.charts[0].data.set_index(["Model", "Measure"]).Score["Logistic regression"]
    assert drawn.to_dict() == pytest.approx(
        {
            "Accuracy": metrics.accuracy_score(y, alone.decided),
            "Precision": metrics.precision_score(y, alone.decided, average="macro"),
            "Recall": metrics.recall_score(y, alone.decided, average="macro"),
            "F1": metrics.f1_score(y, alone.decided, average="macro"),
            "Ranking (AUC)": metrics.roc_auc_score(y, alone.predicted[:, 1]),
        }
    )
    assert found.headline == "Logistic regression scores highest on 5 of the 5 measures."


class Arbitrary(RegressorMixin, BaseEstimator):
    """Says 1 or -1 for no reason, so against an outcome of 1 or -1 its mean squared error is truly 2."""

    def __init__(self, pitch):
        self.pitch = pitch

    def fit(self, x, y):
        self.fitted_ = True
        return self

    def predict(self, x):
        return np.sign(np.sin(self.pitch * x[:, 0]))


def test_the_winners_score_is_not_flattered_by_being_picked():
    learners = [Learner(f"m{at}", f"m{at}", lambda rows, at=at: Arbitrary(1_000 + 77 * at)) for at in range(8)]
    raw, reported, gaps = [], [], []
    for seed in range(10):
        frame = noise(100, 1, seed).assign(y=np.random.default_rng(seed + 99).choice([-1.0, 1.0], 100))
        problem = pose(table_of(frame), "y", ["x0"], classify=False, seed=0)
        model = fit_best(learners, "halving", None, problem, Recipe())
        raw.append(model.study["board"][0]["merit"] ** 2)
        reported.append(metrics.mean_squared_error(problem.y[model.rows], model.decided))
        gaps.append(any(each["behind"] for each in model.study["board"]))
    assert np.mean(raw) < 1.8 < 1.87 < np.mean(reported)
    assert sum(gaps) <= 2


def test_dsbots_selection_picks_among_its_four():
    frame = noise(150, 2).assign(y=lambda each: np.where(each.x0 + each.x1 > 0, "up", "down"))
    board = answer('label(y) tuning("halving", trials: 3) dsbotSelection', frame).listings[0].frame
    assert set(board.Model) == {"Logistic regression", "Random forest", "Nearest neighbours", "AdaBoost"}


def test_every_model_copes_with_a_dozen_rows_and_a_class_of_one():
    frame = noise(12, 2).assign(y=["odd", *["up", "down"] * 5, "up"])
    found = answer('label(y) tuning("random", trials: 2) leaderboard', frame)
    assert len(found.listings[0].frame) >= 12
    assert "no signal" in found.headline


@pytest.mark.parametrize(
    ("daw", "reason"),
    [
        ('label(churned) leaderboard("nearestNeighbours", "kNeighborsClassifier")', "at least two different"),
        ('label(churned) leaderboard("decisionTre", "zeroR")', '"decisionTree"'),
        ('label(spend) leaderboard("naiveBayes", "zeroR")', "naiveBayes predicts classes"),
        ("label(churned) kFold(2) decisionTree", "at least 3 parts"),
    ],
)
def test_what_cannot_be_compared_is_refused(daw, reason):
    with pytest.raises(UserError, match=reason):
        answer(daw)
