import numpy as np
import pytest

from engine.core.errors import UserError
from tests.prediction.tables import coin, noise
from tests.samples import answer, attempt, said
from tests.whatif.known import ask, chance, people, perfect, starting_with


def price(rows):
    return 2 * rows.age + rows.pay + 50 * (rows.town == "Bath")


def risk(rows):
    return chance((rows.age - 50.5) / 10 + 2 * (rows.member == "yes") - 1)


def test_a_row_moves_by_what_its_own_fold_says():
    frame = people()
    work = perfect(frame, price, shifts=(0, 7))
    for row, shift in ((1, 0), (1200, 7)):
        found = ask(work, f"forRow({row}) whatIf(age = age + 5, pay = 40)")
        own = frame.iloc[row - 1]
        assert found.metrics["before"] == price(own) + shift
        assert found.metrics["after"] == price(own) + shift + 10 + 40 - own.pay
        assert f"pay were 40 instead of {own.pay}" in found.headline
        assert found.charts[0].data.Prediction.tolist() == [found.metrics["before"], found.metrics["after"]]


@pytest.mark.parametrize("change", ['member = "no"', 'member = "NO"', "member = false", "not member"])
def test_a_group_has_its_flips_expected_count_and_observed_gap(change):
    frame = people()
    found = ask(perfect(frame, risk), f"among(age > 30) whatIf({change})")
    group = frame[frame.age > 30]
    before, after = risk(group)[:, 1], risk(group.assign(member="no"))[:, 1]
    flips = ((before > 0.5) != (after > 0.5)).sum()
    assert found.metrics == pytest.approx({"before": before.mean(), "after": after.mean(), "flipped": flips})
    assert f'{flips} predictions flip to y "no"' in said(found)
    assert f"{round(after.sum())} instead of {round(before.sum())}" in said(found)
    assert f"{(before > 0.5)[group.member == 'no'].mean():.1%} for the {(group.member == 'no').sum()} rows" in said(
        found
    )
    assert said(found).count("not causes") == 1
    assert "guessing there" not in said(found)


def test_a_change_that_moves_nothing_flips_nothing_though_folds_differ_in_cutoff():
    found = ask(perfect(people(), risk, cutoffs=(0.2, 0.4)), "whatIf(pay = pay - 1)")
    assert found.metrics["flipped"] == 0
    assert "pay were 1 lower" in found.headline
    assert "would stay at" in found.headline


def test_of_many_classes_it_names_the_one_that_moves_most():
    def grade(rows):
        return np.eye(3)[np.digitize(rows.age, [30, 60])]

    frame = people()
    found = ask(perfect(frame, grade, ("early", "mid", "old")), "whatIf(age = 70)")
    assert 'chance of "old" would rise' in found.headline
    assert found.metrics["flipped"] == (frame.age < 60).sum()


def test_an_average_is_that_of_the_table_not_of_the_one_row():
    frame = people()
    found = ask(perfect(frame, price), "forRow(1) whatIf(age = mean(age))")
    assert found.metrics["after"] - found.metrics["before"] == pytest.approx(2 * (frame.age.mean() - frame.age[0]))


def test_it_warns_of_values_that_the_model_has_not_seen():
    frame = people()
    found = ask(perfect(frame, price), "whatIf(age = age * 1.1)")
    assert "age were 10% higher" in found.headline
    assert f"In {(frame.age * 1.1 > 79).sum()} rows the new age is outside what the model has seen (18 to 79)" in said(
        found
    )
    assert "seen 1 row where town is Deal" in said(
        ask(perfect(starting_with(frame, town="Deal"), price), 'forRow(2) whatIf(town = "Deal")')
    )


def test_it_warns_of_a_near_duplicate_left_behind_and_of_values_that_never_meet():
    frame = starting_with(people(), age=20, member="no")
    frame = frame.assign(months=frame.age * 12, member=frame.member.mask(frame.age < 35, "no"))
    work = perfect(frame, risk)
    assert "months says nearly the same as age" in said(ask(work, "forRow(1) whatIf(age = 60)"))
    assert "nearly the same" not in said(ask(work, "forRow(1) whatIf(age = 60, months = 720)"))
    assert "The new member never occurs with such a value of age" in said(ask(work, 'forRow(1) whatIf(member = "yes")'))


def test_it_says_when_there_is_nothing_to_change():
    found = ask(perfect(starting_with(people(), town="Ayr"), price), 'forRow(1) whatIf(town = "Ayr")')
    assert "town is already Ayr" in found.headline
    assert (
        "doesn't use plan"
        in answer('label(churned) ignore(plan) logisticRegression(c: 1) whatIf(plan = "Plus")').headline
    )


@pytest.mark.parametrize("change", ["", "age > 40", "age = 1, age = 2", "y = 3", 'town = "Oz"', "age = age / 0"])
def test_what_is_no_change_is_refused(change):
    with pytest.raises(UserError, match=r"[.?]$"):
        ask(perfect(people(), price), f"whatIf({change})" if change else "whatIf")


@pytest.mark.parametrize("daw", ["whatIf(x0 = 1)", "forRow(1) counterfactual", "modelRules"])
def test_a_model_of_noise_is_not_interpreted(daw):
    found = attempt(f"label(y) logisticRegression(c: 1) {daw}", noise(200, 3).assign(y=coin(200))).work.answer
    assert "no signal" in found.headline
    assert not found.charts


@pytest.mark.parametrize("steps", ["forRow(1) whatIf(age = 20)", "whatIf(age = 70)", "forRow(1) predictions"])
def test_a_cutoff_other_than_even_odds_is_said(steps):
    uneven = said(ask(perfect(people(), risk, cutoffs=(0.12, 0.12)), steps))
    assert 'The model predicts y "yes" from a chance of 12%, not 50%.' in uneven.replace("about ", "")
    assert "not 50%" not in said(ask(perfect(people(), risk), steps))
