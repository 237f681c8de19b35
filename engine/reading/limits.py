"""How much a file may hold. Light to import, so that a download can be refused before it starts."""

MAX_BYTES = 1_000_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 5_000
