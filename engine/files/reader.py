"""From a person's file to its table."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from engine.core.errors import UnreadableFile, UserError, unknown
from engine.core.schema import Kind
from engine.core.table import Table
from engine.files.assembly import table_of_columns, table_of_typed
from engine.files.formats.delimited import split_again
from engine.files.formats.parts import parts_of
from engine.files.formats.source import Part, refusing_damage, within_memory
from engine.files.grid import Column, Grid
from engine.files.layout.columns import columns_under, named_columns
from engine.files.layout.header import header_of
from engine.files.layout.tables import spans_of, tables_in
from engine.files.options import Caveat, Doubt, ReadOptions
from engine.files.pictures import read_pictures
from engine.files.remarks import Remarks, counted

FRONT_MATTER = re.compile(
    r"(?:.*/)?[\W\d_]*(?:cover(?:.?(?:page|sheet))?|(?:table.of.)?contents|toc|index|notes?|read.?me|about"
    r"|info(?:rmation)?|instructions?|intro(?:duction)?|meta.?data(?:_.*)?|definitions|glossary"
    r"|(?:data.)?dictionary|codebook|licen[cs]e)(?:\.\w+)?",
    re.I,
)
MOST_PARTS_TRIED = 12


@dataclass(frozen=True)
class Reading:
    table: Table
    notes: tuple[str, ...] = ()
    """Short clauses on what was skipped or converted; none for a clean file."""
    doubts: tuple[Doubt, ...] = ()
    sheets: tuple[str, ...] = ()
    """The file's sheets, members or tables, when it has several."""
    sheet: str | None = None
    """The one of them that was read."""
    caveats: tuple[Caveat, ...] = ()
    titles: Mapping[str, str] = field(default_factory=dict)
    """For those among `sheets` that share this one's sheet: the title over each, if it has one."""


class _NoTable(UnreadableFile):
    """A part without rows, which is passed over if the file has others."""


def read_file(path: Path, name: str, options: ReadOptions = ReadOptions()) -> Reading:  # noqa: B008 (it is frozen)
    """The table in the file at `path`, which the person knows as `name`. The format is told by content."""
    if pictures := read_pictures(path, name):
        return Reading(*pictures)
    with ExitStack() as streams, within_memory(name):
        return _File(name, parts_of(path, name, streams), options).read()


def read_others(path: Path, name: str, first: Reading) -> Iterator[Reading]:
    """The file's other tables, as `first` names them and as they name further ones. Covers are passed over."""
    with ExitStack() as streams, within_memory(name):
        parts = parts_of(path, name, streams)
        waiting, done = list(first.sheets), {first.sheet}
        for sheet in waiting:
            if sheet not in done and not any(is_on_sheet(other, sheet) for other in done):
                try:
                    reading = _File(name, parts, ReadOptions(sheet=sheet)).read()
                except UserError:
                    continue
                done.add(reading.sheet)
                waiting.extend(other for other in reading.sheets if other not in waiting)
                if _is_substantial(reading.table):
                    yield reading


def is_on_sheet(table: str | None, sheet: str) -> bool:
    """Whether the first is the name of one of several tables on that sheet."""
    return bool(table and re.fullmatch(rf"{re.escape(sheet)}, table \d+", table))


