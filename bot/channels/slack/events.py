"""A Slack message as an event, whether it has just come or is read from history."""

from dataclasses import dataclass

from bot.channels.slack.downloads import Downloads
from bot.channels.slack.incoming import Payload, attached, is_document, mentioned, written
from bot.channels.slack.prompts import ON_THE_EXAMPLE
from bot.messages import Event, Place

_WRITTEN_BY_PEOPLE = {None, "file_share", "thread_broadcast"}


@dataclass(frozen=True)
class Identity:
    workspace: str
    bot_user: str


def event_of(message: Payload, me: Identity, downloads: Downloads) -> Event:
    place, names = place_of(message["channel"], message, me), mentioned(message)
    text = written(message, me.bot_user)
    files = map(downloads.attachment, attached(message))
    return Event(
        place,
        id_of(message),
        message.get("user", ""),
        ON_THE_EXAMPLE.get(text, text),
        tuple(each for each in files if not is_document(each.source or {})),
        addressed=me.bot_user in names or not place.thread,
        example=text in ON_THE_EXAMPLE,
        names_others=bool(names - {me.bot_user}),
        # The mention may have come with the edit.
        sent=float(message.get("edited", message)["ts"] if me.bot_user in names else message["ts"]),
        under=under(place, message),
    )


def place_of(channel: str, message: Payload, me: Identity) -> Place:
    """The message's conversation. A direct message is one, threads and all, so every part of it has the file."""
    # Presses and mentions do not say what kind of channel they are in, but its id does.
    direct = channel.startswith("D")
    # Always our own workspace: in a shared channel, a payload may name the sender's.
    return Place("slack", me.workspace, channel, "" if direct else message.get("thread_ts") or message["ts"])


def under(place: Place, message: Payload) -> str | None:
    return None if place.thread else message.get("thread_ts", "")


def id_of(message: Payload) -> str:
    return f"{message['channel']}:{message['ts']}"


def is_from_a_person(message: Payload) -> bool:
    return (
        message.get("subtype") in _WRITTEN_BY_PEOPLE
        and message.get("user") not in (None, "USLACKBOT")
        and not message.get("bot_id")
    )
