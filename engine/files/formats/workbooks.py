"""Excel and OpenDocument workbooks: a part for each sheet that a person can see."""

from functools import partial
from itertools import islice
from zipfile import ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, MergedCellsNotSupported
from python_calamine import SheetTypeEnum as SheetType
from python_calamine import SheetVisibleEnum as Visibility

from engine.files.formats.sheet_xml import SheetXml
from engine.files.formats.source import Part, Source, locked, not_a_table
from engine.files.formats.typed_cells import cell_text
from engine.files.grid import Grid
from engine.files.grid_builder import GridBuilder
from engine.files.limits import MAX_SHEET_CELLS, check_shape
from engine.files.remarks import Remarks

BATCH = 20_000
ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


def workbook_parts(source: Source, archive: ZipFile | None) -> list[Part]:
    try:
        book = CalamineWorkbook.from_filelike(source.seekable())
    except CalamineError as error:
        if archive:
            raise
        # From a stream, calamine cannot say why. A locked xlsx is wrapped in the container that xls and doc use.
        if any(ENCRYPTED in block for block in source.blocks()):
            raise locked(source.name) from error
        raise not_a_table(source.name, "is damaged, protected by a password, or not a workbook") from error
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetType.WorkSheet]
    shown = [sheet for sheet in sheets if sheet.visible == Visibility.Visible] or sheets
    xlsx = archive if archive and "xl/workbook.xml" in archive.namelist() else None
    return [Part(sheet.name, partial(_grid, source.name, book, xlsx, sheet.name)) for sheet in shown]


def _grid(name: str, book: CalamineWorkbook, xlsx: ZipFile | None, title: str, _: Remarks) -> Grid:
    xml = SheetXml(xlsx, title) if xlsx else None
    if xml:
        xml.check_extent(name)
    try:
        sheet = book.get_sheet_by_name(title, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(title, load_merged_cells=False), []
    builder = GridBuilder(name)
    if sheet.start and sheet.end:
        check_shape(name, sheet.height, sheet.width, MAX_SHEET_CELLS)
        _add_rows(builder, sheet, merged, left=sheet.start[1])
    grid = builder.grid()
    if xml and sheet.start:
        grid.formats = {place - sheet.start[1]: shown for place, shown in xml.column_formats().items()}
    return grid


def _add_rows(
    builder: GridBuilder, sheet: CalamineSheet, merged: list[tuple[tuple[int, int], tuple[int, int]]], left: int
) -> None:
    """Adds the rows from the sheet's first, with a label that is merged down several rows repeated in each."""
    tall = {(top, column - left): bottom for (top, column), (bottom, _) in merged if bottom > top and column >= left}
    columns = {column for _, column in tall if column < sheet.width}
    carried: dict[int, tuple[int, str]] = {}
    rows = enumerate(sheet.iter_rows())
    while batch := list(islice(rows, BATCH)):
        texts = [[cell_text(value) for value in row] for _, row in batch]
        for (place, values), row in zip(batch, texts, strict=True):
            for column in columns:
                # An amount is not repeated, as it would then be counted twice.
                if (place, column) in tall and (column == 0 or not isinstance(values[column], int | float)):
                    carried[column] = tall[place, column], row[column]
                elif column in carried and place <= carried[column][0]:
                    row[column] = carried[column][1]
        builder.add_rows(texts)
