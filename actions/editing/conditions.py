"""A condition on one column as a person types it ("over 100", "2026-01 to 2026-03", "not West"), and back."""

import re
from dataclasses import dataclass

from engine.core.errors import UserError, unknown
from engine.core.schema import ColumnFacts, Kind, Schema, Value
from engine.daw.expressions import ISO_DATE
from engine.daw.syntax import COMPARISONS, Call, Constant, Items, Name, Node, node

NUMBER = re.compile(r"-?(\d{1,3}(,\d{3})+|\d{1,30})?(\.\d+)?")
FOR_NUMBERS = {">": "over", ">=": "at least", "<": "under", "<=": "at most", "!=": "not", "contains": "contains"}
FOR_DATES = FOR_NUMBERS | {">": "after", ">=": "from", "<": "before", "<=": "up to"}
OPENINGS = {f"{said} ": sign for each in (FOR_NUMBERS, FOR_DATES) for sign, said in each.items()}
OPENINGS |= {sign: sign for sign in (">=", "<=", "!=", ">", "<", "=")}
HINTS = {
    Kind.DATE: "Such as 2026, 2026Q1, 2026-01 to 2026-03, or after 2026-03-15",
    Kind.NUMBER: "Such as 5, over 100, at most 20, or 10 to 20",
}
ANY_HINT = 'A value, or words such as "not A", "A or B", "over 100" and "10 to 20"'


@dataclass(frozen=True)
class Comparison:
    column: ColumnFacts
    sign: str
    values: tuple[Value, ...]

    @property
    def text(self) -> str:
        said = list(map(str, self.values))
        opening = (FOR_DATES if self.column.kind is Kind.DATE else FOR_NUMBERS).get(self.sign, "")
        return f"{opening} {(' to ' if self.sign == 'between' else ' or ').join(said)}".strip()

    @property
    def condition(self) -> Node:
        column = Name(self.column.name)
        if len(self.values) > 1 and self.sign in ("=", "!="):
            among = Call("in", (column, node(self.values)))
            return among if self.sign == "=" else Call("not", (among,))
        return Call(self.sign, (column, *map(Constant, self.values)))


def comparison_in(condition: Node, schema: Schema) -> Comparison | None:
    """The condition as a column set against plain values, if it is no more than that."""
    match condition:
        case Name(name) if name in schema and (yes := schema[name].yes) is not None:
            return Comparison(schema[name], "=", (yes,))
        case Call("not", (inner,)) if (found := comparison_in(inner, schema)) and found.sign == "=":
            return Comparison(found.column, "!=", found.values)
        case Call(sign, (Name(name) | Call("year", (Name(name),)), *rest)) if sign in COMPARISONS and name in schema:
            given = [item for each in rest for item in (each.items if isinstance(each, Items) else (each,))]
            values = tuple(each.value for each in given if isinstance(each, Constant))
            if values and len(values) == len(given):
                return Comparison(schema[name], "=" if sign == "in" else sign, values)
    return None


def typed(column: ColumnFacts, text: str) -> Comparison:
    """The text is only ever values: nothing in it is read as DAW."""
    if text.casefold() in (str(each).casefold() for each in column.values):
        return Comparison(column, "=", (value_of(column, text),))
    opening = next((each for each in OPENINGS if text.lower().startswith(each)), "")
    sign, rest = OPENINGS.get(opening, "="), text[len(opening) :].strip()
    if sign == "contains":
        return Comparison(column, sign, (rest,))
    if len(ends := rest.split(" to ")) == 2 and (not opening or opening == "from "):
        return Comparison(column, "between", tuple(value_of(column, each) for each in ends))
    parts = rest.split(" or ") if sign in ("=", "!=") else [rest]
    return Comparison(column, sign, tuple(value_of(column, each) for each in parts))


def value_of(column: ColumnFacts, text: str) -> Value:
    text, listed = text.strip(), {str(each): each for each in column.values}
    if column.kind is Kind.DATE:
        if not ISO_DATE.fullmatch(text.upper()):
            raise UserError(f'I can\'t read "{text[:80]}" as a period of {column.name}. {HINTS[Kind.DATE]}.')
        return text.upper()
    if text in listed:
        return listed[text]
    if alike := [value for said, value in listed.items() if said.casefold() == text.casefold()]:
        return alike[0]
    if column.numeric or column.kind is Kind.NUMBER:
        if not (NUMBER.fullmatch(text) and text.strip("-")):
            raise UserError(f'I can\'t read "{text[:80]}" as a number for {column.name}. {HINTS[Kind.NUMBER]}.')
        return (float if "." in text else int)(text.replace(",", ""))
    if column.lists_all_values:
        raise unknown(f"a value of {column.name}", text[:80], listed)
    return text
