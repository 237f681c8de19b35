import queue

import pytest

from bot.channels.slack.app import Slack
from tests.slack.loopback import LoopbackSlack


@pytest.fixture(autouse=True, scope="module")
def on_loopback(no_proxy_or_tokens):
    """Every test here is."""


class Listener:
    """A bot that only keeps the events that it receives."""

    def __init__(self, slack):
        self.slack, self.app, self.events = slack, Slack(slack.settings), queue.Queue()

    def receive(self, event):
        self.events.put(event)

    def withdraw(self, *upload):
        """Deletion is tested with the whole bot."""

    def next(self):
        return self.events.get(timeout=60)

    def rest(self):
        """The events still unread, up to a marker that is sent after them."""
        self.slack.direct().say("marker")
        return list(iter(lambda: (event := self.next()).text != "marker" and event, False))


@pytest.fixture(scope="module")
def connected(no_proxy_or_tokens):
    """One connection for a module, as the SDK takes a second to close one."""
    with LoopbackSlack() as slack:
        bot = Listener(slack)
        with bot.app.listening(bot):
            yield bot


@pytest.fixture
def bot(connected):
    slack, scopes, sharing_seconds = connected.slack, set(connected.slack.scopes), connected.slack.sharing_seconds
    slack.calls.clear()
    yield connected
    slack.scopes, slack.sharing_seconds = scopes, sharing_seconds
    slack.unsupported_blocks.clear()
    connected.rest()


@pytest.fixture
def slack(bot):
    return bot.slack


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "sales.csv"
    path.write_text("region,sales\nnorth,3\nsouth,5\n")
    return path
