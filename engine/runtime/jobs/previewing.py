"""Some of a stored table's rows, to look at."""

from pydantic import JsonValue

from engine.core.spelling import plain
from engine.runtime.store import datasets
from engine.runtime.store.database import Store

MOST_COLUMNS = 100
CELL_LENGTH = 200


def some_rows(store: Store, dataset_id: str, start: int, count: int) -> dict[str, JsonValue]:
    """`columns` and `rows`, with long texts cut short."""
    table = datasets.load(store, dataset_id)
    names = table.names()[:MOST_COLUMNS]
    part = table.frame.iloc[start : start + count]
    columns = [[_short(plain(cell)) for cell in part[name].tolist()] for name in names]
    return {"columns": list(names), "rows": [list(row) for row in zip(*columns, strict=True)]}


def _short(cell: JsonValue) -> JsonValue:
    return cell[: CELL_LENGTH - 1] + "…" if isinstance(cell, str) and len(cell) > CELL_LENGTH else cell
