"""A workbook's sheets as tables of the thread.

The first table has the file's name. Each other has its sheet's name, and is read with the file if that is small, or
else when it is first named.
"""

import inspect
import re
from dataclasses import replace

from actions.turn import Turn
from engine.daw.registry import symbol, symbols
from engine.daw.syntax import Constant, Sentence, Step
from engine.files.reader import is_on_sheet
from engine.runtime.jobs.ingest import open_sheet
from engine.runtime.store.datasets import NO_FILE, Origin, file_of, profile_of
from engine.runtime.store.models import Dataset


def tables_of_file(turn: Turn, table: str) -> dict[str, Origin]:
    """The thread's tables that come from the same file as this one, the file's first table first."""
    if table == NO_FILE or not profile_of(turn.dataset(table)).origin.sheets:
        return {}
    file = file_of(turn.dataset(table))
    datasets = [each for each in map(turn.dataset, turn.memory.files) if file_of(each) == file]
    return {each.name: profile_of(each).origin for each in sorted(datasets, key=lambda each: each.name != file)}


def sheet_names(turn: Turn, table: str) -> list[str]:
    """What a person may call the tables of this one's file, read or not: by their sheets, and by their titles."""
    origins = tables_of_file(turn, table).values()
    return list(dict.fromkeys(name for origin in origins for name in (*origin.sheets, *origin.titles.values())))


def table_for_sheet(turn: Turn, table: str, sheet: int | str) -> str:
    """The thread's name for a sheet of this table's file, which is read now if it has not been."""
    origins = tables_of_file(turn, table)
    titled = {title: each for origin in origins.values() for each, title in origin.titles.items()}
    sheets = next(iter(origins.values())).sheets if origins else ()
    if isinstance(sheet, int) and 0 < sheet <= len(sheets):
        sheet = sheets[sheet - 1]
    elif sheet not in sheets:
        sheet = titled.get(str(sheet), sheet)
    for name, origin in origins.items():
        if origin.sheet == sheet or is_on_sheet(origin.sheet, str(sheet)):
            return name
    opened = turn.store.get(Dataset, turn.call(open_sheet, turn.memory.files, table, turn.user, sheet, quick=False))
    turn.memory.files = {opened.name: opened.id} | turn.memory.files
    return opened.name


def table_called(turn: Turn, table: str, name: str) -> str:
    """The thread's name for what a sentence about `table` calls `name`. The sheets of its own file come first."""
    others = [each for each in reversed(turn.memory.files) if name not in turn.memory.files]
    for each in (table, *others):
        if name in sheet_names(turn, each):
            return table_for_sheet(turn, each, name)
    return name


def with_sheets_found(turn: Turn, table: str, sentence: Sentence) -> Sentence:
    """The sentence with each sheet that it draws on under the thread's name for it."""

    def found(step: Step) -> Step:
        first = next(iter(step.arguments), None)
        if not (isinstance(first, Constant) and isinstance(first.value, str) and takes_a_table(step)):
            return step
        return replace(step, arguments=(Constant(table_called(turn, table, first.value)), *step.arguments[1:]))

    return Sentence(tuple(map(found, sentence.steps)))


def takes_a_table(step: Step) -> bool:
    run = symbol(step.name).run if step.name in symbols() else None
    return run is not None and list(inspect.signature(run).parameters)[1:2] in (["table"], ["file"])


def mentions_of(sheets: list[str], question: str) -> dict[str, re.Match[str]]:
    """Where the question has each sheet's name, with any words around it that only point at a table."""
    found = {}
    for sheet in sheets:
        noun = "(?:(?:work)?sheet|tab|table)"
        before = rf"(?P<before>(?:\b(?:in|from|on) )?(?:\bthe )?(?:\b{noun} )?)"
        name = rf"[\"'“]?(?<!\w){re.escape(sheet)}(?!\w)[\"'”]?"
        if match := re.search(rf"{before}{name}(?P<after> {noun}\b)?", question, re.I):
            found[sheet] = match
    within_another = {sheet for sheet in found for other in found if sheet != other and sheet in other}
    return {sheet: match for sheet, match in found.items() if sheet not in within_another}
