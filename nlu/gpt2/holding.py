"""Holds a language model's text to DAW, piece by piece."""

import re

from engine.core.errors import UserError
from engine.daw.checker import check
from engine.daw.enrichment import supplied
from engine.daw.functions import FUNCTIONS
from engine.daw.parser import is_beginning, parse
from engine.daw.registry import symbols
from engine.daw.syntax import Name
from engine.daw.work import Scene
from nlu.translator.building.sketches import NO_SENTENCE

LEXEME = re.compile(r'"(?:[^"\\]|\\.)*"?|`[^`]*`?|[^\W\d][\w.]*|\d[\d.]*|[<>!]=?|\S')
KEYWORDS = ("and", "or", "not", "in", "between", "contains", "true", "false", "probability", "prediction")


class Holder:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.steps = {*symbols(), *NO_SENTENCE}
        options = (name for each in symbols().values() for name in each.parameters)
        self.inner = {*(str(Name(name)) for name in scene.schema.names()), *options, *FUNCTIONS, *KEYWORDS}

    def allows(self, text: str) -> bool:
        """Whether the text begins a sentence of known steps and of this table's columns."""
        if not text.isprintable() or "  " in text:
            return False
        depth, endings = 0, {""}
        for found in LEXEME.finditer(text):
            said, unfinished = found[0], found.end() == len(text)
            depth += (said == "(") - (said == ")")
            if said[0].isalpha() or said[0] in "`_":
                known = self.inner if depth else self.steps
                endings = {
                    each[len(said) :] for each in known if each == said or (unfinished and each.startswith(said))
                }
            else:
                endings = {"", '"', "=", "0"} if unfinished else {""}
            if not endings:
                return False
        return any(is_beginning(text + ending) for ending in endings)

    def is_whole(self, text: str) -> bool:
        if text.strip() in NO_SENTENCE:
            return True
        try:
            check(supplied(parse(text)), self.scene)
        except UserError:
            return False
        return True
