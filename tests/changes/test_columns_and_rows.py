import random

import pandas as pd
import pytest

from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.files.kinds import table_of
from tests.changes.versions import cells, changed
from tests.samples import answer

SHOP = pd.DataFrame(
    {
        "item": ["pen", "cup", None, "pen", "hat"],
        "takings": [10, 30, 8, None, 12],
        "sold": [5, 0, 2, 4, 3],
        "day": pd.to_datetime(["2024-01-05", "2024-02-01", None, "2024-02-09", "2024-03-01"]),
    }
)


def test_a_new_column_says_why_it_has_gaps_and_leaves_the_input_alone():
    before = table_of(SHOP)
    table, words = changed('addColumn("price", takings / sold)', before)
    assert cells(table, "price") == [2, None, 4, None, 4]
    assert "1 row with no value for takings and in 1 row where it can't be worked out" in words
    assert before.names() == list(SHOP)


@pytest.mark.parametrize(
    ("expression", "kind", "expected"),
    [
        ("takings > 0", Kind.YES_NO, ["yes", "yes", "yes", None, "yes"]),
        ("month(day)", Kind.CATEGORY, ["2024-01", "2024-02", None, "2024-02", "2024-03"]),
        ('if(takings > 11, "big", "small")', Kind.CATEGORY, ["small", "big", "small", None, "big"]),
        ("if(takings > 11, 7, 2)", Kind.NUMBER, [2, 7, 2, None, 7]),
        ('day - "2024-01-01"', Kind.NUMBER, [4, 31, None, 39, 60]),
        ("sold / 0", Kind.NUMBER, [None] * 5),
    ],
)
def test_a_new_column_has_the_kind_of_its_formula(expression, kind, expected):
    table, _ = changed(f'addColumn("new", {expression})', SHOP)
    assert (table.kinds["new"], cells(table, "new")) == (kind, expected)


def test_later_steps_see_each_change():
    daw = 'renameColumn(sold, "n") addColumn("many", n > 2) dropColumns(n) dropGaps(item) share(many)'
    assert answer(daw, SHOP).value == 0.75


def test_merging_skips_gaps_and_keeps_the_columns():
    table, _ = changed('mergeColumns(item, takings, separator: "/")', SHOP)
    assert cells(table, "item_takings") == ["pen/10", "cup/30", "8", "pen", "hat/12"]
    assert table.names() == [*SHOP, "item_takings"]


def test_an_unknown_condition_is_neither_dropped_nor_kept_by_it():
    table, words = changed("dropRows(takings > 11)", SHOP)
    assert cells(table, "sold") == [5, 2, 4]
    assert table.frame.index.tolist() == [0, 1, 2]
    assert "Kept 1 row with no takings" in words
    table, words = changed("keepRows(takings > 11)", SHOP)
    assert cells(table, "sold") == [0, 3]
    assert "include 1 row with no takings" in words


@pytest.mark.parametrize("seed", range(5))
def test_dropping_agrees_with_plain_python(seed):
    chance = random.Random(seed)
    rows = [(chance.choice(["p", "q", None]), chance.choice([2, 3, None])) for _ in range(30)]
    frame = pd.DataFrame(rows, columns=["a", "b"])

    def left(daw):
        table, _ = changed(daw, frame)
        return list(zip(cells(table, "a"), cells(table, "b"), strict=True))

    assert left("dropDuplicates") == list(dict.fromkeys(rows))
    assert left("dropGaps") == [row for row in rows if None not in row]
    firsts = [row for place, row in enumerate(rows) if row[0] is None or row[0] not in dict(rows[:place])]
    assert left("dropDuplicates(a)") == firsts


def test_sorting_first_decides_which_duplicate_stays():
    assert answer("sortBy(day, descending: true) dropDuplicates(item) showRows(sold)", SHOP).value == [3, 4, 0, 2]


@pytest.mark.parametrize(
    ("daw", "reason"),
    [
        ("filter(sold > 2) dropColumns(day)", "use keepRows"),
        ("row(2) dropColumns(day)", "use keepRows"),
        ("groupBy(item) dropColumns(item) count", "changes to the table first"),
        ("removeMissingValues dropColumns(item)", "changes to the table first"),
        ('addColumn("sold", 1)', "already a column"),
        ('renameColumn(day, "sold")', "already a column"),
        ('mergeColumns(item, day, into: "item")', "already a column"),
        ('addColumn(" ", 1)', "needs a name"),
        ("mergeColumns(item)", "at least 2 columns"),
        ("dropColumns(item, takings, sold, day)", "no columns"),
        ("keepColumns(item) mean(sold)", "can't find a column"),
        ("keepRows(sold > 99)", "drop all 5 rows"),
    ],
)
def test_refusals_give_the_reason(daw, reason):
    with pytest.raises(UserError, match=reason):
        answer(daw, SHOP)
