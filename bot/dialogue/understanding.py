"""What an event means: the intent that it sends to the state machine."""

import json
from dataclasses import dataclass, field
from typing import Any

from actions.memory import Pending
from actions.questions import is_daw
from engine.tables.schema import Schema
from nlu.intents.choices import pick
from nlu.intents.classifier import classify

ANSWERS = {"affirm", "deny", "change"}
PLEASANTRIES = {"aside", "greet", "thanks"}


@dataclass(frozen=True)
class Meaning:
    intent: str
    entities: dict[str, Any] = field(default_factory=dict)
    text: str = ""


def of_payload(payload: str) -> Meaning:
    """A stored button's `/intent{entities}`. What people type is never read this way."""
    intent, brace, entities = payload.removeprefix("/").partition("{")
    return Meaning(intent, json.loads(brace + entities) if brace else {})


def of_text(text: str, pending: Pending | None, schema: Schema | None, *, addressed: bool) -> Meaning | None:
    """None where the bot should keep out of it."""
    if pending and pending.labels and (chosen := pick(text, pending.labels, several=pending.several)):
        return Meaning("choose", {"choices": chosen})
    if is_daw(text):
        return Meaning("run_sentence", {"daw": text}, text)
    intent = classify(text, schema)
    if not addressed and (intent in PLEASANTRIES or (intent in ANSWERS and not pending)):
        return None
    if intent == "affirm" and pending and len(pending.labels) == 1:
        return Meaning("choose", {"choices": pending.labels})
    return Meaning("ask" if intent == "aside" else intent, text=text)
