import numpy as np
import pandas as pd
import pytest

from engine.core.errors import UserError
from tests.samples import answer, said
from tests.whatif.known import ask, chance, people, perfect, starting_with

ROW = {"age": 30, "pay": 20, "town": "Ayr", "member": "no"}


def either(rows):
    return chance(np.maximum(rows.age - 41.5, rows.pay - 76.5))


def test_it_finds_each_exact_threshold_smallest_first():
    found = ask(perfect(starting_with(people(), **ROW), either), "forRow(1) counterfactual")
    assert found.value == [{"age": 42}, {"pay": 77}]
    assert found.headline.startswith('With age 42 instead of 30, the model would predict y "yes" for row 1.')
    assert "I let age, pay, luck, town and member change" in said(found)


def test_its_buttons_hold_columns_fixed_until_no_way_is_left():
    work = perfect(starting_with(people(), **ROW), either)
    buttons = {each.question: each.daw for each in ask(work, "forRow(1) counterfactual").suggestions}
    found = ask(work, buttons["Keep age fixed"])
    assert found.value == [{"pay": 77}]
    assert "left age alone" in said(found)
    for daw in (buttons["Keep all of these fixed"], "forRow(1) counterfactual(fixed: [age, pay, luck, town, member])"):
        found = ask(work, daw)
        assert found.value == []
        assert found.headline.startswith("I found no plausible change")


def test_it_finds_changes_that_only_work_together():
    def both(rows):
        return chance(8 * ((rows.age >= 60) & (rows.pay >= 70)) - 4)

    def three(rows):
        return chance((rows.town == "Cork") * 1.0 + (rows.member == "yes") + (rows.age >= 50) - 2.5)

    frame = starting_with(people(), **ROW)
    assert ask(perfect(frame, both), "forRow(1) counterfactual").value == [{"age": 60, "pay": 70}]
    assert ask(perfect(frame, three), "forRow(1) counterfactual").value == [
        {"age": 50, "town": "Cork", "member": "yes"}
    ]


def test_near_duplicates_move_together_and_are_fixed_together():
    frame = starting_with(people(), **ROW)
    work = perfect(frame.assign(months=frame.age * 12), either)
    assert ask(work, "forRow(1) counterfactual").value[0] == {"age": 42, "months": 504}
    assert ask(work, "forRow(1) counterfactual(fixed: months)").value == [{"pay": 77}]


def test_it_offers_no_values_that_never_occur_together_and_no_date_or_gap():
    frame = starting_with(people(), **ROW | {"age": 20, "luck": np.nan})
    frame = frame.assign(
        member=frame.member.mask(frame.age < 35, "no"), joined=pd.date_range("2020-01-01", periods=len(frame))
    )
    found = ask(perfect(frame, lambda rows: chance(4 * (rows.member == "yes") - 2)), "forRow(1) counterfactual")
    assert found.value[0].keys() == {"age", "member"}
    assert "left luck and joined alone" in said(found)


def test_it_reaches_an_amount_from_either_side():
    work = perfect(starting_with(people(), **ROW), lambda rows: 10.0 * rows.age + 0.5)
    assert ask(work, "forRow(1) counterfactual(reach: 555)").value == [{"age": 56}]
    assert ask(work, "forRow(1) counterfactual(reach: 255)").value == [{"age": 25}]
    assert "The closest was age 79 instead of 30" in said(ask(work, "forRow(1) counterfactual(reach: 5000)"))
    assert "I aimed for" in said(ask(work, "forRow(1) counterfactual"))


def test_it_reaches_a_named_class_or_any_other():
    frame = starting_with(people(), **ROW)
    work = perfect(frame, lambda rows: np.eye(3)[np.digitize(rows.age, [25, 60])], ("early", "mid", "old"))
    assert ask(work, "forRow(1) counterfactual").value == [{"age": 24}]
    assert ask(work, 'forRow(1) counterfactual(reach: "OLD")').value == [{"age": 60}]
    assert ask(work, 'forRow(1) counterfactual(reach: "mid")').headline.startswith("Nothing needs to change")
    for daw in ('forRow(1) counterfactual(reach: "ancient")', "counterfactual"):
        with pytest.raises(UserError):
            ask(work, daw)


@pytest.mark.parametrize("seed", range(5))
def test_every_way_flips_with_real_values_and_needs_each_of_its_changes(seed):
    frame, weights = people(600, seed), np.random.default_rng(seed).normal(size=4)

    def formula(rows):
        parts = [(rows.age - 49) / 18, (rows.pay - 55) / 26, rows.luck, (rows.town == "Bath") - 0.3]
        return chance(weights @ np.array(parts, float))

    def says(row):
        return formula(row)[0, 1] >= 0.3

    row = frame.head(1)
    ways = ask(perfect(frame, formula, cutoffs=(0.3, 0.4)), "forRow(1) counterfactual").value
    assert ways
    for way in ways:
        assert says(row.assign(**way)) != says(row)
        for name, value in way.items():
            assert value in set(frame[name])
            assert says(row.assign(**way | {name: row[name]})) == says(row)


def test_what_if_confirms_a_way_found_on_a_fitted_model():
    found = answer("label(churned) prediction forTop counterfactual")
    changes = ", ".join(f"{name} = {value!r}".replace("'", '"') for name, value in found.value[0].items())
    assert answer(f"label(churned) prediction forTop whatIf({changes})").metrics == pytest.approx(
        found.metrics | {"flipped": 1}
    )
