"""Replies sent to Slack, whole and in order."""

import logging
import mimetypes
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from http.client import HTTPException
from itertools import islice, zip_longest
from typing import NamedTuple

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from bot.channels.slack.downloads import Downloads
from bot.channels.slack.events import Identity
from bot.channels.slack.history import SlackHistory
from bot.channels.slack.incoming import Payload
from bot.channels.slack.layout import Message, after_files, before_files, without_files
from bot.channels.slack.pacing import Pacer
from bot.channels.slack.plainer import as_text, with_fallbacks
from bot.channels.slack.refusals import Refused, judging_errors
from bot.channels.slack.settings import missing_scope
from bot.channels.slack.text import clipped, defused
from bot.channels.splitting import groups
from bot.messages import UPLOAD_TRIES, Attachment, Delivery, Event, Place, Reply, Unreachable
from engine.core.errors import Fault
from engine.core.report import SavedFile
from engine.runtime.store.models import new_id

log = logging.getLogger(__name__)

SECONDS_FOR_SHARING = 15.0
_SECONDS_FOR_A_SIGN = 2
_NO_WAY_THROUGH = "The upload did not get through to Slack. Ask again, or have whoever runs me try dawbot doctor."
_FILES_A_MESSAGE, _TITLE, _ALTERNATIVE_TEXT = 10, 200, 750
_TAKE_ALTERNATIVE_TEXT = ("image/png", "image/jpeg", "image/gif")


class _Target(NamedTuple):
    channel: str
    thread: str | None


