"""Checks an expression against a schema, and tells its type, its unit and its words."""

import calendar
import re

import pandas as pd

from engine.core.errors import UserError, unknown
from engine.core.schema import ColumnFacts, Kind, Schema
from engine.core.table import Table, order_of
from engine.core.wording import MULTIPLES, having, label, listing, magnitude
from engine.daw.functions import FUNCTIONS, Shape, Type
from engine.daw.syntax import Call, Constant, Items, Name, Node, columns_in

ISO_DATE = re.compile(r"\d{4}(Q[1-4]|-\d\d(-\d\d([ T]\d\d:\d\d(:\d\d)?)?)?)?")
PERIODS = {"year": "Y", "quarter": "Q", "month": "M", "week": "W", "day": "D"}
LARGE, LONG_AS_AN_ID = 10_000, 10**12
CALENDAR_WORDS = {"monthName": calendar.month_name[1:], "weekday": calendar.day_name[:]}


def types_of(node: Node, schema: Schema) -> list[Type]:
    """The types that a node can serve as, its own first: a yes/no column is also a condition and a 0/1 number."""
    match node:
        case Name(name):
            facts = schema[name]
            own = Type.DATE if facts.kind is Kind.DATE else Type.NUMBER if facts.numeric else Type.WORDS
            return [own, Type.TRUTH, Type.NUMBER] if facts.kind is Kind.YES_NO else [own]
        case Constant(bool()):
            return [Type.TRUTH]
        case Constant(str(text)):
            return [Type.WORDS, Type.DATE] if ISO_DATE.fullmatch(text) else [Type.WORDS]
        case Constant():
            return [Type.NUMBER]
        case Items():
            return [Type.LIST]
    result = signature(node, schema)[1]
    return {Type.TRUTH: [result, Type.NUMBER], Type.PERIOD: [result, Type.DATE]}.get(result, [result])


def signature(call: Call, schema: Schema) -> tuple[tuple[Type, ...], Type]:
    """The types that the operands serve as, and that of the result."""
    if call.function not in FUNCTIONS:
        raise unknown("a function", call.function, FUNCTIONS)
    offered = [types_of(operand, schema) for operand in call.operands]
    fitting = [
        (wanted, result)
        for wanted, result in FUNCTIONS[call.function].signatures.items()
        if len(wanted) == len(offered) and all(one in some for one, some in zip(wanted, offered, strict=True))
    ]
    if all(len(wanted) != len(offered) for wanted in FUNCTIONS[call.function].signatures):
        raise UserError(f"I can't work out {call}. It is used like {FUNCTIONS[call.function].meaning.rstrip('.')}.")
    if not fitting:
        kinds = listing(f"{part} is {types[0]}" for part, types in zip(call.operands, offered, strict=True))
        raise UserError(f"I can't work out {call}: {kinds}. If a column's kind is wrong, tell me what it is.")
    for place, allowed in FUNCTIONS[call.function].written_out.items():
        for operand in call.operands[place : place + 1]:
            if not isinstance(operand, Constant | Items):
                raise UserError(f"I can't work out {call}: {operand} must be written out as a value.")
            if allowed and operand not in [Constant(each) for each in allowed]:
                raise UserError(f"I can't work out {call}: {operand} must be one of {listing(allowed, 'or')}.")
    wanted, result = min(fitting, key=lambda pair: sum(map(list.index, offered, pair[0])))
    if wanted:
        _check_values(call, wanted[0], schema)
    return wanted, result


def _check_values(call: Call, subject_type: Type, schema: Schema) -> None:
    """Refuses a value that the column never holds, where a slip would otherwise be counted as zero rows."""
    subject, other = call.operands[0], call.operands[-1]
    given = other.items if isinstance(other, Items) else (other,)
    if isinstance(other, Items) and not all(
        isinstance(item, Constant) and subject_type in types_of(item, schema) for item in given
    ):
        raise UserError(f"I can't work out {call}: each item in the list must be {subject_type}, written out.")
    if call.function not in ("=", "!=", "in") or subject_type is not Type.WORDS:
        return
    if isinstance(subject, Name) and schema[subject.name].lists_all_values:
        held = [str(value) for value in schema[subject.name].values]
    elif isinstance(subject, Call) and subject.function in CALENDAR_WORDS:
        held = CALENDAR_WORDS[subject.function]
    else:
        return
    for value in (str(item.value) for item in given if isinstance(item, Constant)):
        if value.casefold() not in map(str.casefold, held):
            raise unknown(f"a value of {words(subject)}", value, held)


