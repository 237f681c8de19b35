import re
from functools import cache

import numpy as np
import pandas as pd
import pytest

from tests.prediction.tables import by_odds, noise
from tests.samples import answer, said


@cache
def planted():
    frame = noise(2000, 8).set_axis(["up", "down", "bowl", "left", "right", "idle", "spare", "other"], axis=1)
    frame["tier"] = np.random.default_rng(3).choice(["gold", "silver", "tin"], len(frame))
    odds = 2 * frame.up - 1.5 * frame.down + frame.bowl**2 + 2 * frame.left * frame.right + 3 * (frame.tier == "tin")
    return answer("label(churn) prediction featureImportance", frame.assign(churn=by_odds(odds - 2)))


def words(found):
    bars = found.charts[0].data
    return dict(zip(bars.Column, bars.Words, strict=True))


def test_only_the_planted_drivers_are_drawn_and_longest_first():
    bars = planted().charts[0].data
    assert set(bars.Column) == {"up", "down", "bowl", "left", "right", "tier"}
    assert bars.Importance.is_monotonic_decreasing
    assert planted().headline.startswith(bars.Column[0])
    assert sum(planted().importances.values()) == pytest.approx(1)


def test_each_direction_is_the_planted_one():
    found = words(planted())
    assert found["up"].startswith("churn highest at") and found["up"].endswith("or more")
    assert found["down"].startswith("churn highest at") and found["down"].endswith("or less")
    assert found["tier"] == "churn highest for tin"
    assert found["bowl"].startswith("churn lowest at")
    assert found["left"] == found["right"] == "no single direction"
    assert said(planted()).count("not causes") == 1


def test_shares_match_the_variance_that_each_column_contributes():
    frame = noise(2000, 4)
    frame["y"] = 3 * frame.x0 + 2 * frame.x1 + frame.x2 + frame.pop("x3")
    found = answer("label(y) linearRegression featureImportance", frame).importances
    assert found == pytest.approx({"x0": 9 / 14, "x1": 4 / 14, "x2": 1 / 14}, abs=0.03)


def test_near_duplicates_are_one_driver():
    frame = noise(600, 4).assign(twin=lambda each: each.x0 * 2.54, y=lambda each: each.x0 + each.x1 / 2 + each.x3)
    found = answer("label(y) ignore(x3) ridgeRegression featureImportance", frame)
    assert found.headline.startswith("x0 (with twin) and x1 matter most")
    assert found.importances["x0"] == found.importances["twin"] > found.importances["x1"]


def test_a_weekday_and_a_gap_are_named_as_such():
    frame = noise(700, 2).assign(day=pd.date_range("2024-01-01", periods=700))
    frame["x0"] = frame.x0.mask(frame.index % 4 == 0)
    frame["y"] = 5 * (frame.day.dt.day_name() == "Friday") + 4 * frame.x0.isna() + frame.pop("x1")
    assert words(answer("label(y) prediction featureImportance", frame)) == {
        "day": "highest on Fridays",
        "x0": "highest when empty",
    }


def test_drivers_are_found_among_hundreds_of_columns():
    frame = noise(300, 400).assign(y=lambda each: each.x7 + each.x391)
    found = answer("label(y) prediction featureImportance", frame)
    assert set(found.charts[0].data.Column) == {"x7", "x391"}
    assert len(found.importances) == 40
    assert "Not measured" in said(found)


def test_a_pie_is_whole():
    pie = answer("label(churned) logisticRegression featureImportancePlot(pie: true)").charts[0]
    assert pie.kind == "pie"
    assert pie.data.Importance.sum() == pytest.approx(1, abs=0.002)


@pytest.mark.parametrize("step", ["featureImportance", 'featureImportance("shap")', "effect(plan)"])
def test_the_rates_that_are_quoted_are_those_of_the_rows(step):
    random = np.random.default_rng(0)
    plan = random.choice(["monthly", "yearly"], 3000)
    frame = pd.DataFrame({"plan": plan, "months": (random.normal(12, 5, 3000) + 12 * (plan == "yearly")).round()})
    frame["left"] = by_odds(2 - frame.months / 6 - (plan == "yearly"))
    told = said(answer(f"label(left) logisticRegression(c: 1) {step}", frame))
    quoted = {name: float(rate) for rate, name in re.findall(r"([\d.]+)% for (monthly|yearly)", told)}
    assert quoted == pytest.approx((100 * (frame.left == "yes").groupby(plan).mean()).to_dict(), abs=0.051)


def test_a_direction_that_reverses_among_like_rows_is_said():
    frame = noise(1000, 3).assign(dose=lambda each: each.x0 + each.pop("x1"))
    frame["y"] = 4 * frame.x0 - frame.dose + 2 * frame.pop("x2")
    found = answer("label(y) linearRegression featureImportance(columns: [dose])", frame)
    assert "rises with dose" in found.notes[0]
    assert "the reverse" in found.notes[0]
