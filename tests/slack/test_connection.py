"""Starting, staying connected and stopping."""

from types import SimpleNamespace

import pytest
from pydantic import SecretStr

from bot.channels.slack import inbox
from bot.channels.slack.app import Slack
from bot.channels.slack.settings import SlackSettings
from engine.core.errors import UserError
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
        SlackSettings().require(http=False)


@pytest.mark.parametrize("token", ["bot_token", "app_token"])
def test_a_refused_token_is_named(slack, token):
    app = Slack(slack.settings.model_copy(update={token: SecretStr("wrong")}))
    with (
        pytest.raises(UserError, match=rf"invalid_auth.*SLACK_{token.upper()}"),
        app.listening(SimpleNamespace(receive=print)),
    ):
        pass


def test_a_socket_that_does_not_open_is_reported(slack):
    slack.downloads["/link"] = (403, {}, b"")
    slack.socket_url = slack.url.replace("http", "ws") + "/link"
    with (
        pytest.raises(UserError, match="can't reach Slack"),
        Slack(slack.settings).listening(SimpleNamespace(receive=print)),
    ):
        pass


def test_an_event_that_could_not_be_stored_is_not_acknowledged(slack):
    events = []

    def receive(event):
        events.append(event.text)
        if len(events) == 1:
            raise RuntimeError("the database is away")

    with Slack(slack.settings).listening(SimpleNamespace(receive=receive)):
        slack.until(lambda: slack.sockets, "the bot to connect")
        slack.push({"type": "message", "channel": "D1", "user": "U1", "ts": "1.1", "text": "first"})
        slack.direct().say("second")
    assert events == ["first", "second"]
    assert len(slack.sent_at.keys() - slack.acked_at.keys()) == 1


def test_closing_hands_on_a_held_mention_and_none_twice(slack, table, monkeypatch):
    monkeypatch.setattr(inbox, "SECONDS_FOR_MESSAGE_COPY", 600)
    events = []
    with Slack(slack.settings).listening(SimpleNamespace(receive=events.append)):
        slack.thread().attach(table, "@dawbot both")
        slack.thread().attach(table, "@dawbot alone", copies=["app_mention"])
    assert [(event.text, len(event.attachments)) for event in events] == [("both", 1), ("alone", 1)]
    assert [call.path for call in slack.calls].count("/api/conversations.replies") == 1
    slack.until(lambda: not slack.sockets, "the socket to close")


def test_it_starts_quietly_from_the_environment_and_reconnects(slack, monkeypatch, caplog):
    for key, value in (slack.environment | {"SLACK_CLIENT_ID": "1.2", "SLACK_CLIENT_SECRET": "s"}).items():
        monkeypatch.setenv(key, value)
    events = []
    with Slack(SlackSettings()).listening(SimpleNamespace(receive=events.append)):
        slack.direct().say("before")
        assert not caplog.records
        slack.refresh_connection()
        slack.direct().say("after")
    assert [event.text for event in events] == ["before", "after"]
