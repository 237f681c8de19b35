import pytest

from engine.analyses.models.using.subject import subject_of
from engine.core.errors import UserError
from tests.explanations.fitted import asked, fitted, shop
from tests.prediction.tables import noise
from tests.samples import answer, said

SUBJECTS = ["forRow(8)", "forTop", "among(calls > 1)", 'forFile("new.csv") forRow(2)', "forValues(calls = 2)"]


@pytest.mark.parametrize("subject", SUBJECTS)
def test_a_waterfall_goes_from_the_average_to_the_prediction(subject):
    found = asked("left", f"{subject} explainRow")
    base, prediction = found.metrics["base"], found.metrics["prediction"]
    assert base + sum(found.importances.values()) == pytest.approx(prediction)
    assert base == pytest.approx(subject_of(fitted("left")).outputs[:, 1].mean(), abs=0.02)
    *steps, end = found.charts[0].data.Amount
    assert sum(steps) == pytest.approx(end) == pytest.approx(prediction)
    assert said(found).count("not causes") == 1


def test_the_prediction_explained_is_the_out_of_fold_one():
    everyone = subject_of(fitted("left"))
    assert asked("left", "forRow(8) explainRow").metrics["prediction"] == everyone.outputs[7, 1]


def test_a_linear_models_contribution_is_its_slope_times_the_distance_from_the_mean():
    frame = shop(400)
    row = frame.down.idxmax()
    found = asked("line", f"forRow({row + 1}) explainRow").importances
    assert found["down"] == pytest.approx(-2 * (frame.down[row] - frame.down.mean()), rel=0.25)


@pytest.mark.parametrize("method", ["shap", "lime", "medley"])
def test_each_method_names_the_planted_reason_in_the_tables_own_words(method):
    found = asked("odds", f'forValues(calls = 1.5, height = 1.8, inches = 0.7) explainRow("{method}")')
    assert "Pushing it up: calls 1.5 (+" in said(found)
    assert "Pushing it down: height 1.8 (with inches) (-" in said(found)
    assert ("local_fit" in found.metrics) == ("stand-in captures" in said(found)) == (method == "lime")


def test_lime_explains_a_row_with_a_gap_the_same_way_twice():
    first, second = (asked("odds", 'forRow(1) explainRow("lime")') for _ in range(2))
    assert first.importances == second.importances
    assert first.metrics["local_fit"] > 0
    assert "too little to rely on" in said(first)


def test_of_three_classes_the_predicted_one_is_explained():
    frame = noise(300, 3).assign(size=lambda each: (each.x0 + each.pop("x2") / 2).map(_size))
    found = answer("label(size) logisticRegression(c: 1) forValues(x0 = -2) explainRow", frame)
    assert 'chance of "small"' in found.headline
    assert found.importances["x0"] > 0.4


def _size(value):
    return "small" if value < -0.5 else "middling" if value < 0.5 else "large"


def test_a_row_among_hundreds_of_columns_still_adds_up():
    frame = noise(150, 120).assign(y=lambda each: 5 * each.x7 + each.x9)
    found = answer(f"label(y) ridgeRegression(alpha: 1) forRow({frame.x7.idxmax() + 1}) explainRow", frame)
    assert max(found.importances, key=found.importances.get) == "x7"
    assert found.metrics["base"] == pytest.approx(frame.y.mean(), abs=1)


@pytest.mark.parametrize(
    ("steps", "complaint"),
    [("explainRow", "which row"), ('among(calls > 1) explainRow("lime")', "one row at a time")],
)
def test_it_asks_for_a_row(steps, complaint):
    with pytest.raises(UserError, match=complaint):
        asked("left", steps)


def test_a_model_without_signal_says_so():
    assert "no signal" in said(asked("noise", "forRow(1) explainRow"))
