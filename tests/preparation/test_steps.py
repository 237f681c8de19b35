import numpy as np
import pandas as pd
import pytest

from engine.analyses.preparation.matrix import prepare
from engine.analyses.preparation.recipe import appended_label, input_columns
from engine.core.errors import UserError
from engine.daw.executor import Paused
from tests.preparation.steps import attempt
from tests.samples import answer, customers_frame, said


def with_gaps(share, rows=200):
    frame = customers_frame(rows).drop(columns="income")
    return frame.assign(age=frame.age.mask(frame.index < share * rows))


def prepared(daw, frame=None):
    return prepare(attempt(daw, frame).work)


def test_inputs_are_never_the_label_or_an_identifier():
    work = attempt("label(churned) ignore(age, months) labelRemove").work
    assert input_columns(work) == ["signed_up", "region", "plan", "income", "spend", "support_calls"]
    assert appended_label(work) is None
    assert appended_label(attempt("label(churned) labelRemove labelAppend").work) == "churned"


def test_categories_join_the_matrix_only_when_encoded_or_alone():
    assert prepared("scaling")[1].columns == ["age", "income", "spend", "support_calls", "months"]
    assert prepared("userFeatureSelection(columns: [plan])")[1].columns == ["plan"]
    found = prepared("label(churned) oneHotEncode")[1]
    premium = found.matrix[:, found.levels.index("Premium")]
    assert found.sources[found.levels.index("Premium")] == "plan"
    assert (premium == (customers_frame().plan == "Premium")).all()


def test_scalings_match_their_formulas():
    age = customers_frame().age
    assert np.allclose(prepared("standardization")[1].matrix[:, 0], (age - age.mean()) / age.std(ddof=0))
    assert np.allclose(prepared("normalization")[1].matrix[:, 0], (age - age.min()) / (age.max() - age.min()))


@pytest.mark.parametrize(("share", "rows", "word"), [(0.04, 192, "Left out 8 rows"), (0.08, 200, "Filled")])
def test_few_gaps_are_dropped_and_more_are_filled(share, rows, word):
    work, found = prepared("missingValuesHandle", with_gaps(share))
    assert len(found.matrix) == len(found.index) == rows
    assert np.isfinite(found.matrix).all()
    assert word in said(work.answer)


def test_many_gaps_are_asked_about():
    asked = attempt("missingValuesHandle", with_gaps(0.12), recommended=False)
    assert "12% of rows (24 of 200)" in asked.question.text
    assert (
        str(attempt("missingValuesHandle", with_gaps(0.12)).sentence.steps[0]) == 'missingValuesHandle(action: "fill")'
    )
    assert len(attempt('missingValuesHandle(action: "drop")', with_gaps(0.12)).work.table) == 176


@pytest.mark.parametrize("before", ["ignore(age)", "userFeatureSelection(columns: [spend])", "label(age)"])
def test_gaps_outside_the_inputs_are_not_asked_about(before):
    assert not isinstance(attempt(f"{before} missingValuesHandle", with_gaps(0.3), recommended=False), Paused)


def test_a_mostly_empty_column_is_kept_for_models_only():
    frame = customers_frame(300).drop(columns="income")
    complained = (frame.churned == "yes") & (frame.index % 5 > 0)
    frame["refund"] = pd.Series(np.arange(300.0) % 17).where(complained)
    assert "refund" not in prepared("missingValuesHandle", frame)[1].columns
    importances = answer("label(churned) logisticRegression featureImportance", frame).importances
    assert max(importances, key=importances.get) == "refund"


def test_estimated_gaps_follow_the_other_columns():
    x = np.arange(100.0)
    frame = pd.DataFrame({"x": x, "y": np.where(x == 95, np.nan, 2 * x)})
    assert prepared("fillMissingValues", frame)[1].matrix[95, 1] == pytest.approx(190, abs=1)


def test_a_many_valued_category_is_asked_about_and_an_identifier_is_not():
    frame = customers_frame(200).assign(street=[f"s{row % 130}" for row in range(200)])
    question = attempt("removeFeatures", frame, recommended=False).question
    assert "street" in question.text
    assert "customer_id" not in question.text
    assert "street" not in input_columns(attempt("removeFeatures", frame).work)
    assert "street" in input_columns(attempt("removeFeatures(drop: [])", frame).work)
    assert "customer_id" in said(attempt("ignore(street) removeFeatures", frame, recommended=False).work.answer)


def test_outliers_are_counted_and_left_out():
    frame = pd.DataFrame({"x": [*range(1, 99), 900, -900], "y": range(100)})
    work = attempt("outliersRemove", frame).work
    assert "2% of rows are outliers" in said(work.answer)
    assert work.table.frame.x.abs().max() == 98


def test_a_filter_cannot_come_between_leaving_rows_out_and_a_model():
    with pytest.raises(UserError, match="Put filters"):
        answer("label(churned) outliersRemove filter(age > 30) logisticRegression")


def test_a_constant_goes_and_a_flag_with_gaps_stays():
    frame = customers_frame(50).assign(country="UK", flagged=["x", None] * 25)
    inputs = input_columns(attempt("zeroVarianceRemoval", frame).work)
    assert "country" not in inputs
    assert "flagged" in inputs
