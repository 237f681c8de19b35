"""A file's cells as trimmed text, before anything is known of headers or kinds."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import isnan
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.strings import bytes_of

Row = Sequence[str]
PADDING = " \t\r\n\0\x1a\u3000"
SAMPLE = 200
A_DECIMAL = "0.5"


def flags(mask: pa.Array) -> np.ndarray:
    return mask.fill_null(False).to_numpy(zero_copy_only=False)


def matching(texts: pa.Array, pattern: str) -> np.ndarray:
    """Which texts are, as a whole, of this pattern."""
    return flags(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


def normalized(texts: pa.Array, form: Literal["NFC", "NFKC"], among: str) -> pa.Array:
    """The texts in a Unicode form, where they hold one of `among`. Arrow's own does not compose in all its versions."""
    chosen = pc.match_substring_regex(texts, among).fill_null(False)
    changed = [unicodedata.normalize(form, text) for text in texts.filter(chosen).to_pylist()]
    return pc.replace_with_mask(texts, chosen, pa.array(changed)) if changed else texts


def sample_of(texts: pa.Array) -> pa.Array:
    """A few of the texts, from all along the column."""
    present = texts.drop_null() if texts.null_count else texts
    return present if len(present) <= SAMPLE else present.take(np.linspace(0, len(present) - 1, SAMPLE, dtype=int))


@dataclass(frozen=True)
class Cells:
    """One column. Where its texts repeat, each is held once, so that work on it is done once."""

    texts: pa.Array
    codes: np.ndarray | None = None
    """Each row's place in `texts`; None when `texts` has an entry a row."""
    decimals: np.ndarray | None = None
    """In a long file, the rows that were parsed straight to numbers, and NaN elsewhere. Their text is `A_DECIMAL`."""

    def __len__(self) -> int:
        return len(self.texts if self.codes is None else self.codes)

    def spread(self, per_text: np.ndarray) -> np.ndarray:
        """A value for each row, from a value for each text."""
        return per_text if self.codes is None else per_text.take(self.codes)

    def numbers(self, per_text: np.ndarray) -> np.ndarray:
        """The number in each row, from the number that each text is."""
        if self.decimals is None or self.codes is None:
            return self.spread(per_text)
        values, written = self.decimals.copy(), np.flatnonzero(np.isnan(self.decimals))
        values[written] = per_text.take(self.codes[written])
        return values

    def spelt_out(self) -> "Cells":
        """These cells with a text of its own for every number."""
        if self.decimals is None:
            return self
        numbers = pa.array(self.decimals, from_pandas=True).cast(pa.string())
        return cells_of(pc.coalesce(numbers, self.texts.take(self.codes)))

    @cached_property
    def counts(self) -> np.ndarray:
        """How many rows have each text."""
        if self.codes is None:
            return np.broadcast_to(1, len(self.texts))
        return np.bincount(self.codes, minlength=len(self.texts))

    def equal(self, text: str) -> np.ndarray:
        return self._where(flags(pc.equal(self.texts, text)))

    def matching(self, pattern: str) -> np.ndarray:
        return self._where(matching(self.texts, pattern))

    def filled(self) -> np.ndarray:
        offsets = bytes_of(self.texts)[1]
        return ~self._where(offsets[1:] == offsets[:-1])

    def _where(self, chosen: np.ndarray) -> np.ndarray:
        return self.spread(chosen) if chosen.any() else np.zeros(len(self), bool)

    def at(self, rows: np.ndarray) -> list[str]:
        texts = self.texts.take(rows if self.codes is None else self.codes[rows]).to_pylist()
        if self.decimals is None:
            return texts
        numbers = self.decimals[rows].tolist()
        return [text if isnan(number) else repr(number) for text, number in zip(texts, numbers, strict=True)]

    def take(self, rows: np.ndarray) -> "Cells":
        """These rows, given in rising order, without the texts that only other rows had."""
        unbroken = len(rows) and rows[-1] - rows[0] == len(rows) - 1
        span = slice(rows[0], rows[-1] + 1) if unbroken else None
        if self.codes is None:
            return Cells(self.texts[span] if span else self.texts.take(rows))
        codes, decimals = self.codes[span or rows], None if self.decimals is None else self.decimals[span or rows]
        used = np.bincount(codes, minlength=len(self.texts)) > 0
        return Cells(self.texts.filter(used), (np.cumsum(used) - 1).astype(codes.dtype).take(codes), decimals)

    def repeating(self, rows: np.ndarray) -> "Cells":
        """The cells of these rows, in any order and any number of times."""
        whole = self.spelt_out()
        return cells_of(whole.texts.take(rows if whole.codes is None else whole.codes[rows]))

    def numbered(self) -> np.ndarray:
        """A number for each row, the same where the text is."""
        whole = self.spelt_out()
        return (whole.texts.dictionary_encode().indices.to_numpy() if whole.codes is None else whole.codes).astype(int)

    def replaced(self, rows: np.ndarray, texts: Sequence[str]) -> "Cells":
        whole = self.spelt_out()
        codes = whole.spread(np.arange(len(whole.texts)))
        codes[rows] = len(whole.texts) + np.arange(len(rows))
        return cells_of(pa.concat_arrays([whole.texts, pa.array(texts, pa.string())]).take(codes))


def cells_of(texts: pa.Array) -> Cells:
    coded = tidied(texts).dictionary_encode()
    return Cells(coded.dictionary, coded.indices.to_numpy().astype(np.min_scalar_type(len(coded.dictionary))))


def tidied(texts: pa.Array) -> pa.Array:
    """The texts without padding and invisible characters, and with one spelling of each accent and space."""
    content, _ = bytes_of(texts)
    if content.max(initial=0) > 127:
        texts = pc.replace_substring_regex(
            normalized(texts, "NFC", among=r"\pM|[\x{1100}-\x{11ff}]"), "[\u200b\ufeff\u200e\u200f]", ""
        )
        texts = pc.utf8_trim(pc.replace_substring_regex(texts, "[\xa0\u2007\u2009\u202f]", " "), PADDING)
    elif content.min(initial=127) <= ord(" "):
        texts = pc.ascii_trim(texts, PADDING[:-1])
    if (content == ord("=")).any():
        # Exports write ="007" to stop Excel from dropping the zeros.
        texts = pc.replace_substring_regex(texts, '^="([^"]*)"$', r"\1")
    return texts


@dataclass(frozen=True)
class Column:
    name: str
    cells: Cells
    unit: str = ""
    shown_as: str = ""
    description: str = ""
    several: bool = False
    """Whether its cells are known to hold several values, as `engine.core.several` joins them."""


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
    indents: Mapping[int, int] = field(default_factory=dict)
    """By row, how far its first cell is indented, in spaces."""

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
