"""Which words of a reply are negated, and whether it asks. Rasa loads this module too, so it runs on Python 3.10."""

import re

NOT = "¬"
NEGATORS = frozenset({"not", "no", "never", "nothing", "without", "neither", "nor"})
CONTRACTED = re.compile(r"\b(do|does|did|is|was|are|were|have|has|would|should|could|must|need)n'?t\b", re.IGNORECASE)
IRREGULAR = re.compile(r"\b(?:cannot|can'?t|won'?t|ain'?t)\b", re.IGNORECASE)
REQUEST = re.compile(r"\b(?:(?:can|could|would|will) (?:you|u)|(?:can|could|may) (?:we|i))\b", re.IGNORECASE)
INVERTED = re.compile(
    r"\s*(?:is|are|was|were|does|did|should|shall|has|who|what|(?:do|have|would|will) (?:i|you|we|they))\b",
    re.IGNORECASE,
)
CLAUSE_END = re.compile(r"[,;!?\n–—]|\.(?!\d)|\s-+\s|\bbut\b")


def uncontracted(text: str) -> str:
    """The text with "don't" and "dont" written as "do not", and "won't" and its like as "can not"."""
    return CONTRACTED.sub(r"\1 not", IRREGULAR.sub("can not", text.replace("’", "'")))


def is_question(text: str) -> bool:
    """Whether the text asks, as "should I drop them" does; "could you drop them?" tells."""
    return ("?" in text or bool(INVERTED.match(text))) and not REQUEST.search(text)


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
