"""Funnels, retention, repeats, waits, active users and Pareto, each against a plain reference."""

import numpy as np
import pandas as pd
import pytest

from engine.core.errors import UserError
from engine.files.kinds import table_of
from tests.business.shop import orders
from tests.samples import answer, said

END = pd.Timestamp("2026-06-18")


def log_frame(seed=0, referral_lift=0.0):
    """Users sign up over five and a half months; a few pay before their trial, or without one."""
    random, rows = np.random.default_rng(seed), []
    for user in range(700):
        began = pd.Timestamp("2026-01-01") + pd.Timedelta(minutes=int(random.integers(0, 168 * 1440)))
        source = random.choice(["ads", "search", "referral"])
        pays = random.random() < 0.3 + referral_lift * (source == "referral")
        kinds = (
            ["trial"] * (random.random() < 0.7)
            + ["pay"] * pays * random.integers(1, 4)
            + ["login"] * random.integers(9)
        )
        waits = {"trial": 2, "pay": 25, "login": 40}
        rows.append((f"u{user:04}", began, "signup", source))
        rows += [
            (f"u{user:04}", began + pd.Timedelta(minutes=1 + int(1440 * random.exponential(waits[kind]))), kind, source)
            for kind in kinds
        ]
    frame = pd.DataFrame(rows, columns=["user_id", "time", "event", "source"])
    return frame[frame.time < END].sample(frac=1, random_state=0).reset_index(drop=True)


FRAME = log_frame()
LOG = table_of(FRAME)


def walked(steps, days=None):
    """The count at each step, by following each user's events one at a time."""
    counts = [0] * len(steps)
    for _, own in FRAME.sort_values("time").groupby("user_id"):
        place, limit = 0, END
        for time, event in zip(own.time, own.event, strict=True):
            if place < len(steps) and event == steps[place] and time <= limit:
                if place == 0 and days and (limit := time + pd.Timedelta(days=days)) > END:
                    break
                counts[place] += 1
                place += 1
    return counts


@pytest.mark.parametrize(
    ("steps", "days"),
    [(["signup", "trial", "pay"], None), (["signup", "pay", "trial"], None), (["signup", "pay", "pay"], 30)],
)
def test_a_funnel_keeps_the_order_and_the_window(steps, days):
    arguments = ", ".join([*(f'"{each}"' for each in steps), *([f"within: {days}"] if days else [])])
    assert list(answer(f"funnel({arguments})", LOG).value.values()) == walked(steps, days)


def test_a_funnel_in_any_order():
    did = pd.crosstab(FRAME.user_id, FRAME.event) > 0
    assert answer('funnel("signup", "pay", "trial", ordered: false)', LOG).value["trial"] == (did.pay & did.trial).sum()


def test_a_funnel_finds_its_own_steps_and_leaves_out_a_habit():
    assert list(answer("funnel", LOG).value) == ["signup", "trial", "pay"]


def test_a_funnel_of_date_columns():
    wide = FRAME.pivot_table("time", "user_id", "event", "min").reset_index()
    found = answer("funnel(signup, trial, pay)", wide).value
    assert list(found.values()) == [len(wide), wide.trial.count(), (wide.pay >= wide.trial).sum()]


def test_a_better_source_is_named_only_when_there_is_one():
    daw = 'funnel("signup", "pay", by: source)'
    assert "referral converts most" in said(answer(daw, log_frame(referral_lift=0.3)))
    assert "chance alone" in said(answer(daw, LOG))


def test_a_misspelt_event_gets_a_suggestion():
    with pytest.raises(UserError, match='Did you mean "signup"'):
        answer('funnel("sign up", "pay")', LOG)


def test_retention_counts_only_months_that_have_ended():
    month = FRAME.time.dt.month
    cohort = FRAME.user_id.map(month[FRAME.event == "signup"].set_axis(FRAME.user_id[FRAME.event == "signup"]))
    back = FRAME[(FRAME.event == "login") & (month == cohort + 1)].groupby(cohort).user_id.nunique().loc[:4]
    sizes = FRAME.groupby(cohort).user_id.nunique().loc[:4]
    found = answer('retention("month", start: "signup", active: "login")', LOG)
    assert found.value == pytest.approx({f"2026-0{each}": back[each] / sizes[each] for each in back.index})
    assert found.metrics["retention"] == pytest.approx(back.sum() / sizes.sum())
    assert found.listings[0].frame.set_index("cohort").loc["2026-05"].count() == 1


def test_retention_is_not_measured_before_the_table_starts():
    joined = FRAME.user_id.map(FRAME.groupby("user_id").time.min())
    frame = FRAME.assign(joined=joined)[FRAME.time >= "2026-04-01"][["user_id", "joined", "time"]]
    assert list(answer('retention("month", start: joined)', frame).value) == ["2026-03", "2026-04"]


def test_one_row_a_user_cannot_show_who_came_back():
    for daw in ("retention", "repeatRate"):
        with pytest.raises(UserError, match="one row for each user"):
            answer(daw, FRAME[FRAME.event == "signup"])


def test_the_lines_of_an_order_are_one_purchase():
    frame = orders(count=700)
    heads = frame.drop_duplicates("order_id")
    assert answer("repeatRate", frame).value == pytest.approx((heads.groupby("customer_id").size() > 1).mean())
    waits = heads.groupby("customer_id").date.diff().dt.days
    assert answer("timeBetween", frame).metrics == pytest.approx({"median": waits.median(), "mean": waits.mean()})


def test_a_repeat_within_some_days_leaves_out_the_recent():
    paid = FRAME[FRAME.event == "pay"].sort_values("time").groupby("user_id").time
    first, second = paid.min(), paid.agg(lambda times: times.iloc[1] if len(times) > 1 else pd.NaT)
    window = first + pd.Timedelta(days=20)
    assert answer('repeatRate("pay", within: 20)', LOG).value == pytest.approx((second <= window)[window <= END].mean())


def test_the_time_from_one_event_to_another():
    first = FRAME.pivot_table("time", "user_id", "event", "min")
    days = (first.pay - first.signup) / pd.Timedelta(days=1)
    assert answer('timeBetween("signup", "pay")', LOG).value == pytest.approx(days.median())
    assert answer("timeBetween(signup, pay)", first.reset_index()).value == pytest.approx(days.median())


def test_active_users_lead_with_the_last_whole_period():
    monthly = FRAME.groupby(FRAME.time.dt.strftime("%Y-%m")).user_id.nunique()
    found = answer('activeUsers("month")', LOG)
    may = FRAME[FRAME.time.dt.month == 5]
    assert found.value == monthly.to_dict()
    assert f"{monthly['2026-05']} active users in May 2026" in found.headline
    assert found.metrics["dau"] == pytest.approx(may.groupby(may.time.dt.day).user_id.nunique().mean())


def test_pareto():
    frame = orders(count=700)
    shares = frame.groupby("customer_id").revenue.sum().sort_values(ascending=False) / frame.revenue.sum()
    found = answer("groupBy(customer_id) sum(revenue) pareto", frame)
    assert found.value == pytest.approx(shares.head(len(shares) // 5).sum())
    assert found.metrics["groups_for_80_percent"] == (shares.cumsum() < 0.8).sum() + 1
