"""Writes a table as CSV or Excel, so that no cell of it can act as a formula or a link."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from engine.core.answer import Listing
from engine.core.errors import UserError
from engine.core.spelling import spelt
from engine.core.wording import label

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_575, 16_384, 32_767
EXCEL_EXACT = 10**15
EXCEL_DAY_ZERO, EXCEL_FIRST_DAY = pd.Timestamp("1899-12-30"), pd.Timestamp("1900-03-01")
FORMULA_START = r"\s*[-+=@＝＋－＠]|[\t\r]"
PLAIN_NUMBER = r"[-+]?(?:\d[\d,]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?%?"


def write(frame: pd.DataFrame, path: Path, about: Sequence[str] = ()) -> None:
    """Writes the frame without its index, as .xlsx or else as CSV. A workbook has `about` on a second sheet."""
    if path.suffix.lower() == ".xlsx":
        write_workbook({"Sheet1": Listing("", frame, about=tuple(about))}, path)
    else:
        _write_csv(*_parts(frame), path)


def _parts(frame: pd.DataFrame) -> tuple[list[str], list[pd.Series]]:
    return list(map(label, frame.columns)), [cells.infer_objects() for _, cells in frame.reset_index(drop=True).items()]


def _defused(cells: pd.Series) -> pd.Series:
    """CSV has no cell types, so text that a spreadsheet would run gets a leading apostrophe."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        names = _defused(cells.cat.categories.to_series()).array
        return pd.Series(names.take(cells.cat.codes.to_numpy(), allow_fill=True, fill_value=""))
    words = spelt(cells).fillna("")
    risky = words.str.match(f"(?:{FORMULA_START})") & ~words.str.fullmatch(PLAIN_NUMBER)
    return words.mask(risky, "'" + words) if risky.any() else words


def _is_number(cells: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_bool_dtype(cells)


def _whole_where_possible(cells: pd.Series) -> pd.Series:
    """Whole numbers stay whole, though a gap has made their column floats."""
    if pd.api.types.is_float_dtype(cells):
        known = cells.dropna()
        if ((known.abs() < EXCEL_EXACT) & (known == known.round())).all():
            return cells.astype("Int64")
    return cells


def _numbers(cells: pd.Series) -> np.ndarray:
    """Python numbers, with None for a gap."""
    cells = _whole_where_possible(cells)
    return np.where(cells.isna(), np.array(None), cells.astype(object))


def _write_csv(header: list[str], columns: list[pd.Series], path: Path) -> None:
    import polars as pl

    def written(cells: pd.Series) -> pl.Series:
        if _is_number(cells):
            return pl.Series(_whole_where_possible(cells), nan_to_null=True)
        return pl.Series(_defused(cells)).replace("", None)

    # Excel reads a CSV as UTF-8 only if it starts with a byte order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerow(_defused(pd.Series(header, dtype="string")))
    rows = pl.DataFrame({str(place): written(cells) for place, cells in enumerate(columns)})
    # A lone empty cell is quoted, or its row would be a blank line, which readers skip.
    gap = '""' if len(columns) == 1 else ""
    with path.open("ab") as body:
        rows.write_csv(body, include_header=False, line_terminator="\r\n", null_value=gap)


def write_workbook(sheets: Mapping[str, Listing], path: Path) -> None:
    """A sheet for each table, under its name, and one more for what any has in `about`."""
    import xlsxwriter

    prepared = {name: _for_a_sheet(table) for name, table in sheets.items()}
    with xlsxwriter.Workbook(path, {"constant_memory": True, "use_zip64": True}) as book:
        for name, columns in prepared.items():
            _write_sheet(book, name, columns)
        if about := [line for table in sheets.values() for line in table.about]:
            sheet = book.add_worksheet("Method")
            sheet.set_column(0, 0, 120, book.add_format({"text_wrap": True, "valign": "top"}))
            for row, line in enumerate(about):
                sheet.write_string(row, 0, line)


def _for_a_sheet(table: Listing) -> list[tuple[str, Any, str]]:
    """Each column's name, values and number format."""
    header, columns = _parts(table.frame)
    for size, most, what in ((len(table.frame), EXCEL_ROWS, "rows"), (len(columns), EXCEL_COLUMNS, "columns")):
        if size > most:
            raise UserError(f"An Excel sheet holds {most:,} {what}, and this table has {size:,}. Ask for it as CSV.")
    prepared = []
    for name, cells in zip(header, columns, strict=True):
        values, shown_as = _for_excel(name, cells)
        prepared.append((name, values, "0.0%" if shown_as == "General" and name in table.fractions else shown_as))
    return prepared


def _write_sheet(book: Any, name: str, columns: list[tuple[str, Any, str]]) -> None:
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    for place, (heading, values, shown_as) in enumerate(columns):
        longest = max(map(len, values[:100]), default=0) if shown_as == "@" else len(shown_as)
        width = min(max(len(heading), longest, 10) + 2, 60)
        sheet.set_column(place, place, width, book.add_format({"num_format": shown_as}))
        sheet.write_string(0, place, heading, bold)
    # Only these two typed calls: the general `write` turns text into formulas and links.
    for row, cells in enumerate(zip(*(values for _, values, _ in columns), strict=True), 1):
        for place, cell in enumerate(cells):
            if isinstance(cell, str):
                if cell:
                    sheet.write_string(row, place, cell)
            elif cell is not None:
                sheet.write_number(row, place, cell)


def _for_excel(name: str, cells: pd.Series) -> tuple[Any, str]:
    """The column's values and number format. What Excel would alter goes as text: long numbers, dates before 1900."""
    if _is_number(cells):
        sizes = cells.dropna().abs()
        if np.isfinite(sizes).all() and (pd.api.types.is_float_dtype(cells) or (sizes < EXCEL_EXACT).all()):
            return _numbers(cells), "General"
    elif pd.api.types.is_datetime64_dtype(cells) and cells.min() >= EXCEL_FIRST_DAY:
        days = _numbers((cells.dt.as_unit("ms") - EXCEL_DAY_ZERO.as_unit("ms")) / pd.Timedelta(days=1))
        return days, "yyyy-mm-dd" if cells.equals(cells.dt.normalize()) else "yyyy-mm-dd hh:mm:ss"
    words = spelt(cells).fillna("").to_numpy(object)
    if max(map(len, words), default=0) > EXCEL_CHARACTERS:
        raise UserError(
            f"An Excel cell holds {EXCEL_CHARACTERS:,} characters, and one in {name} has more. Ask for it as CSV."
        )
    return words, "@"
