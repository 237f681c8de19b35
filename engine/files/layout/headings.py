"""Lines of one cell among the rows. A row whose figures are all missing looks the same, so it takes more signs."""

import re

import numpy as np

from engine.files.grid import Grid, matching
from engine.files.layout.header import Header
from engine.files.layout.lines import Lines
from engine.files.layout.profile import Profile, is_comment
from engine.files.values.shapes import Shape, shape_of

MOST_HEADINGS = 30_000
MOST_ROWS_COMPARED = 300
PAGE = re.compile(r"page \d|.*\(continued\)", re.I)
STATEMENT_PART = re.compile(r"(?:\w+ )*(?:income|revenues?|expenses|expenditure|costs|assets|liabilities|equity)", re.I)


def headings_of(grid: Grid, header: Header, keep: np.ndarray, lines: Lines | None) -> tuple[list[int], list[int]]:
    """The rows that head a section, and those that only interrupt, such as comments and a title on each page."""
    profile = header.profile
    places = np.flatnonzero(keep & (grid.filled == 1))
    if profile.width < 2 or not 0 < len(places) <= MOST_HEADINGS:
        return [], []
    above = grid.rows(range(max(header.first - 10, 0), header.first))
    outlined = _outlined(lines) if lines else set()
    sure, possible, interrupting = [], {}, []
    for place, row in zip(places.tolist(), grid.rows(places), strict=True):
        text = "".join(row)
        is_word = shape_of(text) is Shape.WORD
        if is_word and place not in outlined and (is_comment(row) or row in above or PAGE.match(text)):
            interrupting.append(place)
        elif place in outlined or (is_word and profile.fit(row)[1]):
            sure.append(place)
        elif profile.figures and not any(row[profile.used[0] + 1 :]) and not profile.fit(row)[0]:
            possible[place] = text
    if possible and min([*sure, *possible]) == keep.argmax() and _are_headings(grid, profile, keep, possible, sure):
        sure = sorted([*sure, *possible])
    return sure, interrupting


def _outlined(lines: Lines) -> set[int]:
    """The rows of one cell that have a total of their name, or that the next line is indented under."""
    deeper = (lines.homes[1:] > lines.homes[:-1]) | (lines.indents[1:] > lines.indents[:-1])
    headed = np.append(deeper & lines.lone[:-1], False)
    # Stray spaces and gaps can put one row further right than the last, but not from the top.
    found = np.flatnonzero(headed).tolist() if headed[:3].any() else []
    return set(lines.rows[[*found, *(line for line in lines.closers if lines.lone[line])]].tolist())


def _are_headings(grid: Grid, profile: Profile, keep: np.ndarray, texts: dict[int, str], sure: list[int]) -> bool:
    starts, first = list(texts), profile.used[0]
    if not all(grid.filled[place + 1 : place + 4].max(initial=0) > 1 for place in starts):
        return False
    styled = all(text.endswith(":") or text.isupper() for text in texts.values())
    if styled and not all(cell.isupper() for cell in profile.columns[first]):
        return True
    if sure:
        return not any(grid.filled[place + 1] == 0 for place in starts) and not _are_indented(grid, sure)
    if len(starts) < 2:
        return False
    spaced = not grid.filled[np.array(starts[1:]) - 1].any()
    subtotalled = matching(grid.columns[first].texts, r"(?i).*total.*").any()
    # Real gaps do not spare every other row, and then take all of several cells at once.
    sizes = grid.filled[keep]
    runs = np.diff(np.flatnonzero(sizes == 1), append=len(sizes))
    alone = profile.width > 2 and ((sizes == 1) | (sizes == profile.width)).all() and runs.min() > 2
    of_a_statement = sum(bool(STATEMENT_PART.fullmatch(text)) for text in texts.values()) > 1
    return bool(spaced or subtotalled or alone or of_a_statement or _labels_recur(grid, profile, keep, starts))


def _are_indented(grid: Grid, headings: list[int]) -> bool:
    """If the headings show by their indents, a line of one cell with nothing under it is a row without figures."""
    return any(grid.indents.get(place + 1, 0) > grid.indents.get(place, 0) for place in headings)


def _labels_recur(grid: Grid, profile: Profile, keep: np.ndarray, starts: list[int]) -> bool:
    """Whether the first section's labels, each there once, come again in the second."""
    ends = [*starts[1:3], len(keep)]
    first, second = (
        grid.columns[profile.used[0]].at(start + 1 + np.flatnonzero(keep[start + 1 : end][:MOST_ROWS_COMPARED]))
        for start, end in zip(starts[:2], ends, strict=False)
    )
    return len(set(first)) == len(first) and len(set(first) & set(second)) > len(first) / 2
