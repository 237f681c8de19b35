"""What an event means: the intent that it sends to the state machine."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from actions.memory import Pending
from actions.planning import drops
from actions.questions import is_daw
from bot.dialogue import guided
from engine.core.schema import Schema
from engine.daw.parser import parse as syntax_of
from nlu.intents.choices import pick
from nlu.intents.classifier import SURE, classify
from nlu.intents.entities import CHOICE
from nlu.intents.head import Parsed, shipped
from nlu.intents.refusals import besides_sparing, opens_with_stop

ANSWERS = {"affirm", "deny", "change"}
PLEASANTRIES = {"aside", "greet", "thanks"}


@dataclass(frozen=True)
class Meaning:
    intent: str
    entities: dict[str, Any] = field(default_factory=dict)
    text: str = ""
    first: "Meaning | None" = None
    """What the message calls off before it asks for anything."""


def of_payload(payload: str) -> Meaning:
    """A stored button's `/intent{entities}`. What people type is never read this way."""
    intent, brace, entities = payload.removeprefix("/").partition("{")
    return Meaning(intent, json.loads(brace + entities) if brace else {})


def of_text(
    text: str,
    pending: Pending | None,
    schema: Schema | None,
    *,
    addressed: bool,
    parse: Callable[[str], Parsed] | None = None,
) -> Meaning | None:
    """None where the bot should keep out of it. `parse` takes the place of the built-in head."""
    if pending and not pending.guide and (chosen := pick(text, pending.labels, several=pending.several)):
        return Meaning("choose", {"choices": chosen})
    if is_daw(text):
        return Meaning("run_sentence", {"daw": text}, text)
    parsed = (parse or shipped().parse)(text)
    intent = classify(text, schema, parsed)
    if intent in ("explain", "example") and schema and schema.pictures and not pending:
        # Of a picture, "what is this?" and "why?" are the very questions.
        intent = "ask"
    if intent == "aside" and parsed.probability < SURE:
        # Silence is the worse mistake, and the translator keeps out of talk that it only overhears.
        intent = "ask"
    if refusal := _against_drop(text, pending):
        return refusal
    if intent == "ask" and opens_with_stop(text, schema):
        return Meaning("ask", text=text, first=Meaning("stop", {"quietly": True}))
    if pending and pending.guide and schema:
        if entities := guided.answer(text, parsed, intent, pending, schema):
            return Meaning("choose", entities, text)
        if intent == "ask" and (entities := guided.misnamed(text, parsed, pending, schema)):
            return Meaning("ask", entities, text)
    lost = _how_lost(intent, parsed)
    if lost == "unsure" and not addressed and not (pending and pending.guide):
        return None
    if lost == "guide" or (lost and (not pending or pending.state in ("guiding", "changing"))):
        return Meaning("guide", text=text)
    if lost and pending:
        return Meaning("explain", text=text)
    if not addressed and (intent in PLEASANTRIES or (intent in ANSWERS and not pending)):
        return None
    if intent == "affirm" and pending and not pending.guide and len(pending.labels) == 1:
        return Meaning("choose", {"choices": pending.labels})
    return Meaning("ask" if intent == "aside" else intent, text=text)


def _against_drop(text: str, pending: Pending | None) -> Meaning | None:
    """Withdraws a planned drop that the reply speaks against, so that no later "yes" can run it."""
    if pending is None or pending.state not in ("confirming", "changing"):
        return None
    planned = syntax_of(pending.request.asked)
    if not drops(planned) or (rest := besides_sparing(text, planned.columns)) is None:
        return None
    asks_more = rest and shipped().read(rest)[0] == "ask"
    return Meaning("ask", text=rest, first=Meaning("cancel")) if asks_more else Meaning("cancel", text=text)


def _how_lost(intent: str, parsed: Parsed) -> str | None:
    """ "guide" for "I don't know what to ask", and "unsure" for a bare "I don't know"."""
    choices = {each.value for each in parsed.entities if each.entity == CHOICE}
    nothing_else = all(each.value in ("guide", "unsure") and each.entity == CHOICE for each in parsed.entities)
    if "guide" in choices and (intent == "help" or nothing_else):
        return "guide"
    return "unsure" if choices and nothing_else and intent not in ("affirm", "cancel") else None
