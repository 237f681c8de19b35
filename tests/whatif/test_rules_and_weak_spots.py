from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.analyses.explanations.whatif.bands import bands_of
from engine.core.errors import UserError
from engine.files.kinds import table_of
from tests.samples import said
from tests.whatif.known import ask, chance, people, perfect, work_with


def older(rows):
    return chance(rows.age - 49.5)


def with_errors(frame, rates, seed):
    wrong = np.random.default_rng(seed).random(len(frame)) < rates
    return frame.assign(y=np.where((frame.age > 49) ^ wrong, "yes", "no"))


def test_planted_rules_are_recovered():
    frame = people(2000).assign(calls=np.random.default_rng(1).integers(0, 10, 2000))
    planted = lambda rows: ((rows.calls >= 7) & (rows.town == "Bath")) | ((rows.member == "yes") & (rows.calls <= 1))  # noqa: E731
    found = ask(perfect(frame, lambda rows: chance(8 * planted(rows) - 4)), "modelRules")
    rules = [
        set(note.split(": if ")[1].split(', then it predicts y "yes"')[0].split(" and ")) for note in found.notes[:2]
    ]
    assert {"calls is at least 7", "town is Bath"} in rules
    assert {"calls is at most 1", "member is yes"} in rules
    assert found.notes[2].startswith('Rule 3: otherwise, it predicts y "no"')
    assert found.metrics["fidelity"] == 1
    assert found.charts[0].data.Figure.iloc[-1] == pytest.approx(1 - planted(frame).mean(), abs=0.03)


def test_rules_for_amounts_and_for_many_classes():
    found = ask(
        perfect(people(), lambda rows: 100.0 * (rows.town == "Cork") + 30 * (rows.member == "yes")), "modelRules"
    )
    assert "if town is Cork and member is yes, then y is about 130" in said(found)
    assert found.metrics["fidelity"] == 1
    work = perfect(people(), lambda rows: np.eye(3)[np.digitize(rows.age, [30, 60])], ("early", "mid", "old"))
    assert ask(work, "modelRules").metrics["fidelity"] > 0.95


def test_fidelity_is_not_flattered_by_the_rows_that_the_rules_came_from():
    frame = people(300)
    found = ask(perfect(frame, lambda rows: chance(np.sin(1e4 * rows.luck + rows.pay**2))), "modelRules")
    assert "only loosely" in found.headline
    assert found.metrics["fidelity"] < 0.6


def test_a_planted_weak_spot_is_named_with_its_true_counts():
    frame = people(3000)
    weak = (frame.town == "Cork") & (frame.member == "yes")
    frame = with_errors(frame, np.where(weak, 0.35, 0.05), seed=1)
    found = ask(work_with(frame, older), "weakSpots")
    wrong = (frame.y == "yes") != (frame.age > 49)
    assert [set(words.split(" and ")) for words in found.value] == [{"town is Cork", "member is yes"}]
    assert f"wrong on {wrong[weak].sum()} of {weak.sum()} rows" in found.headline


def test_a_weak_spot_of_an_amount_has_its_direction_and_may_be_a_gap():
    frame = people()
    frame["luck"] = frame.luck.mask(frame.index % 8 == 0)
    frame["y"] = frame.age + np.random.default_rng(0).normal(size=len(frame)) + 5 * frame.luck.isna()
    found = ask(work_with(frame, lambda rows: rows.age), "weakSpots")
    assert found.value == pytest.approx({"luck is empty": (frame.y - frame.age)[frame.luck.isna()].abs().mean()})
    assert "too low" in found.headline


@pytest.mark.parametrize("copies", [1, 6])
def test_errors_by_pure_chance_give_no_weak_spot(copies):
    for seed in range(10):
        frame = people(600 // copies, seed)
        skewed = frame.assign(y=frame.age + np.random.default_rng(seed + 99).lognormal(sigma=1.5, size=len(frame)))
        for table, formula in ((with_errors(frame, 0.2, seed + 99), older), (skewed, lambda rows: rows.age)):
            work = work_with(pd.concat([table] * copies, ignore_index=True), formula)
            assert "none stands out" in ask(work, "weakSpots").headline


@pytest.mark.parametrize("daw", ["forRow(1) weakSpots", "among(age = 20) modelRules"])
def test_too_few_rows_are_refused(daw):
    with pytest.raises(UserError, match="Ask about more rows"):
        ask(perfect(people(), older), daw)


@pytest.mark.parametrize(
    ("cells", "held", "words"),
    [
        ([1, 2, 3, 4], [0, 1, 1, 0, 0], "x is $2 to $3"),
        ([1, 2, 3, 4], [1, 1, 0, 0, 1], "x is at most $2"),
        ([-2, -1, 0, 1], [1, 1, 0, 0, 0], "x is under $0"),
        ([0.5, 1.5, 2.5, np.nan], [0, 1, 1, 1], "x is at least $1.50 (or empty)"),
        ([0.5, 1.5, 2.5, np.nan], [0, 1, 0, 0], "x is $1.50 to under $2.50"),
        (["a", "a", "b", "c"], [0, 1, 1, 1, 1], "x is not a"),
        (["a", "a", "b", None], [0, 1, 1, 1], "x is b or empty"),
        (pd.to_datetime(["2024-01-01", "2024-03-01"]).tolist(), [1, 0, 0], "x is before 2024-03-01"),
    ],
)
def test_bands_in_words(cells, held, words):
    table = replace(table_of(pd.DataFrame({"x": cells * 20})), units={"x": "$"})
    assert bands_of(table, ["x"], 10)[0].words(np.array(held, bool)) == words
