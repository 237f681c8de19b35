"""Excel and OpenDocument workbooks: a part for each sheet that a person can see."""

from functools import partial
from itertools import islice
from zipfile import ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, MergedCellsNotSupported
from python_calamine import SheetTypeEnum as SheetType
from python_calamine import SheetVisibleEnum as Visibility

from engine.files.formats.looks import Looks, looks_of
from engine.files.formats.older_looks import ods_looks, xls_looks, xlsb_looks
from engine.files.formats.sheet_xml import SheetXml
from engine.files.formats.source import Part, Source, locked, not_a_table
from engine.files.formats.typed_cells import cell_text, percentage_text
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
    return [Part(sheet.name, partial(_grid, source, book, archive, sheet.name)) for sheet in shown]


def _grid(source: Source, book: CalamineWorkbook, archive: ZipFile | None, title: str, _: Remarks) -> Grid:
    name = source.name
    if archive is None:
        cells = xls_looks(source.seekable(), title)
    elif "xl/workbook.xml" in archive.namelist():
        xml = SheetXml(archive, title)
        xml.check_extent(name)
        cells = xml.looks()
    else:
        cells = xlsb_looks(archive, title) if "xl/workbook.bin" in archive.namelist() else ods_looks(archive, title)
    try:
        sheet = book.get_sheet_by_name(title, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(title, load_merged_cells=False), []
    builder = GridBuilder(name)
    if not sheet.start or not sheet.end:
        return builder.grid()
    check_shape(name, sheet.height, sheet.width, MAX_SHEET_CELLS)
    looks, left = looks_of(cells), sheet.start[1]
    _add_rows(builder, sheet, merged, looks, left)
    grid = builder.grid()
    grid.formats = {place - left: shown for place, shown in looks.formats.items()}
    grid.indents = {**grid.indents, **{row: grid.indents.get(row, 0) + 2 * by for row, by in looks.indents.items()}}
    return grid


def _add_rows(
    builder: GridBuilder,
    sheet: CalamineSheet,
    merged: list[tuple[tuple[int, int], tuple[int, int]]],
    looks: Looks,
    left: int,
) -> None:
    """Adds the rows from the sheet's first, with a label that is merged down several rows repeated in each."""
    tall = {(top, column - left): bottom for (top, column), (bottom, _) in merged if bottom > top and column >= left}
    columns = {column for _, column in tall if column < sheet.width}
    carried: dict[int, tuple[int, str]] = {}
    rows = enumerate(sheet.iter_rows())
    while batch := list(islice(rows, BATCH)):
        texts = [[cell_text(value) for value in row] for _, row in batch]
        for (place, values), row in zip(batch, texts, strict=True):
            for column in looks.percentages.get(place, ()):
                if isinstance(share := values[column - left], int | float):
                    row[column - left] = percentage_text(share)
            for column in columns:
                # An amount is not repeated, as it would then be counted twice.
                if (place, column) in tall and (column == 0 or not isinstance(values[column], int | float)):
                    carried[column] = tall[place, column], row[column]
                elif column in carried and place <= carried[column][0]:
                    row[column] = carried[column][1]
        builder.add_rows(texts)
