"""Tries the operator's language model on a question about an invented table."""

import time

from engine.core import llm
from engine.core.errors import UserError
from engine.core.schema import ColumnFacts, Kind, Schema
from engine.core.settings import Settings
from engine.daw.parser import parse
from engine.daw.work import Scene
from nlu.parsers.built_in import BuiltIn
from nlu.parsers.hosted.planner import REPLY_TOKENS, Planner, Unusable
from nlu.parsers.interface import Context
from nlu.translate import translate

QUESTION, READING = "What is the total weight for each depot?", "groupBy(depot) sum(weight)"
COLUMNS = ColumnFacts(name="depot", kind=Kind.CATEGORY), ColumnFacts(name="weight", kind=Kind.NUMBER, numeric=True)
SEEN = {"names": "names and kinds", "labels": "names, kinds, ranges and labels"}


def tried(settings: Settings) -> str:
    """What was found. Raises `UserError` with how to mend it."""
    started = time.monotonic()
    if not settings.llm_translate:
        seconds = settings.llm_seconds
        llm.complete(
            settings, "Reply in one word.", "Hello", tokens=REPLY_TOKENS, temperature=0, seconds=seconds, retries=0
        )
        return f"{settings.llm_model} replies. It reads no questions, as DAWBOT_LLM_TRANSLATE is off."
    context = Context(Scene(Schema(rows=100, columns=COLUMNS)), "parcels.csv")
    try:
        found = translate(Planner(settings, BuiltIn()), QUESTION, context)
        is_right = found.sure and found.readings[0].steps[:2] == parse(READING).steps
    except Unusable:
        is_right = False
    if not is_right:
        raise UserError(
            f"{settings.llm_model} replies, but misread an easy question. Use a larger model, and give it a context of "
            "32,000 tokens: some servers cut a longer prompt short without saying so."
        )
    seconds = time.monotonic() - started
    return f"{settings.llm_model} read a trial question in {seconds:.1f} s. It sees {SEEN[settings.llm_sees]}."
