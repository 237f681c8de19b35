"""Delimited and aligned text, a block of lines at a time."""

import io
import re
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import numpy as np
import pyarrow as pa
from pyarrow import csv

from engine.core.strings import bytes_of
from engine.files.formats.dialect import LINES_SAMPLED, RULE, Delimited, Dialect, dialect_of
from engine.files.formats.source import BLOCK, not_a_table
from engine.files.formats.text import Text
from engine.files.grid import Grid, matching
from engine.files.grid_builder import MISSING_DECIMALS, GridBuilder, grid_of
from engine.files.limits import check_shape
from engine.files.remarks import Remarks

FIRST_BLOCK = 1 << 16
FEWEST_LINES_SAMPLED = 20
LONGEST_LINE = 1 << 23
LONG_CELL, LONGEST_CELL = 1 << 12, 1 << 26
QUOTED_CELL = re.compile(r'(?<![^,;\t|\n])"(?:[^"]++|"")*+"(?![^,;\t|\n])')
MOST_LINES_AFTER_A_STRAY_QUOTE = 2000
THREADS = 2

Columns = list[pa.Array] | None


def delimited_grid(text: Text, remarks: Remarks) -> Grid:
    text.note_encoding(remarks)
    name = text.source.name
    with text.open() as stream:
        lines = _lines(_block(stream, FIRST_BLOCK, name))
        if len(lines) < FEWEST_LINES_SAMPLED:
            lines += _lines(_block(stream, BLOCK, name))
        dialect = dialect_of(_without_long_cells(lines))
        rows = [[] if RULE.fullmatch("".join(row).strip()) else row for row in dialect.rows(lines)]
        width = max([1, *map(len, rows[-10:])])
        # Each block costs a little for each column, so a wide table takes longer ones.
        size = min(max(BLOCK, width << 14), 32 * BLOCK)
        blocks = iter(lambda: _block(stream, size, name), b"")
        second = list(islice(blocks, 1))
        builder = GridBuilder(name, long_file=bool(second))
        builder.add_rows(rows)
        parse = partial(_regular_columns, dialect=dialect, types=builder.parsed_types()[:width])
        for block, columns in _ahead(parse, chain(second, blocks)):
            if columns:
                builder.add_columns(columns, np.full(len(columns[0]), width, np.int16))
            else:
                builder.add_rows(list(dialect.rows(_lines(block))))
    pa.default_memory_pool().release_unused()
    grid = builder.grid()
    grid.delimiter = dialect.delimiter
    if second or not isinstance(dialect, Delimited):
        grid.indents = {}
    elif len(rows) == len(lines):
        # Cutting a line into cells drops the spaces before an unquoted one.
        spaces = {place: len(line) - len(line.lstrip(" ")) for place, line in enumerate(lines) if line.startswith(" ")}
        grid.indents = {**grid.indents, **spaces}
    return grid


def split_again(grid: Grid, name: str) -> Grid:
    """A spreadsheet that opens a CSV with the wrong delimiter keeps each line in one cell: this undoes that."""
    if len(grid.columns) != 1 or grid.names is not None or grid.columns[0].matching(r"(?s).*[\r\n].*").any():
        return grid
    (column,) = grid.columns
    sample = [f"{line}\n" for line in column.at(np.arange(min(len(column), LINES_SAMPLED)))]
    dialect = dialect_of(sample)
    lines = [line for line in sample if line.strip()]
    named = any(map(str.isalpha, "".join(lines[:1])))
    tight = named and all(re.search(rf"{re.escape(dialect.delimiter)}\S", line) for line in lines)
    if not isinstance(dialect, Delimited) or not tight or len({len(row) for row in dialect.rows(lines)}) != 1:
        return grid
    rows = dialect.rows([f"{line}\n" for line in column.at(np.arange(len(column)))])
    return replace(grid_of(name, list(rows)), delimiter=dialect.delimiter)


def _ahead(parse: Callable[[bytes], Columns], blocks: Iterator[bytes]) -> Iterator[tuple[bytes, Columns]]:
    """Each block with its columns, while other threads parse the next few."""
    with ThreadPoolExecutor(THREADS) as pool:
        pending = deque((block, pool.submit(parse, block)) for block in islice(blocks, THREADS))
        while pending:
            pending.extend((block, pool.submit(parse, block)) for block in islice(blocks, 1))
            block, parsed = pending.popleft()
            yield block, parsed.result()


