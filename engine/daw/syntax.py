"""The tree of a DAW sentence. `str` prints any part so that it parses back equal."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from engine.core.schema import Value

RESERVED = {"and", "or", "not", "in", "between", "contains", "true", "false"}
COMPARISONS = ("=", "!=", "<", "<=", ">", ">=", "in", "contains", "between")
BINDING = {"or": 1, "and": 2, "not": 3, **dict.fromkeys(COMPARISONS, 4), "+": 5, "-": 5, "*": 6, "/": 6}
TIGHTEST = 7


@dataclass(frozen=True)
class Name:
    """A column."""

    name: str

    def __str__(self) -> str:
        if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_.]*", self.name) and self.name not in RESERVED:
            return self.name
        return "`" + self.name.replace("`", "``") + "`"


@dataclass(frozen=True)
class Constant:
    value: Value

    def __str__(self) -> str:
        return json.dumps(self.value, ensure_ascii=False)


@dataclass(frozen=True)
class Items:
    items: tuple["Node", ...]

    def __str__(self) -> str:
        return f"[{', '.join(map(str, self.items))}]"


@dataclass(frozen=True)
class Call:
    """An operator, such as `and` or `<`, or a function, such as `year`, with its operands."""

    function: str
    operands: tuple["Node", ...]

    def __str__(self) -> str:
        if self.function not in BINDING:
            return f"{self.function}({', '.join(map(str, self.operands))})"
        first, *rest = (
            f"({operand})" if self.brackets(place) else str(operand) for place, operand in enumerate(self.operands)
        )
        return f"{first} {self.function} {' and '.join(rest)}" if rest else f"{self.function} {first}"

    def brackets(self, place: int) -> bool:
        """Whether the operand at this place would bind wrongly without brackets."""
        operand = self.operands[place]
        inner = BINDING.get(operand.function, TIGHTEST) if isinstance(operand, Call) else TIGHTEST
        outer = BINDING.get(self.function, 0)
        return inner < outer or (inner == outer and (place > 0 or self.function in COMPARISONS))


Node = Name | Constant | Items | Call


def node(value: object) -> Node:
    """A Python value as a node: a string is a constant, so wrap a column in `Name`."""
    if isinstance(value, Node):
        return value
    if isinstance(value, list | tuple):
        return Items(tuple(map(node, value)))
    plain = value.item() if hasattr(value, "item") else value
    if not isinstance(plain, Value):
        raise TypeError(f"{type(plain).__name__} has no form in DAW")
    return Constant(plain)


def columns_in(*nodes: Node) -> list[str]:
    """The columns that these nodes name, each once, in order."""

    def walk(part: Node) -> Iterator[str]:
        match part:
            case Name(name):
                yield name
            case Items(children) | Call(_, children):
                for child in children:
                    yield from walk(child)

    return list(dict.fromkeys(name for part in nodes for name in walk(part)))


def all_of(conditions: Sequence[Node]) -> Node:
    """One condition that holds where all of these do."""
    return reduce(lambda one, other: Call("and", (one, other)), conditions)


def conjuncts(condition: Node) -> list[Node]:
    """The conditions that must all hold."""
    if isinstance(condition, Call) and condition.function == "and":
        return [part for operand in condition.operands for part in conjuncts(operand)]
    return [condition]


@dataclass(frozen=True)
class Step:
    name: str
    arguments: tuple[Node, ...] = ()
    options: tuple[tuple[str, Node], ...] = ()

    def __str__(self) -> str:
        inside = [*map(str, self.arguments), *(f"{key}: {value}" for key, value in self.options)]
        return f"{self.name}({', '.join(inside)})" if inside else self.name

    def having(self, **options: object) -> "Step":
        """This step with these named arguments set."""
        return replace(self, options=tuple((dict(self.options) | {k: node(v) for k, v in options.items()}).items()))

    @property
    def columns(self) -> list[str]:
        return columns_in(*self.arguments, *dict(self.options).values())


def step(name: str, /, *arguments: object, **options: object) -> Step:
    """A step from Python values, such as `step("top", 3)` or `step("label", Name("churn"))`."""
    return Step(name, tuple(map(node, arguments))).having(**options)


@dataclass(frozen=True)
class Sentence:
    steps: tuple[Step, ...]

    def __str__(self) -> str:
        return " ".join(map(str, self.steps))

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.steps for name in each.columns))
