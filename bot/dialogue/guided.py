"""Reads a typed reply on the guided path: the slots that it fills, if it answers the question at all."""

from typing import Any

from actions.guidance.replies import TAKES_COLUMNS, advanced
from actions.guidance.steps import AMBIGUOUS, MISNAMED
from actions.memory import Pending
from engine.core.schema import Schema
from nlu.intents.choices import pick
from nlu.intents.entities import CHOICE, COLUMN, NUMBER
from nlu.intents.grammar import INVERTED
from nlu.intents.head import Parsed
from nlu.intents.slots import UNCLEAR, Filled, fill

COMMANDS = {"yes", "no", "help", "cancel", "stop", "undo", "explain", "example"}
"""These stay commands whatever the columns are called."""


def answer(text: str, parsed: Parsed, intent: str, pending: Pending, schema: Schema) -> dict[str, Any] | None:
    """The entities of an answer, by name; None for a command or a new question."""
    guide, bare = pending.guide, text.strip(" .!?")
    assert guide is not None
    if bare.lower() in COMMANDS:
        return None
    filled = fill(text, parsed.entities, schema if guide.fork in TAKES_COLUMNS else None)
    if filled and (filled.columns or filled.rivals or filled.unknown):
        if (intent in ("ask", "aside") or bare in schema) and (named := _of_columns(text, filled, pending, schema)):
            return named
    elif filled and advanced(guide, schema, filled.choices, number=filled.number):
        return {CHOICE: filled.choices, NUMBER: filled.number}
    if guide.fork != "columns" and (chosen := pick(text, pending.labels, several=False)):
        return {COLUMN if guide.fork == "target" else CHOICE: [pending.options[chosen[0]]]}
    return None


def _of_columns(text: str, filled: Filled, pending: Pending, schema: Schema) -> dict[str, Any] | None:
    assert pending.guide is not None
    if INVERTED.match(text) and text not in schema:
        return None
    if filled.unknown:
        # One slip in a list must not lose the column that it stands for.
        return {CHOICE: [MISNAMED], COLUMN: filled.unknown} if filled.columns else None
    if filled.rivals:
        return {CHOICE: [AMBIGUOUS], COLUMN: filled.rivals}
    # For an outcome, several columns are narrowed down by asking again.
    columns = filled.columns[:1] if pending.guide.fork == "target" else filled.columns
    if filled.choices == [UNCLEAR] or advanced(pending.guide, schema, filled.choices, columns, filled.number):
        return {CHOICE: filled.choices, COLUMN: filled.columns}
    return None


def misnamed(text: str, parsed: Parsed, pending: Pending, schema: Schema) -> dict[str, Any]:
    """Entities for a message that goes to the translator, but may only be a column's name that the table lacks."""
    filled = fill(text, parsed.entities, schema) if pending.guide and pending.guide.fork in TAKES_COLUMNS else None
    return {CHOICE: [MISNAMED], COLUMN: filled.unknown} if filled and filled.unknown and "?" not in text else {}
