"""Tables in web pages and in Excel 2003's XML, which many programs save under the name .xls."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from engine.files.formats.looks import shown_as
from engine.files.formats.source import BLOCK, Part
from engine.files.formats.text import Text
from engine.files.formats.typed_cells import cell_text, percentage_text
from engine.files.grid import Grid
from engine.files.grid_builder import GridBuilder
from engine.files.limits import check_shape
from engine.files.values.shapes import Shape, shape_of

SPREADSHEET = "urn:schemas-microsoft-com:office:spreadsheet"
SS = f"{{{SPREADSHEET}}}"
EXCEL_DAY_ZERO = datetime(1899, 12, 31)
BATCH = 20_000


@dataclass(frozen=True)
class _Cell:
    text: str
    across: int = 1
    down: int = 1
    column: int | None = None
    """Where it stands, if not next to the one before."""


class _Sheet:
    """Lays cells out in rows. A label that spans several rows is repeated in each, and an amount is not."""

    def __init__(self, file: str) -> None:
        self._file, self._builder = file, GridBuilder(file)
        self._rows: list[list[str]] = []
        self._spanning: dict[int, tuple[int, str]] = {}
        self.height = 0

    def add(self, cells: list[_Cell], row: int | None = None) -> None:
        if row is not None:
            check_shape(self._file, rows=row)
            while self.height < row:
                self.add([])
        texts = {column: text for column, (end, text) in self._spanning.items() if self.height < end}
        column = 0
        for cell in cells:
            column = column if cell.column is None else cell.column
            while cell.column is None and column in texts:
                column += 1
            check_shape(self._file, columns=column + cell.across)
            for place in range(column, column + cell.across):
                texts[place] = text = cell.text if place == column else ""
                if cell.down > 1:
                    is_amount = place > 0 and shape_of(text) is Shape.NUMBER
                    self._spanning[place] = self.height + cell.down, "" if is_amount else text
            column += cell.across
        self._rows.append([texts.get(place, "") for place in range(max(texts, default=-1) + 1)])
        self.height += 1
        if len(self._rows) == BATCH:
            self._builder.add_rows(self._rows)
            self._rows = []

    def grid(self) -> Grid:
        self._builder.add_rows(self._rows)
        return self._builder.grid()


def _part(name: str, grid: Grid) -> Part:
    return Part(name, lambda _: replace(grid, columns=list(grid.columns)))


def _events(text: Text, parser: Any) -> Iterator[tuple[str, Any]]:
    with text.open() as stream:
        # The text is decoded already, whatever its first line says.
        block = re.sub(r"^\s*(?:<\?xml[^>]*>)?", "", stream.read(BLOCK))
        while block:
            parser.feed(block)
            yield from parser.read_events()
            block = stream.read(BLOCK)
    parser.close()
    yield from parser.read_events()


def _release(row: Any) -> None:
    row.clear()
    while row.getprevious() is not None:
        del row.getparent()[0]


def html_parts(text: Text) -> list[Part]:
    """A part for each table that holds no other, since one that does only lays out the page."""
    from lxml import etree

    parser = etree.HTMLPullParser(("start", "end"), tag=("table", "tr"), remove_comments=True)
    grids: list[Grid] = []
    sheet = None
    for event, element in _events(text, parser):
        if element.tag == "table":
            if event == "end" and sheet and sheet.height:
                grids.append(sheet.grid())
            sheet = _Sheet(text.source.name) if event == "start" else None
        elif event == "end" and sheet:
            etree.strip_elements(element, "script", "style", with_tail=False)
            sheet.add([_html_cell(cell) for cell in element if cell.tag in ("td", "th")])
            _release(element)
    return [_part(f"Table {number}" if len(grids) > 1 else "", grid) for number, grid in enumerate(grids, 1)]


def _html_cell(cell: Any) -> _Cell:
    for each in cell.iter("br", "p", "div", "li"):
        each.tail = f" {each.tail or ''}"
    across, down = (int(span) if (span := cell.get(name, "")).isdecimal() else 1 for name in ("colspan", "rowspan"))
    # Only spaces that do not break are an indent.
    return _Cell(re.sub(r"[ \t\r\n]+", " ", "".join(cell.itertext())).strip(" "), max(across, 1), down)


def spreadsheet_parts(text: Text) -> list[Part]:
    """A part for each sheet that a person can see."""
    from lxml import etree

    tags = [f"{SS}{name}" for name in ("Style", "Row", "Worksheet")]
    parser = etree.XMLPullParser(("end",), tag=tags, resolve_entities=False, remove_comments=True)
    styles: dict[str, tuple[str, int]] = {}
    shown: list[Part] = []
    hidden: list[Part] = []
    sheet = _Sheet(text.source.name)
    for _, element in _events(text, parser):
        if element.tag == f"{SS}Style":
            settings = {name: value for each in element for name, value in each.items()}
            styles[element.get(f"{SS}ID")] = settings.get(f"{SS}Format", ""), int(settings.get(f"{SS}Indent", 0))
        elif element.tag == f"{SS}Row":
            sheet.add([_xml_cell(cell, styles) for cell in element.iter(f"{SS}Cell")], _index_of(element))
            _release(element)
        else:
            part = _part(element.get(f"{SS}Name", ""), sheet.grid())
            (hidden if "Hidden" in element.findtext(".//{*}Visible", "") else shown).append(part)
            sheet = _Sheet(text.source.name)
    return shown or hidden


def _index_of(element: Any) -> int | None:
    return int(index) - 1 if (index := element.get(f"{SS}Index")) else None


def _xml_cell(cell: Any, styles: dict[str, tuple[str, int]]) -> _Cell:
    code, indent = styles.get(cell.get(f"{SS}StyleID"), ("", 0))
    data = cell.find(f"{SS}Data")
    text, kind = ("", "") if data is None else ("".join(data.itertext()), data.get(f"{SS}Type"))
    if kind == "Number" and re.fullmatch(r"-?[\d.]*\d(?:[eE][-+]?\d+)?", text):
        is_percentage = code == "Percent" or shown_as(code) == "%"
        text = percentage_text(float(text)) if is_percentage else cell_text(float(text)) if "." in text else text
    elif kind == "DateTime" and text and "[h" in code.lower():
        text = cell_text(datetime.fromisoformat(text) - EXCEL_DAY_ZERO)
    elif kind == "DateTime":
        text = text.removeprefix("1899-12-31T").removesuffix(".000")
    across, down = (int(cell.get(f"{SS}{name}", 0)) + 1 for name in ("MergeAcross", "MergeDown"))
    return _Cell("  " * indent + text, across, down, _index_of(cell))
