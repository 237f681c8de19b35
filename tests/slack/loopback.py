"""A Slack of our own on 127.0.0.1: the Web API, files, and Socket Mode over a real WebSocket.

with LoopbackSlack() as slack, Slack(slack.settings).listening(receive):
    thread = slack.thread()
    thread.attach(path, "@dawbot What drives churn?")
    thread.press("Run")
    chart = thread.wait(file=".png")
"""

import itertools
import json
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from bot.channels.slack.settings import SlackSettings
from tests.servers import PATIENCE
from tests.slack.person import Conversation
from tests.slack.web_api import APP_TOKEN, BOT_TOKEN, BOT_USER, MANIFEST, TEAM, WebApi, http_server


class LoopbackSlack:
    _numbers = itertools.count(1)  # Shared, so that a database that outlives one Slack meets no id twice.

    def __init__(self):
        self.scopes = set(MANIFEST["oauth_config"]["scopes"]["bot"])
        self.sharing_seconds = 0.05
        """How long after an upload is completed it appears in the conversation."""
        self.rate_limited = Counter()
        """Method name -> how many of its next calls get a 429."""
        self.answers_lost = Counter()
        """Method name -> how many of its next calls take effect, but get a 504."""
        self.down = self.uploads_blocked = False
        self.unsupported_blocks, self.uninvited = set(), set()
        self.sends_events = True
        """Slack keeps no events for an app that is not connected."""
        self.views = []
        self.whispers, self.statuses, self.prompts = [], [], {}
        self._last_ts = 0
        self.retry_seconds = None
        """If set, an envelope that is not acknowledged within them is sent again."""
        self.turned_away, self._acks = 0, {}
        self.serving_files = threading.Event()
        self.serving_files.set()
        self.after_call = lambda method: None
        """Called once a call has taken effect, before it is answered."""
        self.downloads = {}
        """Path -> (status, headers, body), served in place of a file."""
        self.messages, self.files, self.calls, self.refused = [], {}, [], []
        self.envelopes, self.sent_at, self.acked_at, self.sockets = [], {}, {}, []
        self.changed = threading.Condition()

    def __enter__(self):
        with ExitStack() as stack:
            self.url = stack.enter_context(http_server(WebApi(self).respond))
            # The SDK cannot close its socket until it next hears something, so we ping often.
            server = serve(self._serve_socket, "127.0.0.1", 0, ping_interval=0.05, close_timeout=0.2, compression=None)
            threading.Thread(target=stack.enter_context(server).serve_forever, daemon=True).start()
            self.socket_url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}/link?ticket=1"
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    @property
    def settings(self):
        return SlackSettings(bot_token=BOT_TOKEN, app_token=APP_TOKEN, api_url=f"{self.url}/api/")

    @property
    def environment(self):
        """What `dawbot slack` needs in order to come here."""
        return {"SLACK_BOT_TOKEN": BOT_TOKEN, "SLACK_APP_TOKEN": APP_TOKEN, "SLACK_API_URL": f"{self.url}/api/"}

    def restart(self):
        self.until(lambda: not self.sockets, "the bot to leave")

    def thread(self, channel=None):
        """A conversation that its first message opens. It gets a channel of its own, as posts are paced by channel."""
        return Conversation(self, channel or self.new_id("C"))

    def direct(self):
        return Conversation(self, self.new_id("D"))

    @contextmanager
    def unheard(self):
        """What people do meanwhile is stored, but the bot is never told."""
        self.sends_events = False
        try:
            yield
        finally:
            self.sends_events = True

    def hold_downloads(self):
        """Files are served only once the event that is returned has been set."""
        self.serving_files.clear()
        return self.serving_files

    def new_id(self, prefix):
        return f"{prefix}{next(self._numbers):08}"

    def new_ts(self):
        with self.changed:
            self._last_ts = max(self._last_ts + 1, time.time_ns() // 1000)
            return f"{self._last_ts // 10**6}.{self._last_ts % 10**6:06}"

    def until(self, found, what, seconds=PATIENCE):
        """The first true result of `found()`, asked again whenever anything happens here."""
        with self.changed:
            result = self.changed.wait_for(found, seconds)
        assert result, f"Gave up waiting for {what() if callable(what) else what}. Refused: {self.refused}"
        return result

    def show(self, message):
        """Adds a message to its channel, and returns it."""
        with self.changed:
            message |= {"type": "message", "ts": self.new_ts(), "shown_at": time.perf_counter()}
            self.messages.append(message)
            self.changed.notify_all()
        return message

    def show_as_bot(self, message):
        """Adds the bot's message, and tells the bot of it, as Slack does."""
        with self.changed:
            shown = self.show(message | {"user": BOT_USER, "bot_id": "B0BOT"})
            if self.sockets:
                with suppress(ConnectionClosed):
                    self.push(shown)
        return shown

    def push(self, event):
        """Sends an event without waiting for its acknowledgement."""
        self._send(self._envelope("events_api", self._callback(event)))

    def event(self, event):
        """Delivers an event, and returns the seconds that the bot took to acknowledge it."""
        return self.deliver(self._envelope("events_api", self._callback(event))) if self.sends_events else 0

    def interact(self, payload):
        return self.deliver(self._envelope("interactive", payload))

    def deliver(self, envelope):
        self.envelopes.append(envelope)
        while True:
            self.until(lambda: self.sockets, "the bot to connect")
            key = envelope["envelope_id"]
            self._acks[key] = acked = threading.Event()
            with suppress(ConnectionClosed, IndexError):
                self._send(envelope)
            if acked.wait(self.retry_seconds or PATIENCE):
                return self.acked_at[key] - self.sent_at[key]
            assert self.retry_seconds, f"Gave up waiting for the ack of {envelope}"
            envelope = envelope | {"envelope_id": self.new_id("E"), "retry_attempt": 1}

    def redeliver(self, last=1):
        """Sends the last envelopes again, as Slack does when it misses an acknowledgement."""
        for envelope in self.envelopes[-last:]:
            self.deliver(envelope | {"envelope_id": self.new_id("E"), "retry_attempt": 1, "retry_reason": "timeout"})

    def refresh_connection(self):
        """Asks the bot to reconnect, as Slack does every few hours, and waits until it has."""
        old = self.sockets[-1]
        old.send(json.dumps({"type": "disconnect", "reason": "refresh_requested"}))
        self.until(lambda: self.sockets and old not in self.sockets, "the bot to reconnect")

    def _callback(self, event):
        return {"type": "event_callback", "team_id": TEAM, "event_id": self.new_id("Ev"), "event": dict(event)}

    def _envelope(self, kind, payload):
        return {"type": kind, "envelope_id": self.new_id("E"), "payload": payload, "accepts_response_payload": False}

    def _send(self, envelope):
        self.sent_at[envelope["envelope_id"]] = time.perf_counter()
        self.sockets[-1].send(json.dumps(envelope))

    def _serve_socket(self, socket):
        socket.send(json.dumps({"type": "hello", "num_connections": 1}))
        self.change(partial(self.sockets.append, socket))
        with suppress(ConnectionClosed):
            for frame in socket:
                key = json.loads(frame)["envelope_id"]
                self.change(partial(self.acked_at.setdefault, key, time.perf_counter()))
                self._acks.get(key, threading.Event()).set()
        self.change(partial(self.sockets.remove, socket))

    def change(self, make):
        """Makes a change and wakes whoever is waiting for one."""
        with self.changed:
            make()
            self.changed.notify_all()
