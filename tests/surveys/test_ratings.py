"""Scores, scales and ticked options."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.files.kinds import table_of
from tests.samples import answer, said

LEVELS = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
SCORE = "How likely are you to recommend us? (0-10)"
FAIR, CLEAR = (f"How far do you agree? - {each}" for each in ("Pay is fair", "Goals are clear"))


def survey(rows=900, gap=0.0, seed=0):
    """Sales is happier by the `gap`, with its pay and overall, and makes more use of the API."""
    random = np.random.default_rng(seed)
    team = random.choice(["Sales", "Support", "Finance"], rows)
    mood = gap * (team == "Sales")
    ticks = random.random((rows, 3)) < np.column_stack([np.full(rows, 0.7), np.full(rows, 0.4), 0.2 + mood / 3])
    return pd.DataFrame(
        {
            "team": team,
            SCORE: random.normal(7.5 + mood, 2).round().clip(0, 10),
            FAIR: np.take(LEVELS, random.normal(1.7 + mood, 1).round().clip(0, 4).astype(int)),
            CLEAR: random.choice([*LEVELS[2:], "Don't know"], rows),
            "tools": ["; ".join(np.array(["Reports", "Mobile app", "API"])[each]) or None for each in ticks],
        }
    )


def test_the_net_promoter_score_and_its_interval_agree_with_a_bootstrap():
    frame = survey()
    votes = 100 * ((frame[SCORE] >= 9).astype(int) - (frame[SCORE] <= 6))
    found = answer("nps", frame)
    ends = stats.bootstrap((votes,), np.mean, n_resamples=2000, method="percentile", rng=0).confidence_interval
    assert found.value == pytest.approx(votes.mean())
    assert (found.metrics["low"], found.metrics["high"]) == pytest.approx(tuple(ends), abs=0.4)
    assert answer("nps(by: team)", frame).value == pytest.approx(votes.groupby(frame.team).mean().to_dict())


def test_labelled_scores_count_and_codes_for_no_answer_do_not():
    labelled = pd.DataFrame({"nps": ["10 - Extremely likely", "9", "8", "0 - Not at all likely", "Don't know"] * 10})
    assert answer("nps", labelled).value == 25
    assert answer("nps", pd.DataFrame({"nps": [10, 10, 9, 7, 3, 99] * 10})).value == pytest.approx(40)
    assert answer("nps", pd.DataFrame({"nps": [10] * 6})).metrics["low"] < 50


def test_people_who_answer_twice_are_not_twice_the_evidence():
    once = survey(300).assign(employee_id=[f"E{n:04}" for n in range(300)])
    again = once.assign(**{SCORE: once[SCORE].where(once.index > 5, 0)})
    widths = [
        np.ptp([found.metrics[end] for end in ("low", "high")])
        for found in (answer("nps", each) for each in (once, pd.concat([once, again])))
    ]
    assert widths[1] == pytest.approx(widths[0], rel=0.05)


def test_agreement_is_of_those_with_an_opinion_whatever_levels_were_chosen():
    frame = survey()
    known = frame[CLEAR][frame[CLEAR] != "Don't know"]
    found = answer(f"agreement(`{CLEAR}`)", frame)
    agreeing = known.isin(LEVELS[3:])
    assert found.value == pytest.approx(agreeing.mean())
    ends = proportion_confint(agreeing.sum(), len(known), method="wilson")
    assert (found.metrics["low"], found.metrics["high"]) == pytest.approx(ends)


@pytest.mark.parametrize(
    ("answers", "share"),
    [
        (["Disagree", "Agree", "Strongly agree", "Agree"], 0.75),
        (["Agree", "Strongly agree"], 1),
        (["Very dissatisfied", "Dissatisfied", "Satisfied", "Very satisfied"], 0.5),
        (["Never", "Rarely", "Sometimes", "Often"], 0.25),
        (["1 - Poor", "2", "3", "4", "5 - Excellent"], 0.4),
        ([2, 3, 4, 5], 0.5),
        ([1, 4, 5, 7], 0.5),
    ],
)
def test_the_middle_of_any_scale_is_found(answers, share):
    assert answer("agreement(q)", pd.DataFrame({"q": answers * 10})).value == pytest.approx(share)


def test_a_filter_does_not_shorten_the_scale():
    frame = pd.DataFrame({"q": [1, 4, 5, 7] * 10, "team": ["a", "a", "a", "b"] * 10})
    assert answer('filter(team = "a") agreement(q)', frame).value == pytest.approx(1 / 3)


def test_several_questions_keep_the_scale_s_order_and_meet_at_its_middle():
    frame = survey()
    found = answer("likert", frame)
    table = found.listings[0].frame.set_index("question")
    assert (list(table.index), list(table)[:-1]) == (["Goals are clear", "Pay is fair"], LEVELS)
    assert table.loc["Pay is fair", LEVELS].to_dict() == pytest.approx(
        frame[FAIR].value_counts(normalize=True).to_dict()
    )
    neutral = found.charts[0].data.loc[lambda rows: rows[" "] == "Neutral"]
    assert np.allclose(neutral.start, -neutral.share / 2)


def test_options_are_shares_of_people_in_one_column_or_several():
    frame = survey()
    ticks = frame.tools.str.get_dummies("; ")[frame.tools.notna()]
    expected = pytest.approx(ticks.mean().to_dict())
    assert answer("multiSelect", table_of(frame, {"tools": Kind.SEVERAL})).value == expected
    for columns in (ticks, ticks.replace({1: "x", 0: None})):
        assert answer("multiSelect(API, `Mobile app`, Reports)", columns).value == expected


@pytest.mark.parametrize("daw", ["nps(by: team)", "agreement(by: team)", "multiSelect(tools, by: team)"])
def test_a_happier_team_is_found_and_none_in_noise(daw):
    found = answer(daw, survey(gap=0.8))
    assert found.metrics["p"] < 0.001
    assert "for Sales" in said(found)
    assert sum(answer(daw, survey(200, seed=seed)).metrics["p"] < 0.05 for seed in range(20)) <= 3


@pytest.mark.parametrize(
    ("daw", "reason"),
    [
        ("nps(stars)", "no higher than 5"),
        ('filter(team = "Sales") nps(stars)', "no higher than 5"),
        ("nps(team)", "whole scores from 0 to 10"),
        ("agreement(team)", "not answered on a scale"),
        (f"likert(stars, `{FAIR}`)", "not all answered on one scale"),
        ("multiSelect(team, stars)", "yes or no"),
        ("themes", "no column of comments"),
    ],
)
def test_what_does_not_fit_is_refused_with_the_reason(daw, reason):
    with pytest.raises(UserError, match=reason):
        answer(daw, survey(100).assign(stars=[1, 2, 3, 4, 5] * 20))
