"""The dialogue intent of a typed message."""

from engine.tables.schema import Schema
from nlu.intents.head import FALLBACK, shipped


def classify(text: str, schema: Schema | None) -> str:
    """One of the typed intents of domain.yml; "ask" when unsure."""
    intent, _ = shipped().read(text)
    return "ask" if intent == FALLBACK else intent
