"""How much a file may hold. Light to import, so that a download can be refused before it starts."""

from engine.core.errors import UnreadableFile

MAX_BYTES = 1_000_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 500_000_000
# A sheet is loaded as one rectangle, empty cells included, and each cell costs far more than it does in text.
MAX_SHEET_CELLS = 50_000_000


def refuse_if_too_large(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise UnreadableFile(
            f"{name} is larger than the {MAX_BYTES / 1e6:,.0f} MB that I can read. Send fewer rows or columns."
        )


def check_unpacked(name: str, size: int) -> None:
    _check(name, size, MAX_UNPACKED_BYTES, f"unpacks to more than {MAX_UNPACKED_BYTES / 1e9:g} GB")


def check_shape(name: str, rows: int = 0, columns: int = 0, most_cells: int = MAX_CELLS) -> None:
    _check(name, rows, MAX_ROWS, f"has more than {MAX_ROWS:,} rows")
    _check(name, columns, MAX_COLUMNS, f"has more than {MAX_COLUMNS:,} columns")
    _check(name, rows * columns, most_cells, f"spans more than {most_cells:,} cells")


def _check(name: str, amount: int, limit: int, problem: str) -> None:
    if amount > limit:
        raise UnreadableFile(f"{name} {problem}, which is my limit. Send just the rows and columns that you need.")
