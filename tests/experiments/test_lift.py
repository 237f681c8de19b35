import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep

from engine.core.errors import UserError
from engine.daw.executor import Paused
from tests.samples import answer, attempt, said


def trial(users=6000, lift=0.4, seed=0, arms=("Control", "New page"), shares=None):
    """The last arm's lift may be a number, or one for each device."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "user_id": [f"U{n:06}" for n in range(users)],
            "variant": random.choice(arms, users, p=shares),
            "device": random.choice(["phone", "desktop"], users),
            "country": random.choice(["UK", "US", "DE", "FR"], users),
        }
    )
    lifts = frame.device.map(lift) if isinstance(lift, dict) else lift
    chance = np.where(frame.device == "phone", 0.1, 0.2) * (1 + lifts * (frame.variant == arms[-1]))
    converted = random.random(users) < chance
    return frame.assign(converted=converted.astype(int), revenue=converted * random.gamma(3, 20, users).round(2))


def counted(control, variant, each=1000):
    converted = np.concatenate([np.arange(each) < control, np.arange(each) < variant]).astype(int)
    return pd.DataFrame({"group": np.repeat(["A", "B"], each), "converted": converted})


def test_a_rate_s_lift_agrees_with_statsmodels():
    frame = trial()
    found, counts = answer("lift", frame), frame.groupby("variant").converted.agg(["sum", "size"])
    (old, olds), (new, news) = counts.to_numpy()
    low, high = confint_proportions_2indep(new, news, old, olds, compare="ratio", method="score", correction=False)
    assert found.value == pytest.approx(new / news / (old / olds) - 1)
    assert (found.metrics["low"], found.metrics["high"]) == pytest.approx((low - 1, high - 1), abs=0.002)
    table = pd.crosstab(frame.variant, frame.converted)
    assert found.metrics["p"] == pytest.approx(stats.chi2_contingency(table, correction=False).pvalue)
    assert found.metrics["low"] < 0.4 < found.metrics["high"]
    assert found.headline.startswith("New page has a higher conversion rate than Control")
    assert "is the cause" in said(found)


def test_an_amount_s_lift_has_fieller_s_interval_and_a_blank_is_nothing_bought():
    frame = trial()
    old, new = (part for _, part in frame.groupby("variant").revenue)
    z = stats.norm.ppf(0.975)
    terms = [
        old.mean() ** 2 - (z * old.sem()) ** 2,
        -2 * old.mean() * new.mean(),
        new.mean() ** 2 - (z * new.sem()) ** 2,
    ]
    for table in (frame, frame.assign(revenue=frame.revenue.replace(0, np.nan))):
        found = answer("lift(revenue)", table)
        assert [found.metrics["low"], found.metrics["high"]] == pytest.approx(np.sort(np.roots(terms)) - 1, abs=0.001)
        assert found.metrics["p"] == pytest.approx(stats.ttest_ind(old, new, equal_var=False).pvalue)
        assert "revenue per user" in found.headline


@pytest.mark.parametrize(
    ("variant", "words"), [(128, "borderline"), (110, "no clear difference"), (60, "has a lower conversion rate")]
)
def test_the_verdict_follows_the_evidence(variant, words):
    found = answer("lift", counted(100, variant))
    assert words in said(found)
    assert found.value == pytest.approx(variant / 100 - 1)
    assert ("cause" in said(found)) == (variant == 60)


def test_with_nothing_in_the_control_there_is_a_gap_but_no_lift():
    found = answer("lift", counted(0, 30))
    assert (found.value, found.metrics["difference"]) == (None, pytest.approx(0.03))
    assert "a gap of +3 points" in found.headline


def test_several_variants_are_each_set_against_the_control():
    frame = trial(9000, arms=("original", "blue", "green"))
    found = answer("lift", frame)
    rates = frame.groupby("variant").converted.mean()
    assert found.value == pytest.approx((rates.drop("original") / rates["original"] - 1).to_dict())
    assert found.headline.startswith("The green arm has a higher")
    alone = answer('filter(variant != "blue") lift', frame)
    assert found.metrics["p"] == pytest.approx(2 * alone.metrics["p"])


def test_an_unclear_control_is_asked_for():
    frame = trial(500, arms=("red", "blue"))
    asked = attempt("lift", frame)
    assert isinstance(asked, Paused)
    assert list(asked.question.choices) == ["blue", "red"]
    ratios = [1 + answer(f'lift(control: "{arm}")', frame).value for arm in ("RED", "blue")]
    assert np.prod(ratios) == pytest.approx(1)


def test_users_count_once_and_those_in_both_arms_are_left_out():
    users = trial(2000)
    idle = users.loc[users.index.repeat(np.where(users.variant == "Control", 3, 1))].assign(converted=0, revenue=0)
    strays = users.head(20).assign(variant=np.where(users.variant.head(20) == "Control", "New page", "Control"))
    log = pd.concat([idle, users, strays]).sample(frac=1, random_state=0)
    for daw in ("lift(converted)", "lift(revenue)"):
        found, plain = answer(daw, log), answer(daw, users.iloc[20:])
        assert found.metrics == pytest.approx(plain.metrics)
        assert "20 users (1%) who were in more than one arm" in found.notes[0]
    assert "20 users" in answer("lift", pd.concat([users, strays])).notes[0]


def test_an_event_log_gives_the_share_of_users_with_the_event():
    users = trial(1000)
    bought = users[users.converted == 1].assign(event="purchase", variant=None)
    log = pd.concat([users.assign(event="visit"), bought, bought])[["user_id", "variant", "event"]]
    found = answer('lift(event = "purchase")', log)
    assert found.metrics == pytest.approx(answer("lift", users).metrics)
    assert "purchase rate" in found.headline


def test_groups_that_nobody_assigned_have_no_split_and_show_no_cause():
    found = answer('lift(converted, by: device, control: "phone")', trial().query("index > 2000 or device == 'phone'"))
    assert "a link, not a cause" in said(found)
    assert "split" not in said(found)


def test_whole_shops_in_one_arm_are_the_units():
    random = np.random.default_rng(0)
    shop = np.repeat(np.arange(24), 100)
    frame = pd.DataFrame({"store_id": [f"S{n:02}" for n in shop], "arm": np.where(shop % 2, "new", "control")})
    frame["minutes"] = 50 + random.normal(0, 5, 24)[shop] + random.normal(0, 5, len(shop))
    means = frame.groupby(["arm", "store_id"]).minutes.mean()
    assert answer("lift(minutes)", frame).metrics["p"] == pytest.approx(
        stats.ttest_ind(means["new"], means["control"]).pvalue
    )


def test_an_effect_on_phones_only_is_found_and_offered():
    frame = trial(8000, {"phone": 0.8, "desktop": 0})
    found = answer("liftBySegment(converted)", frame)
    phones = frame.query("device == 'phone'").groupby("variant").converted.mean()
    assert "differs by device" in found.headline
    assert found.value["phone"] == pytest.approx(phones["New page"] / phones["Control"] - 1)
    overall = answer("lift", frame)
    assert "not the same for all" in said(overall)
    assert answer(overall.suggestions[0].daw, frame).headline == found.headline


def test_what_the_test_changed_is_no_segment():
    frame = trial().assign(basket=lambda rows: np.where(rows.converted, "full", "empty"))
    segments = answer("liftBySegment(revenue)", frame).listings[0].frame.segment
    assert set(segments.str.partition(":")[0]) == {"device", "country"}


def test_noise_gives_few_false_alarms():
    lifts, segments = np.transpose(
        [
            [answer(daw, frame).metrics["p"] < 0.05 for daw in ("lift", "liftBySegment")]
            for frame in (trial(1500, 0, seed) for seed in range(15))
        ]
    )
    assert max(lifts.sum(), segments.sum()) <= 2


def test_one_lift_on_unequal_baselines_is_no_difference_between_segments():
    assert "does not clearly differ" in answer("liftBySegment", trial(30_000, 1.0)).headline


def test_a_mismatched_split_is_found_and_comes_first():
    frame = trial(shares=(0.54, 0.46))
    found = answer("splitCheck", frame)
    assert found.value is False
    assert found.metrics["p"] == pytest.approx(stats.chisquare(frame.variant.value_counts()).pvalue)
    assert answer("lift", frame).notes[0].startswith("Don't act on this yet")
    assert answer("splitCheck(planned: [46, 54])", frame).value is True
    assert answer("splitCheck", trial()).headline.startswith("The split looks sound")
    assert "only if a 90/10 split was planned" in answer("splitCheck", trial(shares=(0.1, 0.9))).headline


def test_arms_of_different_people_are_noticed():
    frame = trial()
    frame.loc[frame.index[frame.variant == "Control"][:300], "country"] = "UK"
    assert "differ in country" in said(answer("splitCheck", frame))


@pytest.mark.parametrize(
    ("daw", "reason"),
    [
        ("lift(country)", "Say which value"),
        ('lift(control: "Kontrol")', "Did you mean"),
        ("lift(converted, by: user_id)", "up to 12 arms"),
        ('filter(variant = "Control") lift', "two arms"),
        ("splitCheck(planned: [1, 1, 1])", "a planned share for each"),
        ("liftBySegment(converted, [converted])", "part of the test"),
    ],
)
def test_what_is_no_test_is_refused_with_the_reason(daw, reason):
    with pytest.raises(UserError, match=reason):
        answer(daw, trial(400))
