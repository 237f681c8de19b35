"""Grids as Slack's table blocks."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from bot.channels.slack.text import Block, defused, paragraph, rich
from bot.channels.splitting import batches, groups, is_figures, pieces
from engine.core.report import Grid

_ROWS, _COLUMNS = 100, 20
# A header and the rows under it stay within Slack's 10,000 characters a table, with room for defusing.
_HEADER_CHARACTERS, _BODY_CHARACTERS = 2_000, 4_500

Cells = Sequence[str]


def tables(grid: Grid) -> Iterator[Block]:
    """The grid in as many tables as it takes, each with the header and the first column."""
    first, *others = list(zip_longest(grid.header, *grid.rows, fillvalue="")) or [("",)]
    for columns in groups(others, _COLUMNS - 1) or [()]:
        yield from _stacked([first, *columns])


def _stacked(columns: Sequence[Cells]) -> Iterator[Block]:
    header, *body = (line for row in zip(*columns, strict=True) for line in _continued(row))
    settings = [_setting(column[1:]) for column in columns]
    sizes = (sum(map(len, line)) for line in body)
    for run in batches(sizes, count=_ROWS - 1, size=_BODY_CHARACTERS) or [slice(0)]:
        cells = [[{"type": "raw_text", "text": defused(cell)} for cell in line] for line in body[run]]
        head = [rich(paragraph(cell, bold=True)) for cell in header]
        yield {"type": "table", "rows": [head, *cells], "column_settings": settings}


def _continued(row: Cells) -> Iterator[Cells]:
    """The row, with very long cells carried on in further rows. Slack refuses an empty cell, so that gets a space."""
    return zip_longest(*(pieces(cell, _HEADER_CHARACTERS // len(row)) or [" "] for cell in row), fillvalue=" ")


def _setting(column: Cells) -> Block:
    return {"align": "right" if is_figures(column) else "left", "is_wrapped": True}
