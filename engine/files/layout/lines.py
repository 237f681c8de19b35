"""The rows of a table seen as the lines of a report: each with a label, a depth and perhaps some figures."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from engine.files.grid import Grid, cells_of, sample_of
from engine.files.layout.amounts import amounts_in
from engine.files.layout.header import Header
from engine.files.layout.totals import TOTAL
from engine.files.values.shapes import Shape, shapes_of

TOTAL_OF = re.compile(
    rf"(?:{TOTAL})(?: for| of|:| [-–])? (.+)|(.+?):?(?: [-–])? (?:{TOTAL}|sum|result|ergebnis):?", re.I
)
ONE_COLUMN = 1000
"""How much deeper a label is for standing a column further right."""
MOST_STEPS = 8
MOST_LINES = 300_000


class Lines:
    """Lines are counted from 0, and `rows` has each one's row in the grid."""

    def __init__(self, grid: Grid, header: Header, rows: np.ndarray) -> None:
        self.grid, self.rows = grid, rows
        self._used = [place for place, cells in enumerate(grid.columns) if cells.filled()[rows].any()]
        numbers = [place for place in self._used[1:] if header.profile.figures.get(place) is Shape.NUMBER]
        self.number_columns = numbers
        self.label_columns = [place for place in self._used if not numbers or place < numbers[0]][:MOST_STEPS]
        """Those to the left of the figures."""
        self.labelled = np.array([grid.columns[place].filled()[rows] for place in self.label_columns]).T
        self.homes = np.array(self.label_columns)[self.labelled.argmax(axis=1)]
        """The column of each line's first label."""
        self.indents = np.array([grid.indents.get(row, 0) for row in rows.tolist()])
        self.lone = (grid.filled[rows] == 1) & self.labelled.any(axis=1)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def labels(self) -> list[str]:
        labels = np.empty(len(self), object)
        for place in self.label_columns:
            labels[self.homes == place] = self.grid.columns[place].at(self.rows[self.homes == place])
        return labels.tolist()

    @cached_property
    def amounts(self) -> np.ndarray:
        return amounts_in(self.grid, self.number_columns, self.rows)

    @cached_property
    def closers(self) -> dict[int, int]:
        """For each line that a later one is the total of by name, as "Total for Rent" is of "Rent": that later line."""
        return {start: end for end, start in self.named_totals.items()}

    @cached_property
    def named_totals(self) -> dict[int, int]:
        """The other way round: for each such total, the line that has the label which it names."""
        totals = {}
        for place in self.label_columns:
            cells = self.grid.columns[place]
            opened: dict[str, list[int]] = defaultdict(list)
            if not cells.matching(f"(?i){TOTAL_OF.pattern}").any():
                continue
            for line, label in enumerate(cells.at(self.rows)):
                named = TOTAL_OF.fullmatch(label)
                if named and not self.lone[line] and (starts := opened[_plain(named[1] or named[2])]):
                    totals[line] = starts.pop()
                elif label:
                    opened[_plain(label)].append(line)
        return totals


def _plain(label: str) -> str:
    return label.casefold().rstrip(": ")


def with_steps_as_indents(grid: Grid) -> Grid:
    """Some reports indent a label by moving it a column to the right. This gathers such labels in one column."""
    if grid.names is not None or len(grid.lengths) > MOST_LINES:
        return grid
    steps, taken = {}, np.zeros(len(grid.lengths), bool)
    for place, cells in enumerate(grid.columns[:MOST_STEPS]):
        filled = cells.filled()
        shapes = shapes_of(sample_of(cells.texts))
        if (taken & filled).any() or shapes[Shape.NUMBER] + shapes[Shape.DATE] > shapes[Shape.WORD] / 4:
            break
        if filled.any():
            steps[place], taken = filled, taken | filled
    # One more column may hold only titles, or the headings of a ledger, which need no gathering.
    beside_figures = [place for place, filled in steps.items() if (filled & (grid.filled > 1)).any()]
    if len(beside_figures) < 2 and len(steps) < 3:
        return grid
    labels, indents = np.full(len(taken), "", object), dict(grid.indents)
    columns, blank = list(grid.columns), cells_of(pa.repeat("", len(taken)))
    for place, filled in steps.items():
        rows = np.flatnonzero(filled)
        labels[rows], columns[place] = columns[place].at(rows), blank
        indents |= {row: indents.get(row, 0) + place * ONE_COLUMN // MOST_STEPS for row in rows.tolist()}
    columns[min(steps)] = cells_of(pa.array(labels, pa.string()))
    return replace(grid, columns=columns, indents=indents)
