"""Keeps what a person has said of a column as a new version of the table."""

from engine.daw.checker import check
from engine.daw.executor import Finished, execute
from engine.daw.parser import parse
from engine.daw.work import Work
from engine.runtime.store import datasets
from engine.runtime.store.database import Store
from engine.runtime.store.datasets import StoredFiles
from engine.runtime.store.models import Dataset


def annotate(store: Store, file_ids: dict[str, str], name: str, user: str, meaning: str) -> tuple[str, str]:
    """The new version's id, and what was understood. It counts among the changes, as it may be of an added column."""
    files, dataset = StoredFiles(store, file_ids), store.get(Dataset, file_ids[name])
    ran = execute(check(parse(meaning), files.scene(name)), Work(files.table(name), files))
    assert isinstance(ran, Finished)
    version = datasets.successor(dataset, user, corrections=dataset.corrections, changes=f"{dataset.changes} {meaning}")
    saved = datasets.save(store, version, ran.work.table, datasets.profile_of(dataset).origin)
    return saved.id, ran.work.answer.headline
