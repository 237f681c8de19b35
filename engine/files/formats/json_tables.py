"""The tables in JSON and JSON Lines: lists of records or rows, and objects of columns."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from engine.core.errors import UnreadableFile
from engine.files.formats.source import Part
from engine.files.formats.text import Text
from engine.files.formats.typed_cells import cell_text
from engine.files.grid import Grid
from engine.files.grid_builder import GridBuilder, grid_of
from engine.files.limits import check_shape
from engine.files.remarks import Remarks

BETWEEN_VALUES = re.compile(r"(?:[\s,]+|(?://|```).*)*")
STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*")|,(?=\s*[\]}])')
NAMES_OF_COLUMNS = ("columns", "fields", "headers", "header", "column_names", "cols")
DEEPEST_TABLE = 4
BATCH = 20_000


def json_parts(text: Text) -> list[Part]:
    with text.open() as stream:
        values = _values(stream.read(), text.source.name)
    root = values[0] if len(values) == 1 else values
    found = dict(_tables(root, ())) or {(): [root]}
    # An API's reply also lists its fields, links and errors; its data is the longest list.
    paths = sorted(found, key=lambda path: len(found[path]) * 4 < max(map(len, found.values())))
    if len(paths) > 1:
        paths = [path for path in paths if not set(path) & {"meta", "metadata", "schema"}] or paths
    return [Part(".".join(path), partial(_grid, text, found[path])) for path in paths]


def _values(content: str, name: str, mended: bool = False) -> list[Any]:
    decoder, values, place = json.JSONDecoder(strict=False), [], 0
    try:
        while (gap := BETWEEN_VALUES.match(content, place)) and gap.end() < len(content):
            value, place = decoder.raw_decode(content, gap.end())
            values.append(value)
    except json.JSONDecodeError as error:
        if not mended and content[error.pos : error.pos + 1] in ("]", "}", ","):
            return _values(STRING_OR_LAST_COMMA.sub(r"\1", content), name, mended=True)
        raise UnreadableFile(
            f"{name} is not valid JSON at line {error.lineno:,}. Mend that line or export the file again."
        ) from error
    return values


def _tables(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], list[Any]]]:
    """Each list of records or rows, with the keys that lead to it."""
    if isinstance(value, list) and value:
        if len(value) == 2 and isinstance(value[0], dict) and _all(value[1], dict):
            yield path, value[1]  # A page's description, then its records.
        elif not path or isinstance(value[0], dict | list):
            yield path, value
    elif isinstance(value, dict) and len(path) < DEEPEST_TABLE:
        if (records := _records_of_object(value)) is not None:
            yield path, records
        else:
            for key, inner in value.items():
                yield from _tables(inner, (*path, key))


def _all(values: Any, kind: type) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(value, kind) for value in values)


def _records_of_object(whole: dict[str, Any]) -> list[dict[str, Any]] | None:
    """The records of an object that is itself a table: names beside rows, columns by name, or records by key."""
    values = list(whole.values())
    names = next((whole[key] for key in NAMES_OF_COLUMNS if isinstance(whole.get(key), list)), None)
    rows = next((value for value in values if value is not names and _all(value, list)), None)
    if names and rows and len(names) == len(rows[0]):
        labels = [str(name.get("name", name.get("id"))) if isinstance(name, dict) else str(name) for name in names]
        return [dict(zip(labels, row, strict=False)) for row in rows]
    equally_long = _all(values, list) and len(set(map(len, values))) == 1
    if equally_long and not any(_all(value, dict) or _all(value, list) for value in values):
        return [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
    alike = _all(values, dict) and len(values) > 1 and values[0].keys() & values[1].keys()
    return _keyed_records(whole) if alike and not any(_all(inner, dict) for inner in values[0].values()) else None


def _keyed_records(whole: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    inner = list(dict.fromkeys(key for value in whole.values() for key in value))
    numbered = [all(key[:1].isdigit() for key in keys) for keys in (whole, inner)]
    # A column holds one type of value, where a record mixes them.
    mixed = any(len({type(cell) is str for cell in value.values() if cell}) > 1 for value in whole.values())
    if not numbered[0] and not mixed and (numbered[1] or len(inner) > len(whole)):
        whole = {key: {name: column.get(key) for name, column in whole.items()} for key in inner}
    if list(whole) == [str(place) for place in range(len(whole))]:
        return list(whole.values())
    return [{"": key, **record} for key, record in whole.items()]


def _grid(text: Text, items: list[Any], remarks: Remarks) -> Grid:
    text.note_encoding(remarks)
    name = text.source.name
    if _all(items, list):
        return grid_of(name, [[cell_text(cell) for cell in row] for row in items])
    check_shape(name, rows=len(items))
    builder, names = GridBuilder(name), dict[str, None]()
    present = (item if isinstance(item, dict) else {"value": item} for item in items if item is not None)
    while batch := [dict(_flattened(item.items(), "")) for item in islice(present, BATCH)]:
        names.update((key, None) for record in batch for key in record)
        check_shape(name, columns=len(names))
        columns = [pa.array([record.get(key, "") for record in batch], pa.string()) for key in names]
        builder.add_columns(columns, np.full(len(batch), len(names)))
    grid = builder.grid()
    # A null in place of a nested record has made a column of its own.
    parents = {key.rpartition(".")[0] for key in names}
    kept = {
        key: column
        for key, column in zip(names, grid.columns, strict=True)
        if key not in parents or column.filled().any()
    }
    return Grid(list(kept.values()), grid.lengths, names=list(kept))


def _flattened(entries: Iterable[tuple[str, Any]], prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in entries:
        if isinstance(value, dict) and value:
            yield from _flattened(value.items(), f"{prefix}{key}.")
        else:
            yield prefix + key, cell_text(value)
