"""Counts a text's rows as its bytes go by, so that too long a file is refused without being parsed."""

from collections.abc import Iterator

import numpy as np

from engine.files.formats.source import Source
from engine.files.limits import check_shape


def within_line_limit(source: Source) -> Iterator[bytes]:
    """The blocks of delimited text, refused once they hold too many rows. Quoted line breaks end no row."""
    ends = quotes = 0
    for block in source.blocks():
        content = np.frombuffer(block, np.uint8)
        breaks = _bits(content == ord("\n" if b"\n" in block else "\r"))
        if quotes % 2 or b'"' in block:
            marks = _bits(content == ord('"'))
            breaks &= ~_between(marks, quotes)
            quotes += int(np.bitwise_count(marks).sum())
        ends += int(np.bitwise_count(breaks).sum())
        check_shape(source.name, rows=ends - 1)
        yield block


def _bits(mask: np.ndarray) -> np.ndarray:
    """The mask at 64 places to a word, to get through a gigabyte in well under a second."""
    packed = np.packbits(mask, bitorder="little")
    return np.append(packed, np.zeros(-len(packed) % 8, np.uint8)).view("<u8")


def _between(marks: np.ndarray, earlier: int) -> np.ndarray:
    """The places that have an odd number of marks before them, counting `earlier` ones."""
    odd = marks.copy()
    for shift in (1, 2, 4, 8, 16, 32):
        odd ^= odd << np.uint64(shift)
    counts = np.bitwise_count(marks).astype(np.int64)
    return np.where((np.cumsum(counts) - counts + earlier) % 2, ~odd, odd)


def within_record_limit(source: Source) -> Iterator[bytes]:
    """The blocks of JSON, refused once too many records have begun: outermost ones, or those of a lone wrapper."""
    depth = outermost = inside = 0
    for block in source.blocks():
        content = np.frombuffer(block, np.uint8)
        opens = content[(content == ord("{")) | (content == ord("}"))] == ord("{")
        depths = depth + np.cumsum(np.where(opens, 1, -1))
        outermost += int(np.count_nonzero(opens & (depths == 1)))
        inside += int(np.count_nonzero(opens & (depths == 2)))
        depth = depths[-1] if len(depths) else depth
        check_shape(source.name, rows=inside if outermost == 1 else outermost)
        yield block
