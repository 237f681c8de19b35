"""The further members that a time budget may try, and how the winners are written in a sentence."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from engine.core.errors import UserError
from engine.core.wording import listing

NONE = "none"
MOST_WINNERS = 60


class Range(NamedTuple):
    """Both ends included. Of whole numbers if `low` is one."""

    low: float
    high: float
    log: bool = True


class Candidate(NamedTuple):
    kind: str
    settings: Mapping[str, float]

    def __str__(self) -> str:
        return " ".join([self.kind, *(f"{name}={value:g}" for name, value in self.settings.items())])


SPACES = {
    "trees": {
        "leaves": Range(4, 120),
        "leaf": Range(2, 60),
        "pace": Range(0.25, 1.0),
        "columns": Range(0.25, 1.0, log=False),
        "rows": Range(0.6, 1.0, log=False),
        "penalty": Range(0.01, 20.0),
        "style": Range(0, 2, log=False),
    },
    "kernel": {"sharpness": Range(0.03, 8.0), "centres": Range(250, 700)},
    "network": {"units": Range(16, 96), "penalty": Range(0.1, 30.0), "steps": Range(60, 200)},
}


def write(candidates: Sequence[Candidate]) -> str:
    return "; ".join(map(str, candidates)) or NONE


def read(found: str) -> list[Candidate]:
    """What `write` wrote. A person may have typed or changed it, so every part is checked."""
    parts = [] if found == NONE else found.split(";")
    if len(parts) > MOST_WINNERS:
        raise _unusable(f"it lists more than {MOST_WINNERS} models")
    return [_candidate(part) for part in parts]


def _candidate(text: str) -> Candidate:
    kind, *pairs = text.split() or [""]
    if kind not in SPACES:
        raise _unusable(f"each model must start with {listing(SPACES, 'or')}")
    given = [pair.partition("=") for pair in pairs]
    if [name for name, _, _ in given] != list(SPACES[kind]):
        raise _unusable(f"{kind} takes {listing(SPACES[kind], most=len(SPACES[kind]))}, in that order")
    return Candidate(kind, {name: _value(name, value, SPACES[kind][name]) for name, _, value in given})


def _value(name: str, text: str, allowed: Range) -> float:
    whole = isinstance(allowed.low, int)
    problem = _unusable(f"{name} must be a {'whole ' if whole else ''}number from {allowed.low:g} to {allowed.high:g}")
    try:
        value = int(text) if whole else float(text)
    except ValueError:
        raise problem from None
    if not allowed.low <= value <= allowed.high:
        raise problem
    return value


def _unusable(reason: str) -> UserError:
    return UserError(f"I can't use the settings in found: {reason}. Leave found out, and I will search again.")
