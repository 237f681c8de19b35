"""Kinds of question that are easily read as another, on a table of schools."""

import numpy as np
import pandas as pd
import pytest

from engine.core.schema import Kind
from engine.daw.parser import parse
from engine.daw.work import Scene
from nlu.translator.translate import translate
from tests.samples import answer, table_of
from tests.threads import file

random, ROWS = np.random.default_rng(0), 240
FRAME = pd.DataFrame(
    {
        "school": random.permutation(ROWS) * 7 + 5000,
        "town": random.choice(["Leeds", "York", "Hull"], ROWS),
        "state": random.choice(["MO", "CA", "TX"], ROWS),
        "lease": random.choice(["lease_24", "lease_48"], ROWS),
        "head": random.choice(["cyclist", "driver"], ROWS),
        "year": random.integers(2020, 2024, ROWS),
        "pupils": random.integers(40, 900, ROWS),
        "desks": random.integers(30, 700, ROWS).astype(float),
        "age": random.integers(28, 70, ROWS),
        "rating": random.uniform(1, 5, ROWS).round(1),
        "spend": random.uniform(3000, 9000, ROWS).round(2),
        "fines_2yrs": random.integers(0, 6, ROWS),
    }
)
FRAME.loc[::9, "desks"] = np.nan
TABLE = table_of(FRAME)


def asked(question, last=None):
    return translate(question, Scene(TABLE.schema), last and parse(last))


@pytest.mark.parametrize(
    ("question", "last", "daw"),
    [
        ("average spend on 48 month leases", None, 'filter(lease = "lease_48") mean(spend)'),
        ("which town has the most pupils", None, "groupBy(town) sum(pupils) top(1)"),
        ("which town has the most pupils on average", None, "groupBy(town) mean(pupils) top(1)"),
        ("average spend weighted by pupils", None, "weightedMean(spend, pupils)"),
        ("average spend by driving", None, "groupBy(head) mean(spend)"),
        (
            "average spend for age under 35 vs over 60",
            None,
            "filter(age < 35 or age > 60) groupBy(age < 35) mean(spend)",
        ),
        ("and the bottom?", "groupBy(school) sum(spend) top(5)", "groupBy(school) sum(spend) bottom(5)"),
        (
            "add York",
            'filter(town = "Leeds") groupBy(year) sum(spend)',
            'filter(town in ["Leeds", "York"]) groupBy(year, town) sum(spend)',
        ),
        (
            "average spend by town, only towns with at least 80 schools",
            None,
            "groupBy(town) mean(spend) largeGroups(80)",
        ),
        ("which towns have more than 80 schools", None, "groupBy(town) count largeGroups(81)"),
        ("how many schools with over 500 pupils", None, "filter(pupils > 500) count"),
        ("yes, pounds", "describe(spend)", 'setUnit(spend, "pounds")'),
        ("now by town", 'filter(town = "York") sum(spend)', "groupBy(town) sum(spend)"),
        ("now York", 'filter(town = "Leeds") sum(spend)', 'filter(town = "York") sum(spend)'),
    ],
)
def test_the_first_reading_is_the_right_one(question, last, daw):
    assert str(asked(question, last).readings[0]) == daw


@pytest.mark.parametrize(
    ("question", "wrong"),
    [
        ("how many got 4.5 or better", "age"),
        ("average rating in the richest 10% of schools", "percentile(school"),
        ("why did spend drop in 2023?", "filter(year = 2023)"),
        ("how much higher is spend in York on average", 'filter(town = "York")'),
        ("how many kids are there in total", "count"),
        ("how many 48 month ones are there", "fines_2yrs"),
        ("desks per pupil in York", "mean(desks) mean(pupils)"),
        ("why is York higher on rating", "featureImportance"),
        ("do bigger places get better marks", "pearson"),
    ],
)
def test_the_wrong_reading_is_not_acted_on(question, wrong):
    found = asked(question)
    assert not found.sure or wrong not in str(found.readings[0])


def test_numbered_things_are_identifiers_and_counts_of_them_are_not():
    numbered = np.tile(np.arange(1, 41), 6)
    kinds = table_of(FRAME.assign(teacher=numbered, teachers=numbered, member=FRAME.pupils)).kinds
    assert [kinds[name] for name in ("school", "teacher")] == [Kind.IDENTIFIER] * 2
    assert [kinds[name] for name in ("teachers", "member")] == [Kind.NUMBER] * 2


def test_rates_and_weighted_averages_use_the_rows_that_have_both():
    towns = FRAME.dropna().groupby("town")
    rates = {town: rows.desks.sum() / rows.pupils.sum() for town, rows in towns}
    means = {town: np.average(rows.spend, weights=rows.desks) for town, rows in towns}
    assert answer("groupBy(town) rate(desks, pupils)", TABLE).value == pytest.approx(rates)
    assert answer("groupBy(town) weightedMean(spend, desks)", TABLE).value == pytest.approx(means)


def test_a_coloured_scatter_gives_each_groups_correlation():
    notes = " ".join(answer("scatterplot(age, spend, colour: head)", TABLE).notes)
    for head, rows in FRAME.groupby("head"):
        assert f"{head} {rows.age.corr(rows.spend):.2f}" in notes.replace("−", "-")


def test_a_follow_up_does_not_act_on_a_reading_that_nobody_chose(thread):
    thread.say("", file("schools.csv", FRAME))
    assert thread.say("how many got 4.5 or better").outcome.status == "asks"
    assert thread.say("now by town").outcome.status == "asks"
    assert thread.say("1").outcome.value.keys() == {"Leeds", "York", "Hull"}
    assert thread.say("average age").outcome.value == pytest.approx(FRAME.age.mean())


def test_that_does_not_skip_a_declined_question(thread):
    thread.say("average spend", file("schools.csv", FRAME))
    assert thread.say("average rainfall").outcome.status == "declined"
    assert thread.say("break that down by town").outcome.status == "asks"
    assert thread.say("1").outcome.value == pytest.approx(FRAME.groupby("town").spend.mean().to_dict())


def test_a_pointer_into_an_earlier_sentence_keeps_what_it_names():
    found = asked("We are planning a tour of Leeds and York and I need to book it. Count all the schools in those two.")
    assert not found.sure or {"Leeds", "York"} <= set(str(found.readings[0]).split('"'))


def test_small_groups_are_left_out_before_the_ranking():
    groups = FRAME.groupby("age").spend
    means = groups.mean()[groups.size() >= 8]
    assert means.idxmax() != groups.mean().idxmax()
    assert answer("groupBy(age) mean(spend) largeGroups(8) top(1)", TABLE).value == str(means.idxmax())


def test_the_fewest_is_said_to_be_among_the_large_groups():
    large = (FRAME.age.value_counts() >= 8).sum()
    among = f"among the {large} of {FRAME.age.nunique()} groups with at least 8 "
    assert among in answer("groupBy(age) count largeGroups(8)", TABLE).headline


def test_a_weighted_average_is_not_tested_as_a_plain_one():
    assert "no test" in asked("is that significant", "groupBy(head) weightedMean(spend, pupils)").problem
