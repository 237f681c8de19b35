"""Makes a table's file again when it is damaged or gone, from the file that was sent and the changes since."""

import logging
from dataclasses import replace

from sqlalchemy import update

from engine.core.errors import DiskFull, UserError
from engine.core.schema import Schema
from engine.core.table import Table
from engine.daw.checker import check
from engine.daw.executor import Finished, execute
from engine.daw.parser import parse
from engine.daw.syntax import Sentence
from engine.daw.work import NewVersion, Work
from engine.files.reader import read_file
from engine.runtime.store import datasets, lineage
from engine.runtime.store.database import Store
from engine.runtime.store.datasets import StoredFiles, profile_of
from engine.runtime.store.models import Dataset

log = logging.getLogger(__name__)


def rebuild(store: Store, dataset: Dataset) -> Dataset:
    """The dataset's row, once its file is sound. Raises `UserError` unless the same table can be made."""
    lost = UserError(
        f"My stored copy of {dataset.name} is damaged, and I couldn't make it again from the file that you sent, so I "
        "won't answer from it. Please attach the file again."
    )
    try:
        if dataset.source_hash == dataset.content_hash:
            store.files.write(store.files.read(datasets.source_key(dataset)), datasets.table_key(dataset))
            return dataset
        table = _made_again(store, dataset)
    except DiskFull:
        raise
    except (UserError, FileNotFoundError) as error:
        raise lost from error
    content_hash = datasets.keep_table(store, dataset.conversation_id, table)
    if content_hash != dataset.content_hash:
        # Another version of a library writes the same table in other bytes.
        if _outline(table.schema) != _outline(profile_of(dataset).layout):
            raise lost
        with store.transaction() as session:
            session.execute(update(Dataset).filter_by(id=dataset.id).values(content_hash=content_hash))
    log.warning("A damaged table was rebuilt", extra={"conversation": dataset.conversation_id})
    return store.get(Dataset, dataset.id)


def _made_again(store: Store, dataset: Dataset) -> Table:
    parent = store.get(Dataset, dataset.parent_id) if dataset.parent_id else None
    if parent and (made := lineage.run_that_made(store, dataset)):
        job, run = made
        files = StoredFiles(store, job.files, parent, run.registrations)
        work = Work(files.table(parent.name), files, seed=run.seed, outside=files.outside())
        return _changed(lineage.changing_steps(parse(run.daw)), work, files, parent.name)
    with store.files.local(datasets.source_key(dataset)) as path:
        table = read_file(path, dataset.name, profile_of(dataset).origin.options).table
    if not dataset.changes:
        return table
    files = StoredFiles(store, lineage.files_taken_in(store, dataset) | {dataset.name: dataset.id})
    return _changed(parse(dataset.changes), Work(table, files), files, dataset.name)


def _changed(changes: Sentence, work: Work, files: StoredFiles, name: str) -> Table:
    ran = execute(check(changes, replace(files.scene(name), schema=work.table.schema)), work)
    if not isinstance(ran, Finished):
        raise UserError(ran.question.text)
    return ran.work.get(NewVersion).table


def _outline(schema: Schema) -> tuple[int, list[tuple[object, ...]]]:
    return schema.rows, [(each.name, each.missing, each.distinct, each.low, each.high) for each in schema.columns]
