"""Deletes files with all that was derived from them: rows first, in one commit, and then whatever no row points to."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from engine.daw.syntax import Constant
from engine.runtime.store import datasets, fitted
from engine.runtime.store.database import Row, Store
from engine.runtime.store.files import key_of
from engine.runtime.store.models import (
    UNFINISHED,
    Conversation,
    Dataset,
    Job,
    Message,
    Run,
    StoredButton,
    StoredModel,
    now,
)

WRITE_UP = "write-up"
"""The name of the files that gather many runs. They go when any run does, and can be asked for again."""


@dataclass(frozen=True)
class Doomed:
    """All that goes when some of a conversation's files do."""

    conversation_id: str
    datasets: dict[str, Dataset]
    jobs: set[str]
    runs: set[str]
    names: set[str]
    """The files of which no version stays."""
    models: list[StoredModel]

    def survivor(self, dataset_id: str | None) -> str | None:
        """This version of a table, or the latest before it that stays."""
        while dataset_id in self.datasets:
            dataset_id = self.datasets[dataset_id].parent_id
        return dataset_id


def _rows(session: Session, conversation_id: str) -> tuple[list[Dataset], list[Job], list[Run], list[StoredModel]]:
    def of(table: type[Row]) -> list[Row]:
        return list(session.scalars(select(table).filter_by(conversation_id=conversation_id)))

    return of(Dataset), of(Job), of(Run), of(StoredModel)


def derived_from(session: Session, conversation_id: str, names: Collection[str] | None) -> Doomed:
    """For these files, or for all. Unfinished jobs go too: each has all of the conversation's files to hand."""
    tables, jobs, runs, models = _rows(session, conversation_id)
    # A workbook's sheets go together, since each is kept with the whole file.
    files = {datasets.file_of(each) for each in tables if names is None or each.name in names}
    ids = {each.id for each in tables if datasets.file_of(each) in files}

    def uses(job: Job) -> bool:
        named = (dataset_id for name, dataset_id in job.files.items() if name and str(Constant(name)) in job.daw)
        return job.dataset_id in ids or not ids.isdisjoint(named)

    while True:
        using = {job.id for job in jobs if uses(job)}
        made = {run.made_dataset_id for run in runs if run.id in using}
        more = {each.id for each in tables if each.id in made or each.parent_id in ids} - ids
        if not more:
            break
        ids |= more
    return Doomed(
        conversation_id,
        datasets={each.id: each for each in tables if each.id in ids},
        jobs=using | {job.id for job in jobs if job.status in UNFINISHED},
        runs=using & {run.id for run in runs},
        names={each.name for each in tables if each.id in ids and each.parent_id is None and each.name},
        models=[each for each in models if each.dataset_id in ids or not ids.isdisjoint(each.daw.split())],
    )


def delete_rows(session: Session, doomed: Doomed, open_topics: Collection[str] = ()) -> None:
    """With the messages that may quote them. Those on `open_topics` are kept, to be rewritten."""
    here = {"conversation_id": doomed.conversation_id}
    session.execute(delete(StoredModel).where(StoredModel.id.in_(each.id for each in doomed.models)))
    session.execute(delete(Job).where(Job.id.in_(doomed.jobs)))
    session.execute(delete(Dataset).where(Dataset.id.in_(doomed.datasets)))
    for job in session.scalars(select(Job).filter_by(**here)):
        job.files = {name: kept for name, old in job.files.items() if (kept := doomed.survivor(old))}
    _delete_messages(session, doomed, open_topics)
    session.execute(update(Conversation).filter_by(id=doomed.conversation_id).values(unswept=True))


def _delete_messages(session: Session, doomed: Doomed, open_topics: Collection[str]) -> None:
    here = {"conversation_id": doomed.conversation_id}
    gone = doomed.jobs | doomed.datasets.keys()
    runs = set(session.scalars(select(Run.id).filter_by(**here)))
    files = set(session.scalars(select(Dataset.name).filter_by(**here))) - {datasets.NO_FILE}

    def stays(message: Message) -> bool:
        if not files or message.topic in gone or _names_any(message.reply, doomed.names, files):
            return False
        if message.about is None:
            return (message.reply.get("outcome") or {}).get("run") in runs
        return gone.isdisjoint(message.about)

    spent, buttons = set[int](), set[str]()
    for message in session.scalars(select(Message).filter_by(**here).order_by(Message.id)):
        if message.topic in open_topics and message.replaces_id is None:
            message.reply = {"text": "…"} if message.topic in doomed.jobs else message.reply
        elif message.replaces_id in spent or not stays(message):
            spent.add(message.id)
        else:
            buttons.update(each["id"] for each in message.reply.get("buttons", ()))
    session.execute(delete(Message).where(Message.id.in_(spent)))
    session.execute(delete(StoredButton).filter_by(**here).where(StoredButton.id.not_in(buttons)))


def _names_any(reply: dict[str, Any], names: set[str], others: set[str]) -> bool:
    """Whether the reply has one of these files' names, other than as a part of a longer name among the others."""
    words = " ".join(
        [reply["text"], *reply.get("notes", ()), reply.get("footer", ""), reply.get("reading", "")]
    ).lower()
    for name in map(str.lower, names):
        longer = [other.lower() for other in others if name in other.lower()]
        if words.count(name) > sum(words.count(other) for other in longer):
            return True
    return False


def sweep(store: Store, conversation_id: str) -> bool:
    """Removes the files that no row points to. False while a job is unfinished: its files come before their rows."""
    with store.reading() as session:
        tables, jobs, runs, models = _rows(session, conversation_id)
    if any(job.status in UNFINISHED for job in jobs):
        return False
    wanted = {*map(datasets.source_key, tables), *map(datasets.table_key, tables), *map(fitted.model_key, models)}
    ran, sentences = {run.id for run in runs}, " ".join(run.daw for run in runs)

    def is_wanted(key: str) -> bool:
        _, _, kind, name, *_ = key.split("/")
        if Path(key).stem == WRITE_UP:
            return False
        if "/changes-since-" in key and Path(key).stem.rpartition("-")[2] not in ran:
            return False
        return key in wanted or (kind == "runs" and name in ran) or (kind == "replies" and name in sentences)

    store.files.remove([key for key in store.files.under(key_of(conversation_id)) if not is_wanted(key)])
    store.files.clear_scratch()
    store.database.shred()
    return True


def expire(store: Store, days: float) -> None:
    """Empties each conversation that has been quiet for so long."""
    quiet = Conversation.active_at < now() - timedelta(days=days)
    with store.reading() as session:
        old = list(session.scalars(select(Conversation.id).where(quiet)))
    for conversation_id in old:
        emptied = update(Conversation).filter_by(id=conversation_id).where(quiet)
        with store.transaction() as session:
            if session.scalar(emptied.values(slots={}, state=None, active_at=None).returning(Conversation.id)):
                delete_rows(session, derived_from(session, conversation_id, None))
        sweep(store, conversation_id)
