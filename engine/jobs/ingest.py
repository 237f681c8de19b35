"""Reads an uploaded file into a dataset, and reads it again when a person corrects the reading."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from engine.daw.checker import check
from engine.daw.executor import Finished, execute
from engine.daw.parser import parse
from engine.daw.syntax import Sentence, Step
from engine.daw.work import Work
from engine.errors import UserError
from engine.jobs import warmup
from engine.reading.options import ReadOptions
from engine.reading.reader import read_file
from engine.store import datasets, fitted
from engine.store.database import keep, open_store
from engine.store.datasets import Origin, StoredFiles
from engine.store.models import Dataset
from engine.tables.table import Table


def _read(path: Path, name: str, options: ReadOptions) -> tuple[Table, Origin]:
    read = read_file(path, name, options)
    return read.table, Origin(
        options=options, notes=read.notes, doubts=read.doubts, sheets=read.sheets, sheet=read.sheet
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


def ingest(home: Path, conversation_id: str, user: str, name: str, path: Path) -> str:
    """Takes over the file at `path`, and returns the id of its dataset."""
    warmup.warm(warmup.READING)
    store = open_store(home)
    table, origin = _read(path, name, ReadOptions())
    source_hash = keep(path, store.folder(conversation_id, "sources"))
    dataset = Dataset(
        conversation_id=conversation_id, user=user, name=name, source_hash=source_hash, corrections="", changes=""
    )
    return datasets.save(store, dataset, table, origin).id


def correct(home: Path, file_ids: dict[str, str], name: str, user: str, correction: Step) -> str:
    """The id of a new version: the source read with this correction, and the person's changes made to it again."""
    store = open_store(home)
    files, dataset = StoredFiles(store, file_ids), store.get(Dataset, file_ids[name])
    scene, origin = files.scene(name), datasets.profile_of(dataset).origin
    corrected = execute(check(Sentence((correction,)), scene), Work(files.table(name), files).put(origin.options))
    assert isinstance(corrected, Finished)
    options = corrected.work.get(ReadOptions)
    changes = dataset.changes if options.sheet == origin.options.sheet else ""
    try:
        table, origin = _read(datasets.source_path(store, dataset), name, options)
        if changes:
            redone = execute(check(parse(changes), replace(scene, schema=table.schema)), Work(table, files))
            if not isinstance(redone, Finished):
                raise UserError(redone.question.text)
            table = redone.work.table
    except UserError as error:
        if not changes:
            raise
        raise UserError(
            f'That reading doesn\'t fit the changes made to the table since. {error} Say "undo" first.'
        ) from None
    version = datasets.successor(dataset, user, corrections=f"{dataset.corrections} {correction}", changes=changes)
    return datasets.save(store, version, table, origin).id
