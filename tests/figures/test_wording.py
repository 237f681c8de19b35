"""Phrases that must read well whatever the table's names and values are."""

import re

import numpy as np
import pandas as pd
import pytest

from engine.daw.parser import parse
from engine.daw.planning import make_plan
from engine.daw.work import Scene
from tests.samples import answer, customers, said


def births(rows=150):
    random = np.random.default_rng(0)
    early, weeks = random.random(rows) < 0.6, random.normal(38, 2, rows).round(1)
    return pd.DataFrame(
        {
            "premie": np.where(early, "premie", "full term"),
            "insured": np.where(early, "no", "yes"),
            "weeks": weeks,
            "grams": (weeks * 90 + 500 * early + random.normal(0, 50, rows)).round(),
            "size": np.where(weeks + random.normal(0, 1, rows) < 38, "small", "large"),
        }
    )


@pytest.mark.parametrize(("periods", "words"), [(1, "1 period ahead"), (6, "6 periods ahead")])
def test_a_forecast_counts_its_periods(periods, words):
    plan = make_plan(parse(f"forecast(spend, periods: {periods})"), Scene(customers().schema), frozenset())
    assert words in plan.in_words


def test_a_value_that_repeats_its_column_is_quoted():
    assert answer("describe(premie)", births()).charts[0].title.startswith('premie is "premie" in')


def test_a_drivers_bar_names_the_class_and_where_it_is_highest():
    found = answer("label(size) logisticRegression featureImportance", births()[["weeks", "size"]])
    assert re.fullmatch(
        r'"small" highest at [\d.]+ or less|"large" highest at [\d.]+ or more', found.charts[0].data.Words[0]
    )


def test_yes_and_no_groups_are_compared_in_a_clause():
    assert "higher where insured is no than where it is yes" in answer("compare(grams, by: insured)", births()).headline


def test_the_line_of_right_predictions_is_named():
    found = answer("label(grams) linearRegression regressionPerformance", births())
    assert "dashed line: predicted = actual" in found.charts[0].subtitle


def test_auc_is_explained():
    found = answer("label(size) augment(rows: 50)", births()[["weeks", "size"]])
    assert "AUC is how well a model ranks the rows" in said(found)
