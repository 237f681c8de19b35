"""One process serves a workspace at a time. Two would each send the replies that are waiting."""

import logging
import threading

from sqlalchemy.exc import OperationalError

from engine.runtime.store.locks import AdvisoryLock, LockFile

WAITING_SECONDS = 2.0

log = logging.getLogger(__name__)


class Tenure:
    def __init__(self, lock: LockFile | AdvisoryLock, stop: threading.Event) -> None:
        self._lock, self._stop = lock, stop
        self._changing = threading.Lock()
        self._ended = False

    def begin(self) -> bool:
        """Waits for any other process to end. False if told to stop first."""
        if self._try():
            return True
        log.warning("Another process serves this workspace, so this one is waiting for it to end")
        while not self._stop.wait(WAITING_SECONDS):
            if self._try():
                # If the other only lost its connection, it needs a moment to see that it has been replaced.
                return not self._stop.wait(WAITING_SECONDS)
        return False

    def is_lost(self) -> bool:
        """Takes the lock again if the database has dropped it. If another process was quicker, stops this one."""
        with self._changing:
            lost = not (self._ended or self._lock.take())
        if lost:
            self._stop.set()
        return lost

    def end(self) -> None:
        with self._changing:
            self._ended = True
            self._lock.release()

    def _try(self) -> bool:
        try:
            return self._lock.take()
        except OperationalError:
            log.warning("The database cannot be reached", exc_info=True)
            return False
