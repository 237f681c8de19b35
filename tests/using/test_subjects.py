import numpy as np
import pandas as pd
import pytest

from engine.analyses.models.bag import outputs
from engine.analyses.models.using.subject import UNTESTED, subject_of
from engine.core.errors import UserError
from engine.files.kinds import table_of
from tests.samples import attempt, customers, customers_frame, said
from tests.using.fitted import after, model_of


def chances():
    model = model_of()
    return pd.Series(model.predicted[:, 1], model.rows).sort_index()


def test_a_training_row_and_its_copies_go_to_the_fold_that_did_not_see_it():
    subject, model = subject_of(after("among(age > 40) quality")), model_of()
    assert subject.numbers.tolist() == (np.flatnonzero(customers_frame().age > 40) + 1).tolist()
    for place in (0, 7, len(subject) - 1):
        (fold,) = [fold for fold in model.folds if subject.numbers[place] - 1 in fold.test]
        assert subject.outputs[place] == pytest.approx(outputs(fold.predictor, subject.x[[place]])[0])
    places = np.array([5, 0, 5, 9])
    assert subject.predict(subject.frame.iloc[places], places) == pytest.approx(subject.outputs[places])


@pytest.mark.parametrize("steps", ["forRow(13)", 'forId("c000012")', 'among(customer_id = "C000012")'])
def test_one_row_by_number_or_id(steps):
    found = after(f"{steps} predictions").answer
    assert found.headline.startswith("For row 13 (customer_id C000012), the model predicts")
    assert found.value == ("yes" if chances()[12] >= 0.5 else "no")


def test_conditions_on_the_models_outputs_and_ranks_narrow_one_another():
    risky = chances()[(chances() > 0.6) & (customers_frame().plan == "Basic")]
    work = after('among(prediction = "yes" and probability > 0.6) among(plan = "Basic") forBottom(3) predictions')
    assert subject_of(work).numbers.tolist() == (risky.nsmallest(3).index + 1).tolist()


def test_rows_with_no_outcome_are_predicted_and_ranked_but_not_judged():
    frame = customers_frame(150)
    table = table_of(frame.assign(churned=frame.churned.mask(frame.index >= 140)))
    work = after("among(missing(churned)) rankRows", "label(churned) logisticRegression(c: 1)", table)
    assert sorted(work.answer.listings[0].frame["row"]) == list(range(141, 151))
    assert (subject_of(work).folds == UNTESTED).all()
    assert subject_of(after("quality", "label(churned) logisticRegression(c: 1)", table)).numbers.max() <= 140


def test_rows_that_were_only_learned_from_are_not_passed_off_as_tested():
    model = "label(churned) splitByTime(signed_up) logisticRegression(c: 1)"
    found, tested = after("predictions", model).answer, len(model_of(model).rows)
    assert len(found.listings[0].frame) == tested
    assert f"leaves out the table's {400 - tested} rows" in said(found)
    earliest = customers().frame.signed_up.argmin() + 1
    assert "learned from this row" in said(after(f"forRow({earliest}) predictions", model).answer)
    with pytest.raises(UserError, match="can't show how good"):
        after(f"forRow({earliest}) quality", model)


def test_typed_values_make_one_row_and_the_rest_is_typical():
    work = after('forValues(age = 300, plan = "plus" and signed_up = "2022-03-04") predictions')
    row = subject_of(work).frame.iloc[0]
    assert (row.age, row.plan, row.signed_up) == (300, "Plus", pd.Timestamp("2022-03-04"))
    assert row.support_calls == customers_frame().support_calls.median()
    assert "far outside" in said(work.answer)
    assert "support_calls 2" in said(work.answer)


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ("forRow(401)", "can't find row 401"),
        ('forId("nobody")', "can't find the id nobody"),
        ("among(age > 200)", "none where age is over 200"),
        ("among(agee > 2)", 'Did you mean "age"'),
        ("among(age)", "needs a condition"),
        ('among(prediction = "maybe")', "maybe"),
        ("forValues(age > 3)", "not one value"),
        ('forValues(churned = "yes")', "what the model predicts"),
        ('forTop(of: "perhaps")', "perhaps"),
        ('forFile("regions.csv")', "needs signed_up, plan, age"),
        ('forFile("none.csv")', "can't find a file"),
    ],
)
def test_what_cannot_be_picked_is_refused_in_words(steps, words):
    with pytest.raises(UserError, match=words):
        after(f"{steps} predictions")


def test_a_near_duplicate_follows_the_value_that_was_typed():
    frame = customers_frame().assign(age_in_months=lambda each: each.age * 12)
    work = attempt("label(churned) logisticRegression(c: 1) forValues(age = 75) predictions", frame).work
    assert subject_of(work).frame.age_in_months.tolist() == [75 * 12]
