"""Why a figure moved: planted causes are found, and noise has none."""

import numpy as np
import pandas as pd
import pytest

from engine.core.errors import UserError
from engine.files.kinds import table_of
from tests.business.shop import during, monthly, orders, thinned
from tests.samples import answer, said

OCTOBER = 'whyChanged("2026-10")'


def recent(seed=0, count=2400):
    return orders(seed, count, start="2026-09-01", days=61)


def test_a_pair_that_collapsed_is_found_with_its_exact_change():
    frame = recent()
    pair = (frame.region == "West") & (frame.category == "Furniture")
    frame = thinned(frame, pair & during(frame, "2026-10"), 0.1)
    found = answer(f"sum(revenue) {OCTOBER}", frame)

    signed = frame.revenue.where(during(frame, "2026-10"), -frame.revenue)
    expected = signed[(frame.region == "West") & (frame.category == "Furniture")].sum()
    assert list(found.value) == ["West / Furniture", "Everything else"]
    assert found.value["West / Furniture"] == pytest.approx(expected)
    assert sum(found.value.values()) == pytest.approx(signed.sum()) == found.metrics["change"]
    assert "West / Furniture" in found.headline
    assert found.charts[0].kind == "waterfall"


def test_a_whole_channel_is_not_blamed_on_one_of_its_parts():
    frame = recent(1)
    frame = thinned(frame, (frame.channel == "Phone") & during(frame, "2026-10"), 0.4)
    for figure in ("sum(revenue)", "count", "distinct(order_id)"):
        assert list(answer(f"{figure} {OCTOBER}", frame).value) == ["Phone", "Everything else"]


def test_moves_that_cancel_are_both_found_in_monthly_figures():
    frame = monthly()
    last = during(frame, "2026-06", "month")
    frame.loc[last & (frame.region == "East"), "sales"] *= 0.7
    frame.loc[last & (frame.region == "West") & (frame["product"] == "Desk"), "sales"] *= 2.5
    assert set(answer("sum(sales) whyChanged", frame).value) == {"East", "West / Desk", "Everything else"}


@pytest.mark.parametrize("figure", ["sum(revenue)", "share(returned)", "mean(revenue)"])
def test_noise_and_a_fall_across_the_board_name_no_segment(figure):
    for seed in range(4):
        frame = recent(seed, 900)
        frame = thinned(frame, during(frame, "2026-10"), 0.7 if seed % 2 else 1)
        assert "No segment moved" in said(answer(f"{figure} {OCTOBER}", frame))


def test_price_volume_and_mix_agree_with_the_textbook():
    frame = recent(2)
    frame.loc[during(frame, "2026-10") & (frame["product"] == "Laptop"), "revenue"] *= 1.2
    found = answer(f"sum(revenue) {OCTOBER}", frame).metrics

    before, after = (
        frame[during(frame, month)].groupby("product")[["revenue", "quantity"]].sum()
        for month in ("2026-09", "2026-10")
    )
    old_price = before.revenue / before.quantity
    shift = after.quantity / after.quantity.sum() - before.quantity / before.quantity.sum()
    assert found["price"] == pytest.approx(((after.revenue / after.quantity - old_price) * after.quantity).sum())
    assert found["mix"] == pytest.approx((shift * old_price).sum() * after.quantity.sum())
    assert found["volume"] + found["mix"] + found["price"] == pytest.approx(found["change"])


def visits(mobile_share, paid_rate):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"date": pd.Timestamp("2026-09-01") + pd.to_timedelta(random.integers(0, 61, 12_000), "D")})
    october = during(frame, "2026-10")
    frame["device"] = np.where(random.random(len(frame)) < np.where(october, mobile_share, 0.3), "mobile", "desktop")
    frame["source"] = random.choice(["paid", "search", "email"], len(frame))
    chance = np.where(frame.device == "mobile", 0.1, 0.3) * np.where(october & (frame.source == "paid"), paid_rate, 1)
    return frame.assign(converted=(random.random(len(frame)) < chance).astype(int))


def test_a_rate_that_fell_only_through_its_mix_says_so():
    frame = visits(0.7, 1)
    found = answer(f"share(converted) {OCTOBER}", frame)
    month = frame.date.dt.month
    rates = frame.pivot_table("converted", "device", month).mean(axis=1)
    shares = pd.crosstab(frame.device, month, normalize="columns")
    assert found.metrics["mix"] == pytest.approx(((shares[10] - shares[9]) * rates).sum())
    assert list(found.value) == ["Mix of device", "Within each device"]
    assert "It is the mix of device" in found.headline


def test_a_rate_that_fell_in_one_segment_is_not_called_mix():
    found = answer(f"share(converted) {OCTOBER}", visits(0.3, 0.4))
    assert list(found.value) == ["paid", "Everything else"]
    assert sum(found.value.values()) == pytest.approx(found.metrics["change"])


def test_a_fall_that_comes_every_year_is_the_season_and_one_that_does_not_is_not():
    frame = monthly(months=36)
    every_year, once = frame.month.dt.month == 8, during(frame, "2026-08", "month")
    ask = 'sum(sales) whyChanged("2026-08")'
    assert (
        "just the season" in answer(ask, frame.assign(sales=frame.sales.mask(every_year, frame.sales * 0.7))).headline
    )
    assert "not the season" in said(answer(ask, frame.assign(sales=frame.sales.mask(once, frame.sales * 0.7))))


def test_steady_growth_is_not_the_season():
    frame = monthly(months=36)
    frame["sales"] *= 1.06 ** (np.arange(len(frame)) // 24)
    assert "just the season" not in said(answer("sum(sales) whyChanged", frame))


def test_one_huge_row_is_named():
    frame = recent(count=600)
    frame.loc[10, "revenue"] = 400_000
    assert "A single row of 400,000 in September 2026" in answer(f"sum(revenue) {OCTOBER}", frame).headline


def test_a_grouping_limits_the_search():
    frame = recent(1)
    frame = thinned(frame, (frame.channel == "Phone") & during(frame, "2026-10"), 0.4)
    found = answer(f"groupBy(region) sum(revenue) {OCTOBER}", frame)
    assert set(found.value) == {"North", "South", "East", "West"}


def test_a_median_is_refused_with_a_way_forward():
    with pytest.raises(UserError, match="Ask about the total"):
        answer(f"median(revenue) {OCTOBER}", recent(count=100))


@pytest.mark.parametrize(
    "figure",
    [
        "sum(revenue) distinct(order_id) ratio",
        'summarize("x", (sum(revenue) - sum(quantity)) / sum(revenue))',
        'sum(revenue, where: channel = "Web")',
        'distinct(customer_id, where: channel = "Web")',
        "rate(revenue, quantity)",
        "weightedMean(revenue, quantity)",
        "shareOfSum(revenue, returned)",
        'countWhere(returned = "yes")',
    ],
)
def test_the_parts_add_up_to_the_change_that_the_query_gives(figure):
    frame = recent(count=400)
    frame = table_of(frame.assign(revenue=frame.revenue.mask(frame.index % 9 == 0)))
    before, after = (answer(f'filter(date = "{month}") {figure}', frame).value for month in ("2026-09", "2026-10"))
    found = answer(f"{figure} {OCTOBER}", frame)
    assert sum(found.value.values()) == pytest.approx(after - before)
    assert answer(f"{figure} versus", frame).metrics["change"] == pytest.approx(after - before)
