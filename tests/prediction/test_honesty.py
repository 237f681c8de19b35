"""Nothing may make a score look better than the model is."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.analyses.models.boosting import PATIENCE, best_round
from engine.analyses.models.leakage import leaking_columns
from engine.analyses.models.problem import pose
from engine.analyses.models.splits import copies, random_splits, time_splits
from engine.core.errors import UserError
from engine.files.kinds import table_of
from tests.prediction.tables import by_odds, coin, model_of, noise
from tests.samples import answer, customers_frame, said


def test_noise_has_no_signal_and_no_drivers():
    found = answer("label(y) prediction featureImportance", noise(300, 6).assign(y=coin(300)))
    assert "no signal" in found.headline
    assert not any(found.importances.values())
    assert not found.charts


def test_selection_among_many_noise_columns_does_not_inflate_the_score():
    found = answer("label(y) selectKBest(k: 10) logisticRegression", noise(150, 600).assign(y=coin(150)))
    assert found.metrics["roc_auc"] < 0.63


def test_repeated_rows_do_not_inflate_the_score():
    found = answer("label(y) prediction", pd.concat([noise(200, 4).assign(y=coin(200))] * 4))
    assert found.metrics["roc_auc"] < 0.6
    assert "600 rows have the same inputs" in said(found)


def test_rows_alike_by_chance_are_not_copies():
    frame = customers_frame(2000)[["region", "plan", "churned"]]
    assert len(set(copies(table_of(frame), "churned", ["region", "plan"]))) == 2000


@pytest.mark.parametrize("seed", range(5))
def test_every_row_is_tested_once_and_apart_from_its_copies(seed):
    random = np.random.default_rng(seed)
    groups = pd.factorize(random.integers(0, 60, 200))[0]
    splits = random_splits(groups % 3, groups, seed)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(200))
    assert not any(set(groups[split.train]) & set(groups[split.test]) for split in splits)


def test_a_split_by_time_learns_from_the_past_only():
    dates = customers_frame().signed_up.mask(lambda each: each.index % 40 == 0)
    splits = time_splits(dates, np.arange(len(dates)))
    assert len(splits) == 5
    assert all(dates[split.train].max() < dates[split.test].min() for split in splits)


def test_a_trend_that_looks_predictable_is_not_when_split_by_time():
    frame = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=300), "y": noise(300, 1).x0.cumsum()})
    errors = [answer(f"label(y) {split} prediction", frame).metrics["mae"] for split in ("", "splitByTime(day)")]
    assert errors[1] > 2 * errors[0]


def test_a_folds_own_outcomes_cannot_change_its_predictions_through_stopping_or_weights(monkeypatch):
    from engine.analyses.models.blending import blend
    from engine.analyses.models.fitting import folds_of, steadily
    from engine.analyses.models.portfolio import fit_portfolio
    from engine.analyses.preparation.recipe import Recipe

    frame = noise(300, 3)
    problem = pose(table_of(frame.assign(y=by_odds(2 * frame.x0))), "y", list(frame), classify=True, seed=0)
    folds = folds_of(problem, Recipe())
    first = len(folds[0].test)
    with steadily():
        members = fit_portfolio(folds)
        honest = blend(folds, members).predicted
        flipped = replace(problem, y=np.where(np.isin(np.arange(300), folds[0].test), 1 - problem.y, problem.y))
        for fold in folds:
            monkeypatch.setattr(fold, "problem", flipped)
        tampered = blend(folds, [fit_portfolio(folds)[0], *members[1:]]).predicted
    assert np.array_equal(honest[:first], tampered[:first])
    assert not np.array_equal(honest[first:], tampered[first:])


def test_stopping_takes_the_first_stall():
    assert best_round(np.r_[3, 2, 1, np.full(PATIENCE, 2), 0]) == 2
    assert best_round(np.arange(50.0)[::-1]) is None


@pytest.mark.parametrize("step", ["outliersRemove", "removeMissingValues", 'missingValuesHandle(action: "drop")'])
def test_rows_left_out_of_learning_are_still_tested(step):
    assert len(model_of(f"label(spend) {step} linearRegression").rows) == 400


def test_leaks_of_every_kind_are_found_and_a_strong_column_is_not():
    frame = noise(600, 1).assign(y=coin(600))
    left = frame.y == "yes"
    frame = frame.assign(
        code=np.where(left, "a", "b"),
        amount=left * 10 + frame.x0,
        closed=pd.Series(pd.date_range("2024-01-01", periods=600)).where(left),
        strong=np.where(left ^ (frame.index % 20 == 0), "a", "b"),
    )
    problem = pose(table_of(frame), "y", list(frame.drop(columns="y")), classify=True, seed=0)
    assert leaking_columns(problem) == ["code", "amount", "closed"]


def test_a_rescaled_amount_gives_itself_away():
    frame = noise(300, 2).assign(y=lambda each: each.x0 + each.x1 / 4, gross=lambda each: np.exp(each.y))
    assert leaking_columns(pose(table_of(frame), "y", ["x0", "x1", "gross"], classify=False, seed=0)) == ["gross"]


def test_the_button_puts_a_leaking_column_back():
    frame = customers_frame().assign(status=lambda each: each.churned.map({"yes": "gone", "no": "here"}))
    found = answer("label(churned) ignore(months) logisticRegression featureImportance", frame)
    assert "status gives churned away" in said(found)
    assert "status" not in found.importances
    back = answer(next(each.daw for each in found.suggestions if each.question == "Put status back"), frame)
    assert back.headline.startswith("status")
    assert "months" not in back.importances


@pytest.mark.parametrize(
    ("daw", "reason"),
    [
        ("label(country) prediction", "always UK"),
        ('filter(churned = "yes") label(churned) prediction', "always yes where"),
        ("filter(age > 200) label(churned) prediction", "0 rows"),
        ("label(customer_id) prediction", "identifier"),
        ("label(plan) regression", "holds categories"),
        ("label(spend) classification", "too many"),
        ("label(spend) regression roc", "predicts amounts"),
        ("label(spend) userFeatureSelection(columns: [country]) prediction", "column"),
        ("prediction", "which column"),
    ],
)
def test_what_cannot_be_learned_is_refused(daw, reason):
    with pytest.raises(UserError, match=reason):
        answer(daw, customers_frame().assign(country="UK"))


def test_a_column_that_was_left_out_does_not_make_look_alikes_into_copies():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"day": random.integers(0, 40, 3000), "device": random.integers(0, 4, 3000)})
    frame = frame.assign(y=coin(3000, 0.1), revenue=lambda each: (each.y == "yes") * random.random(3000))
    assert len(set(copies(table_of(frame), "y", ["day", "device"]))) == 3000


def test_one_small_group_with_a_high_risk_is_a_signal():
    product = np.random.default_rng(0).choice(list("ABCDEFGHIJKLMNOPQRST"), 6000)
    frame = pd.DataFrame({"product": product, "y": coin(6000, np.where(product == "E", 0.16, 0.045))})
    found = answer("label(y) logisticRegression(c: 1) featureImportance", frame)
    assert "for E" in found.notes[0]
