"""The coordination centre: what every route has to hand, for one token's owner."""

import shutil
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar
from weakref import WeakValueDictionary

from fastapi import Depends, HTTPException, Path, Query, Request, UploadFile
from pydantic import Field
from sqlalchemy import Select, select

from actions.editing.form import Form
from bot.dialogue.desk import Desk
from bot.dialogue.transcript import PERSON
from bot.http.base import Owner
from bot.http.tokens import OPERATOR
from bot.messages import Attachment, Delivery, Event, Place, Reply
from engine.core.errors import UserError
from engine.core.settings import Settings
from engine.runtime.store.database import Store
from engine.runtime.store.models import API, Conversation, InConversation, Message, new_id, now

MOST_WAITING = 8
GROUP = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$"
ID = r"^[0-9a-f]{16}$"
Id = Annotated[str, Field(pattern=ID)]
IdInPath = Annotated[str, Path(pattern=ID)]
Group = Annotated[str, Path(pattern=GROUP)]
PAGE = 100
Offset = Annotated[int, Query(ge=0, le=10**9)]
Text = Annotated[str, Field(min_length=1, max_length=20_000, pattern=r"^[^\x00]*$")]
Row = TypeVar("Row", bound=InConversation)


class Mailbox:
    """The API's channel. Replies stay in the database until they are fetched, so there is nothing to send."""

    def post(self, place: Place, reply: Reply, delivery: Delivery) -> str:
        return delivery.key

    def update(self, place: Place, handle: str, reply: Reply) -> None: ...

    def attachment(self, source: dict[str, Any]) -> Attachment:
        raise UserError("An upload does not outlive its request.")


@dataclass
class Shared:
    settings: Settings
    desk: Desk
    waiting: Counter[str] = field(default_factory=Counter)
    turns: WeakValueDictionary[Place, threading.Semaphore] = field(default_factory=WeakValueDictionary)
    lock: threading.Lock = field(default_factory=threading.Lock)


class _Centre:
    def __init__(self, request: Request, owner: Owner) -> None:
        self._shared: Shared = request.app.state.shared
        self.owner, self.settings, self.desk = owner, self._shared.settings, self._shared.desk
        self.store: Store = self.desk.store

    def require_operator(self) -> None:
        if self.owner != OPERATOR:
            raise HTTPException(403, "Only the operator's token may do that.")

    def mine(self, table: type[Row]) -> Select[Row, str]:
        """The owner's rows of a table, each with its group."""
        own = (Conversation.platform == API, Conversation.workspace == self.owner)
        return (
            select(table, Conversation.channel).join(Conversation, Conversation.id == table.conversation_id).where(*own)
        )

    def get(self, table: type[Row], key: str) -> tuple[Row, str]:
        with self.store.reading() as session:
            found = session.execute(self.mine(table).where(table.__table__.c.id == key)).first()
        if found is None:
            raise HTTPException(404, "There is nothing with that id.")
        return found[0], found[1]

    def conversation_id(self, group: str) -> str | None:
        with self.store.reading() as session:
            return session.scalar(select(Conversation.id).filter_by(**vars(self._place(group))))

    def form(self, group: str, button: str) -> Form | None:
        return self.desk.form(self._place(group), button)

    def _place(self, group: str) -> Place:
        return Place(API, self.owner, group, "")

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Each request that waits holds a thread, so one token may not have them all."""
        shared = self._shared
        with shared.lock:
            if shared.waiting[self.owner] >= MOST_WAITING:
                raise HTTPException(
                    429, f"This token has {MOST_WAITING} requests waiting. Send the next when one is answered."
                )
            shared.waiting[self.owner] += 1
        try:
            yield
        finally:
            with shared.lock:
                shared.waiting[self.owner] -= 1

    @contextmanager
    def alone_in(self, group: str) -> Iterator[None]:
        """For a request whose result is the replies that follow it."""
        with self._shared.lock:
            turn = self._shared.turns.setdefault(self._place(group), threading.Semaphore())
        with self.waiting(), turn:
            yield

    def send(self, group: str, *, jobs: bool, key: str | None = None, **fields: Any) -> list[Reply]:
        """Hands an event to the dialogue, waits for its turn or for its jobs too, and returns the new replies."""
        started = now()
        conversation_id = self.desk.accept(Event(self._place(group), key or new_id(), self.owner, **fields))
        # An event with a key that has been seen is not taken again.
        conversation_id = conversation_id or self.conversation_id(group)
        assert conversation_id is not None
        self.desk.wait_for(conversation_id, jobs=jobs)
        new = (
            select(Message.reply)
            .filter_by(conversation_id=conversation_id, replaces_id=None)
            .where(Message.created_at >= started, Message.topic.is_distinct_from(PERSON))
        )
        with self.store.reading() as session:
            return [Reply.model_validate(each) for each in session.scalars(new.order_by(Message.id))]


Centre = Annotated[_Centre, Depends(_Centre)]


def attachments(files: Sequence[UploadFile]) -> tuple[Attachment, ...]:
    def attachment(file: UploadFile) -> Attachment:
        def fetch(path: Any) -> None:
            if file.file.closed:
                raise UserError("That upload was cut short. Please send it again.")
            file.file.seek(0)
            with path.open("wb") as out:
                shutil.copyfileobj(file.file, out)

        return Attachment((file.filename or "file")[-200:], fetch)

    return tuple(map(attachment, files))
