"""A file as text."""

import io
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from engine.files.formats.source import BLOCK, Source, not_a_table
from engine.files.remarks import Remarks

# What spreadsheets save. Left to choose among all that it knows, the detector takes a few accents for a rare script.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp932", "cp949", "gb18030", "big5hkscs"),
)


@dataclass(frozen=True)
class Text:
    source: Source
    encoding: str

    def open(self) -> io.TextIOWrapper:
        """The text, with every kind of line end as a newline."""
        return io.TextIOWrapper(self.source.open(), self.encoding, errors="replace")

    def note_encoding(self, remarks: Remarks) -> None:
        """Older encodings are told apart by likelihood only, so the person hears which was taken."""
        if not self.encoding.lower().startswith(("utf", "ascii")):
            remarks.note(f"read the text as {self.encoding}")


def text_of(source: Source, blocks: Iterator[bytes]) -> Text:
    """The file as text. Reads `blocks`, its content, to the end unless the file is not text."""
    import chardet

    start = source.start()
    evidence = start if b"\0" in start else b" ".join(_cells_beyond_ascii(blocks))
    candidates = ENCODINGS if b"\n" in start else (*ENCODINGS, "mac-roman")  # Known by its line ends.
    encoding = chardet.detect(evidence, prefer_superset=True, include_encodings=candidates)["encoding"]
    if encoding is None:
        raise not_a_table(source.name)
    deque(blocks, maxlen=0)
    return Text(source, encoding)


def _cells_beyond_ascii(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """The cells that tell encodings apart. Among a table's digits and delimiters, the detector would lose them."""
    telling = ((place, block) for place, block in enumerate(blocks) if not block.isascii())
    for place, block in islice(telling, 2):
        cells = re.split(rb'[,;"\t\r\n]', block)
        whole = cells[bool(place) : len(cells) - (len(block) == BLOCK)]
        yield from (cell for cell in dict.fromkeys(whole) if not cell.isascii())
