"""Finds where a text has a table's values or names, word for word."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TypeVar

from engine.core.schema import Schema
from engine.daw.functions import FUNCTIONS
from engine.daw.registry import symbols
from nlu.translator.words import SLIGHT, stem

Meant = TypeVar("Meant")
Words = tuple[str, ...]

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
"""Thai, Japanese and Chinese, where a word may start at any character."""
WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
LONGEST = 30


@dataclass(frozen=True)
class Mention:
    said: str
    start: int
    end: int

    def lies_in(self, other: "Mention") -> bool:
        return other.start <= self.start and self.end <= other.end


def words_in(text: object) -> Words:
    return tuple(word.casefold() for word in WORD.findall(str(text)))


def name_words(name: str) -> Words:
    """With CamelCase taken apart."""
    return words_in(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))


def stems_in(text: object) -> set[str]:
    return {stem(word) for word in (*words_in(text), *name_words(str(text)))}


def mentions(text: str, known: Mapping[Words, Meant]) -> Iterator[tuple[Mention, Meant]]:
    """From left to right, the longest at each place."""
    found = list(WORD.finditer(text))
    words = tuple(each[0].casefold() for each in found)
    place = 0
    while place < len(words):
        ends = range(min(len(words), place + LONGEST), place, -1)
        end = next((end for end in ends if words[place:end] in known), None)
        if end:
            first, last = found[place].start(), found[end - 1].end()
            yield Mention(text[first:last], first, last), known[words[place:end]]
        place = end or place + 1


def values_of(schemas: Iterable[Schema]) -> dict[Words, dict[str, str]]:
    """Each known value that is text, with the columns that hold it and how each spells it."""
    values: dict[Words, dict[str, str]] = {}
    for facts in (facts for schema in schemas for facts in schema.columns):
        for value in facts.values:
            if isinstance(value, str) and (words := _value_words(value)):
                values.setdefault(words, {}).setdefault(facts.name, value)
    return values


@lru_cache(maxsize=50_000)
def _value_words(value: str) -> Words:
    return words_in(value)


def is_everyday(said: str) -> bool:
    """Whether any question might have these words, as it might "average" or "other", whatever the table holds."""
    return all(stem(word) in _everyday() or (len(word) == 1 and word.isascii()) for word in words_in(said))


@cache
def _everyday() -> set[str]:
    described = [each.description or "" for each in symbols().values()]
    meanings = [each.meaning.partition(": ")[2] for each in FUNCTIONS.values()]
    return stems_in(" ".join([*described, *meanings, *SLIGHT, "yes no none us me we may"]))
