"""What stands out: each planted truth is found, and noise gives nothing."""

import numpy as np
import pandas as pd
import pytest

from engine.analyses.suggestions import suggest
from engine.core.wording import number, percent
from engine.daw.work import Scene
from tests.business.shop import during, monthly, orders, thinned
from tests.samples import answer, attempt, customers


def plain(seed=0, count=4000):
    """Orders whose amounts do not depend on the product."""
    frame = orders(seed, count)
    return frame.assign(revenue=np.random.default_rng(seed).lognormal(4, 1, len(frame)).round(2))


def noise(kind, seed):
    random = np.random.default_rng(seed)
    if kind == "readings":
        days = pd.date_range("2025-01-01", periods=400)
        frame = pd.MultiIndex.from_product([days, list("ABCD")], names=["date", "site"]).to_frame(index=False)
        return frame.assign(
            level=random.normal(size=1600), sales=random.lognormal(3, 1.2, 1600), wait=random.exponential(size=1600)
        )
    frame = plain(seed, 2000)
    if kind == "skewed":
        frame["revenue"] = (random.pareto(1.3, len(frame)) * 50).round(2)
    if kind == "clustered":
        customer = frame.customer_id.str[1:].astype(int)
        frame["revenue"] *= random.lognormal(0, 0.7, 400)[customer]
        frame["score"] = random.normal(0, 2, 400)[customer] + random.normal(size=len(frame))
    return frame


def findings(frame):
    table = answer("whatStandsOut", frame).table
    return list(zip(table.kind, table.finding, strict=True))


@pytest.mark.parametrize("kind", ["plain", "skewed", "clustered", "readings"])
def test_noise_gives_nothing(kind):
    for seed in range(2):
        assert answer("whatStandsOut", noise(kind, seed)).headline.startswith("Nothing stands out")


def a_trend(frame):
    age = (frame.date - frame.date.min()).dt.days / 730
    return frame[np.random.default_rng(0).random(len(frame)) < 0.5 + 0.5 * age]


def a_break(frame):
    return frame.assign(revenue=frame.revenue.mask(frame.date >= "2026-04-01", frame.revenue * 1.6))


def a_lost_channel(frame):
    return thinned(frame, (frame.channel == "Phone") & (frame.date >= "2026-06-01"), 0.3)


def a_bad_month(frame):
    return thinned(frame, (frame.region == "West") & during(frame, "2026-03"), 0.05)


def a_faulty_product(frame):
    faulty = (frame["product"] == "Chair") & (np.random.default_rng(0).random(len(frame)) < 0.15)
    return frame.assign(returned=frame.returned.mask(faulty, "yes"))


def three_giants(frame):
    giant = frame.order_id.str[1:].astype(int) % 7
    return frame.assign(customer_id=frame.customer_id.mask(giant < 3, "C90" + giant.astype(str)))


def copies(frame):
    return pd.concat([frame, frame.sample(150, random_state=0)])


def a_lost_fortnight(frame):
    return frame[~frame.date.between("2026-05-04", "2026-05-17")]


def a_slipped_decimal(frame):
    return frame.assign(revenue=frame.revenue.mask(frame.index == 9, 950_000))


def a_broken_feed(frame):
    return frame.assign(quantity=frame.quantity.mask((frame.channel == "Store") & (frame.index % 2 == 0)))


@pytest.mark.parametrize(
    ("plant", "kind", "words"),
    [
        (a_trend, "trend", "Revenue kept rising"),
        (a_break, "break", "stepped up in April 2026"),
        (a_lost_channel, "break", "in Phone stepped down in June 2026"),
        (a_bad_month, "unusual period", "in West dropped in March 2026"),
        (a_faulty_product, "odd segment", "share returned is high for Chair"),
        (three_giants, "concentration", "3 of the"),
        (copies, "data problem", "exact copies"),
        (a_lost_fortnight, "data problem", "4 to 17 May 2026"),
        (a_slipped_decimal, "data problem", "950,000"),
        (a_broken_feed, "data problem", "no quantity is high for Store"),
    ],
)
def test_a_planted_truth_comes_first_and_alone(plant, kind, words):
    [(found_kind, text)] = findings(plant(plain()))
    assert found_kind == kind
    assert words in text


def test_the_figures_told_are_the_tables_own_and_the_buttons_run():
    frame = a_bad_month(a_faulty_product(plain()))
    found = answer("whatStandsOut", frame)
    chair, west = frame["product"] == "Chair", (frame.region == "West") & during(frame, "2026-03")
    assert percent((frame.returned[chair] == "yes").mean()) in " ".join(found.value)
    assert number(frame.revenue[west].sum()) in " ".join(found.value)
    assert "West" in attempt(found.suggestions[0].daw, frame).work.answer.headline


def test_a_season_is_not_taken_for_a_break():
    frame = monthly(months=36)
    frame["sales"] *= np.where(frame.month.dt.month == 12, 1.6, 1)
    [(kind, text)] = findings(
        frame.assign(sales=frame.sales / frame.groupby(["region", "product"]).sales.transform("mean"))
    )
    assert (kind, "peaked each December" in text) == ("season", True)


def test_a_break_in_the_middle_of_a_month_is_dated_by_its_day():
    frame = noise("readings", 0).assign(sales=np.random.default_rng(0).normal(100, 8, 1600))
    frame.loc[(frame.date >= "2025-08-15") & (frame.site == "C"), "sales"] *= 0.6
    assert "in site C stepped down around 15 August 2025" in findings(frame)[0][1]


def test_a_table_with_a_column_for_each_month_is_followed_over_time():
    frame = monthly(months=12)
    frame.loc[(frame.region == "East") & (frame["product"] == "Desk") & (frame.month >= "2024-07"), "sales"] *= 2.5
    wide = frame.pivot_table("sales", ["region", "product"], "month").rename(columns=lambda each: f"{each:%b-%y}")
    assert "East / Desk stepped up in July 2024" in findings(wide.reset_index())[0][1]


def test_one_odd_day():
    frame = noise("readings", 0).assign(sales=np.random.default_rng(0).normal(100, 8, 1600))
    frame.loc[frame.date == "2025-08-14", "sales"] *= 0.4
    assert "dropped on 14 August 2025" in findings(frame)[0][1]


def test_it_is_offered_when_a_file_arrives():
    assert "whatStandsOut" in [each.daw for each in suggest(Scene(customers().schema))]
