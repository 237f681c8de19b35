"""Runs the tasks of one key in order, and those of different keys side by side."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from pebble import ThreadPool

Key = TypeVar("Key", bound=Hashable)
THREADS = 16
POLL_SECONDS = 0.05

log = logging.getLogger(__name__)


class Queues(Generic[Key]):
    def __init__(self) -> None:
        self._pool = ThreadPool(max_workers=THREADS)
        self._tasks: dict[Key, deque[Callable[[], None]]] = {}
        self._changed = threading.Condition()
        self._closed = False

    def put(self, key: Key, task: Callable[[], None]) -> None:
        with self._changed:
            if self._closed:
                return
            if key not in self._tasks:
                self._tasks[key] = deque()
                self._pool.schedule(self._drain, (key,))
            self._tasks[key].append(task)

    def wait_until_idle(self, also: Callable[[], bool]) -> None:
        with self._changed:
            while self._tasks or not also():
                self._changed.wait(POLL_SECONDS)

    def close(self, seconds: float) -> None:
        """Takes no more tasks, and gives those it has this long to finish."""
        with self._changed:
            self._closed = True
            self._changed.wait_for(lambda: not self._tasks, seconds)
        self._pool.stop()

    def _drain(self, key: Key) -> None:
        while task := self._next(key):
            try:
                task()
            except Exception:
                log.exception("An event could not be handled")

    def _next(self, key: Key) -> Callable[[], None] | None:
        with self._changed:
            if self._tasks[key]:
                return self._tasks[key].popleft()
            del self._tasks[key]
            self._changed.notify_all()
            return None
