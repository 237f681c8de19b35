"""What Discord has stored: a thread's earlier messages, those that the bot missed, and which files are gone."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import discord

from bot.channels.discord.events import event_of, is_from_a_person
from bot.channels.discord.waiting import wait
from bot.messages import Attachment, Event, Place

_BEFORE, _MOST_MISSED, _MOST_UNLISTED = 200, 5_000, 100


class DiscordHistory:
    def __init__(self, client: discord.Client, attach: Callable[[dict[str, Any]], Attachment]) -> None:
        self._client, self._attach = client, attach

    def before(self, event: Event) -> list[Event]:
        messages = wait(self._client, self._before(event))
        return [self._event(each) for each in messages if each.author != self._client.user]

    def missed(self, since: float, known: Sequence[Place]) -> Iterator[list[Event]]:
        after = discord.Object(discord.utils.time_snowflake(datetime.fromtimestamp(since, UTC)))
        for guild in self._client.guilds:
            yield wait(self._client, self._missed([*guild.text_channels, *guild.threads], after))
        # Discord lists neither direct messages nor archived threads.
        ids = (int(place.thread or place.channel) for place in known)
        for channel_id in [each for each in ids if self._is_unlisted(each)][:_MOST_UNLISTED]:
            yield wait(self._client, self._missed_in_unlisted(channel_id, after))

    def is_deleted(self, place: Place, upload: str) -> bool:
        return wait(self._client, self._is_deleted(place, int(upload)))

    async def _before(self, event: Event) -> list[discord.Message]:
        place, found = event.place, list[discord.Message | None]()
        if place.thread not in ("", event.id):
            # The message that a thread was started from is in the channel, and has the thread's id.
            found.append(await self._fetch(place.channel, place.thread))
            thread = self._client.get_partial_messageable(int(place.thread))
            with suppress(discord.Forbidden, discord.NotFound):
                found += [each async for each in thread.history(limit=_BEFORE, before=discord.Object(event.id))][::-1]
        if event.replies_to and all(str(each.id) != event.replies_to for each in found if each):
            where = place.channel if place.thread in ("", event.id) else place.thread
            found.insert(0, await self._fetch(where, event.replies_to))
        return [each for each in found if each]

    async def _fetch(self, channel: str, message: str) -> discord.Message | None:
        try:
            return await self._client.get_partial_messageable(int(channel)).fetch_message(int(message))
        except discord.HTTPException as error:
            if error.status in (400, 403, 404):
                return None
            raise

    async def _missed(self, channels: Sequence[Any], after: discord.Object) -> list[Event]:
        found = []
        for channel in filter(lambda each: _may_have_news(each, after), channels):
            with suppress(discord.Forbidden, discord.NotFound):
                found += [each async for each in channel.history(limit=_MOST_MISSED, after=after)]
        return [self._event(each) for each in found if is_from_a_person(each)]

    async def _missed_in_unlisted(self, channel_id: int, after: discord.Object) -> list[Event]:
        try:
            channel = await self._client.fetch_channel(channel_id)
        except (discord.Forbidden, discord.NotFound):
            return []
        return await self._missed([channel], after)

    async def _is_deleted(self, place: Place, message_id: int) -> bool:
        """The message may be in the thread or in its channel. Where the bot may not look, it counts as there."""
        missing = False
        for channel in filter(None, (place.thread, place.channel)):
            try:
                await self._client.get_partial_messageable(int(channel)).fetch_message(message_id)
            except discord.Forbidden:
                return False
            except discord.HTTPException as error:
                # A forum has no messages of its own, and answers 400.
                if error.status not in (400, 404):
                    raise
                missing |= error.status == 404
            else:
                return False
        return missing

    def _is_unlisted(self, channel_id: int) -> bool:
        return getattr(self._client.get_channel(channel_id), "guild", None) is None

    def _event(self, message: discord.Message) -> Event:
        return event_of(message, self._client, self._attach)


def _may_have_news(channel: Any, after: discord.Object) -> bool:
    """Asking where the bot may not read would count towards a ban."""
    if isinstance(channel, discord.abc.PrivateChannel):
        return True
    readable = channel.permissions_for(channel.guild.me).read_message_history
    return readable and (channel.last_message_id is None or channel.last_message_id > after.id)
