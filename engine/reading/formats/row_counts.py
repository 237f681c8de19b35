"""Counts a text's rows as its bytes go by, so that too long a file is refused without being parsed."""

from collections.abc import Iterator

import numpy as np

from engine.reading.formats.source import Source
from engine.reading.limits import check_shape


def within_line_limit(source: Source) -> Iterator[bytes]:
    """The blocks of delimited text, refused once they hold too many rows. Quoted line breaks end no row."""
    ends = quotes = 0
    for block in source.blocks():
        content = np.frombuffer(block, np.uint8)
        breaks = content == ord("\n" if b"\n" in block else "\r")
        if quotes % 2 or b'"' in block:
            marks = np.flatnonzero(content == ord('"'))
            ends += int(np.count_nonzero((np.searchsorted(marks, np.flatnonzero(breaks)) + quotes) % 2 == 0))
            quotes += len(marks)
        else:
            ends += int(np.count_nonzero(breaks))
        check_shape(source.name, rows=ends - 1)
        yield block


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
