import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_predict

from engine.analyses.models.prediction.training import Trained
from engine.core.errors import UserError
from tests.prediction.tables import by_odds, noise
from tests.samples import answer, attempt, customers_frame, said

CHURN = "label(churned) logisticRegression(c: 1)"


def run(daw, frame=None):
    """The answer, and the truth, decisions and outputs of the tested rows that are over 40 if it says `among`."""
    work = attempt(daw, frame).work
    model = work.get(Trained).model
    kept = customers_frame().age.to_numpy()[model.rows] > 40 if "among" in daw else slice(None)
    return work.answer, model.problem.y[model.rows][kept], model.decided[kept], model.predicted[kept]


@pytest.fixture(params=["", "among(age > 40)"])
def among(request):
    return request.param


def test_the_classification_report_matches_scikit_learn(among):
    found, y, decided, _ = run(f"label(plan) logisticRegression(c: 1) {among} classificationReport")
    expected = metrics.classification_report(y, decided, output_dict=True)
    rows = [list(expected[name].values()) for name in ("0", "1", "2", "macro avg", "weighted avg")]
    assert np.allclose(found.listings[0].frame[["Precision", "Recall", "F1", "Rows"]].to_numpy(float), rows)
    assert ["Basic", "Plus", "Premium"][np.argmin([row[2] for row in rows[:3]])] in found.headline
    assert ("over 40" in found.headline) == bool(among)


def test_precision_and_recall_match_scikit_learn(among):
    found, y, _, chances = run(f"{CHURN} {among} precisionRecall")
    assert found.value == pytest.approx(metrics.average_precision_score(y, chances[:, 1]))
    flagged = chances[:, 1] >= np.sort(chances[y == 1, 1])[::-1][int(np.ceil(0.9 * y.sum())) - 1]
    assert f"{100 * metrics.precision_score(y, flagged):.1f}".removesuffix(".0") + "% of those" in found.headline


def test_calibration_matches_scikit_learn(among):
    found, y, _, chances = run(f"{CHURN} {among} calibration")
    bands = found.charts[0].data
    real, given = calibration_curve(y, chances[:, 1], n_bins=len(bands), strategy="quantile")
    assert np.allclose(bands.Real, real)
    assert np.allclose(bands.Given, given)


def test_roc_and_confusion_honour_the_subject():
    found, y, decided, chances = run(f"{CHURN} among(age > 40) confusionMatrix roc")
    assert found.charts[0].data.Rows.tolist() == metrics.confusion_matrix(y, decided).ravel().tolist()
    assert f"ROC curve {metrics.roc_auc_score(y, chances[:, 1]):.2f}" in said(found)
    assert all("age is over 40" in chart.title for chart in found.charts)


@pytest.mark.parametrize("daw", [CHURN, "label(spend) linearRegression"])
def test_the_usual_reports_leave_the_models_own_headline(daw):
    found = answer(daw)
    assert found.charts
    assert found.headline.startswith("I built a model")


def test_chances_that_are_off_are_told_from_those_that_are_not():
    frame = noise(1500, 2).assign(y=lambda each: by_odds(2 * each.x0))
    assert "match what happened" in answer("label(y) logisticRegression(c: 1) calibration", frame).headline
    assert "can't all be taken" in answer("label(y) logisticRegression(c: 0.001) calibration", frame).headline


def test_residuals_are_the_truth_less_the_estimate(among):
    found, y, decided, _ = run(f"label(spend) linearRegression {among} residuals")
    assert np.allclose(found.charts[0].data.sort_values("Predicted").Residual, (y - decided)[np.argsort(decided)])
    assert f"within {metrics.median_absolute_error(y, decided):.2f}".rstrip("0") in said(found)


@pytest.mark.parametrize(
    ("outcome", "finding"),
    [
        (lambda x, error: x + error, "no clear lean"),
        (lambda x, error: x + error * np.exp(x / 2), "errors grow"),
        (lambda x, error: x + x**2 / 2 + error, "highest estimates run too low"),
    ],
)
def test_the_pattern_in_the_errors_is_named(outcome, finding):
    frame = noise(900, 1).assign(y=lambda each: outcome(each.x0, noise(900, 1, seed=3).x0 / 2))
    assert finding in answer("label(y) linearRegression residuals", frame).headline


def test_the_learning_curve_ends_where_scikit_learn_does_and_knows_when_rows_help():
    frame = noise(200, 40).assign(y=lambda each: each.sum(axis=1) + 3 * noise(200, 1, seed=3).x0)
    work = attempt("label(y) linearRegression learningCurve", frame).work
    splits = [(np.setdiff1d(range(200), fold.test), fold.test) for fold in work.get(Trained).model.folds]
    expected = cross_val_predict(LinearRegression(), frame.drop(columns="y"), frame.y, cv=splits)
    curve = work.answer.charts[0].data.set_index(["Judged on", "Rows learned from"]).Quality
    assert curve["Unseen rows"].index.tolist() == [20, 40, 80, 160]
    assert curve["Unseen rows", 160] == pytest.approx(metrics.root_mean_squared_error(frame.y, expected))
    assert curve["Its own rows", 20] < 1e-6
    assert "should still improve" in work.answer.headline
    plenty = noise(2000, 1).assign(y=lambda each: each.x0 + noise(2000, 1, seed=3).x0)
    assert "no clear gain" in answer("label(y) linearRegression learningCurve", plenty).headline


def test_the_default_model_has_a_learning_curve_even_by_time():
    found = answer("label(churned) splitByTime(signed_up) prediction learningCurve", customers_frame(80))
    assert found.charts[0].data["Rows learned from"].max() <= 40


def test_the_setting_that_matters_is_named():
    frame = noise(800, 1).assign(y=lambda each: np.sin(5 * each.x0))
    found = answer("label(y) decisionTree(depth: 9, minLeaf: 1) parameterPlot", frame)
    bars = found.charts[0].data.set_index("Setting").Quality
    assert found.headline == "The setting that matters most is depth."
    assert bars["depth: 2"] > 3 * bars["depth: 9 ✓"]


@pytest.mark.parametrize(
    ("daw", "reason"),
    [
        (f"{CHURN} residuals", "predicts classes"),
        ("label(spend) linearRegression calibration", "predicts amounts"),
        (f'{CHURN} among(churned = "yes") precisionRecall', "all have the same"),
        ("label(spend) linearRegression parameterPlot", "no settings"),
        (f'{CHURN} forFile("more.csv") learningCurve', "own tests"),
    ],
)
def test_a_report_that_does_not_apply_is_refused(daw, reason):
    with pytest.raises(UserError, match=reason):
        answer(daw)
