"""A Discord message as an event, whether it has just come or is read from history."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import discord

from bot.channels.discord.incoming import content_of, files_of, name_of
from bot.channels.typography import straightened
from bot.messages import Attachment, Event, Place

PLATFORM = "discord"
WITHOUT_CONTENT = (
    "Discord shows me only the messages that mention me, so mention me in each one here, or use /ask. Whoever runs me "
    "can change that by switching on the Message Content intent."
)
_WRITTEN_BY_PEOPLE = (discord.MessageType.default, discord.MessageType.reply)


def event_of(message: discord.Message, client: discord.Client, attach: Callable[[dict[str, Any]], Attachment]) -> Event:
    bot_id = workspace_of(client)
    # Typing the bot's name offers its role as well as the bot, and the two look alike.
    own = {bot_id, *(str(role.id) for role in message.role_mentions if _is_of(role, bot_id))}
    named = {str(each.id) for each in (*message.mentions, *message.role_mentions)}
    place, addressed = place_of(client, message.channel, message.id), bool(named & own) or message.guild is None
    # The mention may have come with the edit.
    sent = ((named & own and message.edited_at) or message.created_at).timestamp()
    if not (addressed or content_of(message) or files_of(message) or client.intents.message_content):
        # Its id is the same each time, so a thread is told once.
        return Event(place, "without content", "", addressed=False, notice=WITHOUT_CONTENT, sent=sent)
    is_reply = message.type == discord.MessageType.reply
    return Event(
        place,
        str(message.id),
        str(message.author.id),
        _written(message, own),
        tuple(map(attach, sources_of(files_of(message), message))),
        addressed=addressed,
        names_others=bool(named - own) or message.mention_everyone,
        sent=sent,
        replies_to=str(message.reference.message_id) if is_reply and message.reference else None,
    )


def workspace_of(client: discord.Client) -> str:
    """The bot's own id: channels' ids differ across servers, and two bots must not share a conversation."""
    assert client.user is not None
    return str(client.user.id)


def place_of(client: discord.Client, channel: Any, message_id: int) -> Place:
    if isinstance(channel, discord.Thread):
        return Place(PLATFORM, workspace_of(client), str(channel.parent_id), str(channel.id))
    in_server = getattr(channel, "guild", None) is not None
    return Place(PLATFORM, workspace_of(client), str(channel.id), str(message_id) if in_server else "")


def sources_of(files: Sequence[discord.Attachment], message: discord.Message) -> list[dict[str, Any]]:
    where = {"channel": message.channel.id, "message": message.id}
    return [{"id": each.id, "name": name_of(each), "size": each.size, "url": each.url} | where for each in files]


def is_from_a_person(message: discord.Message) -> bool:
    return not message.author.bot and message.type in _WRITTEN_BY_PEOPLE


def _is_of(role: discord.Role, bot_id: str) -> bool:
    return role.tags is not None and str(role.tags.bot_id) == bot_id


def _written(message: discord.Message, own: set[str]) -> str:
    """The message as plain text, without the bot's mention."""
    text = re.sub(rf"<@[!&]?(?:{'|'.join(own)})>[:,]?[ \xa0]*", "", content_of(message))
    for each in message.mentions:
        text = re.sub(rf"<@!?{each.id}>", "@" + re.sub(r"\W", "", each.display_name), text)
    # A pasted table is often put in a code block.
    return straightened(re.sub(r"```(?:\w*\n)?", "\n", text)).strip(" \n")
