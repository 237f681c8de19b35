"""A table's header of one or more rows, and the names and units that it gives the columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.files.grid import Grid, Row
from engine.files.layout.header_row import describes, header_row, is_in_words
from engine.files.layout.profile import Profile, are_units, filled, is_comment, is_detail, usual_width
from engine.files.values.shapes import Shape, shape_of

CELLS_SAMPLED = 20_000
MOST_HEADER_ROWS = 4
ROWS_ABOVE = 10


@dataclass(frozen=True)
class Header:
    first: int
    """The row at which the table starts."""
    body: int
    """The row at which its data starts."""
    names: Sequence[str]
    """Empty for a table without a header."""
    units: Sequence[str]
    profile: Profile
    descriptions: Sequence[str] = ()


def sampled(grid: Grid, start: int, end: int) -> dict[int, Row]:
    """Rows by their place: those around the first that is about as full as most, and some from further on."""
    count = int(np.clip(CELLS_SAMPLED // len(grid.columns), 12, 100))
    sizes = grid.filled[start:end]
    full = start + np.flatnonzero(sizes >= 0.6 * usual_width(sizes))
    near = max(start, full[0] - ROWS_ABOVE)
    places = near + np.flatnonzero(grid.filled[near : min(end, full[0] + 2 * count)])
    chosen = np.unique(np.concatenate([places, full[:count], full[count :: max(1, len(full) // count)]]))
    return dict(zip(chosen.tolist(), grid.rows(chosen), strict=True))


def header_of(grid: Grid, start: int, end: int, stated: int | None = None) -> Header:
    """The header among these rows. `stated` is its place if the person gave it, or -1 for none."""
    rows = sampled(grid, start, end)
    profile = Profile(list(rows.values()))
    main = stated if stated is not None else header_row(rows, profile)
    if main is None or main < 0:
        first = next((place for place, row in rows.items() if profile.is_full(row)), start)
        return Header(first, first, (), (), profile)
    rows.setdefault(main, *grid.rows([main]))
    units: Row = ()
    descriptions: Row = ()
    lines, last = [rows[main]], main
    for place in [place for place in range(main + 1, main + MOST_HEADER_ROWS) if place in rows]:
        row = rows[place]
        if are_units(row) and not profile.fit(row)[0] and not units and _heads_only_figures(row, profile):
            units = row
        elif stated is None and _continues(lines[-1], row, profile):
            lines.append(row)
        elif last > main and not units and filled(row) == 1 and row[0].isidentifier() and profile.fit(row)[1]:
            # Under a header of several rows, pandas gives the first column's name a row of its own.
            lines = [(row[0], *line[1:]) for line in lines]
        elif not describes(rows[main], row, profile):
            break
        elif not descriptions and is_in_words(row):
            descriptions = row
        last = place
    first = main
    while stated is None and first - 1 in rows and _groups(rows[first - 1], _joined(lines), profile):
        first -= 1
        lines.insert(0, rows[first])
    return Header(first, last + 1, _joined(lines), units, profile, descriptions)


def _heads_only_figures(row: Row, profile: Profile) -> bool:
    """Guards a first row whose words happen to be units, such as sizes M and L."""
    words = [place for place, cell in enumerate(row) if cell and place not in profile.figures]
    recurring = any(
        profile.columns[place].count(row[place]) > 1 for place in words if shape_of(row[place]) is Shape.WORD
    )
    return any(row[place].strip("-–") for place in profile.figures) and not recurring


def _continues(upper: Row, row: Row, profile: Profile) -> bool:
    """Whether the row is a further line of names."""
    if not profile.figures or not (profile.is_labels(row) or _has_gaps(upper, profile)):
        return False
    if profile.fit(row)[0] and not (_has_gaps(upper, profile) and profile.is_numbered_labels(row)):
        return False
    fills_a_gap = any(row[place] and not upper[place] for place in profile.used[1:])
    starts_blank = not row[profile.used[0]] and sum(map(bool, profile.columns[profile.used[0]])) > len(profile.rows) / 2
    return (fills_a_gap and (starts_blank or profile.is_labels(row))) or (starts_blank and profile.is_labels(row))


def _has_gaps(row: Row, profile: Profile) -> bool:
    return not all(row[place] for place in profile.used[1:])


def _groups(upper: Row, names: Row, profile: Profile) -> bool:
    """Whether the row above is needed to tell the columns apart."""
    used = [names[place] for place in profile.used]
    titled = not any(upper[place] for place in profile.used[1:]) and bool(used[0])
    drawn = all(shape_of(cell) is Shape.EMPTY for cell in upper)
    numeric = profile.is_data(upper) and not profile.is_numbered_labels(upper)
    if titled or drawn or numeric or is_comment(upper) or is_detail(upper):
        return False
    joined = _joined([upper, names])
    lone_title = filled(upper) == 1 and len(max(upper, key=len)) > 30
    return not lone_title and profile.breadth(joined) > profile.breadth(names)


def _joined(lines: Sequence[Row]) -> list[str]:
    """One name for each column. A group's name stands over its first column only, and holds until the next."""
    names = [" ".join(cell.split()) for cell in lines[-1]]
    for line in reversed(lines[:-1]):
        group = ""
        for place, cell in enumerate(line):
            own = " ".join(cell.split())
            group = own or (group if names[place] else "")
            named_alone = bool(own) and (not names[place] or names[place] == own)
            if group and not names[place].startswith(group):
                names[place] = f"{group} {names[place]}".strip()
            # A name with nothing under it may still start a group, but one merged down both rows does not.
            group = "" if named_alone and (place == 0 or names[place] == lines[-1][place]) else group
    return names
