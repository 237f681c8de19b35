"""Gathers a file's cells into a grid a batch of rows at a time, so that its text is never in memory whole."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np
import pyarrow as pa

from engine.core.strings import bytes_of
from engine.files.grid import A_DECIMAL, SAMPLE, Cells, Grid, Row, cells_of, matching, tidied
from engine.files.limits import check_shape

DECIMAL = r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?"
SURELY_DECIMAL = r"-?(?:\d+\.(?:\d\d?|\d{4,})|0\.\d+)"
MISSING_DECIMALS = ["", "NA", "NaN", "nan", "null", "NULL", "N/A"]


class _Texts:
    """A growing array of strings. Pieces kept apart and joined at the end would need twice the memory."""

    def __init__(self) -> None:
        self._content, self._ends = bytearray(), bytearray(4)

    def __len__(self) -> int:
        return len(self._ends) // 4 - 1

    def extend(self, texts: pa.Array) -> None:
        content, offsets = bytes_of(texts)
        self._ends += (offsets[1:] + np.int32(len(self._content))).data
        self._content += content.data

    def array(self) -> pa.Array:
        return pa.Array.from_buffers(pa.string(), len(self), [None, *map(pa.py_buffer, (self._ends, self._content))])


class _VariedColumn:
    parsed_as = pa.string()

    def __init__(self) -> None:
        self._texts = _Texts()

    def extend(self, texts: pa.Array) -> None:
        self._texts.extend(tidied(texts))

    def cells(self) -> Cells:
        return Cells(self._texts.array())


class _RepeatingColumn:
    parsed_as = pa.dictionary(pa.int32(), pa.string())

    def __init__(self) -> None:
        self._texts = _Texts()
        self._batches: list[tuple[int, np.ndarray]] = []

    def extend(self, texts: pa.Array) -> None:
        coded = texts.dictionary_encode()
        self._add(coded.dictionary, coded.indices.to_numpy().astype(np.min_scalar_type(len(coded.dictionary))))

    def _add(self, texts: pa.Array, codes: np.ndarray) -> None:
        self._batches.append((len(self._texts), codes))
        self._texts.extend(texts)

    def cells(self) -> Cells:
        merged = cells_of(self._texts.array())
        assert merged.codes is not None
        return Cells(merged.texts, np.concatenate([merged.codes[start:].take(codes) for start, codes in self._batches]))


class _DecimalColumn(_RepeatingColumn):
    """Takes batches of numbers too. They are most of a long file, and keeping their text would double its cost."""

    parsed_as = pa.float64()

    def __init__(self) -> None:
        super().__init__()
        self._decimals = bytearray()

    def extend(self, texts: pa.Array) -> None:
        if texts.type == self.parsed_as:
            values = texts.to_numpy(zero_copy_only=False)
            self._add(pa.array([A_DECIMAL, ""]), np.isnan(values).view(np.uint8))
        else:
            values = np.full(len(texts), np.nan)
            super().extend(texts)
        self._decimals += values.data

    def cells(self) -> Cells:
        return replace(super().cells(), decimals=np.frombuffer(self._decimals))


def _column_for(texts: pa.Array, long_file: bool) -> _VariedColumn | _RepeatingColumn:
    latest = texts[len(texts) // 2 :]
    # With three decimals throughout, the points could be marking thousands.
    if (
        long_file
        and matching(latest, rf"{DECIMAL}|{'|'.join(MISSING_DECIMALS)}").all()
        and matching(latest, SURELY_DECIMAL).any()
    ):
        return _DecimalColumn()
    return _VariedColumn() if len(texts) >= SAMPLE and len(texts.unique()) >= 0.7 * len(texts) else _RepeatingColumn()


class GridBuilder:
    def __init__(self, name: str, long_file: bool = False) -> None:
        """`long_file` is for text that goes on after the first batch, and may then come as `parsed_types`."""
        self._name, self._long_file = name, long_file
        self._columns: list[_VariedColumn | _RepeatingColumn] = []
        self._lengths = [np.zeros(0, np.int16)]
        self._height = 0
        self._indents: dict[int, int] = {}

    def parsed_types(self) -> list[pa.DataType]:
        """The type in which each column's further batches cost least."""
        return [column.parsed_as for column in self._columns]

    def add_rows(self, rows: Sequence[Row]) -> None:
        lengths = np.fromiter(map(len, rows), int)
        check_shape(self._name, columns=lengths.max(initial=0))
        for place, row in enumerate(rows, self._height):
            if (first := next(filter(None, row), ""))[:1].isspace() and first.strip():
                self._indents[place] = len(first) - len(first.lstrip())
        self.add_columns([pa.array(texts, pa.string()) for texts in zip_longest(*rows, fillvalue="")], lengths)

    def add_columns(self, columns: Sequence[pa.Array], lengths: np.ndarray) -> None:
        rows = self._height + len(lengths) - 1  # Less the header.
        check_shape(self._name, rows, max(len(columns), len(self._columns)))
        for texts in columns[len(self._columns) :]:
            self._columns.append(_column_for(texts, self._long_file))
            if self._height:
                self._columns[-1].extend(pa.repeat("", self._height))
        for column, texts in zip_longest(self._columns, columns):
            column.extend(pa.repeat("", len(lengths)) if texts is None else texts)
        self._lengths.append(lengths.astype(np.int16))
        self._height += len(lengths)

    def grid(self) -> Grid:
        return Grid([column.cells() for column in self._columns], np.concatenate(self._lengths), indents=self._indents)


def grid_of(name: str, rows: Sequence[Row]) -> Grid:
    builder = GridBuilder(name)
    builder.add_rows(rows)
    return builder.grid()
