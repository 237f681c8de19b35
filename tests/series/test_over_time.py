"""Comparisons, trends and correlations on dated data."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from engine.analyses.statistics.serial import Noise, Timeline, serial_fit, straight_line
from tests.samples import answer, said
from tests.series.simulated import nothing_happens, series


def launched(frame, on="2022-06-15", effect=0):
    after = frame["date"] >= on
    return frame.assign(sold=frame["sold"] + effect * after, launched=np.where(after, "yes", "no"))


def test_whitening_agrees_with_statsmodels_generalised_least_squares():
    random = np.random.default_rng(0)
    times = np.delete(np.arange(44.0), [5, 6, 20, 31])
    timeline = Timeline(times, random.normal(size=40).cumsum(), random.uniform(0.5, 3, 40))
    level = 0.3 / (1 - np.exp(-2 / 6)) * np.exp(-np.abs(times[:, None] - times) / 6)
    covariance, line = level + np.diag(1 / timeline.weights), straight_line(timeline)
    factor, determinant = timeline.factored(line, Noise(6, 0.3))
    expected = sm.GLS(timeline.values, line, covariance).fit()
    assert factor[1, 2] / factor[1, 1] == pytest.approx(expected.params[1])
    assert factor[2, 2] ** 2 == pytest.approx(expected.ssr)
    assert determinant == pytest.approx(np.linalg.slogdet(covariance)[1])


def test_a_jump_agrees_with_statsmodels_autoregression():
    frame = launched(series("carried over", 700, "D", np.random.default_rng(0)), "2022-01-01", 4)
    timeline = Timeline.of(frame.set_index("date")["sold"])
    design = np.column_stack([straight_line(timeline), frame["launched"] == "yes"])
    expected = sm.GLSAR(timeline.values, design, 1).iterative_fit(10)
    found = serial_fit(timeline, design).estimate(2)
    assert [found.low, found.high] == pytest.approx(expected.conf_int()[2], abs=0.2)


@pytest.mark.parametrize("kind", ["wandering", "seasonal", "curving"])
def test_false_alarms_are_rare(kind):
    random, alarms = np.random.default_rng(1), np.zeros(3)
    for _ in range(8):
        frame = launched(series(kind, 48, "MS", random))
        frame["other"] = nothing_happens(kind, pd.DatetimeIndex(frame["date"]), random)
        asked = ["compare(sold, by: launched)", "pearson(sold, other)", "compare(sold, by: date)"]
        alarms += [answer(daw, frame).metrics["p"] < 0.05 for daw in asked]
    assert alarms[:2].max() <= 2
    assert alarms[2] == 8 if kind == "curving" else alarms[2] <= 2


def test_a_trend_is_not_an_effect():
    found = answer("compare(sold, by: launched)", launched(series("trending", 900, "D", np.random.default_rng(0))))
    assert found.headline.startswith("There is no clear change in the average sold from 15 June 2022")
    assert "the trend" in found.headline
    assert "rising by 4" in said(found)


@pytest.mark.parametrize("kind", ["wandering", "seasonal", "curving"])
def test_a_real_effect_is_measured(kind):
    frame = launched(series(kind, 900, "D", np.random.default_rng(0)), effect=-6)
    found = answer('compare(sold, by: date >= "2022-06-15")', frame)
    assert "lower from 15 June 2022" in found.headline
    assert found.value == pytest.approx(-6, abs=2 if kind == "wandering" else 0.8)


def test_a_large_shop_that_opens_is_not_an_effect_or_a_trend():
    random = np.random.default_rng(0)
    shops = [series("independent", 300, "D", random).assign(shop=name) for name in ("York", "Hull", "Bath")]
    shops[2] = shops[2].assign(sold=shops[2]["sold"] + 500)[150:]
    frame = launched(pd.concat(shops), "2021-05-31")
    assert abs(answer("compare(sold, by: launched)", frame).value) < 0.5
    assert abs(answer("compare(sold, by: date)", frame).value) < 1


def test_rows_of_one_day_share_its_luck():
    random, alarms = np.random.default_rng(0), 0
    for _ in range(10):
        days = series("independent", 60, "D", random).assign(offer=random.choice(["on", "off"], 60))
        rows = days.loc[days.index.repeat(random.integers(20, 40, 60))]
        rows = rows.assign(sold=rows["sold"] + random.normal(size=len(rows)))
        alarms += answer("compare(sold, by: offer)", rows).metrics["p"] < 0.05
    assert alarms <= 2


def test_groups_that_are_mixed_in_time_are_compared_as_groups():
    random = np.random.default_rng(0)
    frame = series("trending", 200, "D", random).assign(arm=random.choice(["red", "blue"], 200))
    assert "series" not in said(answer("compare(sold, by: arm)", frame))


def test_quarters_of_a_steady_rise_differ_by_no_more_than_the_trend():
    frame = series("trending", 365, "D", np.random.default_rng(0))
    found = answer("compare(sold, by: phase)", frame.assign(phase="Phase " + frame["date"].dt.quarter.astype(str)))
    assert "no more than the trend" in found.headline


def test_a_season_that_is_cut_off_part_way_is_not_a_trend():
    dates = pd.date_range("2021-01-01", "2023-06-30")
    sold = 100 - 20 * np.sin(dates.day_of_year.to_numpy() / 58.1) + np.random.default_rng(0).normal(size=len(dates))
    assert abs(answer("compare(sold, by: date)", pd.DataFrame({"date": dates, "sold": sold})).value) < 0.15


def test_a_rising_share_is_found():
    random = np.random.default_rng(0)
    years = random.uniform(0, 3, 5000)
    dates = pd.Timestamp("2021-01-01") + pd.to_timedelta((years * 365.25).astype(int), "D")
    frame = pd.DataFrame({"date": dates, "won": (random.logistic(size=5000) < 0.4 * years - 1) * 1})
    found = answer("compare(won, by: date)", frame)
    assert found.metrics["low"] < 0.4 < found.metrics["high"]
    assert found.metrics["p"] < 0.05


def test_a_real_link_is_found_under_the_drift_even_against_it():
    random = np.random.default_rng(0)
    frame = series("wandering", 200, "D", random)
    frame["other"] = frame["sold"] + random.normal(size=200).cumsum()
    assert answer("pearson(sold, other)", frame).metrics["p"] < 0.001
    rising = frame.assign(sold=frame["sold"] + np.arange(200), other=np.arange(200) - frame["other"])
    assert "move in opposite directions" in answer("pearson(sold, other)", rising).headline


def rolled_out(seed, effect):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame([(f"store {s}", m) for s in range(12) for m in range(24)], columns=["store", "place"])
    live = frame.place >= np.repeat(random.integers(4, 30, 12), 24)
    sales = np.repeat(random.normal(500, 60, 12), 24) + 8 * frame.place + effect * live + random.normal(0, 15, 288)
    months = pd.date_range("2023-01-01", periods=24, freq="MS")[frame.place]
    return frame[["store"]].assign(month=months, new_till=np.where(live, "yes", "no"), sales=sales.round(1))


def test_a_trend_is_not_the_effect_of_a_rollout_by_stages():
    found = [answer("compare(sales, by: new_till)", rolled_out(seed, 0)) for seed in range(12)]
    assert sum(each.metrics["p"] < 0.05 for each in found) <= 2
    assert "trend" in found[0].headline
    frame = rolled_out(0, 40)
    dummies = pd.get_dummies(frame[["store", "month", "new_till"]].astype(str), drop_first=True, dtype=float)
    expected = sm.OLS(frame.sales, sm.add_constant(dummies)).fit().params["new_till_yes"]
    real = answer("compare(sales, by: new_till)", frame)
    assert real.value == pytest.approx(expected) and real.metrics["p"] < 0.001
