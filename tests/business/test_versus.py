"""One period against another, checked against plain pandas."""

import pandas as pd
import pytest

from engine.core.errors import UserError
from tests.business.shop import monthly, orders
from tests.samples import answer, said

SHOP = orders(count=3000)


def total(first, last, frame=SHOP):
    return frame.revenue[frame.date.between(first, last)].sum()


def figures(daw, frame=SHOP):
    found = answer(daw, frame).metrics
    return pytest.approx((found["before"], found["after"]))


@pytest.mark.parametrize(
    ("arguments", "before", "after"),
    [
        ("", ("2026-11-01", "2026-11-30"), ("2026-12-01", "2026-12-31")),
        ('("2026-03", "lastYear")', ("2025-03-01", "2025-03-31"), ("2026-03-01", "2026-03-31")),
        ('("2026Q1")', ("2025-10-01", "2025-12-31"), ("2026-01-01", "2026-03-31")),
        ("(2025, 2026)", ("2025-01-01", "2025-12-31"), ("2026-01-01", "2026-12-31")),
        ('("2026-W41", "lastYear")', ("2025-10-06", "2025-10-12"), ("2026-10-05", "2026-10-11")),
        ('(["2026-01", "2026-09"], "lastYear")', ("2025-01-01", "2025-09-30"), ("2026-01-01", "2026-09-30")),
    ],
)
def test_named_periods(arguments, before, after):
    assert figures(f"sum(revenue) versus{arguments}") == (total(*before), total(*after))


def test_an_incomplete_period_is_compared_like_for_like():
    frame = SHOP[SHOP.date <= "2026-10-17"]
    assert figures("sum(revenue) versus", frame) == (
        total("2026-09-01", "2026-09-17"),
        total("2026-10-01", "2026-10-17"),
    )
    to_date = (total("2025-01-01", "2025-10-17"), total("2026-01-01", "2026-10-17"))
    assert figures('sum(revenue) versus("year")', frame) == to_date
    assert "same stretch" in said(answer("sum(revenue) versus", frame))


def test_a_late_start_cuts_the_later_period_too():
    frame = SHOP[SHOP.date >= "2025-03-10"]
    expected = (total("2025-03-10", "2025-12-31"), total("2026-03-10", "2026-12-31"))
    assert figures("sum(revenue) versus(2026)", frame) == expected


def test_a_segment_that_went_quiet_does_not_shorten_the_month():
    frame = SHOP[(SHOP.region != "West") | (SHOP.date < "2026-12-10")]
    west = frame[frame.region == "West"]
    expected = (total("2026-11-01", "2026-11-30", west), total("2026-12-01", "2026-12-31", west))
    assert figures('filter(region = "West") sum(revenue) versus', frame) == expected


def test_monthly_figures_stand_for_their_whole_month():
    frame = monthly(months=30)
    by_month = frame.groupby("month").sales.sum()
    assert figures("sum(sales) versus", frame) == tuple(by_month.iloc[-2:])
    assert figures('sum(sales) versus("year")', frame) == (by_month["2025-01":"2025-06"].sum(), by_month["2026"].sum())
    assert figures("sum(sales) versus", frame[frame.month >= "2026-05"]) == tuple(by_month.iloc[-2:])


def test_years_written_as_numbers():
    frame = pd.DataFrame({"year": [2023, 2024, 2025] * 2, "sales": [5.5, 10, 12, 5, 10, 18]})
    assert answer("sum(sales) versus", frame).value == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("figure", "column", "how"),
    [("sum", "revenue", "sum"), ("median", "revenue", "median"), ("distinct", "customer_id", "nunique")],
)
def test_by_group(figure, column, how):
    found = answer(f"groupBy(channel) {figure}({column}) versus(2026)", SHOP)
    years = SHOP.pivot_table(column, "channel", SHOP.date.dt.year, how)
    assert found.value == pytest.approx((years[2026] / years[2025] - 1).to_dict())
    assert list(found.listings[0].frame) == ["channel", "2025", "2026", "change", "% change"]


def test_each_month_against_the_same_month_a_year_earlier():
    found = answer("groupBy(month(date)) sum(revenue) versus(2026)", SHOP).value
    assert found["February"] == pytest.approx(total("2026-02-01", "2026-02-28") / total("2025-02-01", "2025-02-28") - 1)


def test_a_group_that_vanished_fell_to_zero():
    frame = SHOP[(SHOP.channel != "Store") | (SHOP.date < "2026")]
    assert answer("groupBy(channel) count versus(2026)", frame).value["Store"] == -1


def test_missing_days_are_pointed_out():
    frame = SHOP[~SHOP.date.between("2026-12-07", "2026-12-16")]
    assert "7 to 16 December 2026" in said(answer("sum(revenue) versus", frame))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("(2025)", "no rows for 2024"), ('("Octember")', "can't read"), ('("2026-10", 2026)', "overlap")],
)
def test_bad_periods_are_refused(arguments, message):
    with pytest.raises(UserError, match=message):
        answer(f"sum(revenue) versus{arguments}", SHOP)


@pytest.mark.parametrize("daw", ["sum(revenue) versus top(1)", "groupBy(month(date)) sum(revenue) runningTotal versus"])
def test_steps_that_would_mix_up_the_periods_are_refused(daw):
    with pytest.raises(UserError):
        answer(daw, SHOP)


@pytest.mark.parametrize("spelling", ["%m", "%b"])
def test_a_year_and_a_month_in_two_columns_are_compared_like_for_like(spelling):
    frame = monthly(months=30)
    by_month = frame.groupby("month").sales.sum()
    frame = frame.assign(year=frame.month.dt.year, month=frame.month.dt.strftime(spelling))
    to_date = (by_month["2025-01":"2025-06"].sum(), by_month["2026"].sum())
    assert figures("sum(sales) versus(2026)", frame) == to_date
    assert figures("groupBy(year) sum(sales) versus", frame) == to_date


def test_a_year_with_too_few_rows_is_pointed_out():
    frame = monthly(months=54)
    frame = frame.assign(year=frame.pop("month").dt.year)
    assert "incomplete" in said(answer("sum(sales) versus", frame))


def test_a_census_is_compared_with_the_one_before_and_never_with_an_empty_year():
    frame = pd.DataFrame({"year": [2010, 2015, 2020] * 2, "people": [5.5, 10, 12, 5, 10, 18]})
    assert figures("sum(people) versus", frame) == (20, 30)
    with pytest.raises(UserError, match="no rows at all for 2019"):
        answer("sum(people) versus(2020, 2019)", frame)


def test_keys_and_figures_that_read_the_date_see_each_rows_own():
    frame = SHOP.assign(shipped=SHOP.date + pd.Timedelta(days=3))
    assert figures("mean(shipped - date) versus(2026)", frame) == (3, 3)
    years = SHOP.pivot_table("revenue", SHOP.date.dt.day_name(), SHOP.date.dt.year, "sum")
    found = answer("groupBy(weekday(date)) sum(revenue) versus(2026)", SHOP).value
    assert found == pytest.approx((years[2026] / years[2025] - 1).to_dict())


def test_each_quarter_against_the_same_quarter_a_year_earlier():
    found = answer("groupBy(quarter(date)) sum(revenue) versus(2026)", SHOP).value
    assert found["2026Q2"] == pytest.approx(total("2026-04-01", "2026-06-30") / total("2025-04-01", "2025-06-30") - 1)
