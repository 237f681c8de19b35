"""Follows one process's jobs in the database, and reports each one's end, however it came."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import select

from engine.runtime.jobs import queue, tasks
from engine.runtime.jobs.runners import Runner
from engine.runtime.store.database import Store
from engine.runtime.store.models import UNFINISHED, Job, JobStatus

REMINDER_SECONDS = 3.0

log = logging.getLogger(__name__)


@dataclass
class _Followed:
    job: Job
    heard_at: float = field(default_factory=time.monotonic)


class Supervisor:
    def __init__(self, store: Store, runner: Runner, silence_seconds: float, ended: Callable[[Job], None]) -> None:
        self.pool = runner.pool
        self._store, self._runner, self._silence_seconds, self._ended = store, runner, silence_seconds, ended
        self._followed: dict[str, _Followed] = {}
        self._callers: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._reminded_at = time.monotonic()
        self._look = threading.Event()
        self._closed = False
        threading.Thread(target=self._watch, daemon=True).start()

    def running(self) -> list[Job]:
        """The jobs that have been started and whose end has not been reported, as they were last seen."""
        return [each.job for each in list(self._followed.values())]

    def start(self, job: Job) -> None:
        """Follows a job that is in the database."""
        self._followed[job.id] = _Followed(job)
        self._runner.wake(job.quick, self._look.set)
        self._look.set()

    def adopt(self, job: Job) -> None:
        """Follows a job that an earlier process left. That process's own workers have gone with it."""
        if job.pool != self.pool:
            queue.interrupted(self._store, job)
            queue.change_job(self._store, job.id, pool=self.pool)
        self.start(job)

    def cancel(self, job: Job) -> bool:
        """False if the job had ended already. Its worker stops at its next heartbeat."""
        cancelled = queue.change_job(self._store, job.id, status=JobStatus.CANCELLED)
        self._look.set()
        return cancelled

    def call(self, user: str, task: Callable[..., Any], *arguments: Any, quick: bool = True) -> Any:
        """Waits for work that needs a table's rows, which stay out of the bot's own process. One a person at a time."""
        with self._callers[f"{user} {quick}"]:
            return tasks.value_of(self._runner.call(task.__name__, arguments, quick))

    def close(self) -> None:
        self._closed = True
        self._look.set()
        self._runner.close()

    def _watch(self) -> None:
        while not self._closed:
            self._look.wait(self._runner.look_seconds if self._followed else None)
            self._look.clear()
            try:
                self._compare(list(self._followed.values()))
            except Exception:
                log.exception("The jobs could not be looked at")
                time.sleep(1)

    def _compare(self, followed: list[_Followed]) -> None:
        columns = select(Job.id, Job.status, Job.attempts, Job.beats, Job.progress)
        with self._store.reading() as session:
            states = {row.id: row for row in session.execute(columns.where(Job.id.in_(self._followed.copy())))}
        lanes = set()
        for each in followed:
            job, state = each.job, states.get(each.job.id)
            if state is None or state.status not in UNFINISHED:
                self._end(job, state.status if state else None)
                lanes |= {job.quick for other in self.running() if other.conversation_id == job.conversation_id}
            elif (state.status, state.attempts, state.beats, state.progress) != _state(job):
                each.job, each.heard_at = self._store.find(Job, job.id) or job, time.monotonic()
                lanes |= {job.quick} if state.status == JobStatus.QUEUED and state.attempts else set()
            elif state.status == JobStatus.RUNNING and self._is_silent(each):
                queue.interrupted(self._store, job)
        if time.monotonic() - self._reminded_at > REMINDER_SECONDS:
            self._reminded_at = time.monotonic()
            lanes |= {job.quick for job in self.running() if job.status == JobStatus.QUEUED}
        for quick in lanes:
            self._runner.wake(quick, self._look.set)

    def _is_silent(self, followed: _Followed) -> bool:
        return self._runner.beats and time.monotonic() - followed.heard_at > self._silence_seconds

    def _end(self, job: Job, status: str | None) -> None:
        """A job with no status has been deleted, and there is nothing to report."""
        if status:
            log.info("A job ended", extra={"job": job.id, "status": status, "seconds": round(job.age, 3)})
            self._ended(job)
        del self._followed[job.id]


def _state(job: Job) -> tuple[str, int, int, str]:
    return job.status, job.attempts, job.beats, job.progress
