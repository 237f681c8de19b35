"""A question beside its steps, with what the checks need to know of both."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from engine.core.schema import ColumnFacts, Schema, Value
from engine.daw.registry import symbol
from engine.daw.syntax import Call, Constant, Items, Name, Node, Step
from nlu.parsers.interface import Context
from nlu.translator.words import SLIGHT
from nlu.verify.mentions import Mention, mentions, name_words, stems_in, values_of, words_in

SHORTEST_ASIDE = 5
"""In words. "Only 2025, please." is no aside."""


@dataclass(frozen=True)
class Doubt:
    said: str
    """The question's own words."""
    reason: str
    arguable: bool = False
    """Whether the words may have an everyday sense, which only a reader of the question can tell."""


def nodes_in(steps: Iterable[Step]) -> Iterator[Node]:
    def walk(node: Node) -> Iterator[Node]:
        yield node
        if isinstance(node, Call | Items):
            for part in node.operands if isinstance(node, Call) else node.items:
                yield from walk(part)

    for step in steps:
        for node in (*step.arguments, *dict(step.options).values()):
            yield from walk(node)


def constants_in(steps: Iterable[Step]) -> list[Value]:
    return [node.value for node in nodes_in(steps) if isinstance(node, Constant)]


def compared(steps: Iterable[Step]) -> Iterator[tuple[str, Value]]:
    """Each column that a condition holds equal or unequal to a value, with that value."""
    for node in nodes_in(steps):
        match node:
            case Call("=" | "!=" | "in", (Name(column), other)):
                given = other.items if isinstance(other, Items) else (other,)
                yield from ((column, each.value) for each in given if isinstance(each, Constant))


@dataclass(frozen=True)
class Case:
    question: str
    steps: tuple[Step, ...]
    context: Context

    def has(self, *families: str) -> bool:
        return any(symbol(each.name).is_a(*families) for each in self.steps)

    @cached_property
    def is_exact(self) -> bool:
        """Whether its result is taken as fact, so that a word left out makes it the answer about other rows."""
        return self.has("figure", "showRows", "reshape", "tableChange")

    def is_background(self, said: str) -> bool:
        """Whether the words occur only in the story around the request, as in "The board meets on the 12th."."""
        parts = re.split(r"(?<=[.!?])\s+", self.question.strip())
        about = stems_in([*(facts.name for facts in self.used), *self.constants]) - SLIGHT

        def is_aside(part: str) -> bool:
            named = (stems_in(part) - stems_in(said)) & about
            return len(words_in(part)) >= SHORTEST_ASIDE and not part.endswith("?") and not (named and self.is_exact)

        return len(parts) > 1 and all(is_aside(part) for part in parts if said in part)

    @cached_property
    def calls(self) -> list[Call]:
        return [node for node in nodes_in(self.steps) if isinstance(node, Call)]

    @cached_property
    def constants(self) -> list[Value]:
        return constants_in(self.steps)

    @cached_property
    def dropped(self) -> list[Step]:
        """The last sentence's steps that are gone. A follow-up may name what it takes away."""
        return [each for each in self.context.last.steps if each not in self.steps] if self.context.last else []

    @cached_property
    def schemas(self) -> list[Schema]:
        """This table's, and those of the others that the steps name."""
        scene = self.context.scene
        others = [schema for name, schema in scene.files.items() if name in self.constants]
        return others if others and self.steps[0].name == "from" else [scene.schema, *others]

    @cached_property
    def columns(self) -> dict[str, ColumnFacts]:
        return {facts.name: facts for schema in self.schemas[::-1] for facts in schema.columns}

    @cached_property
    def used(self) -> list[ColumnFacts]:
        named = dict.fromkeys(name for each in self.steps for name in each.columns)
        return [self.columns[name] for name in named if name in self.columns]

    @cached_property
    def named_columns(self) -> list[tuple[Mention, str]]:
        known = {words: name for name in self.columns for words in (name_words(name), words_in(name))}
        return list(mentions(self.question, known))

    @cached_property
    def named_values(self) -> list[tuple[Mention, dict[str, str]]]:
        return list(mentions(self.question, values_of(self.schemas)))

    @cached_property
    def wording(self) -> str:
        """The names that account for a word of the question without its being a condition."""
        context, texts = self.context, (each for each in self.constants if isinstance(each, str))
        columns = (f"{each.name} {each.description} {each.unit}" for each in self.used)
        made = (name for each in self.steps for name in (each.name, *each.columns))
        tables = [context.file, *context.scene.files, *context.sheets]
        return " ".join([*columns, *made, *texts, *tables, *context.definitions, context.scene.label or ""])
