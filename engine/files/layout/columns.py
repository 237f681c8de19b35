"""The named columns of one table in a grid."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import count

import numpy as np

from engine.files.grid import Cells, Column, Grid
from engine.files.layout.body import body_of
from engine.files.layout.continuation import with_labels_carried
from engine.files.layout.header import Header
from engine.files.layout.overflow import mend_overflow, names_shifted
from engine.files.layout.repeats import with_repeats_gathered
from engine.files.layout.report import Body
from engine.files.options import ReadOptions
from engine.files.remarks import Remarks, counted, quoted


def columns_under(
    grid: Grid, header: Header, start: int, end: int, name: str, options: ReadOptions, remarks: Remarks
) -> list[Column]:
    """The table's columns, without the rows and columns that are not data. Empty if no row is."""
    remarks.skipped(int(np.count_nonzero(grid.filled[start : header.first])), "line", "above the table")
    if not header.names:
        remarks.note("found no header, so numbered the columns")
    elif (lines := int(np.count_nonzero(grid.filled[header.first : header.body]))) > 1:
        remarks.note(f"took {counted(lines, 'row')} as the header")
    body = body_of(grid, header, end, options, remarks)
    names = list(header.names or [""] * len(grid.columns))
    if not len(body.rows):
        return []
    if header.names:
        names[0] = re.sub(r"^#+ *(?!of\b)(?=[^\W\d])", "", names[0])
        if names_shifted(grid, header, body.rows):
            names = ["", *names[:-1]]
        else:
            mend_overflow(grid, header, body.rows, name, remarks)
    sections = _placed(grid, names, body)
    first = next(place for place, cells in enumerate(grid.columns) if cells.filled()[body.rows].any())
    if sections and not names[first] and first not in header.profile.figures:
        names[first] = "item"
    columns = named_columns(grid, replace(header, names=names), body.rows, remarks, numbered=not header.names)
    columns = with_labels_carried(columns, np.searchsorted(body.rows, body.totals), options, remarks)
    for depth, cells in enumerate(sections):
        wanted = [*(column.name for column in columns), "subsection" if depth else "section"]
        columns.append(Column(unique_names(wanted, Remarks())[-1], cells))
        remarks.note("kept the headings between the rows as", columns[-1].name)
    return columns


def _placed(grid: Grid, names: list[str], body: Body) -> list[Cells]:
    """Puts headings into the named column that they stand in, if the rows leave it blank. Returns the others."""
    others = []
    for level in body.sections:
        headings = level.headings.at(np.arange(len(body.rows)))
        own = grid.columns[level.home].at(body.rows)
        if level.home >= 0 and names[level.home] and not any(own):
            grid.columns[level.home] = grid.columns[level.home].replaced(body.rows, headings)
        elif len(set(headings)) > 1 and own != headings:
            others.append(level.headings)
    return others


def named_columns(
    grid: Grid, header: Header | None, rows: np.ndarray, remarks: Remarks, numbered: bool = False
) -> list[Column]:
    """These rows of each column that has a name or a value. The grid gives up its cells, to be freed one by one."""
    names, units, descriptions = (header.names, header.units, header.descriptions) if header else (grid.names, (), ())
    kept = []
    for place, name in enumerate(names or ()):
        cells = grid.columns.pop(0).take(rows)
        name = "" if re.fullmatch(r"Unnamed: \d+", name) else name
        if name or cells.filled().any():
            unit = units[place].strip("()[]-– ") if units else ""
            description = " ".join(descriptions[place].split()) if descriptions else ""
            kept.append(Column(name, cells, unit, grid.formats.get(place, ""), description))
    kept = with_repeats_gathered(kept, remarks)
    given = [column.name or (f"column {place}" if numbered else "") for place, column in enumerate(kept, 1)]
    if given and not given[0] and _counts_rows(kept[0].cells):
        given[0] = "index"
    return [replace(column, name=name) for column, name in zip(kept, unique_names(given, remarks), strict=True)]


def _counts_rows(cells: Cells) -> bool:
    labels = cells.at(np.arange(min(len(cells), 1000)))
    return (
        all(label.isascii() and label.isdecimal() and len(label) < 10 for label in labels)
        and len(set(labels)) == len(labels)
        and int(labels[0]) < 1000
    )


def unique_names(given: Iterable[str], remarks: Remarks) -> list[str]:
    """A different name for each column: one without is numbered, and a second "price" becomes "price 2"."""
    wanted = [" ".join(name.split()) for name in given]
    reserved, names = set(wanted), dict[str, None]()
    for place, name in enumerate(wanted, 1):
        stem = name or f"column {place}"
        options = (stem if number == 1 else f"{stem} {number}" for number in count(1))
        free = next(option for option in options if option not in names and (option == name or option not in reserved))
        if free != name:
            remarks.note("told repeated names apart as" if name else "named the nameless", quoted(free))
        names[free] = None
    return list(names)
