"""Gathers stored runs into a document and a workbook. Nothing is worked out again."""

from datetime import date
from typing import TypedDict

import pandas as pd

from engine.core.answer import Listing
from engine.core.wording import listing
from engine.files import export
from engine.files.document import Section, write_document
from engine.runtime.provenance.record import Record, record_of
from engine.runtime.store.database import Store
from engine.runtime.store.files import key_of
from engine.runtime.store.forgetting import WRITE_UP
from engine.runtime.store.results import results_of


class Finding(TypedDict):
    """A run, with the words that the thread has for it."""

    run: str
    question: str
    notes: list[str]
    methods: str


def write_up(store: Store, findings: list[Finding], title: str | None) -> list[str]:
    """The keys of the document and, if the findings have tables, of the workbook."""
    records = [record_of(store, each["run"]) for each in findings]
    sections = [_section(record, finding) for record, finding in zip(records, findings, strict=True)]
    sheets = [(number, table) for number, record in enumerate(records, 1) for table in _tables(record)]
    files = listing(dict.fromkeys(record.dataset.name for record in records))
    today = date.today()
    about = f"Worked out by dawbot from {files}, and written up on {today.day} {today:%B %Y}."
    if sheets:
        about += " The workbook that goes with this has each table whole and unrounded."
    with store.files.scratch() as folder:
        write_document(title or f"Findings from {files}", about, sections, folder / f"{WRITE_UP}.docx")
        if sheets:
            export.write_workbook(_with_contents(sheets), folder / f"{WRITE_UP}.xlsx")
        paths = sorted(folder.iterdir())
        keys = [key_of(records[-1].job.conversation_id, "runs", records[-1].run.id, path.name) for path in paths]
        for path, key in zip(paths, keys, strict=True):
            store.files.put(path, key)
    return keys


def _section(record: Record, finding: Finding) -> Section:
    report, notes = record.report, list(finding["notes"])
    drawn = [file for file in report.files if file.path.suffix == ".png"]
    charts = [(file.title, record.store.files.read(file.path.as_posix())) for file in drawn]
    if others := [file.path.name for file in report.files if file.path.suffix in (".svg", ".pdf")]:
        notes.append(f"See also {listing(others)}, in the thread.")
    return Section(finding["question"], report.headline, notes, charts, report.grids, finding["methods"])


def _tables(record: Record) -> list[Listing]:
    """For a run from before results were kept: its CSV files and its short tables, as text."""
    if kept := results_of(record.store, record.job):
        return kept
    tables = []
    for file in record.report.files:
        if file.path.suffix == ".csv":
            with record.store.files.local(file.path.as_posix()) as path:
                tables.append(Listing(file.title, pd.read_csv(path, dtype=str, keep_default_na=False)))
    short = [grid for grid in record.report.grids if not any(grid.title.startswith(each.title) for each in tables)]
    return tables + [Listing(grid.title, pd.DataFrame(list(grid.rows), columns=list(grid.header))) for grid in short]


def _with_contents(tables: list[tuple[int, Listing]]) -> dict[str, Listing]:
    """Each sheet by its name. A table that is too long for one goes on to the next."""
    sheets: dict[str, Listing] = {}
    contents = []
    for finding, table in tables:
        for start in range(0, max(len(table.frame), 1), export.EXCEL_ROWS):
            name = f"Table {len(sheets) + 1}"
            sheets[name] = Listing(table.title, table.frame.iloc[start : start + export.EXCEL_ROWS], table.fractions)
            contents.append((name, finding, table.title + ", continued" * bool(start), len(sheets[name].frame)))
    return {"Contents": Listing("", pd.DataFrame(contents, columns=["sheet", "finding", "table", "rows"]))} | sheets
