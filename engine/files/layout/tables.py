"""Where one table ends and the next begins, in a file or sheet that stacks several."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from engine.files.grid import Grid
from engine.files.layout.header import Header, header_of
from engine.files.layout.lines import with_steps_as_indents
from engine.files.layout.profile import Profile, are_units, filled, is_detail
from engine.files.layout.side_by_side import side_by_side
from engine.files.values.shapes import Shape, shape_of

# With more gaps than this, they are spacing.
MOST_GAPS = 200
ROWS_COMPARED = 12
LONGEST_PREAMBLE = 20
LONGEST_TITLE = 40


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    header: Header
    rows: int
    """About how many rows of data it has."""


@dataclass(frozen=True)
class Found:
    """One of a sheet's tables, with the rows from `start` to `end` that belong to no other."""

    grid: Grid
    span: Span
    start: int
    end: int

    @property
    def title(self) -> str:
        """The nearest line of one short cell above its header."""
        first = self.span.header.first
        above = self.grid.rows(range(max(self.span.start, first - ROWS_COMPARED), first))
        lines = ("".join(row).rstrip(":") for row in reversed(above) if filled(row) == 1)
        return next((line for line in lines if len(line) <= LONGEST_TITLE and line[:1].isalnum()), "")


def tables_in(sheet: Grid) -> tuple[list[Found], int]:
    """The tables from top to bottom and left to right, and the place of the main one."""
    found: list[Found] = []
    first = 0
    for grid in map(with_steps_as_indents, side_by_side(sheet)):
        spans = spans_of(grid)
        main = spans[_main_span(spans)]
        offered = [span for span in spans if span is main or (span.header.names and span.rows > 1)]
        if not found:
            first = next(place for place, span in enumerate(offered) if span is main)
        starts = [0, *(span.end for span in offered[:-1])]
        ends = [*(span.start for span in offered[1:]), len(grid.filled)]
        found += [Found(grid, *each) for each in zip(offered, starts, ends, strict=True)]
    return found, first


def spans_of(grid: Grid, start: int = 0) -> list[Span]:
    """The tables from row `start` on. Lines that are too few to be a table stay with the one that follows them."""
    wide = grid.filled > 1
    wide[:start] = False
    edges = np.flatnonzero(np.diff(wide, prepend=False, append=False)).tolist()
    blocks = list(zip(edges[::2], edges[1::2], strict=True))
    cuts = [start]
    for (_, above), (first, end) in pairwise(blocks if len(blocks) <= MOST_GAPS else []):
        earlier = cuts[-1] + np.flatnonzero(wide[cuts[-1] : above])
        if len(earlier) >= 2 and _starts_a_table(grid, earlier, above, first, end):
            blanks = np.flatnonzero(grid.filled[above:first] == 0)
            # Lines that touch the table above are its notes; the rest are the next one's titles.
            cuts.append(above + int(blanks[0]) if len(blanks) else above)
    spans = []
    for first, end in pairwise([*cuts, len(wide)]):
        header = header_of(grid, first, end)
        spans.append(Span(first, end, header, int(np.count_nonzero(grid.filled[header.body : end]))))
    return spans


def _starts_a_table(grid: Grid, earlier: np.ndarray, above: int, first: int, end: int) -> bool:
    """Whether the block of rows from `first` has a header of its own. Cutting a table short loses rows, so it must."""
    gap = grid.rows(range(max(above, first - ROWS_COMPARED), first))
    titles, spaced = [row for row in gap if filled(row)], any(not filled(row) for row in gap)
    following = first + np.flatnonzero(grid.filled[first : first + 4 * ROWS_COMPARED] > 1)[:ROWS_COMPARED]
    rows = grid.rows(following if end - first < 3 else following[following < end])
    if len(rows) < 2 or are_units(rows[0]):
        return False
    head = grid.rows(earlier[:ROWS_COMPARED])
    before, own = Profile(grid.rows(earlier[-4 * ROWS_COMPARED :])), Profile(rows)
    if rows[0] == head[0]:
        # A page break repeats the header, with the same title or none; another title is another table.
        opening = grid.rows(range(max(earlier[0] - ROWS_COMPARED, 0), earlier[0]))
        retitled = any(title not in opening and "page" not in "".join(title).lower() for title in titles)
        return retitled and (own.is_labels(rows[0]) or own.is_numbered_labels(rows[0]))
    if any(cell in before.columns[place] for place, cell in enumerate(rows[0]) if shape_of(cell) is Shape.WORD):
        return False
    reshaped = own.used != before.used and (own.width != before.width or own.used[0] != before.used[0])
    if not own.figures:
        wider = filled(rows[0]) > len(before.used)
        return spaced and (wider or (reshaped and before.is_labels(rows[0])))
    if any(own.is_labels(row) and not own.fit(row)[0] and filled(row) >= own.width - 1 for row in rows[:2]):
        return (spaced or len(own.figures) > 1) and (reshaped or not before.is_data(rows[0]))
    return spaced and filled(rows[0]) > 2 and own.is_numbered_labels(rows[0]) and (reshaped or bool(titles))


def _main_span(spans: list[Span]) -> int:
    """The first table that is more than a few details above the real one."""
    for place, span in enumerate(spans):
        if span.rows and not any(_is_preamble(span, later) for later in spans[place + 1 :]):
            return place
    return 0


def _are_names_and_values(profile: Profile) -> bool:
    names = profile.columns[profile.used[0]]
    return profile.width <= 2 and profile.used[0] not in profile.figures and len(set(names)) == len(names)


def _is_preamble(span: Span, later: Span) -> bool:
    own, other = span.header.profile, later.header.profile
    if own.width < other.width and later.rows > span.rows and (not span.header.names or _are_names_and_values(own)):
        return True
    if span.rows > LONGEST_PREAMBLE or not (other.figures or (other.width > own.width and later.rows > span.rows)):
        return False
    # Details are pairs of a name and a value, and the values are of all sorts.
    mixed = not own.figures or any(own.fit(row)[1] or is_detail(row) for row in own.rows)
    gapped = own.used != list(range(own.used[0], own.used[-1] + 1))
    if own.width <= 2 and (mixed or gapped or not span.header.names or span.rows <= 1):
        return True
    narrower = own.width <= 3 and own.width < other.width
    return (narrower and later.rows > 2 * span.rows) or (
        later.rows > 3 * span.rows and span.rows <= (5 if mixed else 2)
    )
