"""Rows with more cells than the header has, where a delimiter in a value went unquoted and shifted the rest."""

import re

import numpy as np

from engine.core.errors import UnreadableFile
from engine.files.grid import Grid, Row
from engine.files.layout.header import Header
from engine.files.layout.profile import Profile
from engine.files.remarks import Remarks, counted
from engine.files.values.shapes import Shape, shape_of


def names_shifted(grid: Grid, header: Header, rows: np.ndarray) -> bool:
    """Whether every row starts with its own label, for which the header has no cell, as R and pandas print them."""
    width = int(grid.lengths[header.first : header.body].max())
    if not grid.delimiter or not (grid.lengths[rows] == width + 1).all() or not grid.columns[width].filled().any():
        return False
    labels = grid.columns[0].at(rows[:1000])
    numbered = all(map(str.isdecimal, labels)) and labels[0] in ("0", "1")
    return len(set(labels)) == len(labels) and (numbered or list(header.profile.figures) == list(range(1, width + 1)))


def mend_overflow(grid: Grid, header: Header, rows: np.ndarray, name: str, remarks: Remarks) -> None:
    """Rejoins the value that was cut in two. Refuses a row that fits its columns in no way."""
    width = int(grid.lengths[header.first : header.body].max())
    if not grid.delimiter or width >= len(grid.columns):
        return
    long = rows[np.any([column.filled()[rows] for column in grid.columns[width:]], axis=0)]
    fitting = np.setdiff1d(rows[:1000], long)
    if not len(long) or not len(fitting):
        return
    profile = Profile(grid.rows([header.first, *fitting[:100]]))
    mended: dict[int, Row] = {}
    for place, row in zip(long.tolist(), grid.rows(long), strict=True):
        if joined := _rejoined(row[: grid.lengths[place]], width, grid.delimiter, profile):
            mended[place] = [*joined, *[""] * (len(row) - width)]
        elif profile.fit(row)[1]:
            raise UnreadableFile(
                f"Row {place + 1:,} of {name} has {grid.lengths[place]} values but the header has {width} names, and I "
                "can't tell which belong together. Mend that row, or save the file again from a spreadsheet."
            )
    if mended:
        for number, texts in enumerate(zip(*mended.values(), strict=True)):
            grid.columns[number] = grid.columns[number].replaced(np.array(list(mended)), texts)
        remarks.note(f'rejoined {counted(len(mended), "value")} that an unquoted "{grid.delimiter}" had split')


def _rejoined(row: Row, width: int, delimiter: str, profile: Profile) -> Row | None:
    extra = len(row) - width
    ways = []
    for place in range(width):
        pieces = row[place : place + extra + 1]
        if place in profile.figures:
            value = delimiter.join(pieces) if profile.figures[place] is Shape.NUMBER else ", ".join(pieces)
            plausible = shape_of(value) is profile.figures[place] and (
                profile.figures[place] is Shape.DATE or re.fullmatch(r"\D*\d{1,3}(?:,\d{3})+(?:\.\d+)?\D*", value)
            )
        else:
            value, plausible = f"{delimiter} ".join(pieces).replace("  ", " "), True
        way = [*row[:place], value, *row[place + extra + 1 :]]
        if plausible and not profile.fit([*way, *[""] * len(profile.columns)])[1]:
            familiar = sum(cell in profile.columns[number] for number, cell in enumerate(way))
            ways.append(((place in profile.figures, familiar, max(map(len, profile.columns[place]))), way))
    return max(ways)[1] if ways else None
