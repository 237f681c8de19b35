"""Replies sent to Slack, whole and in order."""

import logging
import mimetypes
import time
from collections.abc import Sequence
from functools import partial
from http.client import HTTPException
from itertools import islice, zip_longest
from typing import NamedTuple

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from bot.channels.slack.downloads import Downloads
from bot.channels.slack.incoming import Payload
from bot.channels.slack.layout import Message, after_files, before_files, without_files
from bot.channels.slack.pacing import Pacer
from bot.channels.slack.refusals import Refused, judging_errors
from bot.channels.slack.settings import missing_scope
from bot.channels.slack.text import clipped, defused
from bot.channels.splitting import groups
from bot.messages import Attachment, Delivery, Place, Reply
from engine.core.report import SavedFile
from engine.runtime.store.models import new_id

log = logging.getLogger(__name__)

SECONDS_FOR_SHARING = 15.0
_FILES_A_MESSAGE, _TITLE, _ALTERNATIVE_TEXT = 10, 200, 750
_TAKE_ALTERNATIVE_TEXT = ("image/png", "image/jpeg", "image/gif")


class _Target(NamedTuple):
    channel: str
    thread: str | None


class SlackChannel:
    """A handle lists the timestamps of all the messages that a reply's words took, as a long one takes several."""

    def __init__(self, client: WebClient) -> None:
        self._client = client
        self._pacer = Pacer()
        self._direct_threads: dict[str, str | None] = {}

    def answer_under(self, direct_channel: str, thread: str | None) -> None:
        """Has replies in a direct message appear where the person last wrote: in that thread, or in none."""
        self._direct_threads[direct_channel] = thread

    def attachment(self, source: Payload) -> Attachment:
        return Downloads(self._client).attachment(source)

    def post(self, place: Place, reply: Reply, delivery: Delivery) -> str:
        to = self._target(place)

        def send(messages: list[Message]) -> list[str]:
            find = partial(self._find, to, delivery, [])
            return [delivery.once(partial(self._send, to, message), find) for message in messages]

        with judging_errors():
            if not reply.files:
                return ",".join(send(without_files(reply)))
            sent = send(before_files(reply))
            for files in groups(reply.files, _FILES_A_MESSAGE):
                delivery.once(partial(self._share, to, files), partial(self._find, to, delivery, files))
            return ",".join(sent + send(after_files(reply)))

    def update(self, place: Place, handle: str, reply: Reply) -> None:
        with judging_errors():
            for ts, message in zip_longest(filter(None, handle.split(",")), without_files(reply)):
                if message is None:
                    self._client.chat_delete(channel=place.channel, ts=ts)
                elif ts is None:
                    self._send(self._target(place), message, new_id())
                else:
                    self._client.chat_update(channel=place.channel, ts=ts, parse="none", **message._asdict())

    def _target(self, place: Place) -> _Target:
        return _Target(place.channel, place.thread or self._direct_threads.get(place.channel))

    def _send(self, to: _Target, message: Message, key: str) -> str:
        """Slack has no key against repeats, so ours goes along as a block's id, for `_find`."""
        self._take_turn(to.channel)
        marked = next(block for block in message.blocks if "block_id" not in block)
        posted = self._client.chat_postMessage(
            channel=to.channel,
            thread_ts=to.thread,
            text=message.text,
            blocks=[block | {"block_id": key} if block is marked else block for block in message.blocks],
            mrkdwn=False,
            parse="none",
            unfurl_links=False,
            unfurl_media=False,
        )
        return posted["ts"]

    def _find(self, to: _Target, delivery: Delivery, files: Sequence[SavedFile], key: str) -> str | None:
        """The message with this key or these files, if an earlier try got it through. Files take a while to show."""
        deadline = time.monotonic() + (SECONDS_FOR_SHARING / 3 if files else 0)
        while (found := self._look(to, delivery, files, key)) is None and time.monotonic() < deadline:
            time.sleep(1)
        return found

    def _look(self, to: _Target, delivery: Delivery, files: Sequence[SavedFile], key: str) -> str | None:
        since, names = delivery.latest or "0", {file.path.name for file in files}
        if to.thread:
            pages = iter(self._client.conversations_replies(channel=to.channel, ts=to.thread, oldest=since))
        else:
            pages = islice(self._client.conversations_history(channel=to.channel, oldest=since), 1)
        for message in (each for page in pages for each in page["messages"] if each["ts"] > since):
            has_files = names and names == {file.get("name") for file in message.get("files", ())}
            if has_files or any(block.get("block_id") == key for block in message.get("blocks", ())):
                return message["ts"]
        return None

    def _share(self, to: _Target, files: Sequence[SavedFile], key: str) -> str:
        """Shows the files, or else says why not, so that the rest of the reply is not lost with them."""
        self._take_turn(to.channel)
        try:
            with judging_errors():
                uploads = [*map(_upload, files)]
                done = self._client.files_upload_v2(channel=to.channel, thread_ts=to.thread, file_uploads=uploads)
        except Refused as error:
            log.exception("Could not upload to %s", to.channel)
            why = missing_scope("files:write") if str(error) == "missing_scope" else f"Slack refused that ({error})."
            names = ", ".join(file.path.name for file in files)
            return self._send(to, without_files(Reply(text=f"I couldn't attach {names}. {why}"))[0], key)
        self._wait_until_shared(done["files"][-1]["id"])
        return ""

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


def _upload(file: SavedFile) -> dict[str, str]:
    upload = {"file": str(file.path), "title": clipped(defused(file.title or file.path.name), _TITLE)}
    if mimetypes.guess_type(file.path)[0] in _TAKE_ALTERNATIVE_TEXT:
        upload["alt_txt"] = clipped(defused(file.title), _ALTERNATIVE_TEXT)
    return upload
