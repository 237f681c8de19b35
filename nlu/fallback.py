"""Asks the operator's language model for a reading. It is shown the question and the columns, never a cell."""

import json
import re
from functools import cache

from engine.core import llm
from engine.core.errors import UserError
from engine.core.settings import Settings
from engine.daw.checker import check
from engine.daw.enrichment import supplied
from engine.daw.functions import FUNCTIONS
from engine.daw.parser import parse
from engine.daw.registry import symbols
from engine.daw.syntax import Sentence
from engine.daw.work import Scene

MOST_COLUMNS, MOST_LETTERS = 300, 2_000


@cache
def _instructions() -> str:
    steps = (each for each in symbols().values() if each.example and not each.inherited("outward"))
    return "\n".join(
        [
            "Translate the question about a table into one sentence of DAW: steps parted by spaces. Use only the "
            "table's columns, in backticks unless a name is one plain word. Reply with the sentence alone, or with "
            "NONE if the table cannot answer.",
            f"Functions: {' '.join(FUNCTIONS)}",
            "Each step, with an example:",
            *(f"{each.name}({', '.join(each.parameters)}): {each.example}" for each in steps),
        ]
    )


def second_opinion(settings: Settings, question: str, scene: Scene) -> Sentence | None:
    """A sentence that passes the checker, or None. The last sentence is not sent, since it may hold cell values."""
    if not (settings.llm_translate and llm.is_set_up(settings)):
        return None
    columns = {facts.name: str(facts.kind) for facts in scene.schema.columns[:MOST_COLUMNS]}
    request = json.dumps({"columns": columns, "question": question[:MOST_LETTERS]}, ensure_ascii=False)
    try:
        reply = llm.complete(
            settings,
            _instructions(),
            request,
            tokens=200,
            temperature=0,
            seconds=settings.llm_translate_seconds,
            retries=0,
        )
        sentence = parse(re.sub(r"^```\w*\s|\s*```$", "", reply.text))
        checked = check(supplied(sentence), scene)
    except UserError:
        return None
    # Half of a sentence can parse, and would lack its later conditions.
    return None if reply.cut_short or any(each.symbol.inherited("outward") for each in checked.steps) else sentence
