"""One warm process, watched from outside: for its time, its memory and its life."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import suppress
from multiprocessing.context import BaseContext
from typing import Any

import psutil

from engine.core.errors import Fault, UserError
from engine.core.logs import log_to
from engine.core.settings import Settings
from engine.runtime.jobs import tasks
from engine.runtime.store.database import open_store

LOOK_SECONDS = 0.1
TOO_LONG = "That took longer than I am allowed to spend on one question, so I stopped. Try fewer rows or columns."
TOO_LARGE = "That needs more memory than I am allowed for one question, so I stopped. Try fewer rows or columns."


class Died(Fault):
    """The process ended in the middle of its work."""


class Unwanted(Exception):
    """The work was stopped, as nobody waits for it any longer."""


def memory_limit(settings: Settings) -> int:
    return settings.job_megabytes * 10**6 if settings.job_megabytes else psutil.virtual_memory().total * 3 // 4


def _context() -> BaseContext:
    """Never a fork of this process, which has threads. Only on Linux is a fork of a clean one safe."""
    if sys.platform != "linux":
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["engine.runtime.jobs.preloading"])
    return context


class Worker:
    """Does one thing at a time. Its process is replaced whenever it dies or has to be stopped."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._closed = False
        # A pool that two threads shut down at once closes its pipes twice.
        self._stopping = threading.Lock()
        self._start()

    def _start(self) -> None:
        self._pool = ProcessPoolExecutor(1, _context(), _settle_in, (self._settings, dict(os.environ)))
        self._process: psutil.Process | None = None
        self._pid = self._pool.submit(os.getpid)
        self._warm = self._pool.submit(_warm_up)

    def ready(self) -> bool:
        """Waits for the libraries to load. False if the process turns out to be dead; another is then on its way."""
        if self._warm.exception() is None and self._family():
            return True
        self._replace()
        return False

    def run(self, task: str, arguments: Sequence[Any], wanted: Callable[[], bool]) -> tasks.Result:
        """Raises `UserError` at a limit, `Unwanted` once `wanted` says no, and `Died`."""
        try:
            result = self._watched(self._pool.submit(_perform, self._settings, task, arguments), wanted)
        except BrokenExecutor:
            self._replace()
            raise Died("A worker died") from None
        except (UserError, Unwanted):
            self._replace()
            raise
        # What a large job leaves behind would count against the next one.
        if self._memory() > memory_limit(self._settings) * 0.75:
            self._replace()
        return result

    def close(self) -> None:
        self._closed = True
        with self._stopping:
            self._kill()

    def _watched(self, work: Future[tasks.Result], wanted: Callable[[], bool]) -> tasks.Result:
        deadline = time.monotonic() + self._settings.job_seconds
        while not wait([work], LOOK_SECONDS).done:
            if time.monotonic() > deadline:
                raise UserError(TOO_LONG)
            if self._memory() > memory_limit(self._settings):
                raise UserError(TOO_LARGE)
            if not wanted():
                raise Unwanted
        return work.result()

    def _family(self) -> list[psutil.Process]:
        """The process and its children; none if it is dead."""
        with suppress(psutil.Error, BrokenExecutor):
            # Kept, because psutil then notices if the number passes to another process.
            process = self._process = self._process or psutil.Process(self._pid.result())
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                return [process, *process.children(recursive=True)]
        return []

    def _memory(self) -> int:
        with suppress(psutil.Error):
            return sum(each.memory_info().rss for each in self._family())
        return 0

    def _kill(self) -> None:
        for each in self._family():
            with suppress(psutil.Error):
                each.kill()
        self._pool.shutdown()
        open_store(self._settings).files.clear_scratch()

    def _replace(self) -> None:
        with self._stopping:
            self._kill()
            if not self._closed:
                self._start()


def _settle_in(settings: Settings, environment: dict[str, str]) -> None:
    os.environ.clear()
    os.environ.update(environment)
    # A signal to the whole group is for the parent, which lets the work finish.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=leave_with_parent, daemon=True).start()
    log_to(open_store(settings).home, console=True)


def _warm_up() -> None:
    from engine.runtime.jobs import warmup

    warmup.warm(warmup.READING, warmup.CHARTS, warmup.MODELS, warmup.INDIVIDUALS, warmup.VISION)


def _perform(settings: Settings, task: str, arguments: Sequence[Any]) -> tasks.Result:
    return tasks.perform(open_store(settings), task, arguments)


def leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
