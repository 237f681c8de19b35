"""The main job from end to end: real Bolt, dialogue, translator, workers and store."""

import pytest

from engine.wording import number
from tests.slack.loopback import LoopbackSlack
from tests.slack.whole_bot import customers, running_bot

PNG = b"\x89PNG\r\n\x1a\n"
TABLE = customers().head(1500)
MEAN_TENURE = number(TABLE.tenure.mean())


@pytest.fixture(scope="module")
def churn(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "churn.csv"
    TABLE.to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def slack(tmp_path_factory, no_proxy_or_tokens):
    with LoopbackSlack() as slack, running_bot(slack, tmp_path_factory.mktemp("home")):
        yield slack


def ask_for_the_mean(conversation):
    """Returns once it is answered, and so once all that came before it in the conversation is handled."""
    conversation.say("What is the average tenure?")
    return conversation.wait(MEAN_TENURE)


def charts(conversation):
    return [name for message in conversation.messages for name in message.files if name.endswith(".png")]


def test_attach_ask_run_and_follow_up(slack, churn):
    thread = slack.thread()
    thread.attach(churn, "@dawbot What drives churn?")
    slack.redeliver(last=2)
    plan = thread.wait(button="Run")
    assert list(plan.buttons) == ["Run", "Change", "Explain", "Example", "Cancel"]
    assert plan.buttons["Run"]["style"] == "primary"
    assert "churn" in plan.text

    run = thread.press("Run")
    chart = thread.wait(file=".png")
    thread.wait(button="")
    progress, headline, *rest = thread.replies
    assert progress.raw["updates"] >= 1
    assert "churn" in headline.text
    assert "guess" in headline.text
    assert next(iter(chart.files.values())).startswith(PNG)
    assert rest[-1].buttons
    assert rest[-1].raw["ts"] > chart.raw["ts"]
    assert not any("Run" in message.buttons for message in thread.messages)

    drawn = charts(thread)
    thread.press(run)
    thread.wait("already")
    ask_for_the_mean(thread)
    assert charts(thread) == drawn
    assert not slack.refused


def test_a_file_alone_gets_a_profile_and_three_questions_to_press(slack, churn):
    direct = slack.direct()
    direct.attach(churn)
    direct.wait("1,500")
    assert len(direct.wait(button="").buttons) == 3
    assert ask_for_the_mean(direct)


def test_cancel_runs_nothing(slack, churn):
    thread = slack.thread()
    thread.attach(churn, "@dawbot What drives churn?")
    thread.press("Cancel")
    ask_for_the_mean(thread)
    assert not any("Run" in message.buttons for message in thread.messages)
    assert not charts(thread)


def test_the_bot_keeps_out_of_peoples_talk(slack, churn):
    elsewhere, thread = slack.thread(), slack.thread()
    elsewhere.attach(churn, "What drives churn?")
    thread.attach(churn, "@dawbot What is the average tenure?")
    thread.wait(MEAN_TENURE)
    thread.send("<@U0OTHER> what drives churn, do you think?")
    ask_for_the_mean(thread)
    assert not any("Run" in message.buttons for message in thread.messages)
    assert not elsewhere.messages


def test_buttons_work_after_a_restart(tmp_path, churn):
    with LoopbackSlack() as slack:
        thread = slack.thread()
        with running_bot(slack, tmp_path):
            thread.attach(churn, "@dawbot What drives churn?")
            thread.wait(button="Run")
        slack.until(lambda: not slack.sockets, "the first bot to leave")
        with running_bot(slack, tmp_path):
            thread.press("Run")
            assert next(iter(thread.wait(file=".png").files.values())).startswith(PNG)
