"""Keeps uploaded files as they came, and each version of their tables as Parquet."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain, count
from typing import Any

import pandas as pd
from pydantic import BaseModel
from sqlalchemy import select

from engine.core import calendar_words
from engine.core.characteristics import Characteristic, characteristics
from engine.core.errors import UserError
from engine.core.schema import Kind, Schema
from engine.core.table import Table
from engine.daw.syntax import Constant, Items, Sentence
from engine.daw.work import NewFile, Scene
from engine.files.options import Caveat, Doubt, ReadOptions
from engine.runtime.store import fitted
from engine.runtime.store.database import Store
from engine.runtime.store.files import Damaged, key_of
from engine.runtime.store.models import TERMINAL, Conversation, Dataset
from engine.runtime.store.services import StoredMemos, as_they_were, registered
from engine.services.description import Service
from engine.services.outside import Outside

NO_FILE = ""
"""The name of the empty dataset that a sentence starts from in a conversation without files."""


class Origin(BaseModel, frozen=True):
    """How the file was read."""

    options: ReadOptions = ReadOptions()
    notes: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    caveats: tuple[Caveat, ...] = ()
    titles: dict[str, str] = {}
    """The titles over those of `sheets` that are tables on one sheet."""
    file: str = ""
    """For a file's further tables, which have names of their own: the name of its first."""


class Profile(BaseModel, frozen=True):
    """All that planning needs to know of a dataset, so that it never loads the rows."""

    layout: Schema
    characteristics: frozenset[Characteristic]
    origin: Origin
    calendar: tuple[str, ...] = ()
    """In sentences, for when the file is introduced."""


def profile_of(dataset: Dataset) -> Profile:
    return Profile.model_validate(dataset.profile)


def _has_grain(dataset: Dataset) -> bool:
    """A profile from before 0.3.0 has none, which does not mean that its rows are independent."""
    return "grain" in dataset.profile["layout"]


def file_of(dataset: Dataset) -> str:
    """The name of the file that the table is in."""
    return dataset.profile["origin"].get("file") or dataset.name


def full_name(dataset: Dataset) -> str:
    """Such as "orders.csv", or "budget.xlsx, sheet Costs"."""
    origin = profile_of(dataset).origin
    if origin.sheet is None:
        return dataset.name
    sheet = origin.titles.get(origin.sheet, origin.sheet)
    is_table = origin.sheet in origin.titles or "table" in sheet.lower()
    return f"{file_of(dataset)}, {sheet}" if is_table else f"{file_of(dataset)}, sheet {sheet}"


def unused_name(store: Store, conversation_id: str, name: str) -> str:
    """Exports often share a name, and the earlier one may still be wanted: for its model, or to append to."""
    with store.reading() as session:
        taken = set(session.scalars(select(Dataset.name).filter_by(conversation_id=conversation_id)))
    stem, dot, suffix = name.partition(".")
    return next(each for each in chain([name], (f"{stem} ({n}){dot}{suffix}" for n in count(2))) if each not in taken)


def source_key(dataset: Dataset) -> str:
    return key_of(dataset.conversation_id, "sources", dataset.source_hash)


def table_key(dataset: Dataset) -> str:
    return key_of(dataset.conversation_id, "tables", f"{dataset.content_hash}.parquet")


def successor(dataset: Dataset, user: str, *, corrections: str, changes: str) -> Dataset:
    """The next version's row, for `written` to fill."""
    return Dataset(
        conversation_id=dataset.conversation_id,
        parent_id=dataset.id,
        user=user,
        name=dataset.name,
        source_hash=dataset.source_hash,
        corrections=corrections.strip(),
        changes=changes.strip(),
    )


def keep_table(store: Store, conversation_id: str, table: Table) -> str:
    """Stores the table's file, and returns its hash."""
    return _kept(store, table, key_of(conversation_id, "tables"), ".parquet")


def _kept(store: Store, table: Table, prefix: str, suffix: str = "") -> str:
    with store.files.scratch() as folder:
        table.frame.to_parquet(folder / "table", index=False)
        return store.files.keep(folder / "table", prefix, suffix)


def written(store: Store, dataset: Dataset, table: Table, origin: Origin) -> Dataset:
    """Stores the table's file, and fills in the row, which is left for the caller to add."""
    dataset.content_hash = keep_table(store, dataset.conversation_id, table)
    profile = Profile(
        layout=table.schema,
        characteristics=characteristics(table),
        origin=origin,
        calendar=tuple(calendar_words.described(table)),
    )
    dataset.profile = profile.model_dump(mode="json")
    return dataset


def save(store: Store, dataset: Dataset, table: Table, origin: Origin) -> Dataset:
    return store.add(written(store, dataset, table, origin))


