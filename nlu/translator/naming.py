"""Finds the operator's services in a question."""

import re
from collections.abc import Iterable

from engine.core.errors import UserError
from engine.core.wording import listing
from engine.daw.work import Scene
from engine.services.description import Service

UNNAMED = (
    r"(?:the |our |that )?(?:black.?box(?: model)?|(?:cloud|outside|external|remote|vendor's) (?:model|classifier|"
    r"service|api)|endpoint)"
)
KIND = r"(?:'s)? (?:model|classifier|service|api|endpoint)"
BEFORE_A_NAME = (
    "of",
    "for",
    "with",
    "from",
    "to",
    "by",
    "on",
    "against",
    "through",
    "does",
    "did",
    "would",
    "is",
    "about",
)
AS_OBJECT = "|".join(f"(?<={word} )" for word in (*BEFORE_A_NAME, "explain", "use", "using", "ask", "try", "drives"))


def service_in(question: str, scene: Scene, services: Iterable[Service]) -> tuple[Service, re.Match[str]] | None:
    """The one that it names, and where. A name that is also the table's must be followed by "model" or the like."""
    known = sorted(services, key=lambda each: -len(each.name))
    taken = (
        {str(each).lower() for column in scene.schema.columns for each in (column.name, *column.values)}
        if known
        else ()
    )
    for each in known:
        name = each.name.replace("-", "[-_ ]?")
        # A name that is an ordinary word counts only where a name would stand.
        bare = [] if each.name in taken else [f"(?:{AS_OBJECT}){name}" if each.name.isalpha() else f"(?:the )?{name}"]
        if found := re.search(rf"(?<![\w-])(?:{'|'.join([f'(?:the )?{name}{KIND}', *bare])})(?![\w-])", question, re.I):
            return each, found
    models = [each for each in known if each.kind == "model"]
    if not (models and (found := re.search(rf"\b(?:(azure|vertex|rekognition)|{UNNAMED})\b", question, re.I))):
        return None
    fitting = [each for each in models if not found[1] or each.connector == found[1].lower()]
    if len(fitting) != 1:
        raise UserError(f"Which outside model do you mean? Name {listing((each.name for each in models), 'or')}.")
    return fitting[0], found