def outline(table: Table, *nodes: Node) -> Schema:
    """Enough of a schema to tell these expressions' types, made without reading any rows."""
    columns = (
        ColumnFacts(
            name=name,
            kind=table.kinds[name],
            numeric=pd.api.types.is_numeric_dtype(table.frame[name]),
            order=order_of(table.frame[name]) if table.kinds[name] is Kind.CATEGORY else (),
        )
        for name in columns_in(*nodes)
    )
    return Schema(rows=len(table), columns=tuple(columns))


def period_of(node: Node, table: Table) -> str | None:
    """Which of `PERIODS` the node's values are, if they are calendar periods."""
    if isinstance(node, Call):
        return node.function if node.function in PERIODS else None
    return table.shaping.periods.get(node.name) if isinstance(node, Name) else None


def is_fraction(node: Node, table: Table) -> bool:
    """Whether it is a part of a whole, or a relative change, and so reads best as a percentage."""
    match node:
        case Name(name):
            return name in table.shaping.fractions
        case Call("share" | "shareOfSum", _):
            return True
        case Call("/", (above, Call("count", ()))):
            return isinstance(above, Call) and above.function == "countWhere"
        case Call("/", (above, below)):
            alike = unit_of(above, table) == unit_of(below, table) != ""
            return alike or (bool(columns_in(below)) and set(columns_in(below)) <= set(columns_in(above)))
        case Call("+" | "-", sides):
            return all(is_fraction(side, table) or side == Constant(1) for side in sides)
        case Call(function, (first, *_)):
            return FUNCTIONS[function].keeps_unit and is_fraction(first, table)
    return False


def has_shape(node: Node, shape: Shape) -> bool:
    """Whether it calls any function of this shape."""
    if not isinstance(node, Call):
        return False
    return FUNCTIONS[node.function].shape is shape or any(has_shape(each, shape) for each in node.operands)


def outside_aggregates(node: Node) -> list[Node]:
    """The columns and window functions in it that have a value for each row, not one for all of them."""
    if not isinstance(node, Call):
        return [node] if isinstance(node, Name) else []
    if node.function in FUNCTIONS and (shape := FUNCTIONS[node.function].shape) is not Shape.SCALAR:
        return [node] if shape is Shape.WINDOW else []
    return [part for operand in node.operands for part in outside_aggregates(operand)]


def words(node: Node) -> str:
    """The expression for a person to read, such as "age is over 40 and sex is F"."""
    match node:
        case Name(name):
            return name
        case Constant(int() | float() as value) if LARGE <= abs(value) < LONG_AS_AN_ID and value % 100 == 0:
            return f"{value:,.0f}"
        case Constant(value):
            return label(value)
        case Items(items):
            return listing(map(words, items), "or", most=20)
        case Call("=", (Name(name), Constant(value))):
            return having(name, value)
        case Call("not", (Call("missing", (subject,)),)):
            return f"{words(subject)} is not missing"
        case Call("not", (Call("in" | "=", (subject, values)),)):
            return f"{words(subject)} is not {words(values)}"
        case Call("not", (Call("any", (operand,)),)):
            said = words(operand)
            return said.replace(" is ", " is never ") if said.count(" is ") == 1 else f"never ({said})"
        case Call("not", (Name(name),)):
            return f"{name} is no"
        case Call("not", (operand,)):
            return f"not ({words(operand)})"
        case Call("<" | "<=" | ">" | ">=" as relation, (subject, Constant(str(date)))):
            when = {"<": "before", "<=": "in or before", ">": "after", ">=": "in or after"}[relation]
            return f"{words(subject)} is {when} {date}"
    parts = (
        f"({words(part)})" if node.brackets(place) or _mixes_and_with_or(node, part) else words(part)
        for place, part in enumerate(node.operands)
    )
    return FUNCTIONS[node.function].said(*parts)


def _mixes_and_with_or(outer: Call, inner: Node) -> bool:
    return outer.function == "or" and isinstance(inner, Call) and inner.function == "and"


def unit_of(node: Node, table: Table) -> str:
    """The unit of a column, or of a sum or difference of columns that share one; of a ratio, what does not cancel."""
    if isinstance(node, Name):
        return table.units.get(node.name, "")
    if isinstance(node, Call) and FUNCTIONS[node.function].keeps_unit:
        return unit_of(node.operands[0], table)
    if isinstance(node, Call) and node.function == "duration":
        return words(node.operands[2]) if node.operands[2:] else "days"
    if isinstance(node, Call) and node.function in ("+", "-"):
        left, right = (unit_of(operand, table) for operand in node.operands)
        return left if left == right else ""
    if isinstance(node, Call) and node.function == "/":
        (above, unit), (below, _) = (magnitude(unit_of(operand, table)) for operand in node.operands)
        for word, multiple in MULTIPLES.items():
            if multiple in (above / below, below / above):
                return f"{word}s" if above > below else f"{unit} per {word}".strip()
    return ""
