import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import f_classif

from engine.analyses.preparation import scores
from engine.analyses.preparation.recipe import input_columns
from engine.core.errors import UserError
from engine.files.kinds import table_of
from tests.preparation.steps import attempt
from tests.samples import answer, said


def noise(rows=300, columns=8):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, columns))).add_prefix("x")


def kept(daw, frame):
    return input_columns(attempt(daw, frame).work)


def test_lasso_keeps_the_planted_columns_with_their_weights():
    frame = noise(columns=9)
    frame["y"] = 3 * frame.x1 - 2 * frame.x4 + frame.pop("x8")
    bars = answer("label(y) lasso", frame).charts[0].data
    assert list(bars.Column) == ["x1", "x4"]
    assert list(bars.Weight) == pytest.approx([3 / 14**0.5, 2 / 14**0.5], abs=0.1)


def test_lasso_says_so_when_nothing_helps():
    assert "no columns" in answer("label(x0) lasso", noise()).headline


def test_k_best_ranks_as_the_f_test_does():
    frame = noise()
    outcome = np.where(frame.x2 + frame.x5 / 2 > 0, "a", "b")
    reference = frame.columns[np.argsort(-f_classif(frame, outcome)[0])]
    assert list(scores.explained(table_of(frame.assign(y=outcome)), frame.columns, "y", 0).index) == list(reference)
    assert "selectKBest(k: 4)" in str(attempt("label(y) selectKBest", frame.assign(y=outcome)).sentence)


def test_laplace_keeps_the_columns_that_carry_the_groups():
    frame = noise()
    frame[["x2", "x6"]] += 12 * (frame.index.to_numpy() % 3)[:, None]
    assert kept("laplace(k: 2)", frame) == ["x2", "x6"]


def test_variance_threshold_ignores_units():
    frame = noise(columns=1).assign(tiny=lambda each: each.x0**2 * 1e-9, stuck=[1e6] * 3 + [5] * 297)
    assert kept("varianceThreshold", frame) == ["x0", "tiny"]


def test_one_of_a_correlated_pair_is_kept():
    frame = noise(columns=3).assign(echo=lambda each: each.x0 / 10 - each.x1)
    assert kept("correlatedFeaturesRemove", frame) == ["x0", "x1", "x2"]
    assert "echo (like x1)" in said(attempt("correlatedFeaturesRemove", frame).work.answer)


def test_the_person_is_offered_every_input_ticked():
    question = attempt("label(churned) ignore(age) userFeatureSelection", recommended=False).question
    assert question.several
    assert question.recommended == ("signed_up", "region", "plan", "income", "spend", "support_calls", "months")


def test_an_identifier_cannot_be_chosen():
    with pytest.raises(UserError, match="customer_id"):
        answer("label(churned) userFeatureSelection(columns: [customer_id, age]) prediction")
