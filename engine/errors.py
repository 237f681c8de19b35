"""Errors whose message is written for the person in the chat."""

from collections.abc import Iterable


class UserError(Exception):
    """Something the person can mend. The message names the problem and a way forward, and is shown as it is."""


class UnreadableFile(UserError):
    """A file that holds no table we can read, or that is past a limit."""


def closest(word: str, known: Iterable[str]) -> str | None:
    """The known name that `word` is most likely a slip for, if any is near."""
    from rapidfuzz import fuzz, process, utils

    match = process.extractOne(word, list(known), scorer=fuzz.WRatio, processor=utils.default_process, score_cutoff=70)
    return match[0] if match else None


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
