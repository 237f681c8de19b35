"""Sends each conversation's replies from the outbox: in order, once, and however long the platform is away."""

import logging
import time
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select, update

from bot.messages import Channel, Delivery, Gone, Place, Reply, Unreachable
from engine.core.report import SavedFile
from engine.runtime.store.database import Store
from engine.runtime.store.files import Damaged
from engine.runtime.store.models import Conversation, Message
from nlu.project import project_file

MOST_FAILURES = 5
LONGEST_PAUSE = 30.0

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Retry:
    place: Place
    pause: float
    due: float


class Postman:
    def __init__(self, store: Store, channel: Channel) -> None:
        self._store, self._channel = store, channel
        self._retries: dict[str, _Retry] = {}

    def due(self) -> dict[str, Place]:
        """The conversations whose replies are to be tried again now."""
        due = {key: each for key, each in self._retries.copy().items() if each.due <= time.monotonic()}
        self._retries |= {key: _Retry(each.place, each.pause, float("inf")) for key, each in due.items()}
        return {key: each.place for key, each in due.items()}

    def flush(self, conversation_id: str, place: Place) -> None:
        try:
            while message := self._first(conversation_id):
                self._deliver(place, message)
        except Exception:
            log.exception("A reply has to wait", extra={"conversation": conversation_id})
            earlier = self._retries.get(conversation_id)
            pause = min(earlier.pause * 2, LONGEST_PAUSE) if earlier else 0.5
            self._retries[conversation_id] = _Retry(place, pause, time.monotonic() + pause)
        else:
            self._retries.pop(conversation_id, None)

    def tell(self, place: Place, text: str, under: str) -> None:
        """Says something that cannot be stored, or must not be. It is tried once."""
        self._channel.post(place, Reply(text=text), Delivery(under=under))

    def _first(self, conversation_id: str) -> Message | None:
        """Counts the attempt before it is made, so that one that a kill cuts short is known of."""
        first = select(Message).filter_by(conversation_id=conversation_id, waiting=True).order_by(Message.id).limit(1)
        with self._store.reading() as session:
            if session.scalar(first.with_only_columns(Message.id)) is None:
                return None
        with self._store.transaction() as session:
            if message := session.scalar(first):
                if not message.attempts:
                    message.under = session.get_one(Conversation, conversation_id).under
                message.attempts += 1
            return message

    def _deliver(self, place: Place, message: Message) -> None:
        try:
            self._set(message, handle=self._send(place, message), waiting=False)
        except Gone:
            log.exception("A reply has nowhere to go", extra={"conversation": message.conversation_id})
            self._set(message, waiting=False)
        except Unreachable:
            raise
        except Exception:
            self._set(message, failures=message.failures + 1, **_after_failure(message))
            raise

    def _send(self, place: Place, message: Message) -> str | None:
        reply = Reply.model_validate(message.reply)
        if message.replaces_id is not None:
            if (replaced := self._store.find(Message, message.replaces_id)) and replaced.handle:
                self._channel.update(place, replaced.handle, reply)
            return None
        delivery = Delivery(
            f"{message.created_at:%M%S%f}{message.id % 10**8}{'x' * (message.failures >= MOST_FAILURES)}",
            list(message.parts),
            before=self._handle_before(message) if message.attempts > 1 else "",
            unsure=message.attempts > 1,
            under=message.under,
            note=lambda parts: self._set(message, parts=parts),
        )
        with ExitStack() as copies:
            files = tuple(self._at_hand(each, copies) for each in reply.files)
            return self._channel.post(place, reply.model_copy(update={"files": files}), delivery)

    def _at_hand(self, file: SavedFile, copies: ExitStack) -> SavedFile:
        try:
            return SavedFile(path=copies.enter_context(self._store.files.local(file.path.as_posix())), title=file.title)
        except (Damaged, FileNotFoundError):
            raise
        except Exception as error:
            raise Unreachable("The storage cannot be reached") from error

    def _handle_before(self, message: Message) -> str:
        sent = select(Message.handle).filter_by(conversation_id=message.conversation_id).where(Message.handle != "")
        with self._store.reading() as session:
            return session.scalar(sent.order_by(Message.id.desc()).limit(1)) or ""

    def _set(self, message: Message, **values: Any) -> None:
        # SQLite gives a deleted row's id to the next one.
        same = update(Message).filter_by(id=message.id, conversation_id=message.conversation_id, waiting=True)
        with self._store.transaction() as session:
            session.execute(same.where(Message.attempts > 0).values(values))


def _after_failure(message: Message) -> dict[str, Any]:
    """A reply that the platform will not take must not hold up the thread for ever, nor vanish unremarked."""
    if message.replaces_id or message.failures >= MOST_FAILURES:
        return {"waiting": False}
    if message.failures + 1 < MOST_FAILURES:
        return {}
    log.error("Reference %s: a reply was refused", message.id, extra={"reference": str(message.id)})
    sorry = project_file("domain.yml")["responses"]["utter_sorry"][0]["text"]
    return {"reply": Reply(text=sorry.format(reference=message.id)).model_dump(mode="json"), "parts": []}
