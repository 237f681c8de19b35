"""Errors whose message is written for the person in the chat."""

import errno
import sqlite3
from collections.abc import Iterable

DISK_FULL = (
    "The disk where I keep files is full, so I couldn't do that. Nothing you sent earlier is lost. Ask whoever runs me "
    "to free some space, then try again."
)


class UserError(Exception):
    """Something the person can mend. The message names the problem and a way forward, and is shown as it is."""


class UnreadableFile(UserError):
    """A file that holds no table we can read, or that is past a limit."""


class DiskFull(UserError):
    def __init__(self) -> None:
        super().__init__(DISK_FULL)


class Fault(Exception):
    """Something for the operator. Its message holds nothing from a table and no secret, so the log may have it."""


def is_disk_full(error: BaseException | None) -> bool:
    if error is None:
        return False
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        # The second is what opening a database gives, when its index of the write-ahead log cannot be made.
        or getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)
        or getattr(error, "sqlstate", None) == "53100"  # PostgreSQL's disk_full
        or is_disk_full(error.__cause__ or error.__context__)
    )


def for_the_person(error: BaseException) -> UserError | None:
    """The error as it can be told in chat, unless it was not foreseen."""
    if isinstance(error, MemoryError):
        return UserError("That needs more memory than I have here, so I stopped. Try fewer rows or columns.")
    return error if isinstance(error, UserError) else DiskFull() if is_disk_full(error) else None


def closest(word: str, known: Iterable[str]) -> str | None:
    """The known name that `word` is most likely a slip for, if any is near."""
    from rapidfuzz import fuzz, process, utils

    names = list(known)
    # A name that is alike as a whole comes before a long one that merely holds something like the word.
    for scorer, least in ((fuzz.ratio, 75), (fuzz.WRatio, 70)):
        if match := process.extractOne(word, names, scorer=scorer, processor=utils.default_process, score_cutoff=least):
            return match[0]
    return None


def unknown(what: str, word: str, known: Iterable[str]) -> UserError:
    """The error for a name that does not exist, with the nearest one or else a few that do."""
    names = list(known)
    if guess := closest(word, names):
        way_forward = f' Did you mean "{guess}"?'
    elif names:
        way_forward = f" I have {', '.join(names[:12])}{' and more' if len(names) > 12 else ''}."
    else:
        way_forward = ""
    return UserError(f'I can\'t find {what} called "{word}".{way_forward}')
