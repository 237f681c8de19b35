"""Reads what was written and deleted while the bot was not listening, at its start and after each lost connection."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Self

from sqlalchemy import func, select

from bot.dialogue.desk import Desk
from bot.dialogue.inbox import place_of
from bot.dialogue.reception import EXAMPLE_UPLOAD
from bot.messages import Event, History, Place
from engine.runtime.store.models import Bookmark, Conversation, Dataset

TICK_SECONDS = 1.0
NOTING_SECONDS = RETRY_SECONDS = 20.0
ASLEEP_SECONDS = 60.0
"""A longer wait between two ticks means that the machine was suspended."""
OVERLAP_SECONDS = 300.0
"""A dead connection takes a while to notice, and the platform's clock is not ours. No message is handled twice."""
MOST_SECONDS = 7 * 86_400.0

log = logging.getLogger(__name__)


class CatchingUp:
    """To be entered before listening, so that no new question overtakes the missed file that it is about."""

    def __init__(
        self, desk: Desk, history: History, platform: str, workspace: str, is_connected: Callable[[], bool]
    ) -> None:
        self._desk, self._history, self._is_connected = desk, history, is_connected
        self._here = (Conversation.platform == platform) & (Conversation.workspace == workspace)
        self._bookmark = self._stored_bookmark(f"{platform} {workspace}")
        self._unchecked: deque[tuple[Place, str]] = deque()
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        self._desk.backlog.hold()
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._desk.backlog.release()

    def _watch(self) -> None:
        behind, pause, ticked = True, 0.0, time.time()
        while not self._closed.wait(pause):
            pause, now, connected = TICK_SECONDS, time.time(), self._is_connected()
            if not connected or now - ticked > ASLEEP_SECONDS:
                behind = True
                self._desk.backlog.hold()
            try:
                if connected and behind:
                    self._catch_up()
                    behind = False
                    self._note(now)
                elif connected:
                    self._keep_up(now)
            except Exception:
                log.exception("Catching up has to wait")
                pause = RETRY_SECONDS
            ticked = time.time()

    def _catch_up(self) -> None:
        first_heard = self._bookmark.created.timestamp()
        since = max(self._bookmark.heard_until - OVERLAP_SECONDS, first_heard, time.time() - MOST_SECONDS)
        try:
            opened, uploads = self._conversations(), self._uploads()
            for missed in self._history.missed(since, list(opened)):
                events = _meant_for_the_bot([each for each in missed if self._desk.is_allowed(each.place)], opened)
                # Deletions go first, since one would stop the job of a question that came after it.
                for place in {each.place for each in events}:
                    for upload in uploads.pop(place, ()):
                        self._check(place, upload)
                for event in events:
                    self._desk.receive(event)
        finally:
            self._desk.backlog.release()
        self._unchecked = deque((place, upload) for place, its in uploads.items() for upload in its)

    def _keep_up(self, now: float) -> None:
        if now - self._bookmark.heard_until > NOTING_SECONDS:
            self._note(now)
        # One a tick stays within the platforms' rates, however many files there are.
        if self._unchecked:
            self._check(*self._unchecked[0])
            self._unchecked.popleft()

    def _check(self, place: Place, upload: str) -> None:
        if self._history.is_deleted(place, upload):
            self._desk.receive(Event.deletion(place, upload, sent=0))

    def _note(self, moment: float) -> None:
        self._bookmark.heard_until = moment
        self._desk.store.add(self._bookmark)

    def _stored_bookmark(self, name: str) -> Bookmark:
        """The first is set at an earlier release's last turn, or else now: nothing older is the bot's to answer."""
        store = self._desk.store
        if stored := store.find(Bookmark, name):
            return stored
        with store.reading() as session:
            start = session.scalar(select(func.max(Conversation.active_at)).where(self._here)) or datetime.now(UTC)
        start = start.replace(tzinfo=start.tzinfo or UTC)
        return store.add(Bookmark(id=name, heard_until=start.timestamp(), created_at=start))

    def _conversations(self) -> dict[Place, float]:
        """When each was opened, with the most recently active first."""
        found = select(Conversation).where(self._here).order_by(Conversation.active_at.desc().nulls_last())
        with self._desk.store.reading() as session:
            return {place_of(each): each.created.timestamp() for each in session.scalars(found)}

    def _uploads(self) -> dict[Place, set[str]]:
        found = select(Conversation, Dataset.upload).join(Dataset).where(self._here, Dataset.upload != EXAMPLE_UPLOAD)
        uploads: dict[Place, set[str]] = {}
        with self._desk.store.reading() as session:
            for conversation, upload in session.execute(found.order_by(Conversation.active_at.desc())):
                uploads.setdefault(place_of(conversation), set()).update((upload or "").split())
        return uploads


def _meant_for_the_bot(events: Sequence[Event], opened: dict[Place, float]) -> list[Event]:
    """In order, and without what people said in a thread before the bot was called into it."""
    found, called = [], set()
    for event in sorted(events, key=lambda each: each.sent):
        if event.addressed:
            called.add(event.place)
        if event.place in called or event.sent >= opened.get(event.place, float("inf")):
            found.append(event)
    return found
