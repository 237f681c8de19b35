"""Locks that one process holds until it lets go or dies. `take` gets or keeps one, and says whether it is ours."""

from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import Connection, Engine, func, select
from sqlalchemy.exc import DBAPIError


class LockFile:
    def __init__(self, path: Path) -> None:
        self._lock = FileLock(path, mode=0o600, thread_local=False)

    def take(self) -> bool:
        if not self._lock.is_locked:
            with suppress(Timeout):
                self._lock.acquire(blocking=False)
        return self._lock.is_locked

    def release(self) -> None:
        self._lock.release()


class AdvisoryLock:
    """PostgreSQL's lock ends with its session, and so with a restart of the server."""

    def __init__(self, engine: Engine, key: int) -> None:
        self._engine, self._key = engine, key
        self._session: Connection | None = None

    def take(self) -> bool:
        if self._session is not None:
            with suppress(DBAPIError):
                self._session.execute(select(1))
                return True
            self.release()
        session = self._engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        # Out of the pool, so that closing it ends the session, and the lock with it.
        session.detach()
        if session.scalar(select(func.pg_try_advisory_lock(self._key))):
            self._session = session
        else:
            session.close()
        return self._session is not None

    def release(self) -> None:
        if self._session is not None:
            self._session.close()
            self._session = None
