"""The looks of the cells in xls, xlsb and ods sheets."""

import io
import re
import struct
from collections.abc import Iterator
from typing import IO
from xml.etree import ElementTree
from zipfile import ZipFile

from engine.files.formats.looks import BUILT_IN_FORMATS, Look, shown_as
from engine.files.formats.sheet_xml import linked_path

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
# The numbers of xlsb's records.
ROW, FORMAT, STYLE, SHEET, CELL_STYLES = 0, 44, 47, 156, 617
NUMBER_CELLS, WORD_CELLS = {2, 5, 9}, {6, 7, 8}


def xls_looks(stream: IO[bytes], title: str) -> Iterator[Look]:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=stream.read(), formatting_info=True, on_demand=True, logfile=io.StringIO()
        )
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError):
        return  # Some exporters write containers that only calamine puts up with.
    formats = [book.format_map.get(style.format_key) for style in book.xf_list]
    shown = [shown_as(each.format_str or "") if each else "" for each in formats]
    for row, cells in enumerate(book.sheet_by_name(title).get_rows()):
        for column, cell in enumerate(cells):
            if cell.ctype == xlrd.XL_CELL_NUMBER:
                yield Look(row, column, shown[cell.xf_index])
            elif cell.ctype == xlrd.XL_CELL_TEXT:
                yield Look(row, column, None, book.xf_list[cell.xf_index].alignment.indent_level)


def ods_looks(archive: ZipFile, title: str) -> Iterator[Look]:
    """OpenDocument marks each cell that is a percentage or money."""
    row, inside = 0, False
    with archive.open("content.xml") as stream:
        for event, element in ElementTree.iterparse(stream, ("start", "end")):
            if element.tag == f"{TABLE}table":
                if inside:
                    return
                inside = event == "start" and element.get(f"{TABLE}name") == title
            elif element.tag == f"{TABLE}table-row" and event == "end":
                if inside:
                    repeats = int(element.get(f"{TABLE}number-rows-repeated", 1))
                    if cells := list(_ods_numbers(element)):
                        yield from (Look(row + more, *cell) for more in range(repeats) for cell in cells)
                    row += repeats
                element.clear()


def _ods_numbers(row: ElementTree.Element) -> Iterator[tuple[int, str]]:
    column = 0
    for cell in row:
        repeats = int(cell.get(f"{TABLE}number-columns-repeated", 1))
        sign = re.search("[$€£¥₹]", "".join(cell.itertext()))
        ways = {"float": "", "percentage": "%", "currency": sign[0] if sign else ""}
        if (shown := ways.get(cell.get(f"{OFFICE}value-type", ""))) is not None:
            yield from ((column + more, shown) for more in range(repeats))
        column += repeats


def xlsb_looks(archive: ZipFile, title: str) -> Iterator[Look]:
    codes = dict(BUILT_IN_FORMATS)
    styles: list[tuple[str, int]] = []
    for kind, record in _records(archive, "xl/styles.bin"):
        if kind == FORMAT:
            codes[int.from_bytes(record[:2], "little")] = _text(record[2:])
        elif kind == CELL_STYLES:
            styles.clear()  # Those before it are the named styles, which no cell points to.
        elif kind == STYLE:
            styles.append((shown_as(codes.get(int.from_bytes(record[2:4], "little"), "")), record[11]))
    sheets = (record[8:] for kind, record in _records(archive, "xl/workbook.bin") if kind == SHEET)
    link = next(_text(record) for record in sheets if _text(record[4 + 2 * len(_text(record)) :]) == title)
    row = 0
    for kind, record in _records(archive, linked_path(archive, "xl/_rels/workbook.bin.rels", link)):
        if kind == ROW:
            (row,) = struct.unpack_from("<I", record)
        elif kind in NUMBER_CELLS or kind in WORD_CELLS:
            column, style = struct.unpack_from("<IH", record)
            shown, indent = styles[style] if style < len(styles) else ("", 0)
            yield Look(row, column, shown if kind in NUMBER_CELLS else None, indent)


def _records(archive: ZipFile, path: str) -> Iterator[tuple[int, bytes]]:
    if path in archive.namelist():
        with archive.open(path) as stream:
            while (kind := _varint(stream)) is not None:
                yield kind, stream.read(_varint(stream) or 0)


def _varint(stream: IO[bytes]) -> int | None:
    """Seven bits to a byte, the lowest first. None at the end of the stream."""
    number = shift = 0
    while byte := stream.read(1):
        number |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            return number
        shift += 7
    return None


def _text(record: bytes) -> str:
    return record[4 : 4 + 2 * int.from_bytes(record[:4], "little")].decode("utf-16-le", "replace")
