"""Which row has a table's names."""

import re

from engine.files.grid import Row
from engine.files.layout.profile import Profile, are_units, filled, is_comment, is_detail
from engine.files.values.shapes import Shape, shape_of

TYPE_WORDS = {"int", "integer", "float", "double", "number", "numeric", "date", "datetime", "continuous", "discrete"}
CORNER_WORDS = {"name", "item", "country", "region", "state", "city", "category", "product", "label", "type", "group"}
NUMBERED_NAME = re.compile(r"[A-Za-z]{1,3}\d+\w*")


def header_row(rows: dict[int, Row], profile: Profile) -> int | None:
    if not profile.figures:
        return _header_over_words(rows, profile)
    labels = _labels_above_the_data(rows, profile)
    uncommented = {place: row for place, row in labels.items() if not is_comment(row)}
    if any(profile.is_full(row) for row in uncommented.values()):
        labels = uncommented
    else:
        labels = {place: row for place, row in labels.items() if place in uncommented or filled(row) >= profile.width}
    widest = max((profile.breadth(row) for row in labels.values()), default=0)
    tied = [place for place, row in labels.items() if profile.breadth(row) == widest]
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
        named, full = (size > 0.7 * len(profile.used) for size in (profile.breadth(upper), filled(upper)))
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
    return sure if any(profile.is_full(row) for row in sure.values()) else dict(sorted((sure | possible).items()))


def _is_lone_name(row: Row, profile: Profile) -> bool:
    """Whether a row's one cell names the only column, or the second of two."""
    return len(profile.used) <= 2 and bool(row[profile.used[-1]])


def _odd_first_row(rows: dict[int, Row], profile: Profile) -> int | None:
    """The first row, if it is mostly numbers but has a word or a corner that no other row has."""
    place, row = next(((place, row) for place, row in rows.items() if profile.is_full(row)), (None, ()))
    if place is None:
        return None
    corner = profile.used[0]
    blank_corner = not row[corner] and all(profile.columns[corner]) and filled(row) == len(profile.used) - 1
    words = [column for column in profile.figures if shape_of(row[column]) is Shape.WORD]
    named_corner = row[corner].lower() in CORNER_WORDS and row[corner] not in profile.columns[corner]
    strange = any(row[column] not in profile.columns[column] for column in words)
    return place if blank_corner or named_corner or strange else None


def _belongs_under(upper: Row, lower: Row, profile: Profile, distance: int) -> bool:
    """Whether, of two equally wide rows of words, the upper has the names."""
    if are_units(lower) or describes(upper, lower, profile) or not profile.is_labels(lower):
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


def describes(names: Row, row: Row, profile: Profile) -> bool:
    """Whether the row only explains the names, as the second and third rows of a survey's export do."""
    if _numbers_the_columns(row, profile) or _asks_questions(names, row, profile) or _is_for_programs(row):
        return True
    if len(profile.figures) < 2 or not profile.is_labels(row) or profile.fit(row) != (0, len(profile.figures)):
        return False
    if (
        profile.figures.get(profile.used[0]) is Shape.DATE
        and not is_detail(names)
        and profile.breadth(row) < filled(row)
    ):
        return True
    explained = [row[place] for place in profile.figures]
    longer = sum(map(len, explained)) > sum(len(names[place]) for place in profile.figures)
    coded = sum(" " in name for name in names) <= len(names) / 4
    return (longer and coded and len(set(explained)) == len(explained)) or set(explained) <= TYPE_WORDS


def is_in_words(row: Row) -> bool:
    """Whether a row that describes the columns is meant for people."""
    cells = [cell for cell in row if cell]
    worded = any(shape_of(cell) is Shape.WORD for cell in cells) and not _is_for_programs(row)
    return worded and not {cell.lower() for cell in cells} <= TYPE_WORDS | {"string", "text", "nominal"}


def _is_for_programs(row: Row) -> bool:
    """Whether each cell is a record that gives its column an id."""
    return any(row) and all(re.match(r'\{"\w*id":', cell, re.I) for cell in row if cell) and filled(row) > 1


def _asks_questions(names: Row, row: Row, profile: Profile) -> bool:
    """Whether the row has questions where the other rows have answers, under names that are only codes."""
    others = [other for other in profile.rows if other != row and not _is_for_programs(other)]
    if not others or profile.fit(row)[0] or sum(" " in name for name in names) > len(names) / 4:
        return False
    questions = 0
    for place, cell in enumerate(row):
        asks = ("?" in cell and " " in cell) or (NUMBERED_NAME.fullmatch(names[place]) and cell.count(" ") > 2)
        if asks and not any("?" in other[place] or len(other[place]) > 0.8 * len(cell) for other in others):
            questions += 1
    return questions >= (1 if profile.fit(row)[1] else 2)


def _numbers_the_columns(row: Row, profile: Profile) -> bool:
    """Whether the row is 1, 2, 3 or (1), (2), (3), which official tables put under their names."""
    cells = [cell for cell in row if cell]
    counting = len(cells) > 2 and [cell.strip("()") for cell in cells] == [str(n) for n in range(1, len(cells) + 1)]
    over_words = any(row[place] for place in profile.used if place not in profile.figures)
    return counting and (over_words or cells[0].startswith("("))
