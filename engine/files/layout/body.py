"""Which rows under a header are data: not blank, repeated headers, headings, totals or footnotes."""

import re

import numpy as np

from engine.files.grid import Grid, Row
from engine.files.layout.header import Header
from engine.files.layout.profile import Profile, filled
from engine.files.layout.report import Body, body_of_report
from engine.files.options import ReadOptions
from engine.files.remarks import Remarks
from engine.files.values.shapes import Shape, shape_of

FOOTNOTE = re.compile(
    r"(?:(?:data )?sources?|(?:foot)?notes?|n\.?b\.?|key|legend|quelle|fuente|fonte|hinweis|disclaimer)\s*(?:\d*[:.]|$)"
    r"|(?:generated|exported|printed|downloaded|extracted|retrieved|last updated|prepared|produced)"
    r"(?: (?:on|by|at|from)\b|:)|[†‡©¹²³]|\*+\S* |copyright\b|end of (?:report|file|data)|page \d|[(\[]\w{1,2}[)\]] \w"
    r"|[(\[]?\d+ (?:rows?|records?)\b|#+ |```|[-=_]{4}",
    re.I,
)
MOST_ROWS_EXAMINED = 300
RULES = ("[-–—=_─━═:+ ]*", "(?:[-–—=_─━═:+ ]{3,})?")


def body_of(grid: Grid, header: Header, end: int, options: ReadOptions, remarks: Remarks) -> Body:
    keep = grid.filled > 0
    keep[: header.body] = keep[end:] = False
    if not keep.any():
        return Body(np.flatnonzero(keep))
    keep[_rules(grid, keep)] = False
    repeated = _repeated_headers(grid, header, keep)
    keep[repeated] = False
    footnotes = _footnotes(grid, header.profile, np.flatnonzero(keep))
    keep[footnotes] = False
    remarks.skipped(len(repeated), "repeated header row")
    body = body_of_report(grid, header, keep, options, remarks) if keep.any() else Body(np.flatnonzero(keep))
    remarks.skipped(len(footnotes), "line", "below the table")
    if len(body.rows):
        remarks.skipped(int(np.count_nonzero(grid.filled[body.rows[0] : body.rows[-1]] == 0)), "blank row")
    return body


def _rules(grid: Grid, keep: np.ndarray) -> np.ndarray:
    """Rows of dashes that underline the header or a sum. Further in, a row of lone dashes is one of missing values."""
    rows = np.flatnonzero(keep)
    ends = np.union1d(rows[:MOST_ROWS_EXAMINED], rows[-MOST_ROWS_EXAMINED:])
    drawn = np.ones(len(ends), bool)
    for cells in grid.columns:
        if drawn.any():
            drawn &= np.where(ends == rows[0], *(cells.take(ends).matching(rule) for rule in RULES))
    return ends[drawn]


def _repeated_headers(grid: Grid, header: Header, keep: np.ndarray) -> list[int]:
    repeated: list[int] = []
    for line in grid.rows(range(header.first, header.body)):
        same = keep & (grid.filled == filled(line))
        for column, cell in zip(grid.columns, line, strict=True):
            if cell and same.any():
                same &= column.equal(cell)
        repeated.extend(np.flatnonzero(same))
    return repeated if len(header.profile.used) > 1 or header.profile.figures else []


def _footnotes(grid: Grid, profile: Profile, rows: np.ndarray) -> np.ndarray:
    """The rows at the end from the first that is surely a note, if no full row of data follows it."""
    tail = rows[1:][-MOST_ROWS_EXAMINED:]
    start = len(rows)
    for back, place in enumerate(tail[::-1], 1):
        (row,) = grid.rows([place])
        noted = bool(FOOTNOTE.match(next(filter(None, row))))
        strange = filled(row) < profile.width and not profile.fit(row)[0] and _is_unlike_the_data(row, profile)
        if _is_full_row(row, profile, noted) and not strange:
            break
        if strange or _is_note(row, profile, noted, spaced=not grid.filled[place - 1]):
            start = len(rows) - back
    return rows[start:]


def _is_unlike_the_data(row: Row, profile: Profile) -> bool:
    """Whether all its cells are new, and it has a sentence in place of a word, or new words in columns of few."""
    data = [other for other in profile.rows if filled(other) >= profile.width]
    sentences = novelties = 0
    for place, cell in enumerate(row):
        usual = {other[place] for other in data}
        if cell and cell in usual:
            return False
        if cell and len(data) > 2:
            sentences += len(cell.split()) >= max(4, 2 * max(len(each.split()) for each in usual) + 1)
            novelties += len(usual) <= len(data) / 3
    return sentences > 0 or novelties > 1


def _is_full_row(row: Row, profile: Profile, noted: bool) -> bool:
    agreeing, clashing = profile.fit(row)
    if filled(row) <= profile.width / 2 or not any(row[place] for place in profile.used):
        return agreeing > 1 and not clashing
    if profile.figures:
        return agreeing > clashing and not (noted and filled(row) < profile.width)
    return not noted or (filled(row) >= profile.width > 1)


def _is_note(row: Row, profile: Profile, noted: bool, spaced: bool) -> bool:
    agreeing, clashing = profile.fit(row)
    short = filled(row) < profile.width
    if profile.width == 1:
        return noted and (spaced or bool(clashing))
    place, opening = next((place, cell) for place, cell in enumerate(row) if cell)
    if noted or (short and clashing and not agreeing) or (short and place not in profile.used):
        return short or not agreeing
    usual = max((len(cell) for cell in profile.columns[place] if cell != opening), default=0)
    lengthy = len(opening) > max(1.5 * usual, 30)
    apart = spaced and (agreeing <= 1 or shape_of(opening) is Shape.WORD)
    return short and shape_of(opening) is not Shape.DATE and (lengthy or apart)
