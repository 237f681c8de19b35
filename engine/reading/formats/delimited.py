"""Delimited and aligned text, a block of lines at a time."""

import io

import numpy as np
import pyarrow as pa
from pyarrow import csv

from engine.reading.formats.dialect import RULE, Delimited, Dialect, dialect_of
from engine.reading.formats.source import BLOCK, not_a_table
from engine.reading.formats.text import Text
from engine.reading.grid import Grid, GridBuilder, matching
from engine.reading.limits import check_shape
from engine.reading.remarks import Remarks

FIRST_BLOCK = 1 << 16
FEWEST_LINES_SAMPLED = 20
LONGEST_LINE = 1 << 23
MOST_LINES_IN_A_CELL = 2000


def delimited_grid(text: Text, remarks: Remarks) -> Grid:
    text.note_encoding(remarks)
    name = text.source.name
    builder = GridBuilder(name)
    with text.open() as stream:
        lines = _lines(_block(stream, FIRST_BLOCK, name))
        if len(lines) < FEWEST_LINES_SAMPLED:
            lines += _lines(_block(stream, BLOCK, name))
        dialect = dialect_of(lines)
        rows = [[] if RULE.fullmatch("".join(row).strip()) else row for row in dialect.rows(lines)]
        builder.add_rows(rows)
        width = max([1, *map(len, rows[-10:])])
        # Each block costs a little for each column, so a wide table takes longer ones.
        while block := _block(stream, min(max(BLOCK, width << 14), 32 * BLOCK), name):
            if columns := _regular_columns(block, dialect, width):
                builder.add_columns(columns, np.full(len(columns[0]), width))
            else:
                builder.add_rows(list(dialect.rows(_lines(block))))
    grid = builder.grid()
    grid.delimiter = dialect.delimiter
    return grid


def _lines(block: str) -> list[str]:
    return io.StringIO(block).readlines()


def _block(stream: io.TextIOWrapper, size: int, name: str) -> str:
    """About `size` characters, up to a line end that is not inside quotes."""
    start, rest = stream.read(size), stream.readline(LONGEST_LINE)
    if len(rest) == LONGEST_LINE:
        check_shape(name, columns=max(map(rest.count, ",;\t|")))
        raise not_a_table(name, "has a line too long to be a row")
    pieces = [start, rest]
    quotes = sum(piece.count('"') for piece in pieces if '"' in piece)
    while quotes % 2 and len(pieces) < MOST_LINES_IN_A_CELL and (line := stream.readline(LONGEST_LINE)):
        pieces.append(line)
        quotes += line.count('"')
    return "".join(pieces)


def _regular_columns(block: str, dialect: Dialect, width: int) -> list[pa.Array] | None:
    """The block's columns by Arrow's far quicker reader, or None where rows are ragged or quotes are out of place."""
    if not isinstance(dialect, Delimited) or dialect.escape or not dialect.delimiter.isascii():
        return None
    quote, delimiter = dialect.quote, f"\\x{ord(dialect.delimiter):02x}"
    if quote in block:
        cell = f"(?:{quote}(?:[^{quote}]|{quote}{quote})*{quote}|[^{quote}{delimiter}\\n]*)"
        if not matching(pa.array([block]), f"{cell}(?:[{delimiter}\\n]{cell})*")[0]:
            return None
    content = block.encode()
    names = [str(place) for place in range(width)]
    try:
        table = csv.read_csv(
            pa.py_buffer(content),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
            csv.ParseOptions(
                delimiter=dialect.delimiter, quote_char=quote, newlines_in_values=True, ignore_empty_lines=False
            ),
            csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    return [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]
