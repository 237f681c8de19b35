"""Queries across a thread's tables, and columns turned into rows. No total is ever multiplied."""

import pandas as pd
import pytest

from engine.core.errors import UserError
from engine.daw.work import NewVersion
from engine.files.kinds import table_of
from tests.samples import answer, attempt, said

ORDERS = pd.DataFrame(
    {
        "region": ["North", "North", "North", "south ", "West", None],
        "day": pd.to_datetime(["2026-01-01", "2026-01-31", "2026-02-10", "2026-02-28", "2026-02-01", "2026-02-01"]),
        "amount": [10.5, 20, 30, 40, 50, 60],
    }
)
FRAMES = {
    "Orders": ORDERS,
    "Targets": pd.DataFrame({"Region": ["North", "South", "East"], "boss": ["A", "A", "B"], "target": [100.5, 30, 70]}),
    "Budget": pd.DataFrame(
        {
            "region": ["North", "North", "West", "West"],
            "month": pd.to_datetime(["2026-01-01", "2026-02-01"] * 2),
            "amount": [25.5, 35, 5, 45],
        }
    ),
}


def asked(daw, start="Orders"):
    return answer(daw, FRAMES[start], {name: table_of(frame) for name, frame in FRAMES.items()})


def test_a_lookup_matches_loosely_and_says_what_did_not_match():
    found = asked('lookup("Targets") groupBy(boss) sum(amount)')
    assert found.value == {"A": 100.5}
    assert "2 rows had no match in Targets, such as those for West" in said(found)


def test_a_looked_up_amount_is_totalled_once():
    assert asked('lookup("Targets") sum(target)').value == 130.5
    assert asked('lookup("Targets") groupBy(boss) rate(amount, target)').value == {"A": pytest.approx(100.5 / 130.5)}
    assert asked('lookup("Targets") derive("half", target / 2) sum(half)').value == 65.25
    assert asked('lookup("Targets") sum(target, where: day = "2026-02")').value == 130.5
    assert asked('lookup("Targets") sum(amount * target)').value == 60.5 * 100.5 + 40 * 30


def test_our_own_amount_is_totalled_once_when_their_rows_repeat():
    found = asked('lookup("Orders") sum(target) sum(amount)', start="Targets")
    assert list(found.value.values()) == [200.5, 100.5]


def test_repeats_on_both_sides_are_refused():
    with pytest.raises(UserError, match="would multiply"):
        asked('lookup("Budget", on: region) count')


def test_rows_with_and_without_a_match():
    assert asked('missingFrom("Orders") values(Region)', start="Targets").value == ["East"]
    assert asked('foundIn("Targets") count').value == 4
    assert asked('missingFrom("Targets") sum(amount)').value == 50


def test_none_of_it_changes_the_threads_table():
    files = {name: table_of(frame) for name, frame in FRAMES.items()}
    for daw in ('lookup("Targets") count', 'append("Budget") count', 'from("Budget") count'):
        assert attempt(daw, ORDERS, files).work.find(NewVersion) is None


def test_appended_rows_know_their_table():
    assert asked('append("Budget") groupBy(source) sum(amount)').value == {"this table": 210.5, "Budget": 110.5}


def test_against_totals_each_side_first_under_the_same_filter():
    found = asked('filter(day = "2026-02") groupBy(region) sum(amount) against("Budget")')
    assert found.value == {"North": -5, "West": 5}
    assert "Budget has nothing for south" in said(found)
    assert asked('groupBy(month(day)) sum(amount) against("Budget")').value == {"2026-01": 0, "2026-02": 100}


def test_against_keeps_a_group_that_only_the_other_table_has():
    found = asked('groupBy(region) sum(amount) against("Targets") filter(difference < 0)')
    assert found.value["East"]["difference"] == -70 and found.value["North"]["target"] == 100.5


def test_against_says_when_it_cannot_apply_a_filter_and_refuses_a_key_it_lacks():
    assert "Targets is taken whole" in said(asked('filter(day = "2026-01") sum(amount) against("Targets")'))
    with pytest.raises(UserError, match="Targets has no day"):
        asked('groupBy(month(day)) sum(amount) against("Targets")')


WIDE = pd.DataFrame({"shop": ["a", "b"], "rent": [7.5, 9], "q1": [1.5, 2], "q2": [3, None], "tags": ["x|y|x", "y"]})


def test_columns_become_rows_in_their_order_without_repeating_the_others():
    long = 'unpivot(q2, q1, names: "quarter", values: "sales")'
    assert list(answer(f"{long} groupBy(quarter) sum(sales)", WIDE).value.items()) == [("q2", 3), ("q1", 3.5)]
    assert answer(f"{long} sum(rent)", WIDE).value == 16.5


def test_a_split_cell_counts_each_value_once():
    assert answer('split(tags, at: "|") groupBy(tags) sum(rent)', WIDE).value == {"x": 7.5, "y": 16.5}
    assert answer('split(tags, at: "|") sum(rent)', WIDE).value == 16.5


def test_a_pivot_makes_columns_to_work_with():
    wide = asked("groupBy(region, month(day)) sum(amount) pivot(day)").table
    assert wide.set_index("region").loc["North"].to_dict() == {"2026-01": 30.5, "2026-02": 30}
    gap = asked('groupBy(month(day), region) sum(amount) pivot(region) derive("gap", West - North) max(gap)')
    assert gap.value == 20
    with pytest.raises(UserError, match="share one cell"):
        asked("select(region, amount) pivot(region)")
