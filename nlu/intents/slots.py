"""From a reply's entities to the values of its slots: the table's own columns, a number, and the choices meant."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from engine.core.schema import Schema
from engine.daw.syntax import Name
from nlu.intents.entities import CHOICE, COLUMN, GLUE, NUMBER, Entity
from nlu.translator.linking.amounts import amount
from nlu.translator.linking.links import CERTAIN, Linker
from nlu.translator.linking.targets import targets_of
from nlu.translator.words import SLIGHT, spelt, split

KEEP, DROP, UNCLEAR = "keep", "drop", "unclear"
NAME = "name"
"""A column's whole name, which outranks whatever the extractor made of its words."""
LONGEST_NAME = 16
LONGEST_SLIP = 3
"""More unknown words than this in a row are a request, not a misspelt name."""
CLEARLY_AHEAD = 0.1
ENDS_AN_ITEM = re.compile(r"\W*$|\s*(?:[,;&\n]|and\b)", re.IGNORECASE)


@dataclass
class Filled:
    choices: list[str] = field(default_factory=list)
    """With columns, this holds `KEEP`, `DROP` or `UNCLEAR` if the reply says what to do with them."""
    columns: list[str] = field(default_factory=list)
    number: int | None = None
    unknown: list[str] = field(default_factory=list)
    """Words in the place of a column that name none."""
    rivals: list[str] = field(default_factory=list)
    """The columns that a mention fits equally well."""


def fill(text: str, entities: Sequence[Entity], schema: Schema | None) -> Filled | None:
    """None where the message says more than slots can hold. Without a schema, no column is expected."""
    filled, said = Filled(), list[str | list[str]]()
    for each in _with_names(text, entities, schema) if schema else entities:
        if each.entity == CHOICE:
            said.append(each.value)
        elif each.entity == NUMBER:
            number = amount([each.value.lower()])
            if filled.number is not None or not isinstance(number, int):
                return None
            filled.number = number
        elif schema is None or (fitting := _linked(each, schema)) is None:
            return None
        elif not fitting.names:
            filled.unknown.append(each.value)
        elif fitting.together or len(fitting.names) == 1:
            said.append(fitting.names)
        else:
            filled.rivals = filled.rivals or fitting.names
    if any(isinstance(each, list) for each in said):
        filled.choices, filled.columns = _with_columns(said)
    else:
        filled.choices = _affirmed([each for each in said if isinstance(each, str)])
    return filled


def _affirmed(choices: list[str]) -> list[str]:
    """The choices without those that are turned down: "not all" is "some", and "don't drop any" is "all"."""
    if choices in (["any"], [DROP, "any"], ["not", DROP], ["not", DROP, "any"]):
        return ["all"]
    if choices in (["not", "all"], ["not", KEEP, "all"]):
        return ["some"]
    if "not" in choices and KEEP in choices:
        return [UNCLEAR]
    before = ["", *choices]
    return [each for last, each in zip(before, choices, strict=False) if last != "not" and each not in ("not", KEEP)]


def _with_columns(said: list[str | list[str]]) -> tuple[list[str], list[str]]:
    """What is to be done, and with which columns. Where that is in any doubt it is `UNCLEAR`, never a drop."""
    stances: dict[str, list[str]] = {}
    stance, words, others = "", set[str](), []
    for each in said:
        if isinstance(each, list):
            stance, words = _stance(words, stance), set()
            stances.setdefault(stance, []).extend(each)
        elif each in (KEEP, DROP, "not", "leave", "out"):
            words.add(each)
        elif each != "all":
            others.append(each)
    named = list(dict.fromkeys(name for names in stances.values() for name in names))
    if "out" in words and "not" not in said and stances.keys() <= {"", KEEP, "leave"}:
        return [*others, DROP], named
    if words == {KEEP} and stances.keys() == {""}:
        return [*others, KEEP], named
    if words - {KEEP} or stances.keys() & {"leave", UNCLEAR}:
        return [UNCLEAR], named
    if len(stances) == 1:
        return [*others, *filter(None, stances)], named
    # "The gene columns except gene7"
    kept, dropped = stances.get(KEEP, []) + stances.get("", []), set(stances.get(DROP, []))
    return ([*others, KEEP], [n for n in kept if n not in dropped]) if dropped < set(kept) else ([UNCLEAR], named)


