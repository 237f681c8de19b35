"""What calamine does not tell of an xlsx sheet: how far it reaches before it is loaded, and how it shows numbers."""

import re
from collections import Counter, defaultdict
from xml.etree import ElementTree
from zipfile import ZipFile

from engine.reading.limits import MAX_SHEET_CELLS, check_shape

OPENING = 1 << 20
BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
EXTENT = re.compile(rb'dimension ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"')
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
        places = [place for cell in CELL_WITH_VALUE.findall(self._opening) if (place := PLACE.search(cell))]
        if not places:
            return
        columns = [_column_number(letters) for letters in {place[1] for place in places}]
        last = int(places[-1][2])
        # The stated extent counts cells that have only a colour, so it is trusted no further than it is needed.
        if len(self._opening) == OPENING and (stated := EXTENT.search(self._opening)):
            fewest_bytes_a_row = 10 * len(places) / (last - int(places[0][2]) + 1)
            last = min(int(stated[4]), int(self._archive.getinfo(self._path).file_size / fewest_bytes_a_row))
        check_shape(name, last - int(places[0][2]), max(columns) - min(columns) + 1, MAX_SHEET_CELLS)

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
