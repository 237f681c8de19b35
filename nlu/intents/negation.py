"""A reply's clauses, and which of their words are negated. Rasa loads this module too, so it runs on Python 3.10."""

import re

NOT = "¬"
NEGATORS = frozenset({"not", "no", "never", "nothing", "without", "neither", "nor"})
CONTRACTED = re.compile(
    r"\b(do|does|did|is|was|are|were|have|has|would|should|could|must|need|ca|wo|ai)n'?t\b", re.IGNORECASE
)
CLAUSE_END = re.compile(r"[,;!?\n–—]|\.(?!\d)|\s-+\s|\bbut\b")


def uncontracted(text: str) -> str:
    """The text with "don't" and "dont" written as "do not"."""
    return CONTRACTED.sub(r"\1 not", text.replace("’", "'")).replace("cannot", "can not")


def _clauses(text: str) -> list[list[str]]:
    """The words and signs of each clause, in lower case."""
    plain = uncontracted(text.lower())
    found = (re.findall(r":[\w+-]+:|\w+|[^\w\s'\"*`]", part.replace("'", "")) for part in CLAUSE_END.split(plain))
    return [words for words in found if words]


def marked(text: str) -> list[str]:
    """The words, with `NOT` before each that follows a negator in its clause: "¬run" is another word than "run"."""
    words = []
    for clause in _clauses(text):
        sign = ""
        for word in clause:
            words.append(sign + word)
            if word in NEGATORS:
                sign = NOT
    return words
