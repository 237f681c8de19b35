"""What Slack has stored: a thread's earlier messages, those that the bot missed, and whether a file is still there."""

import logging
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from slack_sdk import WebClient

from bot.channels.slack.downloads import Downloads
from bot.channels.slack.events import Identity, event_of, is_from_a_person
from bot.channels.slack.incoming import Payload
from bot.channels.slack.refusals import Refused, judging_errors
from bot.messages import Event, Gone, Place

log = logging.getLogger(__name__)

# Slack allows about 50 calls a minute to each of these methods.
_PAGE, _MOST_PAGES, _MOST_OLD_THREADS = 500, 10, 50
_THREADS_SECONDS = 7 * 86_400
"""A channel's history shows which threads have new replies, so it is read from this long before."""
_KINDS = "public_channel,private_channel,im,mpim"


class SlackHistory:
    def __init__(self, client: WebClient, me: Callable[[], Identity]) -> None:
        self._client, self._me = client, me

    def before(self, event: Event) -> list[Event]:
        channel, thread, ts = event.place.channel, event.place.thread, event.id.partition(":")[2]
        if thread in ("", ts):
            return []
        messages = self._read(self._client.conversations_replies, channel, ts=thread, latest=ts)
        return [self._event(each) for each in messages if each["ts"] < ts and each.get("user") != self._me().bot_user]

    def missed(self, since: float, known: Sequence[Place]) -> Iterator[list[Event]]:
        threads = [place for place in known if place.thread][:_MOST_OLD_THREADS]
        for channel in dict.fromkeys([*(place.channel for place in known), *self._channels()]):
            messages = self._since(since, channel, [each.thread for each in threads if each.channel == channel])
            yield [self._event(each) for each in messages if is_from_a_person(each) and self._is_new(each, since)]

    def is_deleted(self, place: Place, upload: str) -> bool:
        """Never on a doubt: what the bot may no longer see can look the same as what is gone."""
        channel, _, ts = upload.rpartition(":")
        try:
            with judging_errors():
                if channel:
                    message = self.stored(channel, place.thread or ts, ts)
                    return message is None or message.get("subtype") == "tombstone"
                return self._client.files_info(file=upload)["file"].get("mode") == "tombstone"
        except (Refused, Gone) as error:
            if str(error) in ("file_not_found", "thread_not_found", "message_not_found"):
                return self.can_see(place.channel)
            return str(error) == "file_deleted"

    def stored(self, channel: str, thread: str, ts: str) -> Payload | None:
        page = self._client.conversations_replies(channel=channel, ts=thread, oldest=ts, latest=ts, inclusive=True)
        return next((message for message in page["messages"] if message["ts"] == ts), None)

    def can_see(self, channel: str) -> bool:
        try:
            with judging_errors():
                self._client.conversations_history(channel=channel, limit=1)
        except (Refused, Gone):
            return False
        return True

    def _channels(self) -> list[str]:
        """All that the bot is in. An app without the scopes to list them catches up only where it has been used."""
        try:
            with judging_errors():
                pages = self._client.users_conversations(types=_KINDS, exclude_archived=True, limit=_PAGE)
                return [channel["id"] for page in pages for channel in page["channels"]]
        except Refused:
            return []

    def _since(self, since: float, channel: str, known_threads: Sequence[str]) -> list[Payload]:
        posts = self._read(self._client.conversations_history, channel, oldest=f"{since - _THREADS_SECONDS:.6f}")
        replied = {post["ts"]: float(post["latest_reply"]) for post in posts if "latest_reply" in post}
        threads = [thread for thread, last in replied.items() if last >= since]
        threads += [thread for thread in known_threads if thread not in replied]
        for thread in threads:
            posts += self._read(self._client.conversations_replies, channel, ts=thread, oldest=f"{since:.6f}")
        return posts

    def _read(self, method: Callable[..., Any], channel: str, **query: str) -> list[Payload]:
        """Nothing where Slack refuses, as it does for a channel that the bot has left."""
        try:
            with judging_errors():
                pages = islice(method(channel=channel, limit=_PAGE, **query), _MOST_PAGES)
                return [message | {"channel": channel} for page in pages for message in page["messages"]]
        except (Refused, Gone) as error:
            log.warning("Slack keeps the history of %s from the bot (%s)", channel, error)
            return []

    def _is_new(self, message: Payload, since: float) -> bool:
        edited = float(message.get("edited", message)["ts"]) >= since
        return float(message["ts"]) >= since or (edited and f"<@{self._me().bot_user}" in message.get("text", ""))

    def _event(self, message: Payload) -> Event:
        return event_of(message, self._me(), Downloads(self._client))
