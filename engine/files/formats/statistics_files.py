"""SPSS, Stata and SAS files, with the labels of their variables and values."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd
import pyarrow as pa

from engine.core.table import is_no_answer
from engine.core.wording import label
from engine.files.formats.source import Source
from engine.files.formats.typed_cells import cell_text
from engine.files.limits import MAX_ROWS, check_shape

# How a file starts, and pyreadstat's name for its format.
FORMATS = {
    rb"\$FL[23]": "sav",
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00": "dta",
    rb"\x00{12}\xc2\xea\x81\x60": "sas7bdat",
    rb"HEADER RECORD\*{7}LIB": "xport",
}
NOT_ASKED = re.compile(r"missing|n/?a|dk|not (?:asked|stated|answered)|declined|inapplicable", re.I)


def statistics_format(start: bytes) -> str | None:
    return next((name for opening, name in FORMATS.items() if re.match(opening, start)), None)


def statistics_table(source: Source, name: str) -> pa.Table:
    """Each variable's label is in its field's metadata. Values that the file declares missing are null."""
    import pyreadstat

    read = getattr(pyreadstat, f"read_{name}")
    facts = read(source.seekable(), metadataonly=True)[1]
    check_shape(source.name, facts.number_rows or 0, facts.number_columns)
    # Some files do not say how long they are.
    frame, facts = read(source.seekable(), row_limit=0 if facts.number_rows else MAX_ROWS + 1)
    check_shape(source.name, *frame.shape)
    columns, fields = [], []
    for variable, cells in frame.items():
        labels = facts.variable_value_labels.get(variable, {})
        columns.append(_column(cells, labels, ordinal=facts.variable_measure.get(variable) == "ordinal"))
        description = facts.column_names_to_labels.get(variable) or ""
        fields.append(pa.field(variable, columns[-1].type, metadata={"description": description}))
    return pa.table(columns, schema=pa.schema(fields))


def _column(cells: pd.Series, labels: Mapping[Any, str], ordinal: bool) -> pa.Array:
    if labels:
        codes = sorted(cells.dropna().unique())
        if cells.dtype.kind in "if" and sum(code in labels for code in codes) <= len(codes) / 2:
            # A measure with a few labelled values, such as the ends of a rating or 99 for "Refused".
            excuses = [code for code, text in labels.items() if is_no_answer(text) or NOT_ASKED.fullmatch(text)]
            return pa.array(cells.mask(cells.isin(excuses)), from_pandas=True)
        names = {code: labels.get(code) or label(code) for code in codes}
        if not ordinal:
            return pa.array(cells.map(names).astype(object), pa.string(), from_pandas=True)
        levels = sorted(dict.fromkeys(names.values()), key=is_no_answer)
        return pa.array(pd.Categorical(cells.map(names), levels, ordered=True))
    column = pa.array(cells, from_pandas=True)
    if pa.types.is_date(column.type):
        return column.cast(pa.timestamp("us"))
    if pa.types.is_floating(column.type) or pa.types.is_integer(column.type) or pa.types.is_timestamp(column.type):
        return column
    return pa.array(map(cell_text, column.to_pylist()), pa.string())
