"""Where work runs. Quick work has a lane of its own, so that it never waits behind a model."""

import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from typing import Any, Protocol

from engine.core.settings import Settings
from engine.runtime.jobs import tasks
from engine.runtime.jobs.attendant import Attendant, Executor, ThisProcess
from engine.runtime.jobs.worker import Unwanted, Worker
from engine.runtime.store.database import Store
from engine.runtime.store.models import new_id

IDLE_SECONDS = 1.0
LEAVING_SECONDS = 2.0

log = logging.getLogger(__name__)


class Runner(Protocol):
    pool: str
    """The name under which its workers find their jobs."""
    beats: bool
    """Whether a running job gives signs of life."""
    look_seconds: float
    """How often to look whether jobs have ended."""

    def wake(self, quick: bool, then: Callable[[], None]) -> None:
        """Has a worker take the job whose turn it is. `then` is called afterwards, if the runner gets to know."""

    def call(self, task: str, arguments: Sequence[Any], quick: bool) -> tasks.Result: ...

    def wait_until_warm(self) -> None: ...

    def close(self) -> None: ...


def runner_for(settings: Settings, store: Store, *, in_process: bool) -> Runner:
    if in_process:
        return Lanes(store, lambda: ThisProcess(store), 1, beats=False)
    if settings.broker_url:
        from engine.runtime.jobs.cluster import Cluster

        return Cluster(settings)
    return Lanes(store, lambda: Worker(settings), settings.workers, beats=True)


class Lanes:
    """Workers on this machine."""

    look_seconds = 0.5

    def __init__(self, store: Store, hire: Callable[[], Executor], each: int, *, beats: bool) -> None:
        self.pool, self.beats = new_id(), beats
        self._lanes: dict[bool, SimpleQueue[Callable[[Attendant], None]]] = {True: SimpleQueue(), False: SimpleQueue()}
        self._staff = [(Attendant(store, hire(), self.pool, quick), quick) for quick in [*self._lanes] * each]
        self._threads = [threading.Thread(target=self._serve, args=one, daemon=True) for one in self._staff]
        for thread in self._threads:
            thread.start()

    def wake(self, quick: bool, then: Callable[[], None]) -> None:
        def take(attendant: Attendant) -> None:
            attendant.take_job()
            then()

        self._lanes[quick].put(take)

    def call(self, task: str, arguments: Sequence[Any], quick: bool) -> tasks.Result:
        result: Future[tasks.Result] = Future()

        def run(attendant: Attendant) -> None:
            try:
                result.set_result(attendant.call(task, arguments))
            except Unwanted:
                # The process is ending. The turn stays unfinished, and the next process takes it up.
                return
            except Exception as error:
                result.set_result(tasks.failure(error))

        self._lanes[quick].put(run)
        return result.result()

    def wait_until_warm(self) -> None:
        gate = threading.Barrier(len(self._staff) + 1)

        def arrive(_: Attendant) -> None:
            gate.wait()

        for _, quick in self._staff:
            self._lanes[quick].put(arrive)
        gate.wait()

    def close(self) -> None:
        for attendant, _ in self._staff:
            attendant.leaving.set()
        for attendant, quick in self._staff:
            attendant.executor.close()
            self._lanes[quick].put(lambda _: None)
        for thread in self._threads if self.beats else ():
            thread.join(LEAVING_SECONDS)

    def _serve(self, attendant: Attendant, quick: bool) -> None:
        while not attendant.leaving.is_set():
            try:
                attendant.get_ready()
                self._lanes[quick].get(timeout=IDLE_SECONDS)(attendant)
            except Empty:
                continue
            except Exception:
                log.exception("A worker could not be attended")
                attendant.leaving.wait(IDLE_SECONDS)
