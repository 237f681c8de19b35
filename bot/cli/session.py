"""A person at the terminal, in one thread at a time."""

import getpass
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from actions.editing.form import Form
from bot.channels.terminal import Terminal, attachment
from bot.cli.startup import prepared_settings
from bot.dialogue.desk import Desk
from bot.messages import Attachment, Event, Place, Reply
from engine.runtime.store.models import TERMINAL, new_id


def attachments(file: Path) -> tuple[Attachment, ...]:
    """None for `-`, which starts a thread without a table."""
    return () if str(file) == "-" else (attachment(file),)


class Session:
    def __init__(self, desk: Desk, terminal: Terminal) -> None:
        self._desk = desk
        self._terminal = terminal
        self.new_thread()

    def new_thread(self) -> None:
        self._place = Place(TERMINAL, "", new_id(), "")

    def form(self, button: str) -> Form | None:
        return self._desk.form(self._place, button)

    def send(self, **fields: Any) -> list[Reply]:
        """Sends an event, waits for all that it starts, and returns the replies."""
        seen = len(self._terminal.replies)
        if conversation_id := self._desk.accept(Event(self._place, new_id(), getpass.getuser(), **fields)):
            self._desk.wait_for(conversation_id, jobs=True)
        self._desk.settle()
        if self._desk.has_unsent(conversation_id):
            self._desk.store.files.require_room()
        return self._terminal.replies[seen:]


def desk_for(terminal: Terminal, *, plan_only: bool = False) -> Desk:
    settings = prepared_settings()
    if settings.storage_url and terminal.out is None:
        # A file in a bucket has no path to name.
        terminal.out = Path("dawbot-out")
    return Desk(settings, terminal, in_process=True, plan_only=plan_only)


@contextmanager
def session(terminal: Terminal, *, plan_only: bool = False) -> Iterator[Session]:
    with desk_for(terminal, plan_only=plan_only) as desk:
        yield Session(desk, terminal)
