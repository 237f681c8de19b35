"""Reads an uploaded file into a dataset, and reads it again when a person corrects the reading."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from engine.core.errors import UserError
from engine.daw.checker import check
from engine.daw.executor import Finished, execute
from engine.daw.parser import parse
from engine.daw.syntax import step
from engine.daw.work import Work
from engine.files.options import ReadOptions
from engine.files.reader import Reading, read_file, read_others
from engine.runtime.jobs import warmup
from engine.runtime.store import datasets, fitted, lineage
from engine.runtime.store.database import Store
from engine.runtime.store.datasets import Origin, StoredFiles
from engine.runtime.store.files import Damaged
from engine.runtime.store.models import Dataset

SMALL_FILE = 2_000_000
"""In bytes. The further sheets of a larger file are read only when they are wanted."""
MOST_SHEETS_AT_ONCE = 12


def _origin(read: Reading, options: ReadOptions, file: str = "") -> Origin:
    return Origin(
        options=options,
        notes=read.notes,
        doubts=read.doubts,
        sheets=read.sheets,
        sheet=read.sheet,
        caveats=read.caveats,
        titles=dict(read.titles),
        file=file,
    )


def warm() -> None:
    """Loads what reading a file and keeping a result take."""
    parse("overview")
    fitted.fingerprint()
    with TemporaryDirectory() as folder:
        path = Path(folder, "warm.csv")
        path.write_text("day,plan,spend\n2024-01-31,basic,1.5\n2024-02-29,plus,2\n")
        read_file(path, path.name).table.frame.to_parquet(path)
        pd.read_parquet(path)


@contextmanager
def _source(store: Store, dataset: Dataset) -> Iterator[Path]:
    try:
        with store.files.local(datasets.source_key(dataset)) as path:
            yield path
    except FileNotFoundError:
        raise Damaged from None


def ingest(store: Store, conversation_id: str, user: str, name: str, source_hash: str, upload: str | None) -> str:
    """Reads one of the conversation's sources, and returns the id of its first table."""
    warmup.warm(warmup.READING)
    dataset = Dataset(
        conversation_id=conversation_id,
        user=user,
        name=name,
        upload=upload,
        source_hash=source_hash,
        corrections="",
        changes="",
    )
    with _source(store, dataset) as path:
        read = read_file(path, name)
        first = datasets.save(store, dataset, read.table, _origin(read, ReadOptions()))
        if 0 < len(read.sheets) <= MOST_SHEETS_AT_ONCE and path.stat().st_size <= SMALL_FILE:
            for other in read_others(path, name, read):
                _save_sheet(store, first, user, other)
    return first.id


def open_sheet(store: Store, file_ids: dict[str, str], name: str, user: str, sheet: int | str) -> str:
    """The id of the table on this sheet of the file that the named table is in."""
    dataset = store.get(Dataset, file_ids[name])
    file = datasets.file_of(dataset)
    with _source(store, dataset) as path:
        read = read_file(path, file, ReadOptions(sheet=sheet))
    for known in (store.get(Dataset, each) for each in file_ids.values()):
        if datasets.file_of(known) == file and datasets.profile_of(known).origin.sheet == read.sheet:
            return known.id
    return _save_sheet(store, dataset, user, read).id


def _save_sheet(store: Store, sibling: Dataset, user: str, read: Reading) -> Dataset:
    assert read.sheet is not None, "a file's only table is its first"
    dataset = Dataset(
        conversation_id=sibling.conversation_id,
        user=user,
        name=datasets.unused_name(store, sibling.conversation_id, read.titles.get(read.sheet, read.sheet)),
        upload=sibling.upload,
        source_hash=sibling.source_hash,
        corrections=str(step("useSheet", read.sheet)),
        changes="",
    )
    origin = _origin(read, ReadOptions(sheet=read.sheet), datasets.file_of(sibling))
    return datasets.save(store, dataset, read.table, origin)


def correct(store: Store, file_ids: dict[str, str], name: str, user: str, correction: str) -> str:
    """The id of a new version: the source read with this correction, and the person's changes made to it again."""
    dataset = store.get(Dataset, file_ids[name])
    # A file that it was joined to may have been changed since.
    files = StoredFiles(store, file_ids | lineage.files_taken_in(store, dataset))
    scene, origin = files.scene(name), datasets.profile_of(dataset).origin
    corrected = execute(check(parse(correction), scene), Work(files.table(name), files).put(origin.options))
    assert isinstance(corrected, Finished)
    options = corrected.work.get(ReadOptions)
    changes = dataset.changes
    try:
        with _source(store, dataset) as path:
            read = read_file(path, datasets.file_of(dataset), options)
        table, origin = read.table, _origin(read, options, origin.file)
        if changes:
            redone = execute(check(parse(changes), replace(scene, schema=table.schema)), Work(table, files))
            if not isinstance(redone, Finished):
                raise UserError(redone.question.text)
            table = redone.work.table
    except UserError as error:
        if not changes or isinstance(error, Damaged):
            raise
        raise UserError(
            f'That reading doesn\'t fit the changes made to the table since. {error} Say "undo" first.'
        ) from None
    version = datasets.successor(dataset, user, corrections=f"{dataset.corrections} {correction}", changes=changes)
    return datasets.save(store, version, table, origin).id
