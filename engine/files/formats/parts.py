"""Tells a file's format by its content, since names lie, and lists the parts that it holds."""

import gzip
import io
import re
import zipfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

from engine.core.errors import UnreadableFile
from engine.files.formats.delimited import delimited_grid
from engine.files.formats.json_tables import json_parts
from engine.files.formats.markup import SPREADSHEET, html_parts, spreadsheet_parts
from engine.files.formats.parquet import parquet_table
from engine.files.formats.row_counts import within_line_limit, within_record_limit
from engine.files.formats.source import Part, Source, locked, not_a_table, refusing_damage
from engine.files.formats.statistics_files import statistics_format, statistics_table
from engine.files.formats.text import text_of
from engine.files.formats.workbooks import workbook_parts
from engine.files.limits import check_unpacked, refuse_if_too_large

WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml"}
TABLE_SUFFIXES = {".csv", ".tsv", ".psv", ".tab", ".dat", ".data", ".txt", ".json", ".jsonl", ".ndjson", ".geojson"}
TABLE_SUFFIXES |= {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet", ".gz"}
TABLE_SUFFIXES |= {".sav", ".zsav", ".dta", ".sas7bdat", ".xpt"}
JSON_START = re.compile(r'\s*(?:(?://|```)[^\r\n]*[\r\n]\s*)*(?:\{\s*["}]|\[\s*(?:[\[{\]]|(?:"[^"]*"|[-\d.]+)\s*,))')
MARKUP_START = re.compile(
    r"\s*(?:<(?:[?!]|(?:html|head|body|table|div|meta|style|svg|h\d|p|title|workbook|ss:workbook)\b)|%PDF|\{\\rtf)",
    re.I,
)
MOST_LAYERS = 2


def parts_of(path: Path, name: str, streams: ExitStack) -> list[Part]:
    """The file's parts, which can be loaded until `streams` is closed."""
    refuse_if_too_large(path.stat().st_size, name)
    with refusing_damage(name):
        return _parts(Source(name, lambda: path.open("rb"), streams), layers=0)


def _parts(source: Source, layers: int) -> list[Part]:
    start = source.start()
    if not start:
        raise UnreadableFile(f"{source.name} is empty. Export it again, and check that it has rows.")
    if layers > MOST_LAYERS:
        raise not_a_table(source.name, "is an archive within archives")
    if start.startswith(b"\x1f\x8b"):
        return _parts(_gunzipped(source), layers + 1)
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip_parts(source, layers)
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        return workbook_parts(source, None)
    if start.startswith(b"PAR1\x15"):
        return [Part("", lambda _: parquet_table(source))]
    if package := statistics_format(start):
        return [Part("", lambda _: statistics_table(source, package))]
    # Whatever the encoding, this leaves the signs that the patterns look for.
    opening = start.replace(b"\0", b"").decode("ascii", "ignore")
    if MARKUP_START.match(opening):
        return _markup_parts(source, opening)
    if JSON_START.match(opening):
        return json_parts(text_of(source, within_record_limit(source)))
    return [Part("", partial(delimited_grid, text_of(source, within_line_limit(source))))]


def _markup_parts(source: Source, opening: str) -> list[Part]:
    parts = []
    if opening.lstrip().startswith("<"):
        read = spreadsheet_parts if SPREADSHEET in opening and "<html" not in opening.lower() else html_parts
        parts = read(text_of(source, source.blocks()))
    if not parts:
        raise not_a_table(source.name, "is a web page, XML or a document with no table that I can read")
    return parts


def _gunzipped(source: Source) -> Source:
    stream = source.open()
    size = stream.seek(-4, io.SEEK_END)
    stated = int.from_bytes(stream.read(), "little")
    # A file that was cut short ends in four arbitrary bytes; deflate cannot pack tighter than about 1,032 to 1.
    if stated <= size * 1032:
        check_unpacked(source.name, stated)
    return source.inner(source.name, lambda: cast(IO[bytes], gzip.open(source.open())))


def _zip_parts(source: Source, layers: int) -> list[Part]:
    archive = zipfile.ZipFile(source.seekable())
    members = [member for member in archive.infolist() if not member.is_dir()]
    check_unpacked(source.name, sum(member.file_size for member in members))
    if any(member.flag_bits & 1 for member in members):
        raise locked(source.name)
    if WORKBOOK_MEMBERS & set(archive.namelist()):
        return workbook_parts(source, archive)
    if "[Content_Types].xml" in archive.namelist():
        raise not_a_table(source.name, "is a document or a presentation")
    paths = {member: PurePosixPath(member.filename) for member in members}
    visible = [member for member in members if not paths[member].name.startswith(".")]
    tables = [member for member in visible if paths[member].suffix.lower() in TABLE_SUFFIXES]
    if not tables and len(visible) != 1:
        raise not_a_table(source.name, "holds no table")
    inner = {
        member.filename: source.inner(f"{paths[member].name} in {source.name}", partial(archive.open, member))
        for member in tables or visible
    }
    if len(inner) == 1:
        return _parts(inner.popitem()[1], layers + 1)
    return [part for name, member in inner.items() for part in _member_parts(name, member, layers + 1)]


def _member_parts(name: str, member: Source, layers: int) -> list[Part]:
    """A workbook's sheets, or else one part that is not opened until it is chosen."""
    if member.start(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        return [Part(f"{name}: {sheet.name}", sheet.load) for sheet in _parts(member, layers)]
    return [Part(name, lambda remarks: _parts(member, layers)[0].load(remarks))]
