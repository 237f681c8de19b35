import numpy as np
import pytest
from sklearn import metrics

from engine.analyses.models.prediction.training import Trained
from engine.core.errors import UserError
from engine.files.kinds import table_of
from tests.prediction.tables import by_odds, coin, noise
from tests.samples import answer, attempt, customers_frame, said

MODES = ["batch", "mini-batch", "online"]


def updated(mode, old, *new, before=""):
    files = {f"new{at}.csv": table_of(frame) for at, frame in enumerate(new)}
    names = ", ".join(f'"{name}"' for name in files)
    work = attempt(f'{before} label(y) onlineModel("{mode}", updates: [{names}])', old, files).work
    return work.get(Trained).model, work.answer


@pytest.mark.parametrize("mode", MODES)
def test_an_update_learns_a_changed_world_and_says_what_it_cost(mode):
    old = noise(300, 2).assign(y=lambda each: by_odds(3 * each.x0))
    new = noise(600, 2, seed=2).assign(y=lambda each: by_odds(3 * each.x1, seed=3))
    model, found = updated(mode, old, new)
    (update,) = model.study["updates"]
    assert update["new"]["before"] < 0.6 < 0.7 < update["new"]["after"]
    assert (update["new"]["trend"], update["old"]["trend"]) == (1, -1)
    rows = model.rows >= 300
    assert update["new"]["after"] == metrics.accuracy_score(model.problem.y[model.rows[rows]], model.decided[rows])
    assert "clearly better on the rows of new0.csv" in found.charts[0].title
    assert (model.bag.predict(new).prediction == new.y).mean() > 0.7


@pytest.mark.parametrize("mode", MODES)
def test_the_score_after_an_update_is_on_rows_not_learned_from(mode):
    # With as many columns as rows, a model scored on what it had learned would be nearly always right.
    model, _ = updated(mode, noise(40, 100).assign(y=coin(40)), noise(120, 100, seed=2).assign(y=coin(120, seed=3)))
    assert model.study["updates"][0]["new"]["after"] < 0.63


@pytest.mark.parametrize("mode", MODES)
def test_amounts_are_updated_file_after_file(mode):
    old, *new = (
        noise(200, 2, seed).assign(y=lambda each, at=seed: 1_000 + 100 * each.x0 + 50 * at) for seed in range(3)
    )
    updates = updated(mode, old, *new)[0].study["updates"]
    assert [(each["new"]["rows"], each["old"]["rows"]) for each in updates] == [(200, 200), (200, 400)]
    assert updates[0]["new"]["before"] == pytest.approx(50, abs=5)
    assert all(each["new"]["after"] < 0.8 * each["new"]["before"] for each in updates)


def test_a_new_class_and_a_filter_reach_the_new_file():
    old = noise(200, 2).assign(y=lambda each: np.where(each.x0 > 0, "up", "down"))
    new = noise(300, 2, seed=2).assign(y=lambda each: np.where(each.x0 > 0, "up", "side"))
    model, _ = updated("online", old, new[new.columns[::-1]], before="filter(x1 > 0)")
    assert model.study["updates"][0]["new"]["rows"] == (new.x1 > 0).sum()
    assert model.problem.table.frame.index[-1] == 200 + new.index[new.x1 > 0][-1]
    assert "side" in set(model.bag.predict(new).prediction)


def test_one_new_row_is_no_evidence():
    old = noise(100, 2).assign(y=lambda each: each.x0 + each.x1)
    assert "not clearly different" in said(updated("online", old, noise(1, 2, seed=4).assign(y=3.5))[1])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda frame: frame.drop(columns="age"), "I need age"),
        (lambda frame: frame.drop(columns="churned"), "I need churned"),
        (lambda frame: frame.assign(age=["old", "young"] * 25), "another kind of value in age"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(change, reason):
    with pytest.raises(UserError, match=reason):
        answer(
            'label(churned) onlineModel(updates: "a.csv")', files={"a.csv": table_of(change(customers_frame(50, 1)))}
        )
