"""The same conversations in Slack and in Discord: the real SDK, dialogue, translator and store."""

import pytest

from engine.core.wording import number
from tests.slack import whole_bot

PNG = b"\x89PNG\r\n\x1a\n"
TABLE = whole_bot.customers().head(1500)
MEAN_TENURE = number(TABLE.tenure.mean())


@pytest.fixture(scope="module")
def churn(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "churn.csv"
    TABLE.to_csv(path, index=False)
    return path


def ask_for_the_mean(conversation):
    """Returns once it is answered, and so once all that came before it in the conversation is handled."""
    conversation.say("What is the average tenure?")
    return conversation.wait(MEAN_TENURE)


def charts(conversation):
    return [name for message in conversation.messages for name in message.files if name.endswith(".png")]


def test_attach_ask_run_and_follow_up(chat, churn):
    thread = chat.thread()
    thread.attach(churn, "@dawbot What drives churn?")
    plan = thread.wait(button="Run")
    assert list(plan.buttons) == ["Run", "Change", "Explain", "Example", "Cancel"]
    assert ("churn" in plan.text, plan.primary) == (True, "Run")

    thread.press("Run")
    chart = thread.wait(file=".png")
    thread.wait(button="Details")
    progress, headline, *_ = thread.replies
    assert progress.text.startswith("Done in")
    assert ("churn" in headline.text, "guess" in headline.text) == (True, True)
    assert next(iter(chart.files.values())).startswith(PNG)
    assert not any("Run" in message.buttons for message in thread.messages)
    ask_for_the_mean(thread)
    assert len(charts(thread)) == 1


def test_a_file_alone_in_a_direct_message_gets_a_profile_and_three_questions_to_press(chat, churn):
    direct = chat.direct()
    direct.attach(churn)
    direct.wait("1,500")
    assert len(direct.wait(button="").buttons) == 3
    assert ask_for_the_mean(direct)


def test_cancel_runs_nothing(chat, churn):
    thread = chat.thread()
    thread.attach(churn, "@dawbot What drives churn?")
    thread.press("Cancel")
    ask_for_the_mean(thread)
    assert not any("Run" in message.buttons for message in thread.messages)
    assert not charts(thread)


def test_the_bot_keeps_out_of_peoples_talk(chat, churn):
    elsewhere, thread = chat.thread(), chat.thread()
    elsewhere.attach(churn, "What drives churn?")
    thread.attach(churn, "@dawbot What is the average tenure?")
    thread.wait(MEAN_TENURE)
    thread.say("@colleague what drives churn, do you think?")
    ask_for_the_mean(thread)
    assert not any("Run" in message.buttons for message in thread.messages)
    assert not elsewhere.messages


def test_a_table_a_file_and_a_pasted_table(chat, churn):
    thread = chat.thread()
    thread.attach(churn, "@dawbot average tenure by churn, as excel")
    thread.wait(number(TABLE.groupby("churn").tenure.mean().iloc[0]))
    assert [*thread.wait(file=".xlsx").files.values()][-1].startswith(b"PK")
    thread.say("total of sales?\nshop\tsales\nnorth\t1203\nsouth\t5\neast\t1")
    thread.wait("1,209")


@pytest.mark.parametrize("attached", [True, False])
def test_deleting_the_file_or_the_pasted_table_there_deletes_it_here(chat, churn, tmp_path, attached):
    thread = chat.thread()
    thread.say("@dawbot hello")
    thread.wait("Attach")
    message = thread.attach(churn) if attached else thread.say("shop\tsales\nnorth\t3\nsouth\t5\neast\t1")
    thread.wait("I read")
    thread.delete(message)
    thread.wait("deleted my copy")
    assert not [path for path in tmp_path.glob("conversations/**/*") if path.is_file()]


def test_buttons_and_ticks_work_after_a_restart(platform, tmp_path, churn):
    platform.restart()
    thread = platform.thread()
    with platform.running_bot(tmp_path) as desk:
        thread.attach(churn, "@dawbot What drives churn?")
        thread.wait(button="Run")
        thread.say("no")
        for label in ("Predict churn", "A prediction", "Only some", "By hand"):
            thread.press(label)
        assert "tenure" in thread.wait(button="Leave out the ticked ones").options
        desk.settle()
    platform.restart()
    with platform.running_bot(tmp_path) as desk:
        thread.press("Leave out the ticked ones", ticking=["tenure"])
        thread.wait("tenure", button="Run")
        desk.settle()
