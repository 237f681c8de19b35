"""What calamine does not tell of an xlsx sheet: how far it reaches before it is loaded, and how it shows cells."""

import re
from collections.abc import Iterator
from itertools import islice
from xml.etree import ElementTree
from zipfile import ZipFile

from engine.files.formats.looks import BUILT_IN_FORMATS, Look, shown_as
from engine.files.limits import MAX_COLUMNS, MAX_SHEET_CELLS, check_shape

OPENING = 1 << 20
EXTENT = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
CELL_WITH_VALUE = re.compile(rb"<(?:\w+:)?c ([^>]*[^/>])>(?!</)")
PLACE = re.compile(rb'\br="([A-Z]+)(\d+)"')
STYLE = re.compile(rb'\bs="(\d+)"')
WORDS = re.compile(rb'\bt="[^n]')


class SheetXml:
    def __init__(self, archive: ZipFile, title: str) -> None:
        self._archive = archive
        sheet = next(sheet for sheet in _elements(archive, "xl/workbook.xml", "sheet") if sheet.get("name") == title)
        link = next(value for key, value in sheet.items() if key.endswith("}id"))
        self._path = linked_path(archive, "xl/_rels/workbook.xml.rels", link)
        with archive.open(self._path) as stream:
            self._opening = stream.read(OPENING)

    def check_extent(self, name: str) -> None:
        """Refuses a sheet whose values are too many or too far apart to load."""
        stated = EXTENT.search(self._opening)
        width, height = (_column_number(stated[1]) + 1, int(stated[2])) if stated else (0, 0)
        # The stated extent counts cells that have only a colour, so past a limit the values are looked at.
        suspect = width > MAX_COLUMNS or width * height > MAX_SHEET_CELLS
        columns: set[int] = set()
        top = None
        with self._archive.open(self._path) as stream:
            for block in islice(iter(lambda: stream.read(OPENING), b""), None if suspect else 1):
                places = [place for cell in CELL_WITH_VALUE.findall(block) if (place := PLACE.search(cell))]
                if places:
                    top = top or int(places[0][2])
                    columns |= set(map(_column_number, {place[1] for place in places}))
                    check_shape(name, int(places[-1][2]) - top, max(columns) - min(columns) + 1, MAX_SHEET_CELLS)

    def looks(self) -> Iterator[Look]:
        codes = BUILT_IN_FORMATS | {
            int(entry.attrib["numFmtId"]): entry.get("formatCode", "")
            for formats in _elements(self._archive, "xl/styles.xml", "numFmts")
            for entry in formats
        }
        styles = [
            (shown_as(codes.get(int(style.get("numFmtId", 0)), "")), sum(int(each.get("indent", 0)) for each in style))
            for styles in _elements(self._archive, "xl/styles.xml", "cellXfs")
            for style in styles
        ]
        if not any(map(any, styles)):
            return
        with self._archive.open(self._path) as stream:
            left = b""
            while block := stream.read(OPENING):
                whole, end, left = (left + block).rpartition(b"row>")
                for cell in CELL_WITH_VALUE.findall(whole + end):
                    if place := PLACE.search(cell):
                        style = STYLE.search(cell)
                        shown, indent = styles[int(style[1])] if style and int(style[1]) < len(styles) else ("", 0)
                        yield Look(
                            int(place[2]) - 1, _column_number(place[1]), None if WORDS.search(cell) else shown, indent
                        )


def linked_path(archive: ZipFile, links: str, link: str) -> str:
    """Where in the archive the workbook's link of this id leads."""
    target = next(each.attrib["Target"] for each in _elements(archive, links, "Relationship") if each.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _elements(archive: ZipFile, path: str, tag: str) -> list[ElementTree.Element]:
    if path not in archive.namelist():
        return []
    return ElementTree.fromstring(archive.read(path)).findall(f".//{{*}}{tag}")


def _column_number(letters: bytes) -> int:
    """0 for A, 26 for AA."""
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters))) - 1