def _stance(words: set[str], so_far: str) -> str:
    if "not" in words:
        return UNCLEAR if words - {"not", KEEP} or so_far == DROP else DROP
    if words & {DROP, "out"}:
        return UNCLEAR if so_far == DROP else DROP
    return "leave" if "leave" in words else KEEP if words else so_far


@lru_cache(maxsize=16)
def _by_spelling(schema: Schema) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name in schema.names():
        names.setdefault("".join(spelt(name)), []).append(name)
    return names


def _whole_names(text: str, schema: Schema) -> Iterator[Entity]:
    words, names = [word for word in split(text) if word.text[-1].isalnum()], _by_spelling(schema)
    place = 0
    while place < len(words):
        for end in range(min(len(words), place + LONGEST_NAME), place, -1):
            start, stop = words[place].start, words[end - 1].end
            inside_a_word = text[max(start - 1, 0) : start].isalnum() or text[stop : stop + 1].isalnum()
            if "".join(word.text for word in words[place:end]) in names and not inside_a_word:
                yield Entity(NAME, text[start:stop], start, stop)
                place = end - 1
                break
        place += 1


def _with_names(text: str, entities: Sequence[Entity], schema: Schema) -> list[Entity]:
    """The entities, with whole names in place of those that they cover, so that a column may be called "group"."""
    mentions = [each for each in entities if each.entity == COLUMN]
    names = [
        name
        for name in _whole_names(text, schema)
        if any(_overlap(name, each) for each in mentions) or ENDS_AN_ITEM.match(text, name.end)
    ]
    rest = "".join(" " if any(n.start <= at < n.end for n in names) else sign for at, sign in enumerate(text))
    left = [each for each in entities if spelt(rest[each.start : each.end])]
    return sorted([*left, *(n for n in names if not any(_overlap(n, each) for each in left))], key=lambda e: e.start)


def _overlap(one: Entity, other: Entity) -> bool:
    return one.start < other.end and other.start < one.end


@dataclass(frozen=True)
class _Fitting:
    names: list[str]
    together: bool = False
    """Whether all of them are meant."""


def _linked(mention: Entity, schema: Schema) -> _Fitting | None:
    """None where the words are no attempt at a column's name."""
    words, spellings, order = spelt(mention.value), _by_spelling(schema), schema.names()
    if same := spellings.get("".join(words)):
        return _Fitting([mention.value] if mention.value in same else same)
    ends = [spellings.get("".join(spelt(end))) for end in re.split(r"\s+to\s+|-", mention.value)]
    if len(ends) == 2 and ends[0] and ends[1]:
        first, last = sorted(order.index(end[0]) for end in ends if end)
        return _Fitting(order[first : last + 1], together=True)
    stems = {"".join(words), "".join(words).removesuffix("s")}
    if family := [name for name in order if family_of(name) in stems]:
        return _Fitting(family, together=True)
    if not words or words[0] in SLIGHT:
        return None
    linker, places = Linker(list(words), targets_of(schema)), range(len(words))
    links = linker.matches(places, lambda target: target.value is None and isinstance(target.node, Name))
    if sure := [link for link in links if link.said >= CERTAIN and not link.opposite]:
        return _Fitting([link.target.name for link in sure if sure[0].score - link.score < CLEARLY_AHEAD])
    values = linker.matches(places, lambda target: target.value is not None)
    holds_a_name = any(word in spellings for word in words)
    return None if values or holds_a_name or len(set(words) - GLUE) > LONGEST_SLIP else _Fitting([])


def family_of(name: str) -> str:
    """What numbered columns share: "gene" for gene1 and gene_2."""
    return "".join(word for word in spelt(name) if not word.isdecimal())
