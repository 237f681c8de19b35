"""Grids as code blocks, since Discord has no tables."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells, set_cell_size

from bot.channels.discord.text import width
from bot.channels.splitting import batches, is_figures
from engine.core.report import Grid

_LINE, _CELL, _GAP = 64, 28, "  "
"""A longer line wraps in a thread's side panel, which breaks the columns."""
_BLOCK, _HEADER_LINES = 1_900, 4


def tables(grid: Grid) -> Iterator[str]:
    """The grid in as many blocks as it takes, each with the header and the first column."""
    first, *others = [[*map(_literal, each)] for each in zip_longest(grid.header, *grid.rows, fillvalue="")] or [[""]]
    room = _LINE - _width(first)
    for run in batches((_width(each) + len(_GAP) for each in others), count=_LINE, size=room) or [slice(0)]:
        yield from _stacked([first, *others[run]])


def _literal(cell: str) -> str:
    """Nothing is markup in a code block but the backticks that would end it."""
    return re.sub(r"[\s\x00-\x1f]+", " ", cell).replace("`", "\N{MODIFIER LETTER GRAVE ACCENT}")


def _width(column: Sequence[str]) -> int:
    return max(1, min(_CELL, max(map(cell_len, column))))


def _stacked(columns: Sequence[Sequence[str]]) -> Iterator[str]:
    widths, right = [*map(_width, columns)], [is_figures(each[1:]) for each in columns]

    def drawn(row: Sequence[str]) -> Iterator[str]:
        for line in zip_longest(
            *(chop_cells(cell, size) or [""] for cell, size in zip(row, widths, strict=True)), fillvalue=""
        ):
            cells = zip(line, widths, right, strict=True)
            yield _GAP.join(
                " " * (size - cell_len(text)) + text if figure else set_cell_size(text, size)
                for text, size, figure in cells
            ).rstrip()

    header, *rows = zip(*columns, strict=True)
    top = [*[*drawn(header)][:_HEADER_LINES], _GAP.join("-" * size for size in widths)]
    body = [line for row in rows for line in drawn(row)]
    room = _BLOCK - width("\n".join(top))
    for run in batches((width(line) + 1 for line in body), count=_BLOCK, size=room) or [slice(0)]:
        yield "\n".join(["```", *top, *body[run], "```"])
