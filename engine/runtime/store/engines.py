"""All that differs between SQLite, on one machine, and PostgreSQL, on several."""

import threading
import zlib
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from pydantic_core import to_json
from sqlalchemy import URL, Connection, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError

from engine.core.errors import UserError
from engine.runtime.store.locks import AdvisoryLock, LockFile

PRAGMAS = ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON", "secure_delete = ON")


class Sqlite:
    def __init__(self, home: Path) -> None:
        self._home = home
        database = home / "dawbot.sqlite"
        database.touch(mode=0o600)
        self.engine = create_engine(
            URL.create("sqlite", database=str(database)),
            connect_args={"timeout": 60, "isolation_level": None},
            hide_parameters=True,
            max_overflow=-1,
        )
        event.listen(self.engine, "connect", _configure)
        event.listen(self.engine, "begin", _begin)
        # SQLite has a waiting writer sleep and try again, which is slow and unfair among many threads.
        self.turn_to_write: AbstractContextManager[object] = threading.Lock()

    def exclude_other_migrations(self, connection: Connection) -> None:
        """The transaction holds the one write lock already."""

    def lock(self, name: str) -> LockFile:
        return LockFile(self._home / f"{zlib.crc32(name.encode()):08x}.lock")

    def shred(self) -> None:
        """Empties the write-ahead log, which still has the rows that were deleted."""
        with self.turn_to_write, self.engine.connect() as connection:
            connection.connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _configure(connection: Any, _: object) -> None:
    for pragma in PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _begin(connection: Connection) -> None:
    # Taking the write lock at once makes a second writer wait, where an upgrade from reading would fail.
    connection.exec_driver_sql("BEGIN" if connection.get_execution_options().get("reading") else "BEGIN IMMEDIATE")


class Postgres:
    def __init__(self, url: str) -> None:
        try:
            address = make_url(url)
        except (ArgumentError, ValueError):
            address = None
        if address is None or not address.drivername.startswith("postgres"):
            raise UserError("DAWBOT_DATABASE_URL must look like postgresql://user:password@host/database.")
        self.engine = create_engine(
            address.set(drivername="postgresql+psycopg"),
            connect_args={"connect_timeout": 10},
            hide_parameters=True,
            pool_pre_ping=True,
            # PostgreSQL's JSON has no NaN. Pydantic reads the word back as the number.
            json_serializer=lambda value: to_json(value, inf_nan_mode="strings").decode(),
        )
        self.turn_to_write: AbstractContextManager[object] = nullcontext()

    def exclude_other_migrations(self, connection: Connection) -> None:
        connection.execute(select(func.pg_advisory_xact_lock(zlib.crc32(b"migrations"))))

    def lock(self, name: str) -> AdvisoryLock:
        return AdvisoryLock(self.engine, zlib.crc32(name.encode()))

    def shred(self) -> None:
        """The server reuses the space of deleted rows in its own time."""
