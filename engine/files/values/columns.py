"""Reads one column as numbers, dates or words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.errors import UserError
from engine.core.names import is_date_name
from engine.core.schema import Kind
from engine.files.grid import Cells, cells_of, flags, sample_of
from engine.files.values.context import Context
from engine.files.values.date_columns import numbered_dates, written_dates
from engine.files.values.duration_columns import written_durations
from engine.files.values.lists import likeliest_separator, separator_in, several_values
from engine.files.values.missing import blanked
from engine.files.values.number_columns import plain_numbers, written_numbers
from engine.files.values.scores import written_scores
from engine.files.values.shapes import Shape, shapes_of
from engine.files.values.word_columns import words


@dataclass(frozen=True)
class Values:
    cells: pd.Series
    unit: str = ""
    offsets: np.ndarray | None = None
    """Where times state their zone: the minutes that each is ahead of UTC."""
    description: str = ""
    kind: Kind | None = None
    """Where the values alone would not show it."""


def read_column(name: str, cells: Cells, shown_as: str, context: Context) -> Values:
    """`shown_as` is how a sheet displays the column's numbers, if that matters."""
    wanted = context.options.kinds.get(name)
    if wanted not in (None, Kind.NUMBER) or is_date_name(name):
        cells = cells.spelt_out()
    if shown_as.startswith("0") and wanted is not Kind.NUMBER:
        cells, shown_as = _padded(cells, len(shown_as)), ""
    if wanted is Kind.SEVERAL:
        return Values(several_values(cells, likeliest_separator(cells.texts)))
    if wanted in (Kind.CATEGORY, Kind.IDENTIFIER, Kind.TEXT):
        return Values(words(name, cells, context.remarks))
    texts = blanked(cells.texts)
    if texts.null_count < len(texts) and (figures := _figures(name, texts, cells, shown_as, context)):
        return figures
    if wanted in (Kind.NUMBER, Kind.DATE):
        raise UserError(f"I can't read {name} as {wanted}s: none of its values looks like one.")
    cells = cells.spelt_out()
    if wanted is None and (separator := separator_in(name, cells.texts)):
        context.remarks.note("found several values to a cell in", name)
        return Values(several_values(cells, separator), kind=Kind.SEVERAL)
    return Values(words(name, cells, context.remarks))


def _figures(name: str, texts: pa.Array, cells: Cells, shown_as: str, context: Context) -> Values | None:
    def spread(per_text: np.ndarray) -> pd.Series:
        return pd.Series(cells.numbers(per_text), copy=False)

    wanted = context.options.kinds.get(name)
    values, unit = plain_numbers(name, texts), ""
    if values is None:
        counts = cells.counts
        shapes = shapes_of(sample_of(texts))
        could_be = {shape for shape, count in shapes.items() if count >= 0.1 * (shapes.total() - shapes[Shape.EMPTY])}
        may_be_dates = wanted is Kind.DATE or (wanted is None and Shape.DATE in could_be)
        if may_be_dates and (written := written_dates(name, texts, counts, context, insist=wanted is Kind.DATE)):
            clocks, offsets = written
            return Values(spread(clocks), offsets=None if offsets is None else cells.spread(offsets))
        if wanted is not Kind.DATE and Shape.NUMBER in could_be:
            if (hours := written_durations(name, texts, counts, context)) is not None:
                return Values(spread(hours), "hours")
            if scores := written_scores(name, texts, counts, context):
                return Values(spread(scores[0]), scores[1])
        insist = wanted in (Kind.NUMBER, Kind.DATE)
        numbers = written_numbers(name, texts, counts, context, insist) if insist or Shape.NUMBER in could_be else None
        if numbers is None:
            return None
        values, unit = numbers
    if wanted is Kind.DATE or (wanted is None and not unit):
        dates = numbered_dates(name, values, context, insist=wanted is Kind.DATE)
        if dates is not None or wanted is Kind.DATE:
            return None if dates is None else Values(spread(dates))
    if shown_as == "%":
        values, unit = _as_percentages(values, texts), "%"
    return Values(spread(values), unit or shown_as.strip("0"))


def _padded(cells: Cells, width: int) -> Cells:
    digits = pc.ascii_is_decimal(cells.texts)
    padded = pc.if_else(digits, pc.utf8_lpad(cells.texts, width, "0"), cells.texts)
    return cells_of(padded if cells.codes is None else padded.take(cells.codes))


def _as_percentages(values: np.ndarray, texts: pa.Array) -> np.ndarray:
    """A sheet stores 6.3% as 0.063, unless it was typed as text. Rounding takes off what multiplying adds."""
    return np.where(flags(pc.match_substring(texts, "%")), values, np.round(values * 100, 12))