def _lines(block: bytes) -> list[str]:
    return io.StringIO(block.decode()).readlines()


def _count(block: bytes, sign: str) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(sign))) if sign.encode() in block else 0


def _block(stream: io.TextIOWrapper, size: int, name: str) -> bytes:
    """About `size` characters in UTF-8, up to a line end that is not inside quotes."""
    start, rest = stream.read(size), stream.readline(LONGEST_CELL)
    pieces = [(start + rest).encode()]
    if len(rest) >= LONGEST_LINE:
        unquoted = re.sub(r'"[^"]*(?:"|$)', "", start[start.rfind("\n") + 1 :] + rest)
        check_shape(name, columns=max(map(unquoted.count, ",;\t|")))
        if len(rest) == LONGEST_CELL or len(unquoted) >= LONGEST_LINE:
            raise not_a_table(name, "has a line or a cell too long to be part of a table")
    quotes, length = _count(pieces[0], '"'), 0
    # An inch mark is never closed, and is not to draw the rest of the file into this block.
    most_lines = LONGEST_CELL if quotes % 2 and _ends_in_a_cell(pieces[0]) else MOST_LINES_AFTER_A_STRAY_QUOTE
    while quotes % 2 and len(pieces) < most_lines and length < LONGEST_CELL and (line := stream.readline(LONGEST_CELL)):
        pieces.append(line.encode())
        quotes, length = quotes + line.count('"'), length + len(line)
    return b"".join(pieces)


def _ends_in_a_cell(block: bytes) -> bool:
    """Whether its last quote is at the start of a cell."""
    before = block.replace(b'""', b"").rpartition(b'"')[0]
    return before[-1:] in b",;\t|\n"


def _without_long_cells(lines: list[str]) -> list[str]:
    """A quoted cell of many lines or commas says nothing of the file's own."""
    text = QUOTED_CELL.sub(lambda cell: cell[0] if len(cell[0]) < LONG_CELL else '"text"', "".join(lines))
    return io.StringIO(text).readlines()


def _regular_columns(block: bytes, dialect: Dialect, types: list[pa.DataType]) -> Columns:
    """The block's columns by Arrow's far quicker reader, or None where rows are ragged or quotes are out of place."""
    if not types or not isinstance(dialect, Delimited) or dialect.escape or not dialect.delimiter.isascii():
        return None
    names = [str(place) for place in range(len(types))]
    try:
        table = csv.read_csv(
            pa.py_buffer(block),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1),
            csv.ParseOptions(
                delimiter=dialect.delimiter, quote_char=dialect.quote, newlines_in_values=True, ignore_empty_lines=False
            ),
            csv.ConvertOptions(
                check_utf8=False, column_types=dict(zip(names, types, strict=True)), null_values=MISSING_DECIMALS
            ),
        )
    except pa.ArrowInvalid:
        # A word among the numbers may be all that is wrong.
        return _regular_columns(block, dialect, [pa.string()] * len(types)) if pa.float64() in types else None
    columns = [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]
    return None if _has_stray_quotes(block, dialect, columns) else columns


def _has_stray_quotes(block: bytes, dialect: Delimited, columns: list[pa.Array]) -> bool:
    quote, delimiter = dialect.quote, f"\\x{ord(dialect.delimiter):02x}"
    if quote.encode() not in block:
        return False
    # A stray one is either left in a cell or swallows a line end. Only then is the slow, full check needed.
    words = (getattr(column, "dictionary", column) for column in columns if column.type != pa.float64())
    left_in_cells = any((bytes_of(texts)[0] == ord(quote)).any() for texts in words)
    if not left_in_cells and _count(block, "\n") == len(columns[0]):
        return False
    cell = f"(?:{quote}(?:[^{quote}]|{quote}{quote})*{quote}|[^{quote}{delimiter}\\n]*)"
    return not matching(pa.array([block], pa.string()), f"{cell}(?:[{delimiter}\\n]{cell})*")[0]
