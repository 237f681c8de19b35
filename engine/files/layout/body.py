"""Which rows under a header are data: not blank, repeated headers, headings, totals or footnotes."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from engine.files.grid import Cells, Grid, Row, cells_of, matching
from engine.files.layout.header import Header
from engine.files.layout.profile import Profile, filled, is_comment
from engine.files.layout.totals import total_rows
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


@dataclass(frozen=True)
class Body:
    rows: np.ndarray
    sections: Cells | None
    """The heading over each row, where rows cannot be told apart without it."""


def body_of(grid: Grid, header: Header, end: int, remarks: Remarks) -> Body:
    keep = grid.filled > 0
    keep[: header.body] = keep[end:] = False
    if not keep.any():
        return Body(np.flatnonzero(keep), None)
    repeated = _repeated_headers(grid, header, keep)
    keep[repeated] = False
    footnotes = _footnotes(grid, header.profile, np.flatnonzero(keep))
    keep[footnotes] = False
    headings = _headings(grid, header, keep)
    keep[list(headings)] = False
    totals = total_rows(grid, header.profile, keep, list(headings))
    keep[totals] = False
    rows = np.flatnonzero(keep)
    remarks.skipped(len(repeated), "repeated header row")
    remarks.skipped(len(headings), "heading", "between the rows")
    remarks.skipped(len(totals), "total row")
    remarks.skipped(len(footnotes), "line", "below the table")
    if len(rows):
        remarks.skipped(int(np.count_nonzero(grid.filled[rows[0] : rows[-1]] == 0)), "blank row")
    return Body(rows, _sections(grid, header.profile, rows, headings))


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
        if _is_full_row(row, profile, noted):
            break
        if _is_note(row, profile, noted, spaced=not grid.filled[place - 1]):
            start = len(rows) - back
    return rows[start:]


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


def _headings(grid: Grid, header: Header, keep: np.ndarray) -> dict[int, str]:
    """Lines of one cell among the rows. A row whose figures are all missing looks the same, so it takes more signs."""
    profile = header.profile
    places = np.flatnonzero(keep & (grid.filled == 1))
    if profile.width < 2 or not 0 < len(places) <= 10 * MOST_ROWS_EXAMINED:
        return {}
    above = grid.rows(range(max(header.first - 10, 0), header.first))
    sure, possible = {}, {}
    for place, row in zip(places.tolist(), grid.rows(places), strict=True):
        text = "".join(row)
        if shape_of(text) is Shape.WORD and (profile.fit(row)[1] or is_comment(row) or row in above):
            sure[place] = text
        elif profile.figures and not any(row[profile.used[0] + 1 :]) and not profile.fit(row)[0]:
            possible[place] = text
    starts = list(possible)
    if (
        starts
        and starts[0] == keep.argmax()
        and all(grid.filled[place + 1 : place + 3].max(initial=0) > 1 for place in starts)
    ):
        spaced = len(starts) > 1 and not grid.filled[np.array(starts[1:]) - 1].any()
        styled = all(text.endswith(":") or text.isupper() for text in possible.values()) and not all(
            cell.isupper() for cell in profile.columns[profile.used[0]]
        )
        subtotalled = any(matching(grid.columns[profile.used[0]].texts, r"(?i).*total.*")) and len(starts) > 1
        if spaced or styled or subtotalled or (len(starts) > 1 and _labels_recur(grid, profile, keep, starts)):
            sure |= possible
    return dict(sorted(sure.items()))


def _labels_recur(grid: Grid, profile: Profile, keep: np.ndarray, starts: list[int]) -> bool:
    """Whether the first section's labels, each there once, come again in the second."""
    ends = [*starts[1:3], len(keep)]
    first, second = (
        grid.columns[profile.used[0]].at(start + 1 + np.flatnonzero(keep[start + 1 : end][:MOST_ROWS_EXAMINED]))
        for start, end in zip(starts[:2], ends, strict=False)
    )
    return len(set(first)) == len(first) and len(set(first) & set(second)) > len(first) / 2


def _sections(grid: Grid, profile: Profile, rows: np.ndarray, headings: dict[int, str]) -> Cells | None:
    starts = [place for place, text in headings.items() if not FOOTNOTE.match(text)]
    if len({headings[place] for place in starts}) < 2 or not len(rows) or starts[0] > rows[0]:
        return None
    keep = np.zeros(len(grid.filled), bool)
    keep[rows] = True
    (heading,) = grid.rows(starts[:1])
    indented = not grid.columns[heading.index(headings[starts[0]])].filled()[rows].any()
    if not (indented or _labels_recur(grid, profile, keep, starts)):
        return None
    texts = pa.array([headings[place].rstrip(":") for place in starts])
    return cells_of(texts.take(np.searchsorted(starts, rows) - 1))
