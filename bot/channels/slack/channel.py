"""Replies sent to Slack, whole and in order."""

import logging
import mimetypes
import time
from collections.abc import Sequence
from itertools import zip_longest

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError, SlackClientError

from bot.channels.slack.layout import Message, after_files, before_files, without_files
from bot.channels.slack.pacing import Pacer
from bot.channels.slack.settings import missing_scope
from bot.channels.slack.text import clipped, defused, groups
from bot.messages import Place, Reply
from engine.report import SavedFile

log = logging.getLogger(__name__)

SECONDS_FOR_SHARING = 15.0
_FILES_A_MESSAGE, _TITLE, _ALTERNATIVE_TEXT = 10, 200, 750


class SlackChannel:
    """A handle lists the timestamps of all the messages that a reply's words took, as a long one takes several."""

    def __init__(self, client: WebClient) -> None:
        self._client = client
        self._pacer = Pacer()
        self._direct_threads: dict[str, str | None] = {}

    def answer_under(self, direct_channel: str, thread: str | None) -> None:
        """Has replies in a direct message appear where the person last wrote: in that thread, or in none."""
        self._direct_threads[direct_channel] = thread

    def post(self, place: Place, reply: Reply) -> str:
        thread = place.thread or self._direct_threads.get(place.channel)
        if not reply.files:
            return ",".join(self._send(place.channel, thread, without_files(reply)))
        sent = self._send(place.channel, thread, before_files(reply))
        for files in groups(reply.files, _FILES_A_MESSAGE):
            self._share(place.channel, thread, files)
        return ",".join(sent + self._send(place.channel, thread, after_files(reply)))

    def update(self, place: Place, handle: str, reply: Reply) -> None:
        for ts, message in zip_longest(filter(None, handle.split(",")), without_files(reply)):
            if message is None:
                self._client.chat_delete(channel=place.channel, ts=ts)
            elif ts is None:
                self._send(place.channel, place.thread or self._direct_threads.get(place.channel), [message])
            else:
                self._client.chat_update(channel=place.channel, ts=ts, parse="none", **message._asdict())

    def _send(self, channel: str, thread: str | None, messages: list[Message]) -> list[str]:
        sent = []
        for message in messages:
            self._take_turn(channel)
            posted = self._client.chat_postMessage(
                channel=channel,
                thread_ts=thread,
                mrkdwn=False,
                parse="none",
                unfurl_links=False,
                unfurl_media=False,
                **message._asdict(),
            )
            sent.append(posted["ts"])
        return sent

    def _share(self, channel: str, thread: str | None, files: Sequence[SavedFile]) -> None:
        """Shows the files, or else says why not, so that the rest of the reply is not lost with them."""
        self._take_turn(channel)
        try:
            done = self._client.files_upload_v2(channel=channel, thread_ts=thread, file_uploads=[*map(_upload, files)])
        except (SlackClientError, OSError) as error:
            log.exception("Could not upload to %s", channel)
            unscoped = isinstance(error, SlackApiError) and error.response["error"] == "missing_scope"
            why = missing_scope("files:write") if unscoped else "The upload to Slack failed; ask me again to retry."
            names = ", ".join(file.path.name for file in files)
            self._send(channel, thread, without_files(Reply(text=f"I couldn't attach {names}. {why}")))
        else:
            self._wait_until_shared(done["files"][-1]["id"])

    def _wait_until_shared(self, file_id: str) -> None:
        """Slack shares an upload in its own time, and a message posted meanwhile would overtake it."""
        deadline, pause = time.monotonic() + SECONDS_FOR_SHARING, 0.1
        try:
            while not self._client.files_info(file=file_id)["file"].get("shares"):
                if time.monotonic() > deadline:
                    raise TimeoutError("still not shared")
                time.sleep(pause)
                pause = min(pause * 1.5, 1.5)
        except (SlackApiError, OSError) as error:
            log.warning("Going on without seeing file %s in the conversation: %s", file_id, error)

    def _take_turn(self, channel: str) -> None:
        time.sleep(self._pacer.delay(channel, time.monotonic()))


def _upload(file: SavedFile) -> dict[str, str]:
    upload = {"file": str(file.path), "title": clipped(defused(file.title or file.path.name), _TITLE)}
    if (mimetypes.guess_type(file.path)[0] or "").startswith("image/"):
        upload["alt_txt"] = clipped(defused(file.title), _ALTERNATIVE_TEXT)
    return upload
