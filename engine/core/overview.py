"""A table and its columns in a few words, from the schema alone."""

from collections import Counter
from datetime import datetime

from engine.core.pixels import CLASS
from engine.core.schema import ColumnFacts, Kind, Schema
from engine.core.wording import counted, label, listing, number, percent


def size(schema: Schema) -> str:
    if schema.pictures:
        classes = f" in {counted(schema[CLASS].distinct or 0, 'class', 'classes')}" if CLASS in schema else ""
        return counted(schema.rows, "picture") + classes
    return f"{counted(schema.rows, 'row')} and {counted(len(schema.columns), 'column')}"


def belonging(schema: Schema) -> str:
    """A sentence on what the rows belong to, or nothing if each stands alone."""
    if not schema.grain.entities:
        return ""
    keys = listing(entity.key for entity in schema.grain.entities)
    return f"That is {schema.grain.words(schema.rows)}, going by {keys}."


def columns_by_kind(schema: Schema) -> list[str]:
    """A line for each kind that the table has, with its columns."""
    if schema.pictures:
        return [f"Classes, from the folders: {listing(schema[CLASS].values, most=12)}."] if CLASS in schema else []
    plurals = {
        Kind.NUMBER: "Numbers",
        Kind.CATEGORY: "Categories",
        Kind.SEVERAL: "Several values in a cell",
        Kind.YES_NO: "Yes or no",
        Kind.DATE: "Dates",
        Kind.IDENTIFIER: "Identifiers",
        Kind.TEXT: "Free text",
    }
    return [f"{words}: {listing(names, most=12)}." for kind, words in plurals.items() if (names := schema.names(kind))]


def gaps(schema: Schema) -> str:
    missing = Counter({column.name: column.missing for column in schema.columns if column.missing})
    if not missing:
        return "No values are missing."
    worst = (f"{name} ({count:,}, {percent(count / schema.rows)})" for name, count in missing.most_common())
    return f"Values are missing in {listing(worst, most=4)}."


def contents(column: ColumnFacts) -> str:
    """A column's range or its commonest values."""
    if not column.distinct:
        return "empty"
    if isinstance(column.low, str) and isinstance(column.high, str):
        return " to ".join(label(datetime.fromisoformat(end)) for end in (column.low, column.high))
    if column.kind is Kind.NUMBER and isinstance(column.low, float) and isinstance(column.high, float):
        return f"{number(column.low, column.unit)} to {number(column.high, column.unit)}"
    if column.kind in (Kind.CATEGORY, Kind.YES_NO, Kind.SEVERAL) and column.values:
        more = f" and {column.distinct - 3:,} more" if column.distinct > 3 else ""
        return ", ".join(map(label, column.values[:3])) + more
    return counted(column.distinct, "different value")
