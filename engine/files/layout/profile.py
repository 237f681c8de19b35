"""What a table's rows are like, so that a header or a note can be told from them."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from engine.files.grid import Row
from engine.files.values.numbers import CURRENCY, MEASURES
from engine.files.values.shapes import Shape, shape_of

UNIT = re.compile(
    rf"[(\[].*[)\]]|(?:in )?{CURRENCY}? ?(?:{MEASURES}|'?000s?|bn|(?i:thousands?|millions?|billions?|percent|per cent"
    r"|number|count|tonnes|persons|deg ?[cf]?|degrees?|ppm|ppb|[hk]?pa|bar|psi|rpm|v|a|k|n|[ymdh:/ -]{5,}))?"
    r"|[^\W\d]{1,4}[²³23]?/[^\W\d]{1,4}[²³23]?|[-–]|.m[²³]|µ\w"
)
DETAILS = {
    "title",
    "report",
    "report name",
    "generated",
    "exported",
    "created",
    "printed",
    "updated",
    "filter",
    "units",
}


def filled(row: Row) -> int:
    return len(row) - row.count("")


def usual_width(sizes: np.ndarray) -> int:
    """How many cells a row usually fills. Weighed by cells, so that many short notes do not outvote a few rows."""
    rows = np.bincount(sizes)
    rows[-1] -= rows[1:].sum() > 1  # The fullest row may be the header.
    cells = np.cumsum(rows * np.arange(len(rows)))
    return int(np.searchsorted(cells, cells[-1] / 2, side="right"))


def is_comment(row: Row) -> bool:
    return bool(re.match(r"#+ |##|#[^\W\d]|//|% |@(?i:relation|attribute|data)|sep=", row[0]))


def is_detail(row: Row) -> bool:
    """Whether the row is a name and a value that describe the export, such as: Report, Monthly sales."""
    cells = [cell for cell in row if cell]
    return len(cells) == 2 and (cells[0].endswith(":") or cells[0].lower() in DETAILS)


def are_units(row: Row) -> bool:
    cells = [cell for cell in row if cell]
    units = [cell for cell in cells if UNIT.fullmatch(cell)]
    return len(units) >= 0.6 * len(cells) and any(map(str.strip, units, "-" * len(units)))


class Profile:
    """Drawn from a sample of rows that may still include the header and notes."""

    def __init__(self, rows: Sequence[Row]) -> None:
        content = [row for row in rows if not is_comment(row)]
        content = content if len(content) > 1 else list(rows)
        self.width = usual_width(np.array([filled(row) for row in content]))
        full = [row for row in content if filled(row) >= 0.6 * self.width]
        self.rows = full[1:] or full
        self.columns = list(zip(*self.rows, strict=True))
        self.figures = {place: shape for place, cells in enumerate(self.columns) if (shape := _figure_shape(cells))}

    @cached_property
    def used(self) -> list[int]:
        return [place for place, cells in enumerate(self.columns) if any(cells)]

    def fit(self, row: Row) -> tuple[int, int]:
        """Of the row's cells in columns of numbers or dates: how many are such, and how many are something else."""
        shapes = [(shape_of(row[place]), shape) for place, shape in self.figures.items()]
        agreeing = sum(found is usual for found, usual in shapes)
        return agreeing, sum(found is not Shape.EMPTY for found, _ in shapes) - agreeing

    def breadth(self, row: Row) -> int:
        """How many of the table's columns the row could tell apart."""
        return len({row[place] for place in self.used} - {""})

    def is_full(self, row: Row) -> bool:
        return filled(row) > self.width / 2 and not is_comment(row)

    def is_data(self, row: Row) -> bool:
        agreeing, clashing = self.fit(row)
        return agreeing > clashing

    def is_labels(self, row: Row) -> bool:
        """Whether the row has words where the others have figures, and not the words that they have now and then."""
        agreeing, clashing = self.fit(row)
        words = [place for place in self.figures if shape_of(row[place]) is Shape.WORD]
        strays = sum(self.columns[place].count(row[place]) > self.rows.count(row) for place in words)
        return clashing - strays >= max(agreeing, 1)

    def is_numbered_labels(self, row: Row, steps_too: bool = True) -> bool:
        """Whether the row's numbers are years or steps that head columns, as those of the other rows are not."""
        others = [other for other in self.rows if other != row]
        for test in (_are_years, _are_steps) if steps_too and len(others) > 1 else (_are_years,):
            if test(self._numbers(row)) and sum(test(self._numbers(other)) for other in others) <= 0.1 * len(others):
                return bool(others)
        return False

    def _numbers(self, row: Row) -> list[float]:
        cells = (row[place] for place in self.figures if shape_of(row[place]) is Shape.NUMBER)
        return [float(digits[0]) for cell in cells if (digits := re.search(r"[0-9]+(?:\.[0-9]+)?", cell))]


def _figure_shape(cells: Sequence[str]) -> Shape | None:
    shapes = Counter(map(shape_of, cells))
    commoner = Shape.DATE if shapes[Shape.DATE] > shapes[Shape.NUMBER] else Shape.NUMBER
    return commoner if shapes[commoner] >= max(shapes[Shape.WORD], 1) else None


def _are_years(numbers: Sequence[float]) -> bool:
    years = bool(numbers) and all(1800 <= number <= 2100 and number.is_integer() for number in numbers)
    ordered = list(dict.fromkeys(numbers))
    steps = {after - before for before, after in pairwise(ordered)}
    if len(ordered) < 3:
        # A lone 2000 is as likely an amount.
        earliest = 1950 if steps else 2001
        return years and earliest <= min(ordered) <= max(ordered) <= 2050 and all(abs(step) <= 10 for step in steps)
    return years and (min(steps) > 0 or max(steps) < 0)


def _are_steps(numbers: Sequence[float]) -> bool:
    steps = {round(after - before, 6) for before, after in pairwise(numbers)}
    return len(numbers) >= 3 and min(steps) > 0 and (len(steps) == 1 or len(numbers) >= 6)
