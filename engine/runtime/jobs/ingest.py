"""Reads an uploaded file into a dataset, and reads it again when a person corrects the reading."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from engine.core.errors import UserError
from engine.core.table import Table
from engine.daw.checker import check
from engine.daw.executor import Finished, execute
from engine.daw.parser import parse
from engine.daw.work import Work
from engine.files.options import ReadOptions
from engine.files.reader import read_file
from engine.runtime.jobs import warmup
from engine.runtime.store import datasets, fitted
from engine.runtime.store.database import Store
from engine.runtime.store.datasets import Origin, StoredFiles
from engine.runtime.store.files import Damaged
from engine.runtime.store.models import Dataset


def _read(path: Path, name: str, options: ReadOptions) -> tuple[Table, Origin]:
    read = read_file(path, name, options)
    return read.table, Origin(
        options=options,
        notes=read.notes,
        doubts=read.doubts,
        sheets=read.sheets,
        sheet=read.sheet,
        caveats=read.caveats,
    )


def warm() -> None:
    """Loads what reading a file and keeping a result take."""
    parse("overview")
    fitted.fingerprint()
    with TemporaryDirectory() as folder:
        path = Path(folder, "warm.csv")
        path.write_text("day,plan,spend\n2024-01-31,basic,1.5\n2024-02-29,plus,2\n")
        _read(path, path.name, ReadOptions())[0].frame.to_parquet(path)
        pd.read_parquet(path)


def _read_source(store: Store, dataset: Dataset, options: ReadOptions) -> tuple[Table, Origin]:
    try:
        with store.files.local(datasets.source_key(dataset)) as path:
            return _read(path, dataset.name, options)
    except FileNotFoundError:
        raise Damaged from None


def ingest(store: Store, conversation_id: str, user: str, name: str, source_hash: str, upload: str | None) -> str:
    """Reads one of the conversation's sources, and returns the id of its dataset."""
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
    return datasets.save(store, dataset, *_read_source(store, dataset, ReadOptions())).id


def correct(store: Store, file_ids: dict[str, str], name: str, user: str, correction: str) -> str:
    """The id of a new version: the source read with this correction, and the person's changes made to it again."""
    files, dataset = StoredFiles(store, file_ids), store.get(Dataset, file_ids[name])
    scene, origin = files.scene(name), datasets.profile_of(dataset).origin
    corrected = execute(check(parse(correction), scene), Work(files.table(name), files).put(origin.options))
    assert isinstance(corrected, Finished)
    options = corrected.work.get(ReadOptions)
    changes = dataset.changes if options.sheet == origin.options.sheet else ""
    try:
        table, origin = _read_source(store, dataset, options)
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
