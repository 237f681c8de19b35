"""The whole bot, in what only Slack has: canvases, the assistant pane, reactions and the shortcut."""

import pytest

from bot.channels.slack.prompts import ON_THE_EXAMPLE
from tests.slack.loopback import LoopbackSlack
from tests.slack.person import PERSON
from tests.slack.web_api import FIRST_SCOPES, StoredFile
from tests.slack.whole_bot import running_bot

CANVAS = {"mimetype": "application/vnd.slack-docs", "filetype": "quip", "mode": "quip"}
ELSEWHERE = {"mode": "external", "is_external": True}
DOC = ELSEWHERE | {"mimetype": "application/vnd.google-apps.document", "filetype": "gdoc"}
SHEET = ELSEWHERE | {"mimetype": "application/vnd.google-apps.spreadsheet", "filetype": "gsheet"}


@pytest.fixture(scope="module")
def slack(no_proxy_or_tokens, tmp_path_factory):
    with LoopbackSlack() as slack, running_bot(slack, tmp_path_factory.mktemp("home"), in_process=True):
        yield slack


def share(thread, details, text=""):
    return thread.say(text, subtype="file_share", files=[StoredFile(thread.slack, "Plan", b"<p>", **details).details])


def test_a_reply_to_a_colleagues_file_is_answered_from_it_and_gets_a_reaction(slack, table):
    thread = slack.thread()
    thread.attach(table, "fresh numbers", user="U0OTHER")
    for _ in range(120):
        slack.show({"channel": thread.channel, "thread_ts": thread.thread_ts, "user": "U0OTHER", "text": "chatter"})
    share(thread, CANVAS)
    question = thread.say("@dawbot how many rows?")
    thread.wait("2 rows.")
    assert question["reactions"] == ["eyes"]


@pytest.mark.parametrize("document", [CANVAS, DOC, ELSEWHERE | {"filetype": "figma", "mimetype": None}])
def test_a_document_is_passed_over_and_the_question_answered(slack, table, document):
    thread = slack.thread()
    thread.attach(table, "@dawbot")
    thread.wait("I read")
    share(thread, document, "@dawbot sum(sales)")
    thread.wait(button="Details")
    assert len(thread.replies) == 1


@pytest.mark.parametrize("how", ["file", "labelled link", "earlier"])
def test_a_google_sheet_is_told_how_to_attach_a_copy(slack, how):
    thread = slack.thread()
    if how == "labelled link":
        thread.send("<@U0BOT> how many rows has <https://docs.google.com/spreadsheets/d/1|this>?")
    else:
        share(thread, SHEET, "@dawbot how many rows?" * (how == "file"))
    if how == "earlier":
        thread.say("@dawbot how many rows?")
    thread.wait("File, Download")


def test_the_shortcut_says_privately_why_it_can_do_nothing(slack, table):
    thread, elsewhere = slack.thread(), slack.thread()
    thread.analyse(thread.say("no file here"))
    slack.uninvited.add(elsewhere.channel)
    elsewhere.analyse(elsewhere.attach(table))
    slack.until(lambda: len(slack.whispers) == 2, "two whispers")
    assert ("no file" in slack.whispers[0], "/invite" in slack.whispers[1]) == (True, True)
    assert not (thread.messages or elsewhere.messages)


def test_opening_the_pane_brings_one_welcome_and_prompts_that_work(slack):
    direct = slack.direct()
    for _ in range(2):
        slack.event({"type": "app_home_opened", "tab": "messages", "user": PERSON, "channel": direct.channel})
    prompts = slack.until(lambda: slack.prompts.get((direct.channel, None)), "prompts")
    direct.wait("Hello", button="Try the example table")
    assert prompts[:3] == list(ON_THE_EXAMPLE)
    expected = [{"text": "7,043"}, {"text": "churn", "button": "Run"}, {"file": ".png"}, {"text": "Ask about"}]
    for prompt, reply in zip(prompts, expected, strict=True):
        direct.say(prompt)
        direct.wait(**reply)
    assert [sum(words in each.text for each in direct.messages) for words in ("Hello", "I read")] == [1, 1]


def test_the_older_pane_is_answered_in_its_thread(slack):
    direct, ts = slack.direct(), slack.new_ts()
    pane = {"user_id": PERSON, "channel_id": direct.channel, "thread_ts": ts, "context": {}}
    slack.event({"type": "assistant_thread_started", "assistant_thread": pane})
    assert direct.wait("Hello").raw["thread_ts"] == ts
    slack.until(lambda: (direct.channel, ts) in slack.prompts, "prompts")


def test_an_app_with_the_first_scopes_shows_a_status_and_catches_up_where_it_was_used(tmp_path, table):
    with LoopbackSlack() as slack:
        slack.scopes, thread = FIRST_SCOPES, slack.thread()
        with running_bot(slack, tmp_path / "home", in_process=True):
            thread.attach(table, "@dawbot")
            thread.wait("I read")
        assert slack.statuses == [(thread.channel, thread.thread_ts)]
        missed = slack.thread(thread.channel)
        with slack.unheard():
            missed.attach(table, "fresh numbers")
            missed.say("max(sales)")
            missed.say("@dawbot sum(sales)")
        with running_bot(slack, tmp_path / "home", in_process=True) as desk:
            missed.wait(button="Details")
            desk.settle()
        assert sum("Details" in each.buttons for each in missed.messages) == 1
