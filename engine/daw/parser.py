"""Parses DAW text into its tree."""

import json
import math
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from engine.core.errors import UserError
from engine.daw.syntax import Call, Constant, Items, Name, Node, Sentence, Step

DEEPEST = 40

GRAMMAR = r"""
sentence: step+
step: WORD ("(" (argument ("," argument)*)? ")")?
?argument: expression | WORD ":" expression -> option

?expression: conjunction | expression OR conjunction -> infix
?conjunction: negation | conjunction AND negation -> infix
?negation: comparison | NOT negation -> call
?comparison: sum
    | sum (COMPARES | IN | CONTAINS) sum -> infix
    | sum "between" sum AND sum -> between
?sum: product | sum ADDS product -> infix
?product: atom | product SCALES atom -> infix
?atom: WORD -> column
    | QUOTED -> quoted_column
    | (NUMBER | STRING | TRUE | FALSE) -> constant
    | "[" (expression ("," expression)*)? "]" -> items
    | WORD "(" (expression ("," expression)*)? ")" -> call
    | "(" expression ")"

OR: "or"
AND: "and"
NOT: "not"
IN: "in"
CONTAINS: "contains"
TRUE: "true"
FALSE: "false"
COMPARES: "<=" | ">=" | "!=" | "=" | "<" | ">"
ADDS: "+" | "-"
SCALES: "*" | "/"
WORD: /[^\W\d][\w.]*/
QUOTED: /`([^`]|``)+`/
NUMBER: /-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?/
STRING: /"([^"\\]|\\["\\\/bfnrt]|\\u[0-9a-fA-F]{4})*"/
%ignore /\s+/
"""


@v_args(inline=True)
class _Tree(Transformer[Token, Any]):
    def sentence(self, *steps: Step) -> Sentence:
        return Sentence(steps)

    def step(self, name: Token, *inside: Node | tuple[str, Node]) -> Step:
        options = tuple(part for part in inside if isinstance(part, tuple))
        if len(dict(options)) < len(options):
            raise UserError(f"{name} is given the same argument twice. Keep one.")
        arguments = tuple(part for part in inside if not isinstance(part, tuple))
        _refuse_if_too_deep([*arguments, *dict(options).values()])
        return Step(str(name), arguments, options)

    def option(self, key: Token, value: Node) -> tuple[str, Node]:
        return str(key), value

    def infix(self, left: Node, operator: Token, right: Node) -> Call:
        return Call(str(operator), (left, right))

    def between(self, subject: Node, low: Node, _: Token, high: Node) -> Call:
        return Call("between", (subject, low, high))

    def call(self, function: Token, *operands: Node) -> Call:
        return Call(str(function), operands)

    def column(self, word: Token) -> Name:
        return Name(str(word))

    def quoted_column(self, quoted: Token) -> Name:
        return Name(quoted[1:-1].replace("``", "`"))

    def constant(self, text: Token) -> Constant:
        if text.type == "NUMBER" and not math.isfinite(float(text)):
            raise UserError(f"{text[:20]} is too large a number for me.")
        return Constant(json.loads(text, strict=False))

    def items(self, *items: Node) -> Items:
        return Items(items)


def _refuse_if_too_deep(level: list[Node]) -> None:
    for _ in range(DEEPEST):
        level = [child for part in level for child in getattr(part, "operands", getattr(part, "items", ()))]
    if level:
        raise UserError(f"That formula is nested more than {DEEPEST} deep. Build it up with addColumn instead.")


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", start=["sentence", "expression"], transformer=_Tree())


def _ended(error: Exception) -> bool:
    return getattr(getattr(error, "token", None), "type", None) == "$END"


def is_beginning(text: str) -> bool:
    """Whether the text is a sentence, or would be one with more words after it."""
    try:
        _parser().parse(text, start="sentence")
    except (UnexpectedInput, UserError) as error:
        return _ended(error)
    return True


def _parse(text: str, start: str) -> Any:
    try:
        return _parser().parse(text, start=start)
    except UnexpectedInput as error:
        where = "it ends too soon" if _ended(error) else f'I get lost at "{text[error.pos_in_stream :][:25]}"'
        raise UserError(
            f'That is not a DAW sentence: {where}. One looks like filter(age > 40 and sex = "F") mean(`base pay`).'
        ) from None


def parse(text: str) -> Sentence:
    return _parse(text, "sentence")


def parse_expression(text: str) -> Node:
    return _parse(text, "expression")
