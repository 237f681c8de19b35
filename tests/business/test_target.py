"""Actual against a target that is a number, a column or another table."""

import pandas as pd
import pytest

from engine.core.errors import UserError
from engine.files.kinds import table_of
from tests.business.shop import monthly, orders
from tests.samples import answer, said

SHOP = orders(count=600)
BY_REGION = SHOP.groupby("region").revenue.sum()
TARGETS = pd.Series({"North": 200_000, "South": 250_000, "East": 260_000, "West": 210_000}, name="goal")
ASK = "groupBy(region) sum(revenue) versusTarget"


def test_a_number():
    found = answer(f"{ASK}(220000)", SHOP)
    assert found.value == pytest.approx((BY_REGION - 220_000).to_dict())
    assert list(found.listings[0].frame) == ["region", "actual", "target", "variance", "% variance"]
    assert answer("share(returned) versusTarget(0.05)", SHOP).value == pytest.approx(
        (SHOP.returned == "yes").mean() - 0.05
    )


def test_another_table():
    files = {"targets.csv": table_of(TARGETS.drop("West").rename_axis("region").reset_index())}
    found = answer(f'{ASK}("targets.csv")', SHOP, files)
    assert found.value == pytest.approx((BY_REGION - TARGETS).drop("West").to_dict())
    assert found.metrics["actual"] == pytest.approx(BY_REGION.drop("West").sum())
    assert "nothing for West" in said(found)


def test_a_column_with_a_target_for_each_row_is_added_up():
    frame = monthly(months=6).assign(plan=3000)
    expected = (frame.sales - frame.plan).groupby(frame.region).sum()
    assert answer("groupBy(region) sum(sales) versusTarget(plan)", frame).value == pytest.approx(expected.to_dict())


def test_a_target_that_is_repeated_on_its_rows_counts_once():
    frame = SHOP.join(TARGETS, on="region")
    assert answer(f"{ASK}(goal)", frame).value == pytest.approx((BY_REGION - TARGETS).to_dict())
    assert answer("sum(revenue) versusTarget(goal)", frame).value == pytest.approx(BY_REGION.sum() - TARGETS.sum())
    with pytest.raises(UserError, match="set for each region"):
        answer("groupBy(channel) sum(revenue) versusTarget(goal)", frame)


def test_a_monthly_target_counts_once_a_month():
    frame = SHOP.join(TARGETS / 24, on="region")
    months = frame.groupby("region").date.agg(lambda dates: dates.dt.to_period("M").nunique())
    assert answer(f"{ASK}(goal)", frame).value == pytest.approx((BY_REGION - TARGETS / 24 * months).to_dict())
