"""Opens the store: one SQLite database and one folder of files, both private to the account."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from sqlalchemy import URL, Connection, create_engine, event, inspect
from sqlalchemy.orm import Session

from engine.errors import UserError
from engine.store.models import Base

if TYPE_CHECKING:
    from alembic.config import Config

MIGRATIONS = Path(__file__).with_name("migrations")
Row = TypeVar("Row", bound=Base)


class Store:
    def __init__(self, home: Path) -> None:
        self.home = home.expanduser().resolve()
        database = self.home / "dawbot.sqlite"
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            database.touch(mode=0o600)
        except OSError as error:
            raise UserError(f"I can't keep my files in {home}: {error.strerror}. Set DAWBOT_HOME.") from None
        self.engine = create_engine(
            URL.create("sqlite", database=str(database)),
            connect_args={"timeout": 60, "isolation_level": None},
            hide_parameters=True,
            max_overflow=-1,
        )
        event.listen(self.engine, "connect", _configure)
        # Taking the write lock at once makes a second writer wait, where an upgrade from reading would fail.
        event.listen(self.engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN IMMEDIATE"))
        with self.engine.begin() as connection:
            _migrate(connection)

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        """Keep it short: it holds the database's one write lock."""
        with Session(self.engine, expire_on_commit=False) as session, session.begin():
            yield session

    def get(self, table: type[Row], key: str | int) -> Row:
        with self.transaction() as session:
            return session.get_one(table, key)

    def add(self, row: Row) -> Row:
        with self.transaction() as session:
            session.add(row)
        return row

    def folder(self, conversation_id: str, *parts: str) -> Path:
        """A folder for this conversation's files, made if need be."""
        root = self.home / "conversations"
        root.mkdir(mode=0o700, exist_ok=True)
        folder = root.joinpath(conversation_id, *parts)
        folder.mkdir(parents=True, exist_ok=True)
        return folder


@cache
def open_store(home: Path) -> Store:
    """The process's one store for this home."""
    return Store(home)


def keep(path: Path, folder: Path, suffix: str = "") -> str:
    """Moves a finished file into the folder under its content's hash, and returns the hash."""
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    path.replace(folder / (digest + suffix))
    return digest


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "engine.store:migrations")
    return config


def _configure(connection: Any, _: object) -> None:
    for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _migrate(connection: Connection) -> None:
    # Revisions are numbered files, so an up-to-date database is recognised without the cost of importing Alembic.
    head = max(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
    if inspect(connection).has_table("alembic_version"):
        current = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() or ""
        if current == head:
            return
        if current > head:
            raise UserError("This database was made by a newer dawbot. Upgrade, or set another DAWBOT_HOME.")
    from alembic import command

    command.upgrade(alembic_config(connection), "head")
