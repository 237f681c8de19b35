"""How a sheet shows its cells, which calamine does not tell: 0.063 may be 6.3%, and a label may be indented."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

BUILT_IN_FORMATS = {9: "0%", 10: "0.00%"}
CELLS_SAMPLED = 20_000


class Look(NamedTuple):
    """Of a cell with a value. Rows and columns count from 0."""

    row: int
    column: int
    shown_as: str | None
    """For a number: "%", a currency sign, the zeros that it is padded to, or empty. None for words."""
    indent: int = 0


@dataclass
class Looks:
    formats: dict[int, str] = field(default_factory=dict)
    """For each column whose numbers are nearly all shown in one special way: that way."""
    percentages: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    """In other columns, the cells shown as percentages: their columns by row."""
    indents: dict[int, int] = field(default_factory=dict)
    """By row, of its first indented cell."""


def looks_of(cells: Iterable[Look]) -> Looks:
    """Goes by the sheet's first cells, and reads on only if they have indents, or percentages among other numbers."""
    rest = iter(cells)
    first = list(islice(rest, CELLS_SAMPLED))
    seen = defaultdict(list)
    for cell in first:
        if cell.shown_as is not None:
            seen[cell.column].append(cell.shown_as)
    looks, mixed = Looks(), set()
    for column, shown in seen.items():
        # The first number may be a year that heads the column.
        commonest, count = Counter(shown[1:] or shown).most_common(1)[0]
        if "%" in shown and (commonest != "%" or count < len(shown) - 1 or len(shown) == 2):
            mixed.add(column)
        elif commonest and count >= 0.8 * (len(shown) - 1):
            looks.formats[column] = commonest
    if mixed or len({cell.indent for cell in first if cell.shown_as is None}) > 1:
        for cell in chain(first, rest):
            if cell.shown_as == "%" and cell.column in mixed:
                looks.percentages[cell.row].append(cell.column)
            if cell.indent and cell.shown_as is None:
                looks.indents.setdefault(cell.row, cell.indent)
    return looks


def shown_as(code: str) -> str:
    """What one of Excel's number formats says of a number."""
    if "%" in re.sub(r'"[^"]*"|[\\_*].', "", code):
        return "%"
    if re.fullmatch("0{3,}", code):
        return code
    sign = re.search("[$€£¥₹]", code.replace("[$", ""))
    return sign[0] if sign else ""
