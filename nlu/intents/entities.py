"""Finds the columns, numbers and choices in a reply. Rasa loads this module too, so it runs on Python 3.10."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

COLUMN, NUMBER, CHOICE = "column", "number", "choice"
TOKEN = re.compile(r"\w+(?:['’.-]\w+)*\*?|[,;&+/\n]")
NUMBERS = re.compile(r"\d{1,9}|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|twenty|fifty")
GLUE = frozenset({"of", "at", "in", "the", "to"})
"""Words that may stand inside a column's name."""
LONGEST_PHRASE = 6


class Entity(NamedTuple):
    """With the fields of an entity in Rasa's answers."""

    entity: str
    value: str
    start: int
    end: int


def _key(token: str) -> str:
    return re.sub("['’]", "", token.lower())


@dataclass(frozen=True)
class Extractor:
    """A table's columns cannot be known in training, so a column is whatever the marked examples do not account for."""

    choices: dict[str, str]
    """Each marked phrase, and the choice that it stands for."""
    carriers: list[str]
    """The words that stand around the entities of a reply."""

    @classmethod
    def learned(cls, examples: Iterable[tuple[str, str, Sequence[Entity]]]) -> Extractor:
        """From each example's text, intent and marks."""
        choices, carriers = {}, {*GLUE, *",;&+/\n"}
        for text, intent, marks in examples:
            for mark in marks:
                if mark.entity == CHOICE:
                    choices[" ".join(map(_key, TOKEN.findall(text[mark.start : mark.end])))] = mark.value
            if marks and intent == "ask":
                outside = (t for t in TOKEN.finditer(text) if not any(m.start <= t.start() < m.end for m in marks))
                carriers |= {_key(token[0]) for token in outside}
        return cls(choices, sorted(carriers))

    def extract(self, text: str) -> list[Entity]:
        found: list[Entity] = []
        for each in self._pieces(text):
            last = found[-1] if found else None
            between = TOKEN.findall(text[last.end : each.start].lower()) if last else []
            # The number in "sensor 12" is a part of the name.
            joins = set(between) <= GLUE if each.entity == COLUMN else each.entity == NUMBER and not between
            if last and last.entity == COLUMN and joins:
                found[-1] = Entity(COLUMN, text[last.start : each.end], last.start, each.end)
            else:
                found.append(each)
        return found

    def _pieces(self, text: str) -> Iterator[Entity]:
        tokens = list(TOKEN.finditer(text))
        keys, place = [_key(token[0]) for token in tokens], 0
        while place < len(tokens):
            ends = range(min(len(keys), place + LONGEST_PHRASE), place, -1)
            end = next((end for end in ends if " ".join(keys[place:end]) in self.choices), None)
            token = tokens[place]
            if end:
                yield Entity(CHOICE, self.choices[" ".join(keys[place:end])], token.start(), tokens[end - 1].end())
            elif keys[place] not in self.carriers:
                yield Entity(NUMBER if NUMBERS.fullmatch(keys[place]) else COLUMN, token[0], *token.span())
            place = end or place + 1
