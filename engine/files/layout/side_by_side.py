"""Tables that stand next to each other, told from one table with a blank column for looks."""

from dataclasses import replace

import numpy as np

from engine.files.grid import Grid
from engine.files.layout.header import Header, header_of
from engine.files.values.shapes import Shape


def side_by_side(grid: Grid) -> list[Grid]:
    """A grid for each run of columns that is a table of its own, from the left."""
    if grid.names is not None or len(grid.columns) < 5:
        return [grid]
    used = [bool(cells.filled().any()) for cells in grid.columns]
    edges = np.flatnonzero(np.diff(used, prepend=False, append=False)).tolist()
    blocks = list(zip(edges[::2], edges[1::2], strict=True))
    cuts = [0]
    for (start, end), (_, before) in zip(blocks[1:], blocks, strict=False):
        left, right = _columns(grid, cuts[-1], before), _columns(grid, start, end)
        if end - start > 1 and sum(used[cuts[-1] : before]) > 1 and _are_apart(left, right):
            cuts.append(start)
    if len(cuts) == 1:
        return [grid]
    return [_columns(grid, start, end) for start, end in zip(cuts, [*cuts[1:], len(used)], strict=True)]


def _columns(grid: Grid, start: int, end: int) -> Grid:
    return replace(
        grid,
        columns=grid.columns[start:end],
        lengths=np.clip(grid.lengths - start, 0, end - start),
        formats={place - start: shown for place, shown in grid.formats.items()},
        indents={} if start else grid.indents,
    )


def _are_apart(left: Grid, right: Grid) -> bool:
    ours, theirs = (header_of(grid, 0, len(grid.filled)) for grid in (left, right))
    rows, other_rows = _rows(left, ours), _rows(right, theirs)
    if not ours.names or not theirs.names or not len(rows) or not len(other_rows):
        return False
    # Further columns of one table may have gaps, but then not only at the end.
    unbroken = np.mean(np.diff(other_rows, prepend=theirs.body - 1) == 1) > 0.8
    if unbroken and (ours.body != theirs.body or len(rows) != len(other_rows)):
        return _is_labelled(theirs) or len(other_rows) > len(rows) or ours.body != theirs.body
    if not unbroken or not _is_labelled(theirs):
        return False
    first = theirs.profile.used[0]
    titled = bool(right.filled[: theirs.first].any())
    keyed = len(set(theirs.profile.columns[first])) == len(theirs.profile.rows)
    return (
        titled or theirs.names[first] in ours.names or (keyed and bool(ours.profile.figures and theirs.profile.figures))
    )


def _rows(grid: Grid, header: Header) -> np.ndarray:
    return header.body + np.flatnonzero(grid.filled[header.body :] > 1)


def _is_labelled(header: Header) -> bool:
    """Whether its first column names its rows, as a table's does and a run of further figures' does not."""
    first = header.profile.used[0]
    numbered = header.names[first].casefold() in ("year", "month", "week", "id", "no", "#")
    return numbered or header.profile.figures.get(first) is not Shape.NUMBER
