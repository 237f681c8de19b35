"""All that a question can point at in one table: its columns, their values, and the parts of its dates."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from engine.core.schema import ColumnFacts, Kind, Schema, Value
from engine.daw.expressions import CALENDAR_WORDS
from engine.daw.syntax import Call, Name, Node
from nlu.translator.linking.amounts import UNITS, unit_of
from nlu.translator.linking.likeness import asked_for, filed_under, near_spellings
from nlu.translator.words import SLIGHT, spelt

MOST_VALUES = 2500
"""Indexed in all, from the shortest columns first. The rest are found when their column is named."""
DATE_PARTS = {
    "year": ("year", "yearly", "annual", "annually"),
    "quarter": ("quarter", "quarterly"),
    "month": ("month", "monthly"),
    "week": ("week", "weekly"),
    "day": ("day", "daily"),
    "weekday": ("weekday", "day of the week"),
    "monthName": ("month of the year", "calendar month", "time of year"),
    "hour": ("hour", "hourly", "time of day", "hour of the day"),
}


@dataclass(frozen=True, eq=False)
class Target:
    node: Node
    """A column, or a part of a date column."""
    facts: ColumnFacts
    name: str
    value: Value | None = None

    @cached_property
    def words(self) -> tuple[str, ...]:
        words = spelt(self.name)
        return tuple(word for word in words if word not in SLIGHT) or words

    @cached_property
    def keys(self) -> list[set[str]]:
        words = spelt(self.name)
        return [keys for word, keys in zip(words, filed_under(words), strict=True) if word in self.words]


def is_year(facts: ColumnFacts) -> bool:
    """Whether a column of numbers holds calendar years, in full or as two digits of the last century."""
    if not (isinstance(facts.low, float) and isinstance(facts.high, float)):
        return False
    name = spelt(facts.name)
    if facts.low >= 50 and facts.high < 100:
        return name[-1:] in (("year",), ("yr",)) and "per" not in name
    named = bool({"year", "yr"} & set(name))
    return (named or (facts.distinct or 0) <= facts.high - facts.low + 1) and 1800 <= facts.low <= facts.high <= 2100


def values_of(facts: ColumnFacts) -> list[Target]:
    return [Target(Name(facts.name), facts, str(value), value) for value in facts.values]


class Targets:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.dates = [facts for facts in schema.columns if facts.kind is Kind.DATE]
        self.columns = {facts.name: Target(Name(facts.name), facts, facts.name) for facts in schema.columns}
        self._filed: dict[str, list[Target]] = defaultdict(list)
        self.plainest = [*self.columns.values(), *self._values()]
        """The columns, then the values from the shortest columns on."""
        described = (Target(Name(each.name), each, each.description) for each in schema.columns if each.description)
        for target in (*self.plainest, *described, *self._date_parts()):
            for key in set().union(*target.keys):
                self._filed[key].append(target)
        self.by_unit: dict[object, list[Target]] = defaultdict(list)
        for target in self.columns.values():
            self.by_unit[UNITS.get(unit_of(target.facts) or "")].append(target)
        self._stems = [key for key in self._filed if key.isalpha()]
        self._near = lru_cache(maxsize=5000)(lambda word: near_spellings(word, self._stems))

    def _date_parts(self) -> Iterator[Target]:
        for facts in self.dates[:1]:
            for part, names in DATE_PARTS.items():
                node = Call(part, (Name(facts.name),))
                yield from (Target(node, facts, name) for name in names)
                yield from (Target(node, facts, name, name) for name in CALENDAR_WORDS.get(part, ()))

    def _values(self) -> Iterator[Target]:
        room = MOST_VALUES
        for facts in sorted(self.schema.columns, key=lambda facts: len(facts.values)):
            if not facts.numeric and facts.kind is not Kind.YES_NO and (room := room - len(facts.values)) >= 0:
                yield from values_of(facts)

    def asked(self, words: Sequence[str]) -> list[dict[str, float]]:
        """The keys that each word asks for, with their strengths."""
        return [self._near(word) | keys for word, keys in zip(words, asked_for(words), strict=True)]

    def touched(self, asked: Sequence[dict[str, float]]) -> list[Target]:
        """The targets filed under any of these keys."""
        return list(dict.fromkeys(target for keys in asked for key in keys for target in self._filed.get(key, ())))


def likeness(asked: dict[str, float], keys: set[str]) -> float:
    """How alike a question's word and a target's word are, from 0 to 1; below 0 for opposites."""
    return max((asked[key] for key in keys if key in asked), key=abs, default=0.0)


@lru_cache(maxsize=64)
def targets_of(schema: Schema) -> Targets:
    return Targets(schema)
