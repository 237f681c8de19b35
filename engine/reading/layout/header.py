"""Which rows are a table's header, and the names that they give its columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.reading.grid import Grid, Row
from engine.reading.layout.profile import Profile, are_units, filled, is_comment, is_detail, usual_width
from engine.reading.values.shapes import Shape, shape_of

CELLS_SAMPLED = 20_000
MOST_HEADER_ROWS = 4
ROWS_ABOVE = 10
TYPE_WORDS = {"int", "integer", "float", "double", "number", "numeric", "date", "datetime", "continuous", "discrete"}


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
    main = stated if stated is not None else _main_row(rows, profile)
    if main is None or main < 0:
        first = next((place for place, row in rows.items() if _is_full(row, profile)), start)
        return Header(first, first, (), (), profile)
    rows.setdefault(main, *grid.rows([main]))
    units: Row = ()
    lines, last = [rows[main]], main
    for place in [place for place in range(main + 1, main + MOST_HEADER_ROWS) if place in rows]:
        row = rows[place]
        if are_units(row) and not profile.fit(row)[0] and not units and _heads_only_figures(row, profile):
            units = row
        elif stated is None and _continues(lines[-1], row, profile):
            lines.append(row)
        elif not _describes(rows[main], row, profile):
            break
        last = place
    first = main
    while stated is None and first - 1 in rows and _groups(rows[first - 1], _joined(lines), profile):
        first -= 1
        lines.insert(0, rows[first])
    return Header(first, last + 1, _joined(lines), units, profile)


def _is_full(row: Row, profile: Profile) -> bool:
    return filled(row) > profile.width / 2 and not is_comment(row)


def _main_row(rows: dict[int, Row], profile: Profile) -> int | None:
    if not profile.figures:
        return _header_over_words(rows, profile)
    labels = _labels_above_the_data(rows, profile)
    uncommented = {place: row for place, row in labels.items() if not is_comment(row)}
    if any(_is_full(row, profile) for row in uncommented.values()):
        labels = uncommented
    widest = max((_breadth(row, profile) for row in labels.values()), default=0)
    tied = [place for place, row in labels.items() if _breadth(row, profile) == widest]
    if not tied or max(filled(rows[place]) for place in tied) < 0.4 * profile.width:
        return _odd_first_row(rows, profile)
    main = tied.pop()
    for upper in reversed(tied):
        if main - upper <= 2 and _belongs_under(rows[upper], rows[main], profile, main - upper):
            main = upper
    return main


def _labels_above_the_data(rows: dict[int, Row], profile: Profile) -> dict[int, Row]:
    """The rows that could be the header: those of words over the figures if there are any, else those of words."""
    sure: dict[int, Row] = {}
    possible: dict[int, Row] = {}
    upper: Row = [""] * len(profile.columns)
    for place, row in rows.items():
        agreeing, clashing = profile.fit(row)
        # Under a row of names, years are data.
        named, full = (size > 0.7 * len(profile.used) for size in (_breadth(upper, profile), filled(upper)))
        if not named and filled(row) > 1 and profile.is_numbered_labels(row, steps_too=not full):
            sure[place] = row
        elif agreeing and filled(row) >= profile.width and not is_comment(row):
            if agreeing > clashing or named:
                break
            if profile.is_labels(row):
                possible[place] = row
        elif not agreeing and (filled(row) > 1 or _is_lone_name(row, profile)):
            (sure if clashing else possible)[place] = row
        if place in sure and not is_comment(row):
            upper = row
    return sure if any(_is_full(row, profile) for row in sure.values()) else dict(sorted((sure | possible).items()))


def _breadth(row: Row, profile: Profile) -> int:
    return len({row[place] for place in profile.used} - {""})


def _is_lone_name(row: Row, profile: Profile) -> bool:
    """Whether a row's one cell names the only column, or the second of two."""
    return len(profile.used) <= 2 and bool(row[profile.used[-1]])


def _odd_first_row(rows: dict[int, Row], profile: Profile) -> int | None:
    """The first row, if it is mostly numbers but has a word or a blank corner that no other row has."""
    place, row = next(((place, row) for place, row in rows.items() if _is_full(row, profile)), (None, ()))
    if place is None:
        return None
    corner = profile.used[0]
    blank_corner = not row[corner] and all(profile.columns[corner]) and filled(row) == len(profile.used) - 1
    words = [column for column in profile.figures if shape_of(row[column]) is Shape.WORD]
    return place if blank_corner or any(row[column] not in profile.columns[column] for column in words) else None


def _belongs_under(upper: Row, lower: Row, profile: Profile, distance: int) -> bool:
    """Whether, of two equally wide rows of words, the upper has the names."""
    if are_units(lower) or _describes(upper, lower, profile) or not profile.is_labels(lower):
        return not are_units(upper)
    # With one column of figures, a word in it is as likely a first row's "absent" as a second header.
    preamble = distance > 1 or profile.width == 1 or is_detail(upper)
    return len(profile.figures) == 1 and not preamble and profile.is_labels(upper)


def _header_over_words(rows: dict[int, Row], profile: Profile) -> int | None:
    if profile.width == 1 and len(profile.used) == 1:
        titles = [place for place in list(rows)[:3] if place + 1 not in rows and " " in "".join(rows[place])]
        return next((place for place in rows if place > max(titles, default=-1)), min(rows))
    for place, row in rows.items():
        unnamed_first = filled(row) == profile.width - 1 and not row[profile.used[0]]
        if (filled(row) >= profile.width or unnamed_first) and not is_comment(row):
            others = [other for other in profile.rows if other != row]
            recurring = sum(any(other[column] == row[column] != "" for other in others) for column in profile.used)
            addressed = any(re.search(r"\w@\w+\.|://", cell) for cell in row)
            if recurring > max(1, len(profile.used) / 3) or recurring == len(profile.used) or addressed:
                return next(
                    (above for above in rows if above == place - 1 and _is_commented_header(rows[above], row)), None
                )
            return place
    return min(rows)


def _is_commented_header(row: Row, below: Row) -> bool:
    return is_comment(row) and filled(row) >= filled(below)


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


def _describes(names: Row, row: Row, profile: Profile) -> bool:
    """Whether the row only explains the names, as the second and third rows of a survey's export do."""
    if len(profile.figures) < 2 or not profile.is_labels(row) or profile.fit(row) != (0, len(profile.figures)):
        return False
    explained = [row[place] for place in profile.figures]
    longer = sum(map(len, explained)) > sum(len(names[place]) for place in profile.figures)
    coded = sum(" " in name for name in names) <= len(names) / 4
    return (longer and coded and len(set(explained)) == len(explained)) or set(explained) <= TYPE_WORDS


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
    return not lone_title and _breadth(joined, profile) > _breadth(names, profile)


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
