"""Holds accepted events back while missed ones are looked for, so that all are handled in the order they were sent."""

import threading
import time
from collections.abc import Callable

from bot.dialogue.inbox import Accepted

MOST_SECONDS = 30.0
"""How long an event may be held, however slow the platform's history is."""


class Backlog:
    def __init__(self, take: Callable[[Accepted], None]) -> None:
        self._take = take
        self._lock = threading.Lock()
        self._holding = False
        self._held: list[Accepted] = []
        self._due = 0.0

    def put(self, accepted: Accepted) -> None:
        with self._lock:
            if not self._holding:
                self._take(accepted)
                return
            if not self._held:
                self._due = time.monotonic() + MOST_SECONDS
            self._held.append(accepted)

    def hold(self) -> None:
        self._holding = True

    def release(self) -> None:
        with self._lock:
            for accepted in sorted(self._held, key=lambda each: each.event.sent):
                self._take(accepted)
            self._holding, self._held = False, []

    def release_if_overdue(self) -> None:
        if self._held and time.monotonic() > self._due:
            self.release()
