"""Messages that take something back before they ask for anything: "don't drop them", and "stop, do it by store"."""

import re
from collections.abc import Sequence

from engine.core.schema import Schema
from nlu.intents.choices import pick
from nlu.intents.classifier import classify
from nlu.intents.grammar import CLAUSE_END, uncontracted

DROPPING = (
    r"\b(?:drop|remove|delete|exclude|omit|discard|ditch|lose|get rid of|throw|(?:leave|take|cut)(?: \w+){0,3} out)\b"
)
FILLER = (
    r"(?:(?:please|pls|just|actually|ok|oh|no|yes|wait|and|so|i|we|you|do|did|can|must|should|would|rather|better"
    r"|let'?s|i'?d|said|to|ever|want|need|think|go)\s+)*"
)
# From the start of a clause, because "keep those who did not drop out" spares nothing.
SPARING = re.compile(rf"\s*{FILLER}(?:not|never|no need)\s+{FILLER}{DROPPING}", re.IGNORECASE)
# "Keep only age" is a request of its own, and "1" is no word for keeping.
KEEPING = re.compile(r"^(?!.*\b(?:only|just)\b).*\b(?:keep|leave|retain|stay)\b", re.IGNORECASE)
KEEP, DROP = "Keep them", "Drop them"
STOPPING = re.compile(r"(.{0,30}?\b(?:stop|cancel|abort)(?: that| it| please)?)(?:\s*[,;.!–—]|\s-| and)\s+\w", re.I)


def _clauses(text: str) -> list[str]:
    return [clause.strip() for clause in CLAUSE_END.split(uncontracted(text)) if clause.strip()]


def forbids_dropping(text: str) -> bool:
    """Whether the message says not to drop something, and nowhere says to drop something else."""
    about_dropping = [clause for clause in _clauses(text) if re.search(DROPPING, clause, re.IGNORECASE)]
    return bool(about_dropping) and all(map(SPARING.match, about_dropping))


def besides_sparing(text: str, columns: Sequence[str]) -> str | None:
    """What else a reply to a planned drop of these columns says; None if it does not speak against the drop."""
    names = "|".join(rf"(?<!\w){re.escape(name)}(?!\w)" for name in columns) or "them"

    def spares(clause: str) -> bool:
        plain = re.sub(names, "them", clause, flags=re.IGNORECASE)
        keeps = KEEPING.search(plain) and pick(plain, [KEEP, DROP], several=False) == [KEEP]
        return bool(keeps or SPARING.match(clause))

    clauses = _clauses(text)
    rest = [clause for clause in clauses if not spares(clause)]
    return ", ".join(rest) if rest != clauses else None


def opens_with_stop(text: str, schema: Schema | None) -> bool:
    """Whether a request starts by calling off the work before it."""
    opening = STOPPING.match(text)
    return opening is not None and classify(opening[1], schema) == "cancel"
