"""Where work runs: in warm worker processes for a bot, or on a thread of this process for the command line."""

import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Protocol, TypeVar

from pebble import ProcessPool, ThreadPool

from engine.jobs import warmup
from engine.logs import log_to
from engine.settings import Settings

Result = TypeVar("Result")


class Runner(Protocol):
    def submit(self, function: Callable[..., Result], *arguments: Any, quick: bool) -> Future[Result]:
        """Quick work has a lane of its own, so that it never waits behind a model."""

    def close(self) -> None: ...


class InProcess:
    """Starts at once, and loads only the libraries that the work needs."""

    def __init__(self) -> None:
        self._pool = ThreadPool(max_workers=1)

    def submit(self, function: Callable[..., Result], *arguments: Any, quick: bool) -> Future[Result]:
        return self._pool.schedule(function, arguments)

    def close(self) -> None:
        self._pool.stop()


class Workers:
    """Work here has a time limit, stops when its future is cancelled, and cannot take the bot down with it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._lanes = {quick: self._lane() for quick in (True, False)}
        for started in [self.submit(int, quick=quick) for quick in self._lanes]:
            started.result()

    def _lane(self) -> ProcessPool:
        # Spawned, because a fork after LightGBM has run hangs.
        return ProcessPool(
            self._settings.workers,
            initializer=_start_worker,
            initargs=(self._settings.home,),
            context=multiprocessing.get_context("spawn"),
        )

    def submit(self, function: Callable[..., Result], *arguments: Any, quick: bool) -> Future[Result]:
        with self._lock:
            if not self._lanes[quick].active:
                self._lanes[quick].stop()
                self._lanes[quick] = self._lane()
            return self._lanes[quick].schedule(function, arguments, timeout=self._settings.job_seconds)

    def close(self) -> None:
        for lane in self._lanes.values():
            lane.stop()
        for lane in self._lanes.values():
            lane.join()


def _start_worker(home: Path) -> None:
    log_to(home)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    warmup.warm(warmup.READING, warmup.CHARTS, warmup.MODELS)


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
