"""Slack's messages and presses, handed on as events in the order that they came."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.webhook import WebhookClient

from bot.channels.slack.controls import ticked
from bot.channels.slack.downloads import Downloads
from bot.channels.slack.events import Identity, event_of, id_of, is_from_a_person, place_of, under
from bot.channels.slack.history import SlackHistory
from bot.channels.slack.incoming import Payload, mentioned
from bot.channels.slack.modal import modal, submitted
from bot.channels.slack.prompts import suggest_prompts
from bot.messages import NO_FILE_THERE, Event, Receiver

log = logging.getLogger(__name__)

SECONDS_FOR_MESSAGE_COPY = 1.0
NOT_INVITED = "I can't see this conversation. Type /invite @dawbot here and try again, or send me the file directly."


class Inbox:
    """Hands a message on before it is acknowledged, so that Slack sends again what could not be stored."""

    def __init__(self, client: WebClient, me: Identity, history: SlackHistory, desk: Receiver) -> None:
        self._client, self._me, self._history, self._desk = client, me, history, desk
        self._after_acknowledging = ThreadPoolExecutor(1, "slack-later")
        self._recent: deque[str] = deque(maxlen=10_000)
        self._closing = threading.Event()

    def message(self, event: Payload) -> None:
        changed = event.get("message", {}) | {"channel": event.get("channel")}
        if is_from_a_person(event):
            self._desk.receive(self._event(event))
            self._recent.append(id_of(event))
        elif "deleted_ts" in event:
            self._desk.withdraw("slack", self._me.workspace, f"{event['channel']}:{event['deleted_ts']}")
        elif changed.get("subtype") == "tombstone":
            # What is left of a deleted message that has replies.
            self._desk.withdraw("slack", self._me.workspace, id_of(changed))
        elif is_from_a_person(changed) and self._adds_the_mention(event):
            self._desk.receive(self._event(changed))

    def file_deleted(self, event: Payload) -> None:
        self._desk.withdraw("slack", self._me.workspace, event["file_id"])

    def mention(self, event: Payload) -> None:
        """Holds the mention back for its `message` copy: that has the files, and only the first copy is answered."""
        if is_from_a_person(event):
            self._later(self._stand_in_for_message, event, time.monotonic() + SECONDS_FOR_MESSAGE_COPY)

    def press(self, body: Payload) -> None:
        action, user, channel = body["actions"][0], body["user"]["id"], body["channel"]["id"]
        place = place_of(channel, body["message"], self._me)
        self._desk.receive(
            Event(
                place,
                f"{channel}:{user}:{action['action_ts']}",
                user,
                button=action["value"],
                selected=ticked(body),
                sent=float(action["action_ts"]),
                under=under(place, body["message"]),
            )
        )

    def open_form(self, body: Payload) -> None:
        """At once, as the trigger lasts three seconds."""
        place, button = place_of(body["channel"]["id"], body["message"], self._me), body["actions"][0]["value"]
        view = modal(self._desk.form(place, button), place, button, under(place, body["message"]))
        self._client.views_open(trigger_id=body["trigger_id"], view=view)

    def submit_form(self, body: Payload) -> None:
        self._desk.receive(submitted(body))

    def shortcut(self, body: Payload) -> None:
        self._later(self._analyse, body)

    def opened(self, event: Payload) -> None:
        """Someone has opened their conversation with the bot. Slack's older assistant pane opens a thread for it."""
        if pane := event.get("assistant_thread"):
            channel, thread = pane["channel_id"], pane["thread_ts"]
        elif event.get("tab") == "messages":
            channel, thread = event["channel"], None
        else:
            return
        place = place_of(channel, {}, self._me)
        self._desk.receive(Event(place, "welcome", "", welcome=True, under=thread))
        self._later(suggest_prompts, self._client, channel, thread)

    def close(self) -> None:
        """Hands on all that was acknowledged, as Slack will not send it again."""
        self._closing.set()
        self._after_acknowledging.shutdown()

    def _later(self, work: Callable[..., None], *arguments: object) -> None:
        self._after_acknowledging.submit(work, *arguments).add_done_callback(_log_failure)

    def _event(self, message: Payload) -> Event:
        return event_of(message, self._me, Downloads(self._client))

    def _adds_the_mention(self, change: Payload) -> bool:
        before = change.get("previous_message") or change["message"]
        return self._me.bot_user in mentioned(change["message"]) - mentioned(before)

    def _stand_in_for_message(self, mention: Payload, due: float) -> None:
        self._closing.wait(due - time.monotonic())
        if id_of(mention) not in self._recent:
            self.message(mention | self._attached_to(mention))

    def _attached_to(self, mention: Payload) -> Payload:
        """The files and pasted tables of the message that Slack has stored."""
        ts = mention["ts"]
        try:
            stored = self._history.stored(mention["channel"], mention.get("thread_ts") or ts, ts) or {}
        except (SlackApiError, OSError):
            log.warning("Could not look for files on mention %s", id_of(mention), exc_info=True)
            return {}
        return {key: stored[key] for key in ("files", "attachments", "blocks") if key in stored}

    def _analyse(self, body: Payload) -> None:
        """Slack offers the shortcut everywhere. Where the bot cannot post, its address reaches the one who used it."""
        channel, user = body["channel"]["id"], body["user"]["id"]
        privately = WebhookClient(body["response_url"])
        if not self._history.can_see(channel):
            privately.send(text=NOT_INVITED)
            return
        shared = self._event(body["message"] | {"channel": channel})
        if not shared.attachments:
            privately.send(text=NO_FILE_THERE)
            return
        ts = body["action_ts"]
        asked = replace(shared, id=f"{channel}:{ts}", user=user, sent=float(ts), replies_to=shared.id)
        self._desk.receive(replace(asked, text="", addressed=True))


def _log_failure(work: Future[None]) -> None:
    if error := work.exception():
        log.error("A Slack event was lost", exc_info=error)
