"""Replies sent to Discord, whole and in order, from any thread of ours."""

import asyncio
import logging
import re
from collections import Counter
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import discord

from bot.channels.discord.history import DiscordHistory
from bot.channels.discord.incoming import content_of, files_of, name_of
from bot.channels.discord.layout import FILE_BYTES, Message, messages
from bot.channels.discord.text import MESSAGE, clipped
from bot.channels.discord.waiting import wait
from bot.messages import UPLOAD_TRIES, Attachment, Delivery, Event, Gone, Place, Reply
from engine.core.errors import Fault, UserError
from engine.files.limits import refuse_if_too_large
from engine.runtime.store.models import new_id

log = logging.getLogger(__name__)

Value = TypeVar("Value")
UNKNOWN_CHANNEL, THREAD_EXISTS = 10003, 160004
_THREAD_NAME, _ALTERNATIVE_TEXT, _LOOKING_BACK = 100, 1_024, 50
NO_THREAD = (
    "I answer in a thread, and can't open one or write in it here. Ask an admin to give me Create Public Threads, "
    "Send Messages in Threads and Read Message History, or send me a direct message."
)
NO_FILES = "I couldn't attach the files. Ask an admin to give me Attach Files in this channel."
NO_WAY_THROUGH = "I couldn't attach the files: the upload did not get through to Discord. Please ask again."
_SECONDS_FOR_A_SIGN = 2
_BROKEN = "I couldn't download that file from Discord; it may have been deleted. Please attach it again."


