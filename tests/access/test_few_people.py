"""Which answers a shared thread is asked about. `test_boundaries.py` has the conversation that follows."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from engine.core.characteristics import characteristics
from engine.daw.executor import execute
from engine.daw.parser import parse
from engine.daw.planning import make_plan
from engine.daw.work import Scene, Work
from engine.files.kinds import table_of
from engine.runtime.individuals import personal_in
from tests.samples import Shelf


@cache
def visits(key="patient_id"):
    """Eight rows each. The annex has 24 rows, but only three patients."""
    random = np.random.default_rng(0)
    whose = np.repeat(np.arange(60), 8)
    own = {
        key: [f"P{n:03}" for n in range(60)],
        "ward": ["annex"] * 3 + ["east", "west", "north"] * 19,
        "arm": ["drug", "placebo"] * 30,
        "days": random.integers(10, 900, 60),
        "died": random.choice(["yes", "no"], 60),
    }
    frame = pd.DataFrame(own).iloc[whose]
    return table_of(frame.assign(reading=random.normal(5, 1, 480).round(2), dose=random.normal(9, 2, 480).round(1)))


def held_back(daw, table):
    checked = make_plan(parse(daw), Scene(table.schema), characteristics(table)).checked
    return personal_in(execute(checked, Work(table, Shelf())).work, checked, table)


ABOUT_FEW = [
    'filter(ward = "annex") mean(reading)',
    'filter(ward = "annex") count',
    'filter(ward = "annex") histogram(reading)',
    'filter(patient_id = "P007") describe',
    "groupBy(ward) mean(reading)",
    "groupBy(ward) count piePlot",
    "groupBy(patient_id) mean(reading) top(3)",
    "max(reading)",
    "groupBy(arm) min(reading)",
    "compare(reading, by: ward)",
    "histogram(reading, colour: ward)",
    "describe(ward)",
    "describe(reading)",
    "describe()",
    "scatterplot(reading, dose)",
    "kaplanMeier(days, died, by: ward)",
]


@pytest.mark.parametrize("daw", ABOUT_FEW)
def test_a_figure_about_few_people_is_held_back_however_many_rows_they_have(daw):
    assert held_back(daw, visits()) == ("patient_id",)


@pytest.mark.parametrize(
    "daw",
    [
        'filter(ward = "east") mean(reading)',
        'filter(ward != "annex") groupBy(ward) mean(reading)',
        "filter(reading > 100) count",
        "groupBy(arm) mean(reading)",
        "groupBy(patient_id) count filter(count > 1) count",
        "compare(reading, by: arm)",
        "histogram(reading, colour: arm)",
        "describe(arm)",
        "kaplanMeier(days, died, by: arm)",
    ],
)
def test_a_figure_about_many_is_not(daw):
    assert held_back(daw, visits()) == ()


@pytest.mark.parametrize("key", ["machine_id", "customer_id"])
def test_nothing_is_held_back_from_a_table_of_things_or_a_plain_ledger(key):
    assert not any(held_back(daw.replace("patient_id", key), visits(key)) for daw in ABOUT_FEW)


def test_quoted_comments_and_small_groups_of_a_survey_are_held_back():
    texts = ["Too expensive", "Parking is hard", "The showers are cold"] * 20
    frame = pd.DataFrame({"respondent_id": range(60), "feedback": texts, "nps": list(range(5, 11)) * 10})
    table = table_of(frame.assign(team=["Legal"] * 3 + ["Sales"] * 57))
    assert [bool(held_back(daw, table)) for daw in ("themes", "nps(by: team)", "nps")] == [True, True, False]
