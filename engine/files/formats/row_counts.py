"""Counts a text's rows as its bytes go by, so that too long a file is refused without being parsed."""

from collections.abc import Iterator

import numpy as np

from engine.files.formats.source import Source
from engine.files.limits import check_shape

DEEPEST_LIST = 6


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
    """The blocks of JSON, refused once it has too many outermost values, or a list in its only one has too many."""
    depth = outermost = quotes = 0
    commas = [0] * DEEPEST_LIST  # In the latest list or record at each depth.
    for block in source.blocks():
        content = np.frombuffer(block.replace(b"\\\\", b"").replace(b'\\"', b"") if b"\\" in block else block, np.uint8)
        marks, folded = _bits(content == ord('"')), content | 0x20  # Makes braces of square brackets.
        wanted = (folded == ord("{")) | (folded == ord("}"))
        if outermost <= 1:
            wanted |= content == ord(",")
        outside = np.unpackbits((_bits(wanted) & ~_between(marks, quotes)).view(np.uint8), bitorder="little")
        signs = folded[outside[: len(content)].view(bool)]
        opens, is_comma = signs == ord("{"), signs == ord(",")
        depths = depth + np.cumsum(opens.view(np.int8) - (signs == ord("}")))
        quotes += int(np.bitwise_count(marks).sum())
        outermost += int(np.count_nonzero(opens & (depths == 1)))
        depth = depths[-1] if len(depths) else depth
        check_shape(source.name, rows=outermost)
        for level in range(1, min(DEEPEST_LIST, depths.max(initial=0) + 1)) if outermost <= 1 else ():
            counted = commas[level] + np.cumsum(is_comma & (depths == level))
            lengths = np.diff(counted[opens & (depths == level)], prepend=0, append=counted[-1])
            check_shape(source.name, rows=lengths.max())
            commas[level] = lengths[-1]
        yield block
