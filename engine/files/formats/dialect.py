"""How a text's lines are cut into cells: the way that gives the most regular table."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

import numpy as np

DELIMITERS = ",;\t|│^~\x01\x1f"
# Cuts nothing, so that a file of one column still has its quotes read.
WHOLE_LINES = "\x1e"
# In a cell, these suggest that the line was cut at the wrong places.
LEFT_UNCUT = re.compile(r"""[;\t|│]|(?<!\d),(?! )|,(?![\d ])|\S {2,}\S|^'.*'$|\\$|^[^"]*"$""")
FIGURE = re.compile(r"[-+$€£]?\d[\d.,:/e+-]*%?|[-+]?\.\d+", re.I)
GROUPED_NUMBER = re.compile(r"[-+($€£ ]*\d[\d. ]*(?:,\d+|(?:,\d{3})+(?:\.\d+)?)?[)%€ ]*")
RULE = re.compile(r"[-=+|:_ ─━═┼╪├┤┌┐└┘┬┴]*[-=_─━═]{3}[-=+|:_ ─━═┼╪├┤┌┐└┘┬┴]*|```\w*")
LINES_SAMPLED = 300

csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Delimited:
    delimiter: str
    quote: str = '"'
    escape: str | None = None

    def rows(self, lines: Sequence[str]) -> Iterator[list[str]]:
        """A row for each record. A quote that never closes spoils no more than its own line."""
        start = 0
        while start < len(lines):
            reader = self._reader((lines[place] for place in range(start, len(lines))), strict=True)
            done = 0
            try:
                for row in reader:
                    done = reader.line_num
                    yield row
                return
            except csv.Error:
                line = lines[start + done].rstrip("\n")
                yield self._loosely(line)
                start += done + 1

    def _loosely(self, line: str) -> list[str]:
        row = next(self._reader([line + "\n"]))
        return next(self._reader([line], quoting=csv.QUOTE_NONE)) if row[-1].endswith("\n") else row

    def _reader(self, lines: Any, **settings: Any) -> Any:
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=True,
            **settings,
        )


@dataclass(frozen=True)
class Spaced:
    """Cells with spaces between them: at fixed places, or wherever `gap` is found."""

    gap: str = ""
    cuts: tuple[int, ...] = ()
    delimiter = " "

    def rows(self, lines: Sequence[str]) -> Iterator[list[str]]:
        for line in lines:
            if self.gap:
                cells = re.findall(rf'"[^"]*"(?!\S)|\S(?:(?!{self.gap}).)*', line.removeprefix("# "))
                yield [cell.strip('"') for cell in cells]
            elif any(cut < len(line) and " " not in line[cut - 1 : cut + 1] for cut in self.cuts):
                words = line.removeprefix("# ").split()
                yield words if len(words) == len(self.cuts) + 1 else [line]
            else:
                yield [line[start:end] for start, end in zip((0, *self.cuts), (*self.cuts, None), strict=True)]


Dialect = Delimited | Spaced


def dialect_of(lines: Sequence[str]) -> Dialect:
    if lines and (stated := re.match(r'"?sep=([^\n"])"?\1*\s*$', lines[0], re.I)):
        return Delimited(stated[1])
    content = [line for line in lines if line.strip() and not RULE.fullmatch(line.strip())]
    uncommented = [line for line in content if not line.startswith("#")]
    sample = content[:LINES_SAMPLED] if len(uncommented) < 3 else uncommented[:LINES_SAMPLED]
    scores = {dialect: _regularity(dialect, sample) for dialect in _delimited_ways(sample)}
    if _are_tabbed(sample):
        scores = {dialect: score for dialect, score in scores.items() if dialect.delimiter in "\t "}
    # Spaces would cut titles and notes too, and so seem more regular than a delimiter that does its job.
    if max(scores.values(), default=0) < 0.5:
        scores |= {dialect: _regularity(dialect, sample) for dialect in _spaced_ways(sample)}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] > 0 else Delimited(WHOLE_LINES)


def _are_tabbed(sample: Sequence[str]) -> bool:
    """Whether nearly every line has equally many tabs between its words. Commas then belong to the values."""
    counts = Counter(len(row) for row in Delimited("\t").rows(sample))
    width, alike = max(counts.items(), key=lambda entry: entry[1], default=(0, 0))
    padding = sum(bool(re.search(r'[,;|]"?\t|\t"?[,;|]', line)) for line in sample)
    return width > 1 and alike > max(1, 0.8 * len(sample)) and padding < alike / 2


def _delimited_ways(sample: Sequence[str]) -> Iterator[Dialect]:
    text = "".join(sample)
    for delimiter in DELIMITERS:
        if delimiter in text:
            yield Delimited(delimiter)
            if '\\"' in text or f"\\{delimiter}" in text:
                yield Delimited(delimiter, escape="\\")
            if f"{delimiter}'" in text or f"'{delimiter}" in text or f"{delimiter} '" in text:
                yield Delimited(delimiter, quote="'")
    if "\t" in text:
        # Text that was lined up by eye has runs of tabs.
        yield Spaced(gap="\t")


def _spaced_ways(sample: Sequence[str]) -> Iterator[Dialect]:
    text = "".join(sample)
    if "  " in text:
        yield Spaced(cuts=_cuts(sample))
        yield Spaced(gap=r"\s\s")
    if " " in text:
        yield Spaced(gap=r"\s")


def _cuts(sample: Sequence[str]) -> tuple[int, ...]:
    """The places where every line with columns has a space, if the header and the rows have text on both sides."""
    lines = [line.rstrip() for line in sample if re.search(r"\S {2,}\S", line)]
    width = max(map(len, lines), default=0)
    if len(lines) < 2 or width > 10_000:
        return ()
    inked = np.array([[sign != " " for sign in line.ljust(width)] for line in lines])
    edges = np.flatnonzero(np.diff(inked.any(axis=0), prepend=False, append=False)).tolist()
    stretches = [
        np.asarray(inked[:, start:end].any(axis=1)) for start, end in zip(edges[::2], edges[1::2], strict=True)
    ]
    cuts = []
    for (left, right), end, start in zip(pairwise(stretches), edges[1::2], edges[2::2], strict=False):
        # One space apart in every row is how a date and its time, or two words of a name, look too.
        apart = left[1:].any() and right[1:].any() and not (inked[1:, end - 1] & inked[1:, start]).all()
        if right[0] and (start - end > 1 or apart):
            cuts.append(start)
    return tuple(cuts)


def _regularity(dialect: Dialect, sample: Sequence[str]) -> float:
    """From 0, where the lines are better left whole, to 1 where all have equally many well-cut cells."""
    rows = list(dialect.rows(sample))
    cut = [row for row in rows if len(row) > 1]
    if not cut:
        return 0
    width, alike = max(Counter(map(len, cut)).items(), key=lambda entry: entry[0] * entry[1])
    cells = [cell.strip(" \n") for row in islice(reversed(cut), 60) for cell in row[:100]]
    clean = 1 - sum(bool(LEFT_UNCUT.search(cell)) for cell in cells) / len(cells)
    score = (len(cut) + alike) / (2 * len(rows)) * (0.2 + 0.8 * clean)
    if isinstance(dialect, Spaced):
        figures = sum(bool(FIGURE.fullmatch(cell)) for cell in cells) / len(cells)
        wordy = figures < 0.3 or len(rows[0]) < width < 4
        by_chance = clean < 0.8 or (dialect.gap == r"\s" and wordy and '" "' not in sample[0])
        if dialect.gap == "\t":
            # Otherwise a run of tabs holds empty cells.
            by_chance = alike < len(rows)
        return 0 if by_chance or alike < 0.7 * len(rows) else 0.95 * score
    if len(rows[0]) == 1 and _is_one_column(dialect, sample[1:], cut, alike):
        return 0
    return score


def _is_one_column(dialect: Delimited, lines: Sequence[str], cut: list[list[str]], alike: int) -> bool:
    """Whether the delimiter, which the first line lacks, is only punctuation within the values below it."""
    if dialect.delimiter == "," and all(GROUPED_NUMBER.fullmatch(line.strip()) for line in lines):
        return True
    has_figures = any(FIGURE.fullmatch(cell.strip()) for row in cut[-20:] for cell in row)
    spaced = sum(f"{dialect.delimiter} " in line for line in lines) >= 0.8 * len(cut)
    return len(cut) < 2 or (not has_figures and (spaced or alike < 0.6 * len(lines)))
