"""The rows in a language model's replies. A reply is only ever parsed as JSON."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from engine.core.table import Table
from engine.files.assembly import table_of_typed
from engine.files.options import ReadOptions
from engine.files.remarks import Remarks

Row = dict[str, Any]

MOST_COLUMNS = 40
LONGEST_NAME = 60
LONGEST_CELL = 2000
NUMBERS_SHARE = 0.8
"""Where so many of a column's cells are numbers, a row with a word there is malformed."""
FEWEST_TELLING_COLUMNS = 3
"""With fewer, as in tosses of a coin, rows repeat by nature."""
FLAT_OBJECT = re.compile(r'\{(?:[^{}"]|"(?:[^"\\\n]|\\.)*+")*+\}')
NUMBER = re.compile(r"[-+]?[$€£]?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?%?")


@dataclass(frozen=True)
class Harvest:
    rows: list[Row]
    dropped: dict[str, int]
    """How many were "malformed" and "repeated", where any were."""

    def table(self) -> Table:
        """Read as the text of a file would be, so that dates and amounts get their kinds."""
        texts = {name: pa.array([_written(row[name]) for row in self.rows], pa.string()) for name in self.rows[0]}
        return table_of_typed(pa.table(texts), ReadOptions(), Remarks())


def harvest(replies: Sequence[str], wanted: int) -> Harvest:
    """Up to so many sound rows. The first reply that holds any settles the columns."""
    batches = [list(_objects(reply)) for reply in replies]
    first = next((sound for batch in batches if (sound := list(filter(None, batch)))), [])
    names = Counter(map(frozenset, first)).most_common(1)[0][0] if first else frozenset()
    columns = next((list(row) for row in first if row.keys() == names), [])
    shaped = [
        {name: row[name] for name in columns} for batch in batches for row in batch if row and row.keys() == names
    ]
    numeric = [name for name in columns if _holds_numbers([row[name] for row in shaped if row[name] is not None])]
    sound = [row for row in shaped if all(row[name] is None or _is_number(row[name]) for name in numeric)]
    fresh = list({json.dumps(row): row for row in sound}.values()) if len(columns) >= FEWEST_TELLING_COLUMNS else sound
    dropped = {"malformed": sum(map(len, batches)) - len(sound), "repeated": len(sound) - len(fresh)}
    return Harvest(fresh[:wanted], {kind: count for kind, count in dropped.items() if count})


def _objects(reply: str) -> Iterator[Row | None]:
    """Each innermost object, or None for a broken one. Prose, fences, a wrapper and a cut-off end are passed over."""
    for match in FLAT_OBJECT.finditer(reply):
        try:
            row = {" ".join(name.split()): cell for name, cell in json.loads(match[0]).items()}
            json.dumps(row, ensure_ascii=False).encode()  # Half of an escaped emoji can be parsed, but not stored.
        except (ValueError, RecursionError):
            yield None
            continue
        named = len(row) <= MOST_COLUMNS and all(0 < len(name) <= LONGEST_NAME for name in row)
        filled = any(cell not in (None, "") for cell in row.values())
        yield row if named and filled and all(map(_is_cell, row.values())) else None


def _is_cell(cell: object) -> bool:
    if isinstance(cell, float):
        return math.isfinite(cell)
    return not isinstance(cell, list) and len(str(cell)) <= LONGEST_CELL


def _is_number(cell: object) -> bool:
    return bool(NUMBER.fullmatch(str(cell)))


def _holds_numbers(cells: list[Any]) -> bool:
    return sum(type(cell) in (int, float) for cell in cells) >= NUMBERS_SHARE * len(cells) > 0


def _written(cell: object) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return "" if cell is None else str(cell)
