"""Opens the store: a database and a place for files. By default both are in one folder, private to the account."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from sqlalchemy import Connection, inspect
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from engine.core.errors import UserError, for_the_person
from engine.core.settings import Settings
from engine.runtime.store.engines import Postgres, Sqlite
from engine.runtime.store.files import Bucket, Folder
from engine.runtime.store.models import Base

if TYPE_CHECKING:
    from alembic.config import Config

MIGRATIONS = Path(__file__).with_name("migrations")
NO_CLUSTER_EXTRA = "Running on several machines takes the cluster extra: pip install '.[cluster]' in dawbot's folder."
Row = TypeVar("Row", bound=Base)


class Store:
    def __init__(self, home: Path, database_url: str | None = None, storage_url: str | None = None) -> None:
        self.home = home.expanduser().resolve()
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.database = Postgres(database_url) if database_url else Sqlite(self.home)
            self.files = Bucket(self.home, storage_url) if storage_url else Folder(self.home)
        except OSError as error:
            problem = f"I can't keep my files in {home}: {error.strerror}. Set DAWBOT_HOME."
            raise for_the_person(error) or UserError(problem) from None
        except ImportError:
            raise UserError(NO_CLUSTER_EXTRA) from None
        self.engine = self.database.engine
        self._reader = self.engine.execution_options(reading=True)
        try:
            with self.engine.begin() as connection:
                self.database.exclude_other_migrations(connection)
                _migrate(connection)
        except OperationalError as error:
            problem = f"I can't open the database: {str(error.orig).splitlines()[0]}"
            raise for_the_person(error) or UserError(problem) from None
        self.files.clear_scratch()

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        """Keep it short: on SQLite it holds the one write lock."""
        with self.database.turn_to_write, Session(self.engine, expire_on_commit=False) as session, session.begin():
            yield session

    def reading(self) -> Session:
        """Waits for no writer."""
        return Session(self._reader)

    def get(self, table: type[Row], key: str | int) -> Row:
        with self.reading() as session:
            return session.get_one(table, key)

    def find(self, table: type[Row], key: str | int) -> Row | None:
        with self.reading() as session:
            return session.get(table, key)

    def add(self, row: Row) -> Row:
        with self.transaction() as session:
            session.add(row)
        return row


def open_store(settings: Settings) -> Store:
    """The process's one store for these settings."""
    database = settings.database_url.get_secret_value() if settings.database_url else None
    return _opened(settings.home, database, settings.storage_url)


_opened = cache(Store)


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "engine.runtime.store:migrations")
    return config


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
