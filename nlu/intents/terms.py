"""Reads a reply to a question as terms: words that point at its buttons, and words that join or negate those."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import yaml
from rapidfuzz.distance import OSA

from nlu.encoder import embed
from nlu.intents.grammar import uncontracted
from nlu.translator.linking.likeness import asked_for, filed_under, is_english, near_spellings
from nlu.translator.words import spelt, split, stem

STANCES = ("keep", "drop", "fill")
LONGEST_PHRASE = 12
ALIKE = 0.6
"""The cosine from which the encoder's nearest word is taken to mean the same."""
PUT_OUT = re.compile(r"\b(?:leave|leaving|keep)((?: (?!not\b|and\b|in\b)\w+){0,4} out)\b", re.IGNORECASE)
CLITIC = re.compile(r"'(?:s|re|ve|ll|d|m)$")
BRACKETS = re.compile(r"\s+\((.*)\)$")
COUNTED = re.compile(r"\([\d,]+ rows?\)$")


@dataclass(frozen=True)
class Term:
    role: str
    """A role of choice_words.yml, or: "name" for a label, "word" for a part of one, "place" and "span" for where
    they stand, "ordinal" for a place that is also a word of every label, and "unknown"."""
    labels: frozenset[int] = frozenset()
    """The places of the labels that it fits."""


@cache
def _lexicon() -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_name("choice_words.yml").read_bytes())


def _words(text: str) -> list[str]:
    return [CLITIC.sub("", word.text) for word in split(PUT_OUT.sub(r"drop\1", uncontracted(text)))]


@cache
def _phrases(section: str) -> dict[str, Any]:
    return {" ".join(_words(phrase)): sense for sense, phrases in _lexicon()[section].items() for phrase in phrases}


def _number(word: str) -> int | None:
    names = _lexicon()["numbers"]
    return int(word) if word.isdecimal() else names.index(word) if word in names else None


def _mended(word: str) -> str | None:
    """The choosing word that this one inflects or misspells."""
    verbs = [phrase for stance in STANCES for phrase in _lexicon()["roles"][stance] if phrase.isalpha()]
    if inflected := next((verb for verb in verbs if stem(verb) == stem(word) and verb != word), None):
        return inflected
    known = [*verbs, *_phrases("ordinals"), "option", "except", "everything", "them", "those", "please"]
    slips = [each for each in known if OSA.distance(word, each) == 1]
    return slips[0] if len(slips) == 1 and len(word) > 2 and not is_english(word) else None


def _outcome(word: str) -> str:
    """ "happened" or "waiting", for a word that says what a coded value stands for; else "unknown"."""
    anchors = {anchor: role for role in ("happened", "waiting") for anchor in _lexicon()[role]}
    vectors = embed([word, *anchors])
    likeness = vectors[1:] @ vectors[0]
    return list(anchors.values())[likeness.argmax()] if likeness.max() >= ALIKE else "unknown"


