"""The invented tables, with the ways in which people speak of their rows, columns and values."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from daw_corpus.files import FOLDER, listed, sections
from engine.core.schema import ColumnFacts, Kind, Schema

SORTS: dict[str, dict[str, Any]] = {
    "num": {"kind": Kind.NUMBER, "numeric": True, "distinct": 300, "low": 0.0, "high": 100_000.0},
    "level": {"kind": Kind.NUMBER, "numeric": True, "distinct": 5, "low": 1.0, "high": 5.0, "values": (1, 2, 3, 4, 5)},
    "year": {"kind": Kind.NUMBER, "numeric": True, "distinct": 30, "low": 1995.0, "high": 2024.0},
    "cat": {"kind": Kind.CATEGORY},
    "scale": {"kind": Kind.CATEGORY},
    "several": {"kind": Kind.SEVERAL},
    "key": {"kind": Kind.IDENTIFIER, "distinct": 120},
    "flag": {"kind": Kind.YES_NO, "distinct": 2, "values": ("No", "Yes"), "yes": "Yes"},
    "date": {"kind": Kind.DATE, "distinct": 400, "low": "2019-01-01T00:00:00", "high": "2024-12-31T00:00:00"},
    "id": {"kind": Kind.IDENTIFIER, "distinct": 500},
    "text": {"kind": Kind.TEXT, "distinct": 450},
}


@dataclass(frozen=True)
class InventedColumn:
    sort: str
    name: str
    forms: dict[str, list[str]]
    """Such as "say": other names for it, "do": its verbs, "val": its values, each with other words after "="."""

    @property
    def facts(self) -> ColumnFacts:
        values: tuple[Any, ...] = tuple(value.split("=")[0] for value in self.forms.get("val", ()))
        held: dict[str, Any] = {"missing": 20 * ("gaps" in self.forms)}
        if ends := self.forms.get("range"):
            low, high = ends if self.sort == "date" else map(float, ends)
            held |= {"low": low, "high": high}
            values = tuple(range(int(low), int(high) + 1)) if self.sort == "level" else ()
        if values == ("0", "1"):
            values, held = (0, 1), held | {"numeric": True, "low": 0.0, "high": 1.0}
        if values:
            held |= {"values": values, "distinct": len(values), "yes": values[-1] if self.sort == "flag" else None}
        if self.sort in ("id", "key", "text"):
            held.pop("distinct", None)  # Their values are only examples.
        held |= {"order": values if self.sort == "scale" else (), "description": ", ".join(self.forms.get("about", ()))}
        return ColumnFacts(name=self.name, **SORTS[self.sort] | held)


@dataclass(frozen=True)
class InventedTable:
    nouns: list[list[str]]
    """What a row is called, in the singular and the plural."""
    columns: list[InventedColumn]

    @cached_property
    def schema(self) -> Schema:
        return Schema(rows=500, columns=tuple(column.facts for column in self.columns))


def invented(heading: str, lines: Iterable[str]) -> InventedTable:
    """The table that a section of tables.txt describes."""
    columns = []
    for line in lines:
        (sort, _, name), *forms = (part.strip().partition(" ") for part in line.split("|"))
        columns.append(InventedColumn(sort, name, {form: listed(phrases) for form, _, phrases in forms}))
    return InventedTable([noun.split("/") if "/" in noun else [noun, noun + "s"] for noun in listed(heading)], columns)


@cache
def tables() -> list[InventedTable]:
    return [invented(*section) for section in sections(FOLDER / "tables.txt")]
