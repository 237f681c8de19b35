"""A disk with no room at all."""

from contextlib import contextmanager

from sqlalchemy import event
from sqlalchemy.exc import OperationalError


@contextmanager
def no_room(store, writes_left=0):
    """The database refuses every write after so many, as SQLite does on a full disk."""

    def refuse(connection):
        nonlocal writes_left
        if not connection.get_execution_options().get("reading") and (writes_left := writes_left - 1) < 0:
            raise OperationalError("BEGIN", None, full) from full

    full = OSError(28, "No space left on device")
    event.listen(store.engine, "begin", refuse, insert=True)
    try:
        yield
    finally:
        event.remove(store.engine, "begin", refuse)