class Buttons:
    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = labels
        self._coded = all(COUNTED.search(label) for label in labels)
        self._names: dict[str, set[int]] = {}
        for place, label in enumerate(labels):
            for name in (label, *filter(None, BRACKETS.split(label))):
                for words in (_words(name), spelt(name)):
                    self._names.setdefault("".join(words), set()).add(place)

    @cached_property
    def _filed(self) -> dict[str, set[int]]:
        filed: dict[str, set[int]] = {}
        for place, label in enumerate(self.labels):
            for key in set().union(*filed_under(spelt(COUNTED.sub("", label)))):
                filed.setdefault(key, set()).add(place)
        return filed

    @cached_property
    def stances(self) -> dict[str, frozenset[int]]:
        """The labels that keep, drop or fill, where the choice is whether to drop something."""
        roles = [{_phrases("roles").get(word) for word in _words(label)} for label in self.labels]
        taken = {stance: frozenset(at for at, own in enumerate(roles) if stance in own) for stance in STANCES}
        others = frozenset(range(len(roles))) - taken["drop"]
        return taken | {"keep": taken["keep"] or others} if taken["drop"] and (taken["keep"] or taken["fill"]) else {}

    def terms(self, text: str) -> Iterator[Term]:
        words, start = _words(text), 0
        while start < len(words):
            ends = range(min(len(words), start + LONGEST_PHRASE), start, -1)
            known = ((end, term) for end in ends if (term := self._phrase(words[start:end], alone=len(words) == 1)))
            start, term = next(known, None) or (start + 1, self._guess(words[start]))
            yield term

    def _phrase(self, words: list[str], *, alone: bool) -> Term | None:
        key, first, last = " ".join(words), words[0], words[-1]
        if named := self._names.get("".join(words)):
            return Term("name", frozenset(named))
        if len(words) == 2 and last in ("one", "option", "choice") and first in _phrases("ordinals"):
            return self._at(_phrases("ordinals")[first])
        if span := self._span(words):
            return Term("span", frozenset(span))
        if len(words) == 2 and first in _lexicon()["roles"]["option"] and (term := self._numbered(last, placed=True)):
            return term
        if key == "one" and not alone:
            # A pronoun in "the store one", but a count in "remove one".
            return Term("unknown" if self.stances else "filler")
        if len(words) == 1 and (term := self._numbered(first, placed=False)):
            return term
        same = _phrases("same").get(key.removesuffix("s")) or _phrases("same").get(key)
        if same and (term := self._guess(same)).role != "unknown":
            return term
        role = _phrases("roles").get(key)
        if role == "all" and not self.stances:
            return Term(role, frozenset().union(*(self._filed.get(stem(word), ()) for word in ("all", "every"))))
        return Term(role, self.stances.get(role, frozenset())) if role else None

    def _at(self, place: int) -> Term:
        count = len(self.labels)
        return Term("place", frozenset({place % count})) if place < count else Term("unknown")

    def _span(self, words: list[str]) -> range | None:
        """The places of "first three", "last 2" or "2 to 4"."""
        places, last = range(len(self.labels)), _number(words[-1])
        if not last or last > len(places):
            return None
        if words[:-1] in (["first"], ["last"]):
            return places[:last] if words[0] == "first" else places[-last:]
        first = _number(words[0])
        return places[first - 1 : last] if first and words[1:-1] in (["-"], ["to"], ["through"]) else None

    def _numbered(self, word: str, *, placed: bool) -> Term | None:
        """A number is a label's value where the labels are a column's values, and otherwise its place."""
        if (number := _number(word)) is None:
            return None
        digits, by_place = str(number), self._at(number - 1) if number else Term("unknown")
        if not self._coded:
            return by_place if by_place.labels else self._guess(digits)
        by_value = frozenset(self._names.get(digits, ()))
        return Term("name", by_value & by_place.labels if placed else by_value)

    def _guess(self, word: str) -> Term:
        """A word that is no whole label and no phrase of ours: part of a label, an ordinal, a slip or an outcome."""
        things = _lexicon()["things"]
        if stem(word) in map(stem, things):
            on_buttons = {stem(thing) for thing in things} & self._filed.keys() if self.stances else {"column"}
            return Term("filler" if not on_buttons or stem(word) in on_buttons else "unknown")
        fitting = self._fitting(word)
        if word in _phrases("ordinals") and len(fitting) in (0, len(self.labels)):
            return Term("ordinal" if fitting else "place", self._at(_phrases("ordinals")[word]).labels)
        if fitting and not self.stances:
            return Term("filler") if len(fitting) == len(self.labels) > 1 else Term("word", fitting)
        if stem(word) in map(stem, _lexicon()["padding"]):
            return Term("filler")
        if meant := _mended(word):
            return self._phrase([meant], alone=False) or self._guess(meant)
        return Term(_outcome(word) if self._coded else "unknown")

    def _fitting(self, word: str) -> frozenset[int]:
        """The labels with the word in them, or else with its likeliest other form."""
        stems = [key for key in self._filed if key.isalpha()]
        strengths = near_spellings(word, stems) | asked_for([word])[0]
        found = {key: strength for key, strength in strengths.items() if strength > 0 and key in self._filed}
        best = max(found.values(), default=0)
        return frozenset(place for key, strength in found.items() if strength == best for place in self._filed[key])