@dataclass(frozen=True)
class _File:
    name: str
    parts: Sequence[Part]
    options: ReadOptions

    def read(self) -> Reading:
        wanted = self.options.sheet
        if wanted is None and len(self.parts) > 1 and (self.options.kinds or self.options.header_row is not None):
            # A correction is of the sheet that the person was shown, and would not fit a cover before it.
            wanted = self._uncorrected().sheet
        if wanted is None:
            return self._first_table()
        names = [part.name for part in self.parts]
        if (len(names) > 1 or wanted == names[0]) and (place := _place_among(wanted, names)) is not None:
            return self._read(self.parts[place], None)
        stacked = re.fullmatch(r"(?:(.*), )?table (\d+)", str(wanted), re.I)
        if stacked and (place := _place_among(stacked[1], names) if stacked[1] else 0) is not None:
            return self._read(self.parts[place], int(stacked[2]))
        offered = self._uncorrected().sheets or names
        if (place := _place_among(wanted, offered)) is None:
            if isinstance(wanted, int) or not offered[0]:
                raise UserError(f"{self.name} has only {counted(len(offered), 'table')}, so I can't use {wanted!r}.")
            raise unknown("a sheet", wanted, offered)
        sheet = offered[place] if len(offered) > 1 else None
        return replace(self, options=self.options.model_copy(update={"sheet": sheet})).read()

    def _uncorrected(self) -> Reading:
        return replace(self, options=ReadOptions())._first_table()

    def _first_table(self) -> Reading:
        """The first part with a real table; covers, notes and lone lists only if there is nothing else."""
        fallback, refusal = None, _NoTable(f"{self.name} has no sheet with a table.")
        for part in sorted(self.parts, key=lambda part: bool(FRONT_MATTER.fullmatch(part.name.strip())))[
            :MOST_PARTS_TRIED
        ]:
            try:
                reading = self._read(part, None)
            except _NoTable as error:
                refusal = error
                continue
            if _is_substantial(reading.table):
                return reading
            fallback = fallback or reading
        if fallback is None:
            raise refusal
        return fallback

    def _read(self, part: Part, number: int | None) -> Reading:
        """The part's table of this number, or else its main one."""
        remarks = Remarks()
        with refusing_damage(self.name):
            content = part.load(remarks)
        several = len(self.parts) > 1
        where = f"{part.name} in {self.name}" if several else self.name
        titles, chosen = [""], 1
        if isinstance(content, pa.Table):
            table = table_of_typed(content, self.options, remarks) if content.num_rows and content.num_columns else None
        else:
            content = split_again(content, self.name)
            columns, titles, chosen = self._columns(content, number, where, remarks)
            table = table_of_columns(columns, content.delimiter, self.options, remarks) if columns else None
        if table is None:
            raise _NoTable(f"{where} has no rows of data. Send a file with a header and at least one row.")
        numbers = range(1, len(titles) + 1) if len(titles) > 1 else ()
        stacked = [f"{part.name}, table {n}" if several else f"Table {n}" for n in numbers]
        sheets = (*(other.name for other in self.parts if several), *stacked)
        sheet = stacked[chosen - 1] if stacked else part.name if several else None
        named = {
            each: title for each, title in zip(stacked, titles, strict=False) if title and titles.count(title) == 1
        }
        return Reading(table, remarks.notes, remarks.doubts, sheets, sheet, remarks.caveats, named)

    def _columns(
        self, grid: Grid, number: int | None, where: str, remarks: Remarks
    ) -> tuple[list[Column], list[str], int]:
        """The columns of one table, the title of each table in the grid, and which of them this is."""
        if not grid.filled.any():
            return [], [""], 1
        if grid.names is not None:
            return named_columns(grid, None, np.flatnonzero(grid.filled), remarks), [""], 1
        found, main = tables_in(grid)
        if number is not None and not 0 < number <= len(found):
            raise UserError(f"{where} has only {counted(len(found), 'table')}, so I can't use table {number}.")
        place = main if number is None else number - 1
        titles, chosen, row = [each.title for each in found], found[place], self.options.header_row
        grid, span, start = chosen.grid, chosen.span, chosen.start
        if row:
            if not 0 < row <= len(grid.filled) or not grid.filled[row - 1]:
                raise UserError(f"Row {row:,} of {where} is empty, so it can't be the header. Which row is?")
            end = spans_of(grid, row - 1)[0].end
            header, start = header_of(grid, row - 1, end, row - 1), 0
        else:
            header, end = span.header if row is None else header_of(grid, span.start, span.end, -1), span.end
            remarks.skipped(int(np.count_nonzero(grid.filled[end : chosen.end])), "further line", "below the table")
        return columns_under(grid, header, start, end, where, self.options, remarks), titles, place + 1


def _is_substantial(table: Table) -> bool:
    """Whether this is more than the few lines of a cover or a list of contents."""
    width = len(table.kinds)
    if table.names(Kind.NUMBER, Kind.DATE):
        return width > 1 or len(table) > 2
    return width > 2 or len(table) > (15 if width == 2 else 50)


def _place_among(wanted: int | str, names: Sequence[str]) -> int | None:
    """Where a sheet stands, given its name in any case or its place from 1. A sheet may be called 2024."""
    spelt = [name.strip().casefold() for name in names]
    if isinstance(wanted, int) and 0 < wanted <= len(names):
        return wanted - 1
    word = str(wanted).strip().casefold()
    stems = [name.rpartition("/")[2].partition(".")[0] for name in spelt]
    return spelt.index(word) if word in spelt else stems.index(word) if word in stems else None
