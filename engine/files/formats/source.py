"""A file's bytes, wherever they are packed, and the parts that it offers."""

import io
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import IO

import pyarrow as pa

from engine.core.errors import UnreadableFile, UserError
from engine.files.grid import Grid
from engine.files.limits import check_unpacked
from engine.files.remarks import Remarks

BLOCK = 1 << 20


@dataclass(frozen=True)
class Source:
    name: str
    opener: Callable[[], IO[bytes]]
    streams: ExitStack

    def open(self) -> IO[bytes]:
        return self.streams.enter_context(self.opener())

    def inner(self, name: str, opener: Callable[[], IO[bytes]]) -> "Source":
        return Source(name, opener, self.streams)

    def start(self, size: int = 4096) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def blocks(self) -> Iterator[bytes]:
        """The content in pieces. An archive may understate its size, so it is measured here too."""
        size = 0
        with self.open() as stream:
            while block := stream.read(BLOCK):
                size += len(block)
                check_unpacked(self.name, size)
                yield block

    def seekable(self) -> IO[bytes]:
        """A stream to jump about in, which an archive's is too slow for."""
        stream = self.open()
        return stream if isinstance(stream, io.BufferedReader) else io.BytesIO(b"".join(self.blocks()))


@dataclass(frozen=True)
class Part:
    """A sheet, an archive's member or a list in a JSON file. A plain file is one part without a name."""

    name: str
    load: Callable[[Remarks], Grid | pa.Table]


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    """Turns a parser's failure into a refusal. Each library has errors of its own, and Rust's are no Exception."""
    try:
        yield
    except (UserError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        raise UnreadableFile(f"{name} is damaged or incomplete. Save or export it again, and send that.") from error


@contextmanager
def within_memory(name: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise UnreadableFile(
            f"{name} needs more memory than I have here. Send just the rows and columns that you need, as CSV."
        ) from None


def locked(name: str) -> UnreadableFile:
    return UnreadableFile(f"{name} is protected by a password. Send a copy without one.")


def not_a_table(name: str, what: str = "is not a kind of file that I can read") -> UnreadableFile:
    return UnreadableFile(f"{name} {what}. Send the table as CSV, Excel, ODS, Parquet or JSON.")
