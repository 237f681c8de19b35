"""A file's cells as trimmed text, before anything is known of headers or kinds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.reading.limits import check_shape

Row = Sequence[str]
PADDING = " \t\r\n\0\x1a\u3000"
SAMPLE = 200


def flags(mask: pa.Array) -> np.ndarray:
    return mask.fill_null(False).to_numpy(zero_copy_only=False)


def matching(texts: pa.Array, pattern: str) -> np.ndarray:
    """Which texts are, as a whole, of this pattern."""
    return flags(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


def sample_of(texts: pa.Array) -> pa.Array:
    """A few of the texts, from all along the column."""
    present = texts.drop_null()
    return present if len(present) <= SAMPLE else present.take(np.linspace(0, len(present) - 1, SAMPLE, dtype=int))


@dataclass(frozen=True)
class Cells:
    """One column. Where its texts repeat, each is held once, so that work on it is done once."""

    texts: pa.Array
    codes: np.ndarray | None = None
    """Each row's place in `texts`; None when `texts` has an entry a row."""

    def __len__(self) -> int:
        return len(self.texts if self.codes is None else self.codes)

    def spread(self, per_text: np.ndarray) -> np.ndarray:
        """A value for each row, from a value for each text."""
        return per_text if self.codes is None else per_text[self.codes]

    @cached_property
    def counts(self) -> np.ndarray:
        """How many rows have each text."""
        if self.codes is None:
            return np.broadcast_to(1, len(self.texts))
        return np.bincount(self.codes, minlength=len(self.texts))

    def equal(self, text: str) -> np.ndarray:
        return self.spread(flags(pc.equal(self.texts, text)))

    def filled(self) -> np.ndarray:
        return ~self.equal("")

    def at(self, rows: np.ndarray) -> list[str]:
        return self.texts.take(rows if self.codes is None else self.codes[rows]).to_pylist()

    def take(self, rows: np.ndarray) -> "Cells":
        """These rows, given in rising order, without the texts that only other rows had."""
        unbroken = len(rows) and rows[-1] - rows[0] == len(rows) - 1
        span = slice(rows[0], rows[-1] + 1) if unbroken else None
        if self.codes is None:
            return Cells(self.texts[span] if span else self.texts.take(rows))
        codes = self.codes[span or rows]
        used = np.zeros(len(self.texts), bool)
        used[codes] = True
        return Cells(self.texts.filter(used), (np.cumsum(used) - 1).astype(codes.dtype)[codes])

    def replaced(self, rows: np.ndarray, texts: Sequence[str]) -> "Cells":
        codes = self.spread(np.arange(len(self.texts)))
        codes[rows] = len(self.texts) + np.arange(len(rows))
        return cells_of(pa.concat_arrays([self.texts, pa.array(texts, pa.string())]).take(codes))


def cells_of(texts: pa.Array) -> Cells:
    return _joined([_packed(texts, repeats=True)])


def _packed(texts: pa.Array, repeats: bool) -> Cells:
    if not repeats:
        return Cells(_tidied(texts))
    coded = texts.dictionary_encode()
    return Cells(coded.dictionary, coded.indices.to_numpy().astype(np.min_scalar_type(len(coded.dictionary))))


def _joined(pieces: list[Cells]) -> Cells:
    texts = pa.concat_arrays([piece.texts for piece in pieces])
    if pieces[0].codes is None:
        return Cells(texts)
    coded = _tidied(texts).dictionary_encode()
    places = coded.indices.to_numpy().astype(np.min_scalar_type(len(coded.dictionary)))
    starts = np.cumsum([0, *(len(piece.texts) for piece in pieces)])
    codes = [piece.spread(places[start:]) for piece, start in zip(pieces, starts, strict=False)]
    return Cells(coded.dictionary, np.concatenate(codes))


def _tidied(texts: pa.Array) -> pa.Array:
    content = np.frombuffer(texts.buffers()[2] or b"", np.uint8)
    if content.max(initial=0) > 127:
        texts = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFC"), "[\u200b\ufeff\u200e\u200f]", "")
        texts = pc.utf8_trim(pc.replace_substring_regex(texts, "[\xa0\u2007\u2009\u202f]", " "), PADDING)
    elif content.min(initial=127) <= ord(" "):
        texts = pc.ascii_trim(texts, PADDING[:-1])
    if (content == ord("=")).any():
        # Exports write ="007" to stop Excel from dropping the zeros.
        texts = pc.replace_substring_regex(texts, '^="([^"]*)"$', r"\1")
    return texts


@dataclass
class Grid:
    columns: list[Cells]
    lengths: np.ndarray
    """How many cells each row was written with, empty ones included."""
    delimiter: str = ""
    names: Sequence[str] | None = None
    """The columns' names, where the format gives them and every row is data."""
    formats: Mapping[int, str] = field(default_factory=dict)
    """How a sheet shows a column's numbers: "%", a currency sign, or the zeros that it pads them to."""

    @cached_property
    def filled(self) -> np.ndarray:
        """How many cells of each row hold something."""
        count = np.zeros(len(self.lengths), np.int16)
        for column in self.columns:
            count += column.filled()
        return count

    def rows(self, places: Iterable[int]) -> list[Row]:
        wanted = np.fromiter(places, int)
        return list(zip(*(column.at(wanted) for column in self.columns), strict=True))


class GridBuilder:
    """Takes a file a batch of rows at a time, so that its text is never in memory whole."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._pieces: list[list[Cells]] = []
        self._lengths = [np.zeros(0, np.int16)]
        self._height = 0

    def add_rows(self, rows: Sequence[Row]) -> None:
        lengths = np.fromiter(map(len, rows), int)
        check_shape(self._name, columns=lengths.max(initial=0))
        self.add_columns([pa.array(texts, pa.string()) for texts in zip_longest(*rows, fillvalue="")], lengths)

    def add_columns(self, columns: Sequence[pa.Array], lengths: np.ndarray) -> None:
        check_shape(self._name, columns=len(columns))
        for place, texts in enumerate(columns):
            if place == len(self._pieces):
                repeats = self._height > 0 or len(texts) < SAMPLE or len(texts.unique()) < 0.7 * len(texts)
                self._pieces.append([_blank(self._height, repeats)])
            self._pieces[place].append(_packed(texts, self._pieces[place][0].codes is not None))
        for pieces in self._pieces[len(columns) :]:
            pieces.append(_blank(len(lengths), pieces[0].codes is not None))
        self._lengths.append(lengths.astype(np.int16))
        self._height += len(lengths)
        check_shape(self._name, self._height - len(self._pieces))

    def grid(self) -> Grid:
        columns = []
        while self._pieces:
            columns.append(_joined(self._pieces.pop(0)))
            release_memory(self._height)
        return Grid(columns, np.concatenate(self._lengths))


def _blank(height: int, repeats: bool) -> Cells:
    return Cells(pa.array([""]), np.zeros(height, np.uint8)) if repeats else Cells(pa.repeat("", height))


def release_memory(rows: int) -> None:
    """Hands a long column's freed text back to the system; Arrow would keep it, and double the peak."""
    if rows > 100_000:
        pa.default_memory_pool().release_unused()


def grid_of(name: str, rows: Sequence[Row]) -> Grid:
    builder = GridBuilder(name)
    builder.add_rows(rows)
    return builder.grid()
