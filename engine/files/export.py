"""Writes a table as CSV or Excel, so that no cell of it can act as a formula or a link."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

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
    columns = [cells.infer_objects() for _, cells in frame.reset_index(drop=True).items()]
    header = [label(name) for name in frame.columns]
    if path.suffix.lower() == ".xlsx":
        _write_excel(header, columns, path, about)
    else:
        _write_csv(header, columns, path)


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
            return pl.from_pandas(_whole_where_possible(cells))
        return pl.from_pandas(_defused(cells)).replace("", None)

    # Excel reads a CSV as UTF-8 only if it starts with a byte order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerow(_defused(pd.Series(header, dtype="string")))
    rows = pl.DataFrame({str(place): written(cells) for place, cells in enumerate(columns)})
    # A lone empty cell is quoted, or its row would be a blank line, which readers skip.
    gap = '""' if len(columns) == 1 else ""
    with path.open("ab") as file:
        rows.write_csv(file, include_header=False, line_terminator="\r\n", null_value=gap)


def _write_excel(header: list[str], columns: list[pd.Series], path: Path, about: Sequence[str]) -> None:
    import xlsxwriter

    rows = len(columns[0]) if columns else 0
    for size, most, what in ((rows, EXCEL_ROWS, "rows"), (len(columns), EXCEL_COLUMNS, "columns")):
        if size > most:
            raise UserError(f"An Excel sheet holds {most:,} {what}, and this table has {size:,}. Ask for it as CSV.")
    prepared = [_for_excel(name, cells) for name, cells in zip(header, columns, strict=True)]
    with xlsxwriter.Workbook(path, {"constant_memory": True, "use_zip64": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for place, (name, (_, shown_as)) in enumerate(zip(header, prepared, strict=True)):
            width = min(max(len(name), len(shown_as), 10) + 2, 40)
            sheet.set_column(place, place, width, book.add_format({"num_format": shown_as}))
            sheet.write_string(0, place, name, bold)
        # Only these two typed calls: the general `write` turns text into formulas and links.
        for row, cells in enumerate(zip(*(values for values, _ in prepared), strict=True), 1):
            for place, cell in enumerate(cells):
                if isinstance(cell, str):
                    if cell:
                        sheet.write_string(row, place, cell)
                elif cell is not None:
                    sheet.write_number(row, place, cell)
        if about:
            sheet = book.add_worksheet("Method")
            sheet.set_column(0, 0, 120, book.add_format({"text_wrap": True, "valign": "top"}))
            for row, line in enumerate(about):
                sheet.write_string(row, 0, line)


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
