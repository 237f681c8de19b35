"""The one event type and the one reply type that every channel speaks."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from pydantic import BaseModel

from actions.outcome import Outcome
from engine.report import Grid, SavedFile


@dataclass(frozen=True)
class Place:
    """One conversation. Whatever is shared in it is visible only in it."""

    platform: str
    workspace: str
    channel: str
    thread: str
    """Empty where the whole channel is one conversation, as a direct message is."""


@dataclass(frozen=True)
class Attachment:
    name: str
    fetch: Callable[[Path], object]
    """Writes the file to the given path, or raises `UserError`. Called only when the bot is meant to read it."""


@dataclass(frozen=True)
class Event:
    place: Place
    id: str
    """The same for each delivery of one message or one press, so that it is handled once."""
    user: str
    text: str = ""
    attachments: tuple[Attachment, ...] = ()
    addressed: bool = True
    """Whether the bot was mentioned, messaged directly or had a button pressed."""
    names_others: bool = False
    """Whether the message mentions another person or group."""
    button: str | None = None
    """The id of the button that was pressed."""
    selected: tuple[int, ...] = ()
    """With a press: the places, in `Reply.options`, of the options that were ticked."""
    daw: str | None = None
    """A sentence to run as it stands, in place of a question."""
    target: str | None = None
    """The column that questions are about unless they name another."""


class Button(BaseModel, frozen=True):
    id: str
    label: str
    primary: bool = False
    """The recommended choice."""
    outward: bool = False
    """Agrees to something that leaves the conversation, and so is never recommended."""


class Reply(BaseModel, frozen=True):
    """One thing said. Every string is plain text, never markup. Shown in the order of its fields."""

    text: str
    notes: tuple[str, ...] = ()
    grids: tuple[Grid, ...] = ()
    files: tuple[SavedFile, ...] = ()
    footer: str = ""
    """Small print: how the question was read."""
    options: tuple[str, ...] = ()
    """A multi-select, whose ticks come with the press of any of this reply's buttons."""
    buttons: tuple[Button, ...] = ()
    outcome: Outcome | None = None
    """The same for programs. A chat channel does not show it."""


class Channel(Protocol):
    def post(self, place: Place, reply: Reply) -> str:
        """Shows the reply whole and in order. Returns a handle on its last message, the one with the buttons."""

    def update(self, place: Place, handle: str, reply: Reply) -> None:
        """Rewrites in place a message that was posted from a reply without files."""
