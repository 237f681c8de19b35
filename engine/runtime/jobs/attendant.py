"""Takes work to one worker, and sees it to its end. The same on the bot's machine and on any other."""

import threading
import time
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from sqlalchemy.exc import OperationalError

from engine.core.errors import UserError
from engine.runtime.jobs import queue, tasks
from engine.runtime.jobs.worker import Died, Unwanted
from engine.runtime.store.database import Store
from engine.runtime.store.models import Job, JobStatus

BEAT_SECONDS = 0.5


class Executor(Protocol):
    def ready(self) -> bool: ...

    def run(self, task: str, arguments: Sequence[Any], wanted: Callable[[], bool]) -> tasks.Result: ...

    def close(self) -> None: ...


class ThisProcess:
    """For the command line: it starts at once, loads only the libraries that the work needs, and has no limits."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def ready(self) -> bool:
        return True

    def run(self, task: str, arguments: Sequence[Any], wanted: Callable[[], bool]) -> tasks.Result:
        return tasks.perform(self._store, task, arguments)

    def close(self) -> None: ...


class Attendant:
    def __init__(self, store: Store, executor: Executor, pool: str, quick: bool) -> None:
        self._store, self._pool, self._quick = store, pool, quick
        self.executor = executor
        self.leaving = threading.Event()
        """Once set, the work in hand is stopped, and a job goes back to the queue."""

    def get_ready(self) -> None:
        for _ in range(queue.MOST_ATTEMPTS):
            if self.leaving.is_set() or self.executor.ready():
                return

    def call(self, task: str, arguments: Sequence[Any]) -> tasks.Result:
        for _ in range(queue.MOST_ATTEMPTS):
            self.get_ready()
            if self.leaving.is_set():
                raise Unwanted
            try:
                return self.executor.run(task, arguments, lambda: not self.leaving.is_set())
            except Died:
                continue
            except UserError as error:
                return tasks.failure(error)
        return tasks.failure(UserError(queue.GIVEN_UP))

    def take_job(self) -> None:
        """Runs the job whose turn it is, if there is one."""
        self.get_ready()
        if self.leaving.is_set() or not (job := queue.claim(self._store, self._pool, self._quick)):
            return
        try:
            if "value" not in self.executor.run("run_job", [job.id], self._heartbeat(job)):
                queue.interrupted(self._store, job)
        except UserError as error:
            queue.change_job(self._store, job.id, status=JobStatus.REFUSED, ending={"reason": str(error)})
        except (Died, Unwanted):
            (queue.hand_back if self.leaving.is_set() else queue.interrupted)(self._store, job)

    def _heartbeat(self, job: Job) -> Callable[[], bool]:
        due = time.monotonic() + BEAT_SECONDS

        def wanted() -> bool:
            nonlocal due
            if time.monotonic() < due:
                return not self.leaving.is_set()
            due = time.monotonic() + BEAT_SECONDS
            mine = (Job.status == JobStatus.RUNNING, Job.attempts == job.attempts)
            try:
                if queue.change_job(self._store, job.id, *mine, beats=Job.beats + 1):
                    return True
                now = self._store.find(Job, job.id)
            except OperationalError:
                return True
            # A job that its own worker has just ended is no reason to kill the worker.
            return now is not None and now.status in (JobStatus.ANSWERED, JobStatus.PAUSED, JobStatus.REFUSED)

        return wanted