class DiscordChannel:
    """A handle lists the ids of all the messages that a reply took."""

    def __init__(self, client: Callable[[], discord.Client]) -> None:
        self._client = client
        self._failed_uploads = Counter[str]()

    @property
    def history(self) -> DiscordHistory:
        return DiscordHistory(self._client(), self.attachment)

    def show_work(self, event: Event) -> None:
        """Types where the person wrote, which is the channel until the thread has been opened."""
        place = event.place
        where = place.channel if place.thread in ("", event.id) else place.thread
        with suppress(Fault):
            self._wait(asyncio.wait_for(self._client().http.send_typing(where), _SECONDS_FOR_A_SIGN))

    def attachment(self, source: dict[str, Any]) -> Attachment:
        def fetch(path: Path) -> None:
            refuse_if_too_large(source["size"], "That file")
            try:
                path.write_bytes(self._wait(self._download(source)))
            except Fault as error:
                raise UserError(_BROKEN) from error

        return Attachment(source["name"], fetch, source, str(source["message"]))

    def post(self, place: Place, reply: Reply, delivery: Delivery) -> str:
        guild = getattr(self._client().get_channel(int(place.channel)), "guild", None)
        # Parts are written beside the file, where they are as private as it is.
        with TemporaryDirectory(dir=reply.files[0].path.parent if reply.files else None) as folder:
            laid_out = messages(
                reply, Path(folder), guild.filesize_limit if guild and guild.premium_tier > 1 else FILE_BYTES
            )
            return ",".join(
                delivery.once(partial(self._send, place, each), partial(self._find, place, each, delivery))
                for each in laid_out
            )

    def update(self, place: Place, handle: str, reply: Reply) -> None:
        for message_id, message in zip_longest(handle.split(","), messages(reply)):
            if message_id is None:
                self._send(place, message, new_id())
            else:
                shown = self._where(place).get_partial_message(int(message_id))
                self._wait(shown.edit(content=message.content, view=message.view) if message else shown.delete())

    def _where(self, place: Place) -> discord.PartialMessageable:
        return self._client().get_partial_messageable(int(place.thread or place.channel))

    def _send(self, place: Place, message: Message, key: str) -> str:
        """Files that will not go are left out, so that the rest of the reply is not lost with them."""
        if self._failed_uploads[key] >= UPLOAD_TRIES:
            message = _without_files(message, NO_WAY_THROUGH)
        try:
            sent = self._wait(self._sending(place, message, key))
        except Fault as error:
            if message.files and not isinstance(error, Gone):
                log.warning("Could not upload to %s", place.channel, exc_info=True)
                # An outage of all Discord is waited out, and does not count.
                self._wait(self._client().fetch_channel(int(place.channel)))
                self._failed_uploads[key] += 1
            raise
        self._failed_uploads.pop(key, None)
        return str(sent.id)

    async def _sending(self, place: Place, message: Message, key: str) -> discord.Message:
        # A thread has the id of the message that it starts from, so a place is known before its thread exists.
        if place.thread and self._client().get_channel(int(place.thread)) is None:
            await self._open_thread(place)
        try:
            return await self._where(place).send(**_arguments(message, key))
        except discord.Forbidden:
            if not message.files:
                await self._explain_in_channel(place)
                raise
        return await self._where(place).send(**_arguments(_without_files(message, NO_FILES), key))

    async def _open_thread(self, place: Place) -> None:
        client = self._client()
        try:
            await client.fetch_channel(int(place.thread))
        except discord.NotFound:
            try:
                opening = await client.get_partial_messageable(int(place.channel)).fetch_message(int(place.thread))
                await client.http.start_thread_with_message(
                    place.channel, place.thread, name=_thread_name(opening), auto_archive_duration=1440
                )
            except discord.HTTPException as error:
                if error.code == THREAD_EXISTS:
                    return
                if error.status in (400, 403):
                    await self._explain_in_channel(place)
                    raise Gone(f"No thread can be opened ({error.code})") from error
                raise

    async def _explain_in_channel(self, place: Place) -> None:
        """The nonce keeps it to once in a few minutes."""
        if place.thread:
            with suppress(discord.HTTPException):
                await self._client().get_partial_messageable(int(place.channel)).send(NO_THREAD, nonce=place.thread)

    def _find(self, place: Place, message: Message, delivery: Delivery, key: str) -> str | None:
        """Discord drops a repeat of a nonce for a few minutes only, so after a longer break we look for ourselves."""
        forms = [message, *(_without_files(message, why) for why in (NO_FILES, NO_WAY_THROUGH) if message.files)]
        wanted = [(form.content.strip(), [each.path.name for each in form.files]) for form in forms]

        async def look() -> str | None:
            with suppress(discord.NotFound, discord.Forbidden):
                async for shown in self._where(place).history(limit=_LOOKING_BACK):
                    if shown.id <= int(delivery.latest or 0):
                        break
                    same = (shown.content.strip(), [name_of(each) for each in shown.attachments]) in wanted
                    if same and shown.author == self._client().user:
                        return str(shown.id)
            return None

        return self._wait(look())

    async def _download(self, source: dict[str, Any]) -> bytes:
        client = self._client()
        try:
            return await client.http.get_from_cdn(source["url"])
        except (discord.NotFound, discord.Forbidden):
            # The address expires, and the message has a fresh one.
            message = await client.get_partial_messageable(source["channel"]).fetch_message(source["message"])
            if fresh := discord.utils.get(files_of(message), id=source["id"]):
                return await fresh.read()
            raise

    def _wait(self, work: Coroutine[Any, Any, Value]) -> Value:
        return wait(self._client(), work)


def _without_files(message: Message, why: str) -> Message:
    return Message(clipped(f"{why}\n{message.content}", MESSAGE), view=message.view)


def _arguments(message: Message, key: str) -> dict[str, Any]:
    files = [
        discord.File(each.path, description=clipped(each.title, _ALTERNATIVE_TEXT) or None) for each in message.files
    ]
    return {"content": message.content, "files": files, "view": message.view, "nonce": key, "suppress_embeds": True}


def _thread_name(opening: discord.Message) -> str:
    words = " ".join(re.sub(r"<[@#][^<>]*>|\\", "", content_of(opening)).split())
    return clipped(words or next(map(name_of, files_of(opening)), "dawbot"), _THREAD_NAME)
