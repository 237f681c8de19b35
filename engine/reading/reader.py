"""From a person's file to its table."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from engine.errors import UnreadableFile
from engine.reading.kinds import table_of
from engine.reading.options import Doubt, ReadOptions
from engine.tables.table import Table


@dataclass(frozen=True)
class Reading:
    table: Table
    notes: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    sheets: tuple[str, ...] = ()
    sheet: str | None = None


def read_file(path: Path, name: str, options: ReadOptions = ReadOptions()) -> Reading:  # noqa: B008
    with path.open("rb") as file:
        start = file.read(2)
    try:
        if start == b"PK":
            frame = pd.read_excel(path, engine="calamine")
        else:
            frame = pd.read_csv(path, compression="gzip" if start == b"\x1f\x8b" else None)
    except ValueError as error:
        raise UnreadableFile(f"I can't find a table in {name}.") from error
    for column, cells in frame.items():
        if pd.api.types.is_string_dtype(cells) and cells.dropna().str.match(r"\d{4}-\d\d-\d\d").all():
            frame[column] = pd.to_datetime(cells)
    return Reading(table_of(frame))
