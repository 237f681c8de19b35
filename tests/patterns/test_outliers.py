import numpy as np
import pandas as pd
import pytest

from tests.samples import answer, said

METHODS = ["isolationForest", "localOutlierFactor"]


def people(rows=600):
    random = np.random.default_rng(0)
    height = random.normal(170, 10, rows).round()
    return pd.DataFrame(
        {
            "height": height,
            "weight": (height - 100 + random.normal(0, 2, rows)).round(),
            "pay": random.lognormal(10, 0.8, rows).round(),
            "visits": random.poisson(2, rows),
            "claims": np.where(random.random(rows) < 0.1, random.lognormal(6, 1, rows), 0).round(),
            "site": random.choice(["North", "South"], rows),
        }
    )


@pytest.mark.parametrize("method", METHODS)
def test_long_tails_counts_and_zeros_are_not_unusual(method):
    found = answer(method, people())
    assert (found.value, found.headline[:7]) == ([], "None of")


@pytest.mark.parametrize("method", METHODS)
def test_each_planted_row_is_found_with_its_reason(method):
    frame = people()
    frame.loc[9, "visits"] = 90
    frame.loc[19, ["height", "weight"]] = [190, 55]
    frame.loc[29, "site"] = "Nrth"
    found = answer(method, frame)
    reasons = found.listings[0].frame.set_index("row")["reason"]
    assert sorted(found.value) == [10, 20, 30]
    assert reasons[10].startswith("visits is 90, where most are 0 to")
    assert "the rest of the row suggests" in reasons[20]
    assert reasons[30] == "site is Nrth (only 1 row)"


def test_a_row_between_two_crowds_is_found_by_its_neighbours():
    random = np.random.default_rng(0)
    points = np.r_[random.normal(0, 1, (200, 2)), random.normal(30, 1, (200, 2)), [[15, 15]]]
    assert answer("localOutlierFactor", pd.DataFrame(points)).value == [401]


def test_row_numbers_survive_a_filter_and_only_named_columns_count():
    frame = people()
    frame.loc[499, ["pay", "site"]] = [9e8, "South"]
    frame.loc[9, "height"] = 17
    found = answer('filter(site = "South") isolationForest(pay)', frame)
    assert found.value == [500]
    assert "Row 500: pay is 900,000,000" in said(found)
