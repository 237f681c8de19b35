"""Writes an answer out as a report: charts as images, short tables as text, long ones as files."""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd
from pydantic import JsonValue

from engine.core import wording
from engine.core.answer import COLUMNS_IN_CHAT, MOST_VALUES, ROWS_IN_CHAT, ROWS_PREVIEWED, Answer, Listing
from engine.core.digests import Digest, digest_of
from engine.core.report import Grid, Report, ResultTable, SavedFile
from engine.core.spelling import plain
from engine.core.table import PIXELS
from engine.files import export

CELL_LENGTH = 80
ROWS_RETURNED = 1_000
COLUMNS_RETURNED = 100
EXCLUSION = re.compile(r"(Left out|Skipped|Counted|Bridged|Converted|Capped|Used) (?!together)")
"""How a remark opens when it tells of rows or values that were not taken as they came."""


def publish(answer: Answer, folder: Path) -> Report:
    files: list[SavedFile] = []

    def new_file(title: str, suffix: str) -> Path:
        stem = "-".join(re.findall(r"[a-z0-9]+", title.lower())[:7])[:60] or "result"
        path = folder / f"{stem}.{suffix}"
        if any(file.path == path for file in files):
            path = path.with_stem(f"{stem}-{len(files) + 1}")
        files.append(SavedFile(path=path, title=title))
        return path

    boxed: set[str] = set()
    for chart in answer.charts:
        from engine.charts.render import render

        boxed |= render(chart, new_file(chart.title, chart.format))
    grids = []
    for listing in answer.listings:
        listing = replace(listing, frame=listing.frame.drop(columns=PIXELS)) if PIXELS in listing.frame else listing
        grid = _grid(listing)
        if listing.in_chat and grid.rows:
            grids.append(grid)
        if listing.file or not listing.in_chat or (len(grid.rows), len(grid.header)) != listing.frame.shape:
            export.write(listing.frame, new_file(listing.title, listing.file or "csv"), listing.about)
    for attachment in answer.attachments:
        new_file(attachment.title, attachment.suffix).write_bytes(attachment.content)
    return Report(
        headline=answer.headline,
        notes=answer.notes + _on_missing_letters(boxed) + answer.remarks,
        remarks=answer.remarks,
        grids=tuple(grids),
        files=tuple(files),
        suggestions=answer.suggestions,
        value=None if _size(answer.value) > MOST_VALUES else answer.value,
        table=_main_table(answer),
        metrics=answer.metrics,
        importances=answer.importances,
        methods=answer.methods + tuple(each for each in answer.notes + answer.remarks if EXCLUSION.match(each)),
        digests=_digests(answer),
        fit=answer.fit,
    )


def _digests(answer: Answer) -> tuple[Digest, ...]:
    results = [(each.title, each.frame) for each in answer.listings]
    if answer.table is not None and not any(answer.table is frame for _, frame in results):
        results.append(("the result", answer.table))
    results += [("the chart", each.data) for each in answer.charts]
    return tuple(digest_of(title, frame) for title, frame in results)


def _size(value: JsonValue) -> int:
    return len(value) if isinstance(value, dict | list) else 1


def _main_table(answer: Answer) -> ResultTable | None:
    frame = answer.table if answer.table is not None else next((each.frame for each in answer.listings), None)
    if frame is None:
        return None
    start = frame.iloc[:ROWS_RETURNED, :COLUMNS_RETURNED].drop(columns=PIXELS, errors="ignore")
    columns = [map(plain, cells.tolist()) for _, cells in start.items()]
    return ResultTable(columns=tuple(map(str, start.columns)), rows=tuple(zip(*columns, strict=True)))


def _on_missing_letters(letters: set[str]) -> tuple[str, ...]:
    if not letters:
        return ()
    some = " ".join(sorted(letters)[:5]) + (" and others" if len(letters) > 5 else "")
    return (
        f"The chart shows boxes in place of {some}, as I have no font for them. Ask for it as SVG, or have whoever "
        "runs me install one: on Linux, fonts-noto-core and fonts-noto-cjk cover most scripts.",
    )


def _grid(listing: Listing) -> Grid:
    rows, columns = listing.frame.shape
    shown = listing.frame.iloc[: rows if rows <= ROWS_IN_CHAT else ROWS_PREVIEWED, :COLUMNS_IN_CHAT]
    cut = [
        f"{some} of {every:,} {what}"
        for some, every, what in ((len(shown), rows, "rows"), (shown.shape[1], columns, "columns"))
        if some < every
    ]
    cells = [_written(column, fractions=name in listing.fractions) for name, column in shown.items()]
    return Grid(
        title=listing.title + (f" (the first {wording.listing(cut)}; the file has all)" if cut else ""),
        header=tuple(map(str, shown.columns)),
        rows=tuple(zip(*cells, strict=True)),
    )


def _written(cells: pd.Series, *, fractions: bool) -> list[str]:
    def one(value: object) -> str:
        if pd.isna(value):
            return ""
        if isinstance(value, int | float) and not isinstance(value, bool) and not is_code:
            return wording.percent(value) if fractions else wording.number(value)
        text = wording.label(value)
        return text if len(text) <= CELL_LENGTH else text[: CELL_LENGTH - 1] + "…"

    # Years and ids take no thousands mark.
    whole = pd.api.types.is_numeric_dtype(cells) and not fractions and (cells.dropna() % 1 == 0).all()
    is_code = isinstance(cells.dtype, pd.CategoricalDtype) or (whole and cells.abs().max() < 10_000)
    return [one(value) for value in cells.tolist()]
