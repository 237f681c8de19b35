"""What a desk does by the clock: news of slow jobs, sweeping up after a deletion, and retention."""

import logging
import time

from sqlalchemy import update

from engine.core.settings import Settings
from engine.runtime.jobs import queue
from engine.runtime.jobs.supervisor import Supervisor
from engine.runtime.store import forgetting
from engine.runtime.store.database import Store
from engine.runtime.store.models import Conversation, Job

PATIENCE_SECONDS = {False: 1.0, True: 3.0}
"""How old a slow job and a quick one are before there is news of them."""
NEWS_SECONDS = 2.0
SWEEP_SECONDS = 5.0
"""A job that was stopped may write a file until its worker notices."""
EXPIRY_SECONDS = 600.0

log = logging.getLogger(__name__)


class Upkeep:
    def __init__(self, settings: Settings, store: Store, jobs: Supervisor) -> None:
        self._settings, self._store, self._jobs = settings, store, jobs
        self._shown: dict[str, tuple[object, float]] = {}
        self._sweeps: dict[str, float] = {}
        self._expiry_due = 0.0

    def news(self) -> list[tuple[Job, int]]:
        """The jobs whose progress has changed, each with its place in the queue, or 0 if it is running."""
        slow = [job for job in self._jobs.running() if job.age > PATIENCE_SECONDS[job.quick] and not job.headless]
        places = queue.places(self._store, self._jobs.pool) if slow else {}
        self._shown = {job.id: self._shown.get(job.id, (None, 0.0)) for job in slow}
        found = []
        for job in slow:
            state, (shown, due) = places.get(job.id) or job.progress, self._shown[job.id]
            if state != shown and time.monotonic() > due:
                self._shown[job.id] = (state, time.monotonic() + NEWS_SECONDS)
                found.append((job, places.get(job.id, 0)))
        return found

    def sweep(self, conversation_id: str, *, again: bool = False) -> None:
        """Must run between the conversation's turns, since a turn stores a file before its row."""
        try:
            done = forgetting.sweep(self._store, conversation_id) and not again
            if done:
                with self._store.transaction() as session:
                    session.execute(update(Conversation).filter_by(id=conversation_id).values(unswept=False))
        except Exception:
            log.exception("Deleted files could not be removed yet", extra={"conversation": conversation_id})
            done = False
        if not done:
            self.sweep_soon(conversation_id)

    def sweep_soon(self, conversation_id: str) -> None:
        self._sweeps[conversation_id] = time.monotonic() + SWEEP_SECONDS

    def sweeps_due(self) -> list[str]:
        due = [key for key, at in self._sweeps.copy().items() if at < time.monotonic()]
        return [key for key in due if self._sweeps.pop(key)]

    def expire(self) -> None:
        if self._settings.retention_days and time.monotonic() > self._expiry_due:
            self._expiry_due = time.monotonic() + EXPIRY_SECONDS
            forgetting.expire(self._store, self._settings.retention_days)
