"""Starting, staying connected and stopping."""

import threading

import pytest
from pydantic import SecretStr

from bot.channels.slack import inbox
from bot.channels.slack.app import Slack
from bot.channels.slack.settings import SlackSettings
from bot.messages import Button, Reply
from engine.errors import UserError
from tests.slack.loopback import LoopbackSlack


@pytest.fixture
def slack():
    with LoopbackSlack() as slack:
        yield slack


@pytest.mark.parametrize("name", ["SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"])
def test_a_missing_token_says_where_to_get_it(slack, monkeypatch, name):
    for key, value in (slack.environment | {name: ""}).items():
        monkeypatch.setenv(key, value)
    with pytest.raises(UserError, match=f"missing. Set {name} to [^.]*settings. docs"):
        SlackSettings()


@pytest.mark.parametrize("token", ["bot_token", "app_token"])
def test_a_refused_token_is_named(slack, token):
    app = Slack(slack.settings.model_copy(update={token: SecretStr("wrong")}))
    with pytest.raises(UserError, match=rf"invalid_auth.*SLACK_{token.upper()}"), app.listening(print):
        pass


def test_a_socket_that_does_not_open_is_reported(slack):
    slack.downloads["/link"] = (403, {}, b"")
    slack.socket_url = slack.url.replace("http", "ws") + "/link"
    with pytest.raises(UserError, match="can't reach Slack"), Slack(slack.settings).listening(print):
        pass


def test_a_busy_or_failing_receiver_holds_up_no_acknowledgement(slack, caplog):
    free, events = threading.Event(), []

    def receive(event):
        free.wait(60)
        events.append(event.button or event.text)
        if event.text == "first":
            raise RuntimeError("oops")

    app, direct = Slack(slack.settings), slack.direct()
    with app.listening(receive):
        app.channel.post(direct.place, Reply(text="Shall I?", buttons=(Button(id="run", label="Run"),)))
        direct.say("first")
        direct.press("Run")
        assert events == []
        free.set()
    assert events == ["first", "run"]
    assert "RuntimeError: oops" in caplog.text


def test_closing_hands_on_a_held_mention_and_none_twice(slack, table, monkeypatch):
    monkeypatch.setattr(inbox, "SECONDS_FOR_MESSAGE_COPY", 600)
    events = []
    with Slack(slack.settings).listening(events.append):
        slack.thread().attach(table, "@dawbot both")
        slack.thread().attach(table, "@dawbot alone", copies=["app_mention"])
    assert [(event.text, len(event.attachments)) for event in events] == [("both", 1), ("alone", 1)]
    assert [call.path for call in slack.calls].count("/api/conversations.replies") == 1
    slack.until(lambda: not slack.sockets, "the socket to close")


def test_it_starts_quietly_from_the_environment_and_reconnects(slack, monkeypatch, caplog):
    for key, value in (slack.environment | {"SLACK_CLIENT_ID": "1.2", "SLACK_CLIENT_SECRET": "s"}).items():
        monkeypatch.setenv(key, value)
    events = []
    with Slack(SlackSettings()).listening(events.append):
        slack.direct().say("before")
        assert not caplog.records
        slack.refresh_connection()
        slack.direct().say("after")
    assert [event.text for event in events] == ["before", "after"]
