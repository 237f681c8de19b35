"""The one event type and the one reply type that every channel speaks."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, Self, runtime_checkable

from pydantic import BaseModel

from actions.editing.form import Form, Values
from actions.outcome import Outcome
from engine.core.errors import Fault
from engine.core.report import Grid, SavedFile
from engine.runtime.store.models import new_id

NO_FILE_THERE = "That message has no file that I can read. Try one with a CSV or Excel file attached."
NO_FORM = "That form is out of date. Ask again, and edit the new answer."
UPLOAD_TRIES = 3
"""How often a file may fail to get through, while words do, before the reply goes on without it."""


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
    source: dict[str, Any] | None = None
    """What the channel needs to fetch it after a restart."""
    upload: str | None = None
    """What the platform will call it if it is deleted there. By default, the id of its event."""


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
    values: Values | None = None
    """With the press of a form's button: what was submitted."""
    daw: str | None = None
    """A sentence to run as it stands, in place of a question."""
    target: str | None = None
    """The column that questions are about unless they name another."""
    dataset: str | None = None
    """One of the conversation's datasets, which the question is about."""
    deleted: str | None = None
    """An upload that has been deleted on the platform."""
    notice: str = ""
    """Something that the channel itself has to say in the conversation. Nothing else is done."""
    welcome: bool = False
    """Someone has opened the conversation, and is greeted if it is new. Nothing else is done."""
    example: bool = False
    """Whether to open the example table first."""
    replies_to: str | None = None
    """The id of the message that this one answers or was made from."""
    under: str | None = None
    """In a direct message: the thread where replies are to appear from now on, or empty for none."""
    sent: float = field(default_factory=time.time, compare=False)
    """In seconds since 1970."""

    @classmethod
    def deletion(cls, place: Place, upload: str, *, sent: float) -> Self:
        return cls(place, f"deleted {upload}", "", addressed=False, deleted=upload, sent=sent)


class Button(BaseModel, frozen=True):
    id: str
    label: str
    primary: bool = False
    """The recommended choice."""
    outward: bool = False
    """Agrees to something that leaves the conversation, and so is never recommended."""
    form: bool = False
    """Opens a form, which the channel gets from `Receiver.form`. It counts as pressed when that is submitted."""


class Reply(BaseModel, frozen=True):
    """One thing said. Every string is plain text, never markup. Shown in the order of its fields."""

    text: str
    reading: str = ""
    """How the question was understood."""
    notes: tuple[str, ...] = ()
    grids: tuple[Grid, ...] = ()
    files: tuple[SavedFile, ...] = ()
    footer: str = ""
    """Small print."""
    details: tuple[str, ...] = ()
    """What its Details button would post. It is shown at once only where nobody can press a button."""
    options: tuple[str, ...] = ()
    """A multi-select, whose ticks come with the press of any of this reply's buttons."""
    buttons: tuple[Button, ...] = ()
    outcome: Outcome | None = None
    """The same for programs. A chat channel does not show it."""


class Unreachable(Fault):
    """The platform is down, busy or refuses our token. What was to be sent keeps until it is back."""


class Gone(Fault):
    """The conversation can no longer be written to, so nothing can be delivered there."""


@dataclass
class Delivery:
    """How far one reply has got. It may take several of a platform's messages, and each is to appear once."""

    key: str = field(default_factory=new_id)
    parts: list[str] = field(default_factory=list)
    """The handles of the parts that have gone."""
    before: str = ""
    """The handle of the conversation's last reply, if that is known."""
    unsure: bool = False
    """Whether an earlier try broke off, so that the next part may have arrived without our hearing of it."""
    under: str = ""
    """The thread of a direct message that it belongs in."""
    note: Callable[[list[str]], object] = len
    _next: int = 0

    def once(self, send: Callable[[str], str], find: Callable[[str], str | None]) -> str:
        """Sends the next part, unless it is there already. Both are given its key, and return its handle."""
        place, self._next = self._next, self._next + 1
        if place == len(self.parts):
            key, unsure, self.unsure = f"{self.key}-{place}", self.unsure, False
            found = find(key) if unsure else None
            self.parts.append(send(key) if found is None else found)
            self.note(self.parts)
        return self.parts[place]

    @property
    def latest(self) -> str:
        """The handle of the last message that is known to have arrived."""
        return next(filter(None, self.parts[::-1]), self.before).rpartition(",")[2]


class Channel(Protocol):
    def post(self, place: Place, reply: Reply, delivery: Delivery) -> str:
        """Shows the reply whole and in order, and returns a handle on it. May raise `Unreachable` or `Gone`."""

    def update(self, place: Place, handle: str, reply: Reply) -> None:
        """Rewrites in place a message that was posted from a reply without files."""

    def attachment(self, source: dict[str, Any]) -> Attachment:
        """The attachment that had this `source`."""


class History(Protocol):
    """What a chat platform has stored. Each method may raise `Unreachable`."""

    def before(self, event: Event) -> list[Event]:
        """What others wrote earlier in the event's thread, and the message that it replies to, oldest first."""

    def missed(self, since: float, known: Sequence[Place]) -> Iterator[list[Event]]:
        """What people have written since then, some whole conversations at a time. `known` has the latest first."""

    def is_deleted(self, place: Place, upload: str) -> bool:
        """Whether the upload is certainly gone."""


@runtime_checkable
class Chat(Channel, Protocol):
    """A channel where people talk among themselves too."""

    @property
    def history(self) -> History: ...

    def show_work(self, event: Event) -> None:
        """Shows that the message is being worked on. It is tried once, and may fail."""


class Receiver(Protocol):
    def receive(self, event: Event) -> None:
        """Returns as soon as the event is safe. If it raises, the platform must not be told that it was taken."""

    def form(self, place: Place, button: str) -> Form | None:
        """The form that the button opens, at once. None unless it was posted in this place and its table is there."""

    def withdraw(self, platform: str, workspace: str, upload: str) -> None:
        """Forgets a file that has been deleted on the platform, in each conversation that it was shared in."""
