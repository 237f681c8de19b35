"""The choices that a typed reply picks from a question's buttons. Every word must be accounted for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from nlu.intents.grammar import is_question
from nlu.intents.terms import Buttons, Term

LONGEST_REPLY = 2_000
INTERJECTION = re.compile(r"^\s*(?:yes\b[\s,.!]*|(?:no|nope|nah)\s*[,.!-]+\s*)(?=\w)(?!is\b|means\b)", re.IGNORECASE)


@dataclass
class Clause:
    negated: bool = False
    terms: list[Term] = field(default_factory=list)

    def fits(self) -> frozenset[int] | None:
        """The labels that all its words fit; None where it points at none."""
        roles = {term.role for term in self.terms}
        if "place" in roles and roles - {"place", "name"}:
            # "drop row 2" and "last month" count something other than the buttons.
            return frozenset()
        pointing = [term.labels for term in self.terms if term.role != "ordinal"]
        # In "the day comes first", "first" is a part of both labels and no ordinal.
        pointing = pointing or [term.labels for term in self.terms]
        return frozenset.intersection(*pointing) if pointing else None


def pick(text: str, labels: Sequence[str], several: bool) -> list[str] | None:
    """The labels chosen, in their own order, or None where the reply is not clearly a choice."""
    if text.strip() in labels:
        return [text.strip()]
    if is_question(text) or not labels or len(text) > LONGEST_REPLY:
        return None
    buttons = Buttons(labels)
    terms = []
    for term in buttons.terms(INTERJECTION.sub("", text).replace("\n", ",")):
        if term.role == "unknown":
            return None
        terms.append(term)
    places = _ticked(terms, len(labels)) if several else _single(terms, buttons)
    return [labels[place] for place in sorted(places)] or None


def _clauses(terms: list[Term]) -> list[Clause]:
    clauses = [Clause()]
    for term in terms:
        if term.role in ("break", "but", "not"):
            clauses.append(Clause(negated=term.role == "not"))
        elif term.role == "waiting":
            clauses[-1].negated = not clauses[-1].negated
        elif term.labels or term.role in ("name", "place", "ordinal", "drop", "fill"):
            clauses[-1].terms.append(term)
    return clauses


def _single(terms: list[Term], buttons: Buttons) -> frozenset[int]:
    left = frozenset(range(len(buttons.labels)))
    wanted = False
    for clause in _clauses(terms):
        fits = clause.fits()
        if clause.negated and not fits:
            return frozenset()
        if fits is not None:
            left = left - fits if clause.negated else left & fits
            # Turning down "fill" is no wish to lose rows, whereas turning down "keep" is.
            about_filling = fits == buttons.stances.get("fill") and all(term.role != "keep" for term in clause.terms)
            wanted |= not (clause.negated and about_filling)
    return left if wanted and len(left) == 1 else frozenset()


def _mentions(terms: list[Term]) -> list[Term]:
    """The terms that matter in a list, with the words of one name joined: "monthly pay" is one column."""
    joined: list[Term] = []
    for term in terms:
        if joined and term.role == joined[-1].role == "word" and term.labels & joined[-1].labels:
            term = Term("word", term.labels & joined.pop().labels)
        joined.append(term)
    return [term for term in joined if term.role not in ("filler", "option")]


def _ticked(terms: list[Term], count: int) -> frozenset[int]:
    everything = frozenset(range(count))
    wanted: set[int] = set()
    unwanted: set[int] = set()
    excluding, before = False, ""
    for term in _mentions(terms):
        if term.role in ("name", "place", "span", "word", "ordinal"):
            if len(term.labels) != 1 and term.role != "span":
                return frozenset()
            (unwanted if excluding else wanted).update(term.labels)
        elif term.role == "fill" or (before, term.role) == ("not", "drop") or (excluding and term.role == "all"):
            return frozenset()
        elif term.role == "all":
            wanted |= everything
        elif term.role == "but":
            excluding = wanted == everything
        elif term.role in ("not", "drop"):
            excluding = True
        elif term.role in ("only", "keep") and before != "not":
            excluding = False
        before = term.role
    return frozenset(wanted or (everything if unwanted else ())) - unwanted
