"""Takes the headings, totals and results out of a report's rows, and keeps what its headings say."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.files.grid import Grid
from engine.files.layout.header import Header
from engine.files.layout.headings import headings_of
from engine.files.layout.lines import MOST_LINES, Lines
from engine.files.layout.sections import Level, Outline
from engine.files.layout.subtotals import MOST_LINES_GUESSED, Subtotals, subtotals_of
from engine.files.layout.totals import total_rows
from engine.files.options import Doubt, ReadOptions
from engine.files.remarks import Remarks, counted, listed, quoted

OF_WHICH = r"(?i)\W*(?:of which|thereof|darunter)\b.*"


@dataclass(frozen=True)
class Body:
    rows: np.ndarray
    sections: Sequence[Level] = ()
    totals: Sequence[int] = ()
    """The rows of the grid that were skipped as totals."""


def body_of_report(grid: Grid, header: Header, keep: np.ndarray, options: ReadOptions, remarks: Remarks) -> Body:
    """The data among the rows to `keep`, which for a plain table is all of them."""
    if options.total_rows != "keep":
        keep[_parts_of_the_row_above(grid, header, keep, remarks)] = False
    rows = np.flatnonzero(keep)
    uneven = len(rows) <= MOST_LINES and bool(grid.indents or (grid.filled[rows] == 1).any())
    may_be_a_report = header.profile.width > 1 and (uneven or len(rows) <= MOST_LINES_GUESSED)
    lines = Lines(grid, header, rows) if may_be_a_report else None
    headings, interrupting = headings_of(grid, header, keep, lines)
    keep[headings + interrupting] = False
    totals = [] if options.total_rows == "keep" else total_rows(grid, header.profile, keep, headings)
    remarks.skipped(len(interrupting), "line", "between the rows")
    sections: Sequence[Level] = ()
    if lines and keep.any() and options.total_rows != "keep":
        if interrupting:
            lines = Lines(grid, header, np.setdiff1d(rows, interrupting))
        totals, sections = _outline(lines, header, headings, totals, keep, options, remarks)
    if not sections:
        remarks.skipped(len(headings), "heading", "between the rows")
    keep[totals] = False
    remarks.skipped(len(totals), "total row")
    return Body(np.flatnonzero(keep), sections, totals)


def _parts_of_the_row_above(grid: Grid, header: Header, keep: np.ndarray, remarks: Remarks) -> np.ndarray:
    labels = grid.columns[header.profile.used[0]]
    if len(labels.texts) > MOST_LINES_GUESSED:
        return np.zeros(0, int)
    parts = np.flatnonzero(labels.matching(OF_WHICH) & keep & (grid.filled > 1))
    parts = parts[parts > keep.argmax()]
    if len(parts):
        example = quoted(labels.at(parts[:1])[0])
        remarks.note(f"skipped {counted(len(parts), 'row')} like {example}, as part of the row above")
    return parts


def _outline(
    lines: Lines,
    header: Header,
    heading_rows: list[int],
    total_rows: list[int],
    keep: np.ndarray,
    options: ReadOptions,
    remarks: Remarks,
) -> tuple[list[int], Sequence[Level]]:
    """All the totals, and the sections. Takes results such as gross profit out of `keep`."""
    headings, totals = (set(np.searchsorted(lines.rows, each).tolist()) for each in (heading_rows, total_rows))
    totals |= {end for end, start in lines.named_totals.items() if _is_named_total(lines, start, end)}
    found = subtotals_of(lines, np.setdiff1d(np.arange(len(lines)), [*headings, *totals]))
    if not found.sure and options.total_rows is None:
        _ask_about(lines, found, header, remarks)
    totals.update(found.below)
    headings.update(found.above)
    starts_with_one = bool(headings) and (min(headings) == 0 or not headings.isdisjoint(lines.closers))
    if not (starts_with_one or found.above or (headings and lines.indents.any())):
        return lines.rows[sorted(totals)].tolist(), ()
    outline = Outline(lines, headings, totals, found.depths)
    keep[lines.rows[outline.derived]] = False
    if outline.derived:
        results = listed([quoted(lines.labels[line]) for line in outline.derived])
        remarks.note(f"skipped {results}, as worked out from the other rows")
    return lines.rows[sorted({*outline.totals, *found.above})].tolist(), outline.levels()


def _is_named_total(lines: Lines, start: int, end: int) -> bool:
    """A shop called Total Wine may follow one called Wine, but it then fills as many labels as any other row."""
    return bool(lines.lone[start] or lines.labelled[end].sum() < lines.labelled[start].sum())


def _ask_about(lines: Lines, found: Subtotals, header: Header, remarks: Remarks) -> None:
    remarks.doubt(
        Doubt(
            columns=tuple(header.names[place] for place in header.profile.figures) if header.names else (),
            question=f"Rows such as {quoted(lines.labels[found.above[0]])} stand above indented ones, but are not "
            "their sum. Are they subtotals to leave out?",
            option="total_rows",
            choices={"Leave them out": "skip", "Count them": "keep"},
        )
    )
