"""The sections of a report or ledger: which each row stands in, and which rows only work on their sums."""

import re
from dataclasses import dataclass, field
from itertools import groupby, product

import numpy as np
import pyarrow as pa

from engine.files.grid import Cells, cells_of
from engine.files.layout.amounts import agreeing
from engine.files.layout.lines import Lines
from engine.files.layout.totals import PERHAPS_A_TOTAL

A_TOTAL = re.compile(PERHAPS_A_TOTAL, re.I)
A_RESULT = re.compile(
    r"(?:gross|net|operating|ordinary|pre-?tax|adjusted)\b.*|.*\b(?:profit|loss|surplus|deficit|margin|result|earnings)\b.*"
    r"|ebit?\w*|.* (?:before|after) .*|balance|difference",
    re.I,
)
A_RATIO = re.compile(r".*(?:%|\bmargin\b|\bratio\b|\bper share\b).*", re.I)
MOST_TERMS = 6


@dataclass(frozen=True)
class Level:
    """One depth of sections."""

    headings: Cells
    """Over each row of data."""
    home: int
    """The grid's column in which they are written."""


@dataclass
class _Section:
    line: int
    depth: int
    sums: np.ndarray
    terms: int = 0


@dataclass
class Outline:
    """Follows the lines from the top, opening a section at each heading and closing it at its total or its end."""

    lines: Lines
    headings: set[int]
    totals: set[int]
    """Gains those that turn out to sum up a section."""
    depths: np.ndarray
    derived: list[int] = field(default_factory=list)
    """Lines such as gross profit."""

    def __post_init__(self) -> None:
        self._amounts = np.nan_to_num(self.lines.amounts)
        self._open: list[_Section] = []
        self._paths: list[tuple[int, ...]] = []
        self._blocks: list[np.ndarray] = []
        """The sums of the outermost sections, and of the lines between them."""
        self._running: list[np.ndarray] = []
        """The last derived line, and the blocks since."""
        starts = sorted(self.headings)
        self._indented = all(self.depths[line + 1] > self.depths[line] for line in starts[:1])
        self._runs = _depths_by_runs(starts) if len({self.depths[line] for line in starts}) == 1 else {}
        for line in range(len(self.lines)):
            self._take(line)

    def _take(self, line: int) -> None:
        closers, is_heading = self.lines.closers, line in self.headings
        if not is_heading and self._closes(line):
            return
        depth = self.depths[line] + self._runs.get(line, 0)
        while self._open and self._open[-1].line not in closers and self._open[-1].depth >= depth:
            if not (is_heading or self._indented):
                break
            self._close()
        heads_its_own = line in closers and self._indented and self.depths[line + 1] > self.depths[line]
        if is_heading or (heads_its_own and self.lines.indents[line + 1]):
            self._open.append(_Section(line, depth, np.zeros(self._amounts.shape[1])))
        if is_heading:
            return
        if self._is_derived(line):
            self.derived.append(line)
            if not A_RATIO.fullmatch(self.lines.labels[line]):
                self._running = [self._amounts[line]]
            return
        for section in self._open:
            section.sums, section.terms = section.sums + self._amounts[line], section.terms + 1
        self._paths.append(tuple(section.line for section in self._open) or (line,))
        if not self._open:
            self._add_block(self._amounts[line])

    def _closes(self, line: int) -> bool:
        """Whether the line is a total. If so, the section that it sums up ends here."""
        closers = self.lines.closers
        closed = [section for section in self._open if closers.get(section.line) == line]
        if not closed and (line in self.totals or A_TOTAL.fullmatch(self.lines.labels[line])):
            unnamed = [section for section in self._open if section.line not in closers]
            closed = [each for each in unnamed if agreeing(self._amounts[line], each.sums, each.terms)]
            if line not in self.totals and self.lines.labelled[line].sum() > 1:
                return False
        if closed:
            self.totals.add(line)
            while self._close() is not closed[-1]:
                pass
        return line in self.totals

    def _close(self) -> _Section:
        section = self._open.pop()
        if not self._open:
            self._add_block(section.sums)
        return section

    def _add_block(self, sums: np.ndarray) -> None:
        self._blocks.append(sums)
        self._running.append(sums)

    def _is_derived(self, line: int) -> bool:
        label, stated = self.lines.labels[line], self._amounts[line]
        if self.lines.labelled[line].sum() > 1 or not (self._blocks or self._open):
            return False
        named = bool(A_RESULT.fullmatch(label) or A_TOTAL.fullmatch(label))
        if not self._open and A_RATIO.fullmatch(label) and self.derived:
            return True
        # Where neither an indent nor a total shows that a section has ended, a result may still follow it.
        may_have_ended = not self._indented and all(each.line not in self.lines.closers for each in self._open)
        if self._open and not (named and may_have_ended):
            return False
        unfinished = [section.sums for section in self._open[:1]]
        for terms in (self._running + unfinished, self._blocks + unfinished):
            if _is_made_of(stated, np.array(terms[-MOST_TERMS:]), any_of_them=named):
                while self._open:
                    self._close()
                return True
        return False

    def levels(self) -> list[Level]:
        """From the outermost. A line outside every section is a section of its own."""
        labels, levels = self.lines.labels, []
        for depth in range(max(map(len, self._paths), default=0)):
            over = [path[depth] if depth < len(path) else None for path in self._paths]
            texts = ["" if line is None else labels[line].rstrip(":") for line in over]
            home = next((int(self.lines.homes[line]) for line in over if line in self.headings), -1)
            levels.append(Level(cells_of(pa.array(texts, pa.string())), home))
        return levels


def _depths_by_runs(starts: list[int]) -> dict[int, int]:
    """Without indents, a heading right under another is within it, if the report starts that way."""
    runs = [[line for _, line in run] for _, run in groupby(enumerate(starts), lambda entry: entry[1] - entry[0])]
    deepest = len(runs[0]) - 1
    return {line: max(0, deepest - back) for run in runs for back, line in enumerate(reversed(run))}


def _is_made_of(stated: np.ndarray, terms: np.ndarray, any_of_them: bool) -> bool:
    """Whether adding and subtracting the terms gives the line. Unless its name suggests so, it takes them all."""
    if len(terms) < (1 if any_of_them else 2):
        return False
    signs = np.array(list(product((1, -1, 0) if any_of_them else (1, -1), repeat=len(terms))))
    close = np.abs(signs @ terms - stated) <= np.minimum(0.5 * len(terms), 0.001 * np.abs(stated)) + 1e-9
    return bool(stated.any() and (close.mean(axis=1) > 0.5).any())
