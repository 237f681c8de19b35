import numpy as np
import pandas as pd
import pytest
from pandas.tseries.holiday import USFederalHolidayCalendar

from engine.core.calendar import calendar_of, series_holes, unrecorded
from engine.core.errors import UserError
from engine.files.kinds import table_of
from tests.samples import answer, attempt, said

DAYS = pd.date_range("2023-01-01", "2025-12-31")
HOLE = pd.date_range("2025-10-08", "2025-10-24")


def rows_on(dates, **columns):
    return table_of(pd.DataFrame({"when": dates, "sold": np.linspace(900, 1100, len(dates)), **columns}))


def log(rate, seed=0, days=DAYS):
    random = np.random.default_rng(seed)
    dates = days.repeat(random.poisson(rate, len(days)))
    return dates + pd.to_timedelta(random.integers(0, 86_400, len(dates)), "s")


@pytest.mark.parametrize(
    ("freq", "every", "stride", "days"),
    [
        ("D", "day", 1, 1),
        ("W-WED", "week", 1, 7),
        ("2W-FRI", "week", 2, 14),
        ("MS", "month", 1, 30),
        ("BME", "month", 1, 30),
        ("QE", "quarter", 1, 91),
        ("YS", "year", 1, 365),
    ],
)
def test_the_spacing_and_an_absent_period_are_found(freq, every, stride, days):
    found = calendar_of(rows_on(pd.date_range("2020-01-01", periods=30, freq=freq).delete(5)), "when")
    assert (found.every, found.stride, found.scheduled) == (every, stride, True)
    assert (len(found.absent), len(found.unrecorded)) == (1, days)


def test_sundays_and_christmas_are_closed_but_a_hole_is_unrecorded():
    opened = DAYS[(DAYS.day_of_week != 6) & (DAYS.strftime("%m-%d") != "12-25")]
    found = calendar_of(rows_on(opened.difference(HOLE)), "when")
    assert found.closed_weekdays == (6,)
    assert len(found.closed) == 3
    assert list(found.unrecorded) == list(HOLE[HOLE.day_of_week != 6])


def test_holidays_that_move_are_closed():
    holidays = USFederalHolidayCalendar().holidays(DAYS[0], DAYS[-1])
    working = DAYS[DAYS.day_of_week < 5].difference(holidays[holidays.strftime("%m%d").map(lambda d: d[:3] != "111")])
    assert unrecorded(rows_on(working), "when").empty


@pytest.mark.parametrize(
    "rate", [0.05, 0.3, 1, 3, 8, np.linspace(0.02, 12, len(DAYS)), 0.5 + 9 * (DAYS.day_of_week < 5)]
)
def test_the_quiet_days_of_a_log_were_recorded(rate):
    for seed in range(5):
        found = calendar_of(rows_on(log(rate, seed)), "when")
        assert not found.scheduled
        assert found.unrecorded.empty


def test_orders_of_several_lines_do_not_make_quiet_days_look_odd():
    orders = log(2.5)
    assert unrecorded(rows_on(orders.repeat(np.random.default_rng(0).integers(1, 12, len(orders)))), "when").empty


@pytest.mark.parametrize("rate", [3, 40])
def test_a_hole_in_a_busy_log_is_unrecorded(rate):
    found = unrecorded(rows_on(log(rate, days=DAYS.difference(HOLE))), "when")
    assert HOLE.isin(found).all()
    assert len(found) <= len(HOLE) + 1


def test_counts_that_leave_out_their_zeros_have_no_holes():
    counts = pd.DataFrame({"when": DAYS, "faults": np.random.default_rng(0).poisson(2, len(DAYS))})
    assert unrecorded(table_of(counts[counts["faults"] > 0]), "when").empty


def test_the_columns_that_tell_series_apart_are_found():
    grid = pd.MultiIndex.from_product([DAYS[:200], ["Leeds", "York", "Hull"], ["tea", "jam"]]).to_frame(index=False)
    grid = grid.sample(frac=0.97, random_state=0)
    weather = np.random.default_rng(0).choice(["wet", "dry"], len(grid))
    found = calendar_of(rows_on(grid[0].to_numpy(), weather=weather, shop=grid[1].values, item=grid[2].values), "when")
    assert (found.scheduled, found.series) == (True, ("shop", "item"))


def test_hourly_readings():
    found = calendar_of(rows_on(pd.date_range("2024-03-01", periods=500, freq="h")), "when")
    assert (found.scheduled, found.interval) == (True, pd.Timedelta(hours=1))


def test_a_mistyped_year_leaves_no_hole():
    assert unrecorded(rows_on(DAYS.append(pd.DatetimeIndex(["2205-01-01"]))), "when").empty


def shops():
    """York is shut on Sundays and lacks the hole; Hull opens late."""
    york = DAYS[DAYS.day_of_week != 6].difference(HOLE)
    dates = {"Leeds": DAYS, "York": york, "Hull": DAYS[400:]}
    return rows_on(np.concatenate(list(dates.values())), shop=np.repeat(list(dates), list(map(len, dates.values()))))


def test_a_hole_in_one_series_is_told_from_its_closed_days_and_its_late_start():
    holes = series_holes(shops(), "when")
    assert set(holes["shop"]) == {"York"}
    assert list(holes["when"]) == list(HOLE[HOLE.day_of_week != 6])
    assert "York (15 dates)" in answer("missingReport", shops()).headline


def test_the_overview_gives_the_calendar():
    assert "one row every day for each shop, from 1 January 2023 to 31 December 2025" in said(
        answer("describe", shops())
    )


def test_absent_dates_are_reported_as_missing():
    found = answer("missingReport", rows_on(DAYS.difference(HOLE)))
    assert found.headline == "In when, 17 days have no rows: 8 to 24 October 2025."
    assert "No values are missing" not in said(found)


def test_days_that_a_filter_empties_are_not_missing():
    assert "No values are missing" in answer("filter(sold < 950 or sold > 1000) missingReport", rows_on(DAYS)).headline


def test_a_person_can_say_what_empty_dates_mean():
    table = rows_on(DAYS.difference(HOLE).delete(slice(100, 103)))
    shut = attempt('setCalendar(empty: "nothing happened", since: "2025-10", until: "2025-10")', table).work.table
    assert list(unrecorded(shut, "when")) == list(DAYS[100:103])
    sparse = attempt('setCalendar(empty: "not recorded")', rows_on(log(1))).work.table
    assert len(unrecorded(sparse, "when")) > 300
    with pytest.raises(UserError, match="not a date"):
        answer('setCalendar(empty: "not recorded", since: "last May")', table)


def test_next_christmas_will_be_closed_too():
    found = calendar_of(rows_on(DAYS[DAYS.strftime("%m-%d") != "12-25"]), "when")
    ahead = pd.date_range("2026-01-01", "2026-12-31")
    assert list(ahead[found.shut(ahead)]) == [pd.Timestamp("2026-12-25")]


def test_a_hole_of_years_is_not_a_yearly_closure():
    assert len(unrecorded(rows_on(DAYS[:100].append(DAYS[-100:])), "when")) == len(DAYS) - 200


def test_absent_hours_are_reported():
    hours = pd.date_range("2024-01-01", periods=1000, freq="h").delete(range(100, 110))
    assert answer("missingReport", rows_on(hours)).headline == "10 readings are absent, on 5 January 2024."
