import random

import pandas as pd
import pytest

from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.table import Table
from engine.files.kinds import table_of
from tests.changes.versions import cells, changed
from tests.samples import answer, attempt

ORDERS = pd.DataFrame({"shop": ["Leeds", "York", None, "Hull", "Leeds"], "total": [5.5, 6, 7, 8, 9]})
JOIN, APPEND = 'joinFile("other.csv")', 'appendFile("other.csv")'


def asked(daw, frame, other):
    return attempt(daw, frame, {"other.csv": table_of(other)}).question


def test_a_join_finds_the_key_and_reports_every_row():
    shops = pd.DataFrame({"Shop": ["york ", "Leeds", None, "Bath"], "staff": [2, 3, 4, 5], "total": [0.5, 1, 2, 3]})
    table, words = changed(JOIN, ORDERS, shops)
    assert cells(table, "staff") == [3, 2, None, None, 3]
    assert cells(table, "total") == ORDERS["total"].tolist()
    for part in ("Matched 3 of 5 rows", "those for Hull", "1 row with no shop", "Not used: 2 rows", "as total_other"):
        assert part in words


@pytest.mark.parametrize("seed", range(5))
def test_a_join_agrees_with_a_plain_lookup(seed):
    chance = random.Random(seed)
    lookup = {(chance.choice("abc"), chance.randint(2, 6)): chance.random() for _ in range(12)}
    keys = [(chance.choice(["a", "b", "c", None]), chance.choice([2, 3, 4, 5, 6, None])) for _ in range(60)]
    other = pd.DataFrame([(*key, value) for key, value in lookup.items()], columns=["site", "grade", "rate"])
    table, _ = changed(JOIN, pd.DataFrame(keys, columns=["site", "grade"]), other)
    assert cells(table, "rate") == [lookup.get(key) for key in keys]


def test_keys_that_differ_only_in_case_stay_apart_where_a_file_has_both():
    table, _ = changed(JOIN, pd.DataFrame({"code": ["aB", "Ab"]}), pd.DataFrame({"code": ["Ab"], "n": [7]}))
    assert cells(table, "n") == [None, 7]


def test_a_number_matches_its_padded_text():
    table, _ = changed(JOIN, pd.DataFrame({"code": [7, 20]}), pd.DataFrame({"code": ["020", "007"], "n": [2, 3]}))
    assert cells(table, "n") == [3, 2]


def test_an_unclear_key_is_asked_for_and_the_finished_sentence_holds_both_sides():
    towns = pd.DataFrame({"town": ["York", "Leeds"], "staff": [2, 3]})
    question = asked(JOIN, ORDERS, towns)
    assert (question.argument, list(question.choices), question.recommended) == ("on", ["shop"], ())
    done = attempt('joinFile("other.csv", on: shop)', ORDERS, {"other.csv": table_of(towns)})
    assert str(done.sentence) == 'joinFile("other.csv", on: shop, theirs: "town")'


def test_rows_multiply_only_on_request():
    staff = pd.DataFrame({"shop": ["Leeds", "Leeds", "York"], "who": ["p", "q", "r"]})
    question = asked('joinFile("other.csv", on: shop)', ORDERS, staff)
    assert "from 5 to 7" in question.text
    assert not question.recommended
    for repeats, expected in (("first", ["p", "r", None, None, "p"]), ("all", ["p", "q", "r", None, None, "p", "q"])):
        table, _ = changed(f'joinFile("other.csv", on: shop, repeats: "{repeats}")', ORDERS, staff)
        assert cells(table, "who") == expected


def test_exact_copies_in_the_other_file_need_no_question():
    table, _ = changed('joinFile("other.csv", on: shop)', ORDERS, pd.DataFrame({"shop": ["York"] * 2, "n": [4, 4]}))
    assert cells(table, "n") == [None, 4, None, None, None]


def test_appending_matches_names_and_reconciles_kinds():
    ours = pd.DataFrame({"shop": ["a", "b"], "paid": ["Yes", "No"], "size": [3, 4], "mine": [1.5, 2], "n": [0, 1]})
    theirs = pd.DataFrame({"Size": ["big", "4"], "paid": [0, 1], "shop": ["c", "a"], "yours": ["p", "q"], "n": [5, 6]})
    table, words = changed(APPEND, ours, theirs)
    assert {name: (cells(table, name), table.kinds[name]) for name in table.names()} == {
        "shop": (["a", "b", "c", "a"], Kind.CATEGORY),
        "paid": (["Yes", "No", "No", "Yes"], Kind.YES_NO),
        "size": (["3", "4", "big", "4"], Kind.CATEGORY),
        "mine": ([1.5, 2, None, None], Kind.NUMBER),
        "n": ([0, 1, 5, 6], Kind.NUMBER),
        "yours": ([None, None, "p", "q"], Kind.CATEGORY),
    }
    assert "different kinds of value in size" in words


def test_appending_notes_repeats_and_later_steps_know_the_new_values():
    more = pd.DataFrame({"shop": ["Bath", "York"], "total": [2, 6]})
    assert "1 of the added rows repeat" in changed(APPEND, ORDERS, more)[1]
    assert answer(f'{APPEND} filter(shop = "Bath") count', ORDERS, {"other.csv": table_of(more)}).value == 1


def test_two_currencies_are_not_stacked():
    table = table_of(ORDERS)
    dollars, euros = (Table(table.frame, table.kinds, {"total": sign}) for sign in "$€")
    with pytest.raises(UserError, match="Convert one"):
        answer(APPEND, dollars, {"other.csv": euros})


@pytest.mark.parametrize(
    ("daw", "other", "reason"),
    [
        ('joinFile("othr.csv")', {"shop": ["York"]}, 'Did you mean "other.csv"'),
        ('joinFile("other.csv", on: shop)', {"shop": ["Bath"], "n": [2]}, "No shop here is found"),
        ('joinFile("other.csv", on: shop, theirs: "town")', {"shop": ["York"]}, "a column of other.csv"),
        (APPEND, {"town": ["York"]}, "none of this table's columns"),
    ],
)
def test_refusals_give_the_reason(daw, other, reason):
    with pytest.raises(UserError, match=reason):
        changed(daw, ORDERS, pd.DataFrame(other))
