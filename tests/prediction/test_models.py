import io
import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from statsmodels.api import OLS, add_constant
from statsmodels.stats.proportion import proportion_confint

from engine.analyses.models.bag import outputs
from engine.analyses.models.prediction import training
from engine.analyses.models.prediction.training import Trained
from engine.analyses.models.warm import warm
from engine.core.errors import UserError
from tests.prediction.tables import by_odds, coin, model_of, noise
from tests.samples import answer, attempt, customers_frame, said


@cache
def churn():
    return attempt("label(churned) prediction").work


def test_class_metrics_match_scikit_learn_and_statsmodels():
    trained = churn().get(Trained)
    model, found = trained.model, churn().answer.metrics
    y = model.problem.y[model.rows]
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(y, model.decided))
    assert found["balanced_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(y, model.decided))
    assert found["roc_auc"] == pytest.approx(metrics.roc_auc_score(y, model.predicted[:, 1]))
    assert found["baseline_accuracy"] == (customers_frame().churned == "no").mean()
    interval = proportion_confint((y == model.decided).sum(), len(y), method="wilson")
    assert (trained.quality.score.low, trained.quality.score.high) == pytest.approx(interval, abs=1e-4)


def test_linear_regression_predicts_as_least_squares_on_the_other_folds_does():
    frame = noise(100, 3).assign(y=lambda each: each.x0 + each.x1**2)
    work = attempt("label(y) linearRegression", frame).work
    model, x = work.get(Trained).model, add_constant(frame.drop(columns="y"))
    expected = pd.concat(
        OLS(frame.y.drop(fold.test), x.drop(fold.test)).fit().predict(x.iloc[fold.test]) for fold in model.folds
    )
    assert np.allclose(model.decided, expected)
    assert work.answer.metrics["r2"] == pytest.approx(metrics.r2_score(frame.y, expected.sort_index()))
    assert work.answer.metrics["mae"] == pytest.approx(metrics.mean_absolute_error(frame.y, expected.sort_index()))


def test_the_bag_is_the_mean_of_the_predictors_that_were_scored():
    model = churn().get(Trained).model
    x = model.problem.x
    assert np.allclose(np.vstack([outputs(fold.predictor, x[fold.test]) for fold in model.folds]), model.predicted)
    mean = np.mean([outputs(fold.predictor, x) for fold in model.folds], axis=0)
    assert np.allclose(model.bag.predict(customers_frame()).probability_yes, mean[:, 1])


def test_new_rows_are_predicted_as_well_as_promised():
    bag, fresh = churn().get(Trained).model.bag, customers_frame(3000, seed=5)
    fresh.loc[:20, "region"] = "Atlantis"
    score = churn().get(Trained).quality.score
    assert score.low < (bag.predict(fresh[fresh.columns[::-1]]).prediction == fresh.churned).mean() < score.high
    with pytest.raises(UserError, match="needs age"):
        bag.predict(fresh.drop(columns="age"))


def test_the_estimator_holds_no_class_of_ours():
    packages = set()

    class Listing(pickle.Pickler):
        def reducer_override(self, part):
            packages.add((part if callable(part) and hasattr(part, "__name__") else type(part)).__module__)
            return NotImplemented

    Listing(io.BytesIO()).dump(churn().get(Trained).model.bag.estimator)
    assert {name.split(".")[0] for name in packages} - {"builtins", "collections", "copyreg", "numpy", "scipy"} == {
        "lightgbm",
        "sklearn",
    }


def test_the_numbers_do_not_depend_on_the_cores(monkeypatch):
    expected = churn().answer.metrics
    warm()
    monkeypatch.setattr("joblib.cpu_count", lambda: 7)
    assert answer("label(churned) prediction").metrics == expected


@pytest.mark.parametrize(
    "daw",
    [
        "label(churned) randomForestClassifier",
        "label(churned) logisticRegression",
        "label(churned) kNeighborsClassifier",
        "label(churned) adaBoostClassifier(trees: 20)",
        "label(churned) logisticRegressionForest(c: 1)",
        "label(churned) supportVectorTree",
        "label(spend) ridgeRegression",
        "label(spend) randomForestRegressor(trees: 10)",
        "label(spend) adaBoostRegressor(trees: 10)",
    ],
)
def test_a_named_model_learns_and_replays_from_its_settings(daw):
    first = attempt(daw)
    found = first.work.answer.metrics
    assert found.get("roc_auc", found.get("r2")) > 0.75
    assert first.work.get(Trained).step.options
    assert str(first.work.get(Trained).step) in str(first.sentence)
    assert answer(str(first.sentence)).metrics == found


def test_a_rare_outcome_is_told_by_catches_and_false_alarms():
    frame = noise(1500, 2).assign(y=lambda each: by_odds(1.5 * each.x0 - 4))
    work = attempt("label(y) logisticRegression", frame).work
    model = work.get(Trained).model
    (_, alarms), (missed, caught) = metrics.confusion_matrix(model.problem.y[model.rows], model.decided)
    assert f"catches {caught} of the {caught + missed} cases of y" in work.answer.headline
    assert f"{alarms} false alarms" in work.answer.headline
    assert caught > missed / 4


@pytest.mark.parametrize("model", ["prediction", "supportVectorTree"])
def test_a_class_of_one_row_and_missing_outcomes_are_handled(model):
    frame = noise(120, 2).assign(y=lambda each: np.where(each.x0 + each.x1 > 0, "up", "down").astype(object))
    frame.loc[0, "y"], frame.loc[1:5, "y"] = "odd", None
    work = attempt(f"label(y) {model} roc", frame).work
    assert "Left out 5 rows with no y" in said(work.answer)
    assert 'judge well: "odd"' in said(work.answer)
    assert "probability_odd" in work.get(Trained).model.bag.predict(frame)


def test_a_many_valued_category_is_learned():
    shop = np.random.default_rng(0).integers(0, 200, 3000)
    frame = noise(3000, 1).assign(shop=[f"s{each}" for each in shop], y=coin(3000, np.where(shop % 2, 0.85, 0.15)))
    assert answer("label(y) prediction", frame.rename(columns={"shop": "product"})).metrics["roc_auc"] > 0.8


def test_the_confused_classes_are_named():
    kinds = np.repeat(["ant", "bee", "cat", "dog"], [200, 200, 40, 40])
    frame = noise(480, 1) + pd.Series(kinds).map({"ant": 0, "bee": 3.3, "cat": 20, "dog": 20.5}).to_numpy()[:, None]
    found = answer("label(y) kNeighborsClassifier confusionMatrix", frame.assign(y=kinds))
    assert found.charts[0].title == '"cat" and "dog" are confused most'


def test_a_large_table_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(training, "MOST_CELLS", 100)
    frame = noise(5000, 2).assign(y=lambda each: each.x0 + each.x1)
    assert len(model_of("label(y) linearRegression", frame).rows) == 2000
    assert "a random 2,000 of the 5,000 rows" in said(answer("label(y) linearRegression", frame))
