import sqlite3

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.core.errors import UserError
from engine.daw.compiler import evaluate
from engine.daw.expressions import types_of, words
from engine.daw.functions import Type
from engine.daw.parser import parse_expression
from engine.files.kinds import table_of

FRAME = pd.DataFrame(
    {
        "a": [1, 2, None, 4, 2, 0],
        "b": [2, 2, 3, None, 1, 0],
        "team": ["red", "blue", "red", None, "blue", "red"],
        "won": ["Yes", "No", "Yes", "No", None, "No"],
        "at": pd.to_datetime(
            ["2023-12-31 23:00", "2024-01-01 00:00", "2024-03-31 18:30", "2024-04-01 00:00", None, "2025-01-01 00:00"]
        ),
    }
)
TABLE = table_of(FRAME)


def values(text, wanted=None):
    node = parse_expression(text)
    types_of(node, TABLE.schema)
    return [None if pd.isna(cell) else cell for cell in evaluate(node, TABLE, wanted)]


numbers = st.sampled_from(["a", "b", "2", "(a + b)", "(a * 2 - b)", "(a / b)"])
comparisons = st.one_of(
    st.builds("{} {} {}".format, numbers, st.sampled_from(["=", "!=", "<", "<=", ">", ">="]), numbers),
    st.builds("{} between {} and {}".format, numbers, numbers, numbers),
    st.sampled_from(['team = "red"', 'team != "blue"', "a in [1, 4]", 'team in ["blue"]']),
)
conditions = st.recursive(
    comparisons,
    lambda inner: st.one_of(
        inner.map("not ({})".format), st.builds("({}) {} {}".format, inner, st.sampled_from(["and", "or"]), inner)
    ),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(conditions)
def test_conditions_agree_with_sqlite_missing_values_included(condition):
    database = sqlite3.connect(":memory:")
    FRAME[["a", "b", "team"]].to_sql("t", database)
    sql = condition.replace('"', "'").replace("[", "(").replace("]", ")")
    expected = [row[0] for row in database.execute(f"select {sql} from t")]
    database.close()
    assert values(condition) == expected


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ('at = "2024"', [1, 2, 3]),
        ('at > "2024"', [5]),
        ('at < "2024"', [0]),
        ('at <= "2024-03-31"', [0, 1, 2]),
        ('at between "2024-01" and "2024-03"', [1, 2]),
        ('at = "2024Q2"', [3]),
        ('weekday(at) = "Monday"', [1, 3]),
        ("won", [0, 2]),
        ("not won", [1, 3, 5]),
        ('team = "RED"', [0, 2, 5]),
        ('team contains "LU"', [1, 4]),
        ("missing(a)", [2]),
        ("a > mean(a)", [1, 3, 4]),
    ],
)
def test_conditions_select_these_rows(condition, rows):
    assert [row for row, meets in enumerate(values(condition, Type.TRUTH)) if meets] == rows


def test_bands_hold_their_lower_edge_and_say_so():
    assert values("bins(a, [1, 3])") == ["1 to 2", "1 to 2", None, "3 and over", "1 to 2", "under 1"]
    assert values("bands(a / 4, 0.5)")[:2] == ["0 to under 0.5", "0.5 to under 1"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("tem = 1", 'Did you mean "team"'),
        ('team = "rde"', 'value of team called "rde"'),
        ("team > 3", "team is words"),
        ('at > "last week"', "at is a date"),
        ('at > "2024-13-45"', "as a date"),
        ("open(a)", "function"),
        ("bins(a, b)", "written out"),
        ('a in ["x"]', "must be a number"),
    ],
)
def test_what_cannot_be_worked_out_is_refused(text, reason):
    with pytest.raises(UserError, match=reason):
        values(text)


def test_words_keep_the_grouping():
    text = 'a > 1 and (team = "red" or not missing(b))'
    assert words(parse_expression(text)) == "a is over 1 and (team is red or b is not missing)"
