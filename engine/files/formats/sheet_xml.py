"""What calamine does not tell of an xlsx sheet: how far it reaches before it is loaded, and how it shows numbers."""

import re
from collections import Counter, defaultdict
from itertools import islice
from xml.etree import ElementTree
from zipfile import ZipFile

from engine.files.limits import MAX_COLUMNS, MAX_SHEET_CELLS, check_shape

OPENING = 1 << 20
BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
EXTENT = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
CELL_WITH_VALUE = re.compile(rb"<(?:\w+:)?c ([^>]*[^/>])>(?!</)")
PLACE = re.compile(rb'\br="([A-Z]+)(\d+)"')


class SheetXml:
    def __init__(self, archive: ZipFile, title: str) -> None:
        self._archive = archive
        sheet = next(sheet for sheet in self._elements("xl/workbook.xml", "sheet") if sheet.get("name") == title)
        link = next(value for key, value in sheet.items() if key.endswith("}id"))
        links = self._elements("xl/_rels/workbook.xml.rels", "Relationship")
        target = next(entry.attrib["Target"] for entry in links if entry.get("Id") == link)
        self._path = target[1:] if target.startswith("/") else f"xl/{target}"
        with archive.open(self._path) as stream:
            self._opening = stream.read(OPENING)

    def _elements(self, path: str, tag: str) -> list[ElementTree.Element]:
        if path not in self._archive.namelist():
            return []
        return ElementTree.fromstring(self._archive.read(path)).findall(f".//{{*}}{tag}")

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

    def column_formats(self) -> dict[int, str]:
        """For each column whose numbers are nearly all shown as percentages, money or padded codes: how."""
        codes = BUILT_IN_FORMATS | {
            entry.get("numFmtId", ""): entry.get("formatCode", "")
            for formats in self._elements("xl/styles.xml", "numFmts")
            for entry in formats
        }
        styles = [
            _shown_as(codes.get(style.get("numFmtId", ""), ""))
            for styles in self._elements("xl/styles.xml", "cellXfs")
            for style in styles
        ]
        if not any(styles):
            return {}
        seen: dict[bytes, list[str]] = defaultdict(list)
        for cell in CELL_WITH_VALUE.findall(self._opening):
            if (place := PLACE.search(cell)) and not re.search(rb'\bt="[^n]', cell):
                style = re.search(rb'\bs="(\d+)"', cell)
                seen[place[1]].append(styles[int(style[1])] if style and int(style[1]) < len(styles) else "")
        formats = {}
        for letters, shown in seen.items():
            # The first number may be a year that heads the column.
            commonest, count = Counter(shown[1:] or shown).most_common(1)[0]
            if commonest and count >= 0.8 * (len(shown) - 1):
                formats[_column_number(letters)] = commonest
        return formats


def _shown_as(code: str) -> str:
    if "%" in re.sub(r'"[^"]*"|[\\_*].', "", code):
        return "%"
    if re.fullmatch("0{3,}", code):
        return code
    sign = re.search("[$€£¥₹]", code.replace("[$", ""))
    return sign[0] if sign else ""


def _column_number(letters: bytes) -> int:
    """0 for A, 26 for AA."""
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters))) - 1
