"""Replies that are neither a yes nor a no, and messages from a second person."""

import pytest

from engine.daw.parser import parse
from engine.runtime.jobs.runners import Lanes
from nlu.parsers.interface import Parsed
from tests.samples import customers_frame

pytestmark = pytest.mark.usefixtures("either_reader")


def has_age(thread):
    return thread.say("max(age)").outcome.value == customers_frame().age.max()


@pytest.fixture
def busy(with_table, monkeypatch):
    """A thread with a job that ends only when it is stopped."""
    wake = Lanes.wake
    monkeypatch.setattr(Lanes, "wake", lambda lanes, quick, then: quick and wake(lanes, quick, then))
    with_table.say("kmeans(k: 3)")
    with_table.say("yes", wait=False)
    return with_table


def test_a_new_question_takes_the_place_of_the_plan(with_table):
    with_table.say("What drives churn?")
    run = with_table.button("Run")
    assert with_table.say("how many rows are there?").outcome.value == 400
    assert "Nothing is waiting" in with_table.say("yes").text
    assert "out of date" in with_table.send(button=run).text


def test_yes_but_edits_the_plan_and_runs_nothing(with_table):
    with_table.say("What drives churn?")
    edited = with_table.say("yes but only for the Basic plan").outcome
    assert (edited.status, edited.goal) == ("planned", "drivers")
    assert edited.rows == (customers_frame().plan == "Basic").sum()


def test_explain_more_adds_the_preparing_steps(with_table):
    with_table.say("What drives churn?")
    first, second = with_table.say("explain")[-1], with_table.say("explain more")[-1]
    assert set(first.notes) < set(second.notes)


@pytest.mark.parametrize(
    "reply",
    [
        *["Don't drop them", "dont drop age", "keep it", "no, keep age", "yes but don't drop it", "leave it in"],
        *["I'd rather you didn't remove that", "do not delete it, we need it", "no", "undo"],
    ],
)
def test_a_refused_drop_does_not_run_on_a_later_yes(with_table, reply):
    with_table.say("dropColumns(age)")
    with_table.say(reply)
    with_table.say("yes")
    assert has_age(with_table)


def test_a_refusal_may_go_on_to_another_request(with_table):
    with_table.say("dropColumns(age)")
    assert with_table.say("don't drop age, drop the income column").outcome.daw == "dropColumns(income)"


@pytest.mark.parametrize(
    ("text", "planned"),
    [("don't drop age", False), ("don't drop income, drop age", True), ("keep those who did not drop out", True)],
)
def test_a_negated_drop_is_not_planned_even_if_it_is_misread(with_table, monkeypatch, text, planned):
    monkeypatch.setattr("actions.translating.translate", lambda *_, **__: Parsed((parse("dropColumns(age)"),), True))
    assert ("Run" in with_table.say(text).labels) == planned


def test_undo_takes_back_a_waiting_plan_before_a_change(with_table):
    with_table.say("dropColumns(age)")
    with_table.say("yes")
    with_table.say("dropColumns(income)")
    assert "withdrawn" in with_table.say("undo").text
    assert not has_age(with_table)
    assert "Undone" in with_table.say("undo").text
    assert has_age(with_table)


def test_stop_ends_the_job(busy):
    busy.say("stop")
    assert busy.channel.edits[-1][1].text == "Stopped."
    assert "Nothing is running" in busy.say("stop").text


def test_stop_with_a_request_ends_the_job_and_takes_the_request(busy):
    assert "5 groups" in busy.say("stop, make it 5 clusters").text
    assert "Stopped." in [reply.text for _, reply in busy.channel.edits]


def test_cancelling_a_plan_says_that_a_job_still_runs(busy):
    busy.say("dropColumns(age)", wait=False)
    busy.say("stop", wait=False)
    busy.say("stop")
    assert any("still working" in reply.text for reply in busy.channel.posts)
    assert busy.channel.edits[-1][1].text == "Stopped."


def test_a_colleague_can_talk_past_a_plan_and_then_confirm_it(with_table):
    with_table.say("dropColumns(age)")
    for talk in ["Sam, should we run it?", "haha nice", "I'll ask Priya about it after lunch"]:
        assert not with_table.say(talk, user="B", addressed=False)
    assert with_table.say("yes go ahead", user="B", addressed=False).outcome.status == "answered"


def test_a_colleague_can_follow_up(with_table):
    with_table.say("average spend by plan")
    heard = with_table.say("same but by region", user="B", addressed=False)
    assert heard.outcome.value == pytest.approx(customers_frame().groupby("region").spend.mean().to_dict())


def test_explain_before_any_question_describes_the_table(with_table):
    assert "400 rows and 10 columns" in with_table.say("what am I looking at").text
