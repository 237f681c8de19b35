"""What a column's reading can lean on beyond its own cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from engine.files.grid import matching
from engine.files.options import ReadOptions
from engine.files.remarks import Remarks
from engine.files.values.dates import dates_in
from engine.files.values.numbers import numbers_in
from engine.files.values.shapes import Shape, shapes_of

MOST_COLUMNS_CONSULTED = 100


@dataclass(frozen=True)
class Context:
    options: ReadOptions
    remarks: Remarks
    delimiter: str
    samples: Sequence[pa.Array]
    """Some cells of every column."""

    @cached_property
    def decimal_marks(self) -> set[str]:
        """The decimal marks that the table's columns of numbers leave no doubt of."""
        samples = [sample for sample in self._samples(Shape.NUMBER) if not self.could_be_ticks(sample)]
        return {mark for sample in samples if (mark := numbers_in(sample).proven_mark)}

    def could_be_ticks(self, texts: pa.Array) -> bool:
        """Whether the likes of 1,3 could be a survey's ticked boxes, as they would be beside decimal points."""
        return self.delimiter == "," and bool(matching(texts, r"(?:\d\d?(?:,[1-9]\d?)*)?").all())

    @cached_property
    def day_orders(self) -> set[bool]:
        """True where a column's dates can only be day first, False where only month first."""
        dates = [dates_in(sample) for sample in self._samples(Shape.DATE)]
        return {
            found.only_day_first > found.only_month_first
            for found in dates
            if found.only_day_first != found.only_month_first
        }

    @cached_property
    def has_dates(self) -> bool:
        return bool(self._samples(Shape.DATE))

    def _samples(self, shape: Shape) -> list[pa.Array]:
        shaped = ((sample, shapes_of(sample)) for sample in self.samples[:MOST_COLUMNS_CONSULTED])
        return [sample for sample, shapes in shaped if shapes[shape] > 0.8 * (len(sample) - shapes[Shape.EMPTY])]
