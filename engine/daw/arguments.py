"""The types that an operation's parameters are declared with, and how an argument is checked against one.

A parameter is one of the aliases below, a plain `int`, `float`, `str`, `bool`, `Value` or `Literal` (narrowed, if need
be, by `Annotated[int, Field(ge=1)]`), a `tuple[X, ...]` of any of these, or `X | None`.
"""

from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import Field, TypeAdapter, ValidationError

from engine.core.errors import UserError
from engine.core.schema import Kind, Schema
from engine.core.wording import listing
from engine.daw.expressions import types_of
from engine.daw.functions import Type
from engine.daw.syntax import Constant, Items, Name, Node


@dataclass(frozen=True)
class ColumnOf:
    """The operation gets the column's name."""

    words: str
    kinds: tuple[Kind, ...] = tuple(Kind)

    def read(self, node: Node, schema: Schema) -> str:
        if not isinstance(node, Name):
            raise UserError(f"it needs {self.words}, not {node}")
        facts = schema[node.name]
        if facts.kind not in self.kinds:
            raise UserError(f"it needs {self.words}, and {node.name} is a {facts.kind} column")
        return node.name


@dataclass(frozen=True)
class ExpressionOf:
    """The operation gets the node, to `evaluate` or put into `words`."""

    words: str
    types: tuple[Type, ...]

    def read(self, node: Node, schema: Schema) -> Node:
        offered = types_of(node, schema)
        if not set(offered) & set(self.types):
            raise UserError(f"it needs {self.words}, and {node} holds {offered[0]}")
        return node


NewName = Annotated[str, Field(pattern=r"\S")]
Column = Annotated[str, ColumnOf("a column")]
NumberColumn = Annotated[str, ColumnOf("a column of numbers", (Kind.NUMBER,))]
DateColumn = Annotated[str, ColumnOf("a column of dates", (Kind.DATE,))]
Condition = Annotated[Node, ExpressionOf("a condition", (Type.TRUTH,))]
Quantity = Annotated[Node, ExpressionOf("a column of numbers or a formula", (Type.NUMBER,))]
Ordered = Annotated[Node, ExpressionOf("numbers or dates", (Type.NUMBER, Type.DATE))]
Expression = Annotated[Node, ExpressionOf("a column or a formula", tuple(set(Type) - {Type.LIST}))]


def _required(annotation: Any) -> Any:
    if get_origin(annotation) in (Union, UnionType) and NoneType in get_args(annotation):
        return Union[tuple(part for part in get_args(annotation) if part is not NoneType)]  # noqa: UP007
    return annotation


def _marker(annotation: Any) -> ColumnOf | ExpressionOf | None:
    marks = getattr(annotation, "__metadata__", ())
    return next((mark for mark in marks if isinstance(mark, ColumnOf | ExpressionOf)), None)


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)


def read(node: Node, annotation: Any, schema: Schema) -> Any:
    """The argument as the operation takes it. One value serves where a list is wanted."""
    annotation = _required(annotation)
    if marker := _marker(annotation):
        return marker.read(node, schema)
    if get_origin(annotation) is tuple:
        items = node.items if isinstance(node, Items) else (node,)
        return tuple(read(item, get_args(annotation)[0], schema) for item in items)
    if not isinstance(node, Constant):
        raise UserError(f"it needs {described(annotation)}, not {node} (words go in double quotes)")
    try:
        return _adapter(annotation).validate_python(node.value)
    except ValidationError as error:
        raise UserError(f"{node} {error.errors()[0]['msg'].removeprefix('Input ')}") from None


def described(annotation: Any) -> str:
    """What a parameter takes, in words."""
    annotation = _required(annotation)
    if marker := _marker(annotation):
        return marker.words
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return described(inner[0])
    if origin is tuple:
        return f"a list, each {described(inner[0])}"
    if origin is Literal:
        return listing(map(Constant, inner), "or", most=20)
    return {int: "a whole number", float: "a number", str: "text", bool: "true or false"}.get(annotation, "a value")