def written_new(store: Store, conversation_id: str, user: str, made: NewFile) -> Dataset:
    """A table that no file was read for. It is its own source, so that its reading can be corrected like any other."""
    name = made.name and unused_name(store, conversation_id, made.name)
    row = Dataset(conversation_id=conversation_id, user=user, name=name, corrections="", changes="")
    row.source_hash = _kept(store, made.table, key_of(conversation_id, "sources"))
    return written(store, row, made.table, Origin())


def blank(store: Store, conversation_id: str, user: str) -> Dataset:
    with store.reading() as session:
        found = session.scalar(select(Dataset).filter_by(conversation_id=conversation_id, name=NO_FILE))
    return found or store.add(written_new(store, conversation_id, user, NewFile(NO_FILE, Table(pd.DataFrame(), {}))))


def _frame(store: Store, dataset: Dataset) -> pd.DataFrame:
    with store.files.local(table_key(dataset)) as path:
        return pd.read_parquet(path)


# Two, so that a question across a pair of tables does not read the larger one afresh each time.
@lru_cache(maxsize=2)
def load(store: Store, dataset_id: str) -> Table:
    dataset = store.get(Dataset, dataset_id)
    schema = profile_of(dataset).layout
    try:
        frame = _frame(store, dataset)
    except (Damaged, FileNotFoundError):
        # Rebuilding runs sentences on stored files, and so imports this module.
        from engine.runtime.store.rebuilding import rebuild

        frame = _frame(store, rebuild(store, dataset))
    # Parquet gives back a category of numbers as plain numbers.
    for name in schema.names(Kind.CATEGORY):
        frame[name] = frame[name].astype("category")
    table = Table(
        frame,
        kinds={column.name: column.kind for column in schema.columns},
        units={column.name: column.unit for column in schema.columns if column.unit},
        codes={column.name: column.codes for column in schema.columns if column.codes},
        descriptions={column.name: column.description for column in schema.columns if column.description},
        derived=frozenset(column.name for column in schema.columns if column.derived),
        calendars={column.name: column.calendar for column in schema.columns if column.calendar},
    )
    if not _has_grain(dataset):
        schema = schema.model_copy(update={"grain": table.grain})
    table = replace(table, known_grain=schema.grain)
    vars(table).update(schema=schema, grain=schema.grain)  # Fills the cached properties, to save profiling again.
    return table


@dataclass(frozen=True)
class StoredFiles:
    """A conversation's files, each at one version."""

    store: Store
    ids: Mapping[str, str]
    subject: Dataset | None = None
    """The dataset that the sentence runs on, where its stored models may be reused."""
    replaying: Collection[str] | None = None
    """If a run is being told of or repeated: the registrations of the services that it called."""

    @cached_property
    def services(self) -> Mapping[str, Service]:
        return registered(self.store) if self.replaying is None else as_they_were(self.store, self.replaying)

    def outside(self) -> Outside:
        assert self.subject is not None
        return Outside(self.services, StoredMemos(self.store, self.subject), self.replaying is not None)

    def model(self, steps: Sentence, problem: object) -> Any | None:
        if self.subject is None or self.replaying is not None:
            return None
        return fitted.load(self.store, self.subject, self.model_key(steps), problem)

    def keep(self, content: bytes) -> str:
        assert self.subject is not None
        return self.store.files.keep_content(content, key_of(self.subject.conversation_id, "replies"))

    def recall(self, key: str) -> bytes:
        """Only this conversation's, except at the terminal: whoever is there can read the whole store anyway."""
        assert self.subject is not None
        here = self.store.get(Conversation, self.subject.conversation_id)
        where = "conversations" if here.platform == TERMINAL else key_of(here.id, "replies")
        for found in self.store.files.under(where):
            if found.endswith(f"/replies/{key}"):
                return self.store.files.read(found)
        raise UserError("I don't have those stored replies. Leave replies out of the sentence to ask afresh.")

    def model_key(self, steps: Sentence) -> str:
        return " ".join([str(steps), *(self.ids[name] for name in self.named_in(steps))])

    def named_in(self, sentence: Sentence) -> list[str]:
        """A value in a condition is no table, though a sheet may share its name."""
        given = [node for step in sentence.steps for node in (*step.arguments, *dict(step.options).values())]
        nodes = [each for node in given for each in (node.items if isinstance(node, Items) else (node,))]
        return [name for name in self.ids if name != NO_FILE and Constant(name) in nodes]

    def table(self, name: str) -> Table:
        return load(self.store, self.ids[name])

    def scene(self, name: str) -> Scene:
        schemas = {file: _schema(self.store, dataset_id) for file, dataset_id in self.ids.items()}
        schema = schemas.pop(NO_FILE, Schema(rows=0, columns=()))
        return Scene(
            schema if name == NO_FILE else schemas[name],
            files=schemas,
            services=lambda: self.services,
            replaying=self.replaying is not None,
        )


@lru_cache(maxsize=32)
def _schema(store: Store, dataset_id: str) -> Schema:
    dataset = store.get(Dataset, dataset_id)
    return profile_of(dataset).layout if _has_grain(dataset) else load(store, dataset_id).schema
