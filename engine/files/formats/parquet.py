"""Parquet, whose columns come typed."""

import pyarrow as pa

from engine.files.formats.source import Source
from engine.files.formats.typed_cells import cell_text
from engine.files.limits import check_shape, check_unpacked


def parquet_table(source: Source) -> pa.Table:
    """The file's columns as numbers, booleans, timestamps or text, with nested records spread over columns."""
    from pyarrow import parquet

    file = parquet.ParquetFile(source.seekable())
    facts = file.metadata
    check_shape(source.name, facts.num_rows, facts.num_columns)
    check_unpacked(source.name, sum(facts.row_group(group).total_byte_size for group in range(facts.num_row_groups)))
    table = file.read()
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    return pa.table([_plain(column) for column in table.columns], names)


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array:
    kind, types = column.type, pa.types
    if types.is_dictionary(kind):
        return _plain(column.cast(kind.value_type))
    if types.is_float32(kind) or types.is_decimal(kind):
        # By way of text, 0.1 stays 0.1.
        return column.cast(pa.string()).cast(pa.float64())
    if types.is_date(kind):
        return column.cast(pa.timestamp("us"))
    if types.is_integer(kind) or types.is_floating(kind) or types.is_boolean(kind) or types.is_timestamp(kind):
        return column
    if types.is_string(kind) or types.is_large_string(kind):
        return column.cast(pa.string())
    values = (value.decode(errors="replace") if isinstance(value, bytes) else value for value in column.to_pylist())
    return pa.array(map(cell_text, values), pa.string())
