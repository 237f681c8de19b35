"""Starts and stops jobs, and reports each one's end, however it came."""

import logging
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from engine.errors import UserError
from engine.jobs.job import change_job, run_job
from engine.jobs.runners import Runner
from engine.store.database import Store
from engine.store.models import Job, JobStatus

Result = TypeVar("Result")
TOO_LONG = "That took longer than I am allowed to spend on one question, so I stopped. Try fewer rows or columns."

log = logging.getLogger(__name__)


class Supervisor:
    def __init__(self, store: Store, runner: Runner, ended: Callable[[Job], None]) -> None:
        self._store = store
        self._runner = runner
        self._ended = ended
        self._running: dict[str, tuple[Job, Future[None]]] = {}

    def running(self) -> list[Job]:
        """The jobs that have been started and whose end has not been reported, as they were at their start."""
        return [job for job, _ in list(self._running.values())]

    def start(self, job: Job) -> None:
        future = self._runner.submit(run_job, self._store.home, job.id, quick=job.quick)
        self._running[job.id] = (job, future)
        future.add_done_callback(lambda done: self._end(job, done))

    def cancel(self, job: Job) -> bool:
        """False if the job had ended already."""
        cancelled = change_job(self._store, job.id, status=JobStatus.CANCELLED)
        if cancelled and (running := self._running.get(job.id)):
            running[1].cancel()
        return cancelled

    def call(self, function: Callable[..., Result], *arguments: Any, quick: bool = True) -> Result:
        """Waits for work that needs a table's rows, which stay out of the bot's own process."""
        try:
            return self._runner.submit(function, self._store.home, *arguments, quick=quick).result()
        except TimeoutError:
            raise UserError(TOO_LONG) from None

    def _end(self, job: Job, future: Future[None]) -> None:
        try:
            error = None if future.cancelled() else future.exception()
            if isinstance(error, TimeoutError):
                change_job(self._store, job.id, status=JobStatus.REFUSED, ending={"reason": TOO_LONG})
            elif error:
                log.error("Reference %s: the job's worker died", job.id, exc_info=error)
                change_job(self._store, job.id, status=JobStatus.FAILED)
            self._ended(job)
        finally:
            del self._running[job.id]