class SlackChannel:
    """A handle lists the timestamps of all the messages that a reply's words took, as a long one takes several."""

    def __init__(self, client: WebClient, me: Callable[[], Identity]) -> None:
        self._client = client
        # A sign of work is worth nothing late, and the reply waits behind it.
        self._hasty = WebClient(client.token, base_url=client.base_url, timeout=_SECONDS_FOR_A_SIGN, retry_handlers=[])
        self._pacer = Pacer()
        self._failed_uploads = Counter[str]()
        self.history = SlackHistory(client, me)

    def show_work(self, event: Event) -> None:
        """Reacts to the message. Without that scope, it sets a status, which Slack clears at the next reply."""
        channel, thread = event.place.channel, event.place.thread or event.under
        ts = (event.replies_to or event.id).partition(":")[2]
        with suppress(Fault), judging_errors():
            try:
                self._hasty.reactions_add(channel=channel, timestamp=ts, name="eyes")
            except SlackApiError as error:
                if thread and event.addressed and error.response.get("error") != "already_reacted":
                    self._hasty.assistant_threads_setStatus(channel_id=channel, thread_ts=thread, status="is working…")

    def attachment(self, source: Payload) -> Attachment:
        return Downloads(self._client).attachment(source)

    def post(self, place: Place, reply: Reply, delivery: Delivery) -> str:
        to = _Target(place.channel, place.thread or delivery.under or None)

        def send(messages: list[Message]) -> list[str]:
            return [
                delivery.once(partial(self._send, to, each), partial(self._look, to, delivery, partial(_is, each)))
                for each in messages
            ]

        with judging_errors():
            if not reply.files:
                return ",".join(send(without_files(reply)))
            sent = send(before_files(reply))
            for files in groups(reply.files, _FILES_A_MESSAGE):
                delivery.once(partial(self._share, to, files), partial(self._find_files, to, delivery, files))
            return ",".join(sent + send(after_files(reply)))

    def update(self, place: Place, handle: str, reply: Reply) -> None:
        with judging_errors():
            for ts, message in zip_longest(filter(None, handle.split(",")), without_files(reply)):
                if message is None:
                    self._client.chat_delete(channel=place.channel, ts=ts)
                elif ts is None:
                    self._send(_Target(place.channel, place.thread or None), message, new_id())
                else:
                    with_fallbacks(partial(self._rewrite, place.channel, ts), message)

    def _rewrite(self, channel: str, ts: str, message: Message) -> None:
        self._client.chat_update(channel=channel, ts=ts, parse="none", **message._asdict())

    def _send(self, to: _Target, message: Message, key: str) -> str:
        self._take_turn(to.channel)
        return with_fallbacks(partial(self._post_message, to, key), message)

    def _post_message(self, to: _Target, key: str, message: Message) -> str:
        """Slack has no key against repeats, so ours goes along as a block's id, for `_look`."""
        marked = next((block for block in message.blocks if "block_id" not in block), None)
        posted = self._client.chat_postMessage(
            channel=to.channel,
            thread_ts=to.thread,
            text=message.text,
            blocks=[block | {"block_id": key} if block is marked else block for block in message.blocks] or None,
            mrkdwn=False,
            parse="none",
            unfurl_links=False,
            unfurl_media=False,
        )
        return posted["ts"]

    def _find_files(self, to: _Target, delivery: Delivery, files: Sequence[SavedFile], key: str) -> str | None:
        """Files take a while to show."""
        deadline, test = time.monotonic() + SECONDS_FOR_SHARING / 3, partial(_has, files)
        while (found := self._look(to, delivery, test, key)) is None and time.monotonic() < deadline:
            time.sleep(1)
        return found

    def _look(self, to: _Target, delivery: Delivery, test: Callable[[Payload], bool], key: str) -> str | None:
        """The message that has this key or passes the test, if an earlier try got it through."""
        since = delivery.latest or "0"
        if to.thread:
            pages = iter(self._client.conversations_replies(channel=to.channel, ts=to.thread, oldest=since))
        else:
            pages = islice(self._client.conversations_history(channel=to.channel, oldest=since), 1)
        for message in (each for page in pages for each in page["messages"] if each["ts"] > since):
            if test(message) or any(block.get("block_id") == key for block in message.get("blocks", ())):
                return message["ts"]
        return None

    def _share(self, to: _Target, files: Sequence[SavedFile], key: str) -> str:
        """Shows the files, or else says why not, so that the rest of the reply is not lost with them."""
        if self._failed_uploads[key] >= UPLOAD_TRIES:
            return self._excuse(to, files, _NO_WAY_THROUGH, key)
        self._take_turn(to.channel)
        try:
            with judging_errors():
                uploads = [*map(_upload, files)]
                done = self._client.files_upload_v2(channel=to.channel, thread_ts=to.thread, file_uploads=uploads)
        except Unreachable:
            self._client.auth_test()  # An outage of all Slack is waited out, and does not count.
            self._failed_uploads[key] += 1
            raise
        except Refused as error:
            log.exception("Could not upload to %s", to.channel)
            why = missing_scope("files:write") if str(error) == "missing_scope" else f"Slack refused that ({error})."
            return self._excuse(to, files, why, key)
        self._failed_uploads.pop(key, None)
        self._wait_until_shared(done["files"][-1]["id"])
        return ""

    def _excuse(self, to: _Target, files: Sequence[SavedFile], why: str, key: str) -> str:
        names = ", ".join(file.path.name for file in files)
        ts = self._send(to, without_files(Reply(text=f"I couldn't attach {names}. {why}"))[0], key)
        self._failed_uploads.pop(key, None)
        return ts

    def _wait_until_shared(self, file_id: str) -> None:
        """Slack shares an upload in its own time, and a message posted meanwhile would overtake it."""
        deadline, pause = time.monotonic() + SECONDS_FOR_SHARING, 0.1
        try:
            while not self._client.files_info(file=file_id)["file"].get("shares"):
                if time.monotonic() > deadline:
                    raise TimeoutError("still not shared")
                time.sleep(pause)
                pause = min(pause * 1.5, 1.5)
        except (SlackApiError, OSError, HTTPException):
            log.warning("Going on without seeing file %s in the conversation", file_id, exc_info=True)

    def _take_turn(self, channel: str) -> None:
        time.sleep(self._pacer.delay(channel, time.monotonic()))


def _is(message: Message, shown: Payload) -> bool:
    """Plain text has no block to carry a key."""
    return shown.get("text") == as_text(message).text


def _has(files: Sequence[SavedFile], shown: Payload) -> bool:
    return {file.path.name for file in files} == {file.get("name") for file in shown.get("files", ())}


def _upload(file: SavedFile) -> dict[str, str]:
    upload = {"file": str(file.path), "title": clipped(defused(file.title or file.path.name), _TITLE)}
    if mimetypes.guess_type(file.path)[0] in _TAKE_ALTERNATIVE_TEXT:
        upload["alt_txt"] = clipped(defused(file.title), _ALTERNATIVE_TEXT)
    return upload
