"""Keeps uploaded files as they came, and each version of their tables as Parquet."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel
from sqlalchemy import select

from engine.daw.syntax import Constant, Sentence
from engine.daw.work import NewFile, Scene
from engine.errors import UserError
from engine.reading.options import Doubt, ReadOptions
from engine.store import fitted
from engine.store.database import Store, keep
from engine.store.models import Dataset, new_id
from engine.tables.characteristics import Characteristic, characteristics
from engine.tables.schema import Kind, Schema
from engine.tables.table import Table

NO_FILE = ""
"""The name of the empty dataset that a sentence starts from in a conversation without files."""


class Origin(BaseModel, frozen=True):
    """How the file was read."""

    options: ReadOptions = ReadOptions()
    notes: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    sheets: tuple[str, ...] = ()
    sheet: str | None = None


class Profile(BaseModel, frozen=True):
    """All that planning needs to know of a dataset, so that it never loads the rows."""

    layout: Schema
    characteristics: frozenset[Characteristic]
    origin: Origin


def profile_of(dataset: Dataset) -> Profile:
    return Profile.model_validate(dataset.profile)


def source_path(store: Store, dataset: Dataset) -> Path:
    return store.folder(dataset.conversation_id, "sources") / dataset.source_hash


def successor(dataset: Dataset, user: str, *, corrections: str, changes: str) -> Dataset:
    """The next version's row, for `save` to fill."""
    return Dataset(
        conversation_id=dataset.conversation_id,
        parent_id=dataset.id,
        user=user,
        name=dataset.name,
        source_hash=dataset.source_hash,
        corrections=corrections.strip(),
        changes=changes.strip(),
    )


def save(store: Store, dataset: Dataset, table: Table, origin: Origin) -> Dataset:
    folder = store.folder(dataset.conversation_id, "tables")
    partial = folder / f"{new_id()}.partial"
    table.frame.to_parquet(partial, index=False)
    dataset.content_hash = keep(partial, folder, ".parquet")
    profile = Profile(layout=table.schema, characteristics=characteristics(table), origin=origin)
    dataset.profile = profile.model_dump(mode="json")
    return store.add(dataset)


def save_new(store: Store, conversation_id: str, user: str, made: NewFile) -> Dataset:
    """A table that no file was read for. It is its own source, so that its reading can be corrected like any other."""
    folder = store.folder(conversation_id, "sources")
    partial = folder / f"{new_id()}.partial"
    made.table.frame.to_parquet(partial, index=False)
    row = Dataset(conversation_id=conversation_id, user=user, name=made.name, corrections="", changes="")
    row.source_hash = keep(partial, folder)
    return save(store, row, made.table, Origin())


def blank(store: Store, conversation_id: str, user: str) -> Dataset:
    with store.transaction() as session:
        found = session.scalar(select(Dataset).filter_by(conversation_id=conversation_id, name=NO_FILE))
    return found or save_new(store, conversation_id, user, NewFile(NO_FILE, Table(pd.DataFrame(), {})))


@lru_cache(maxsize=1)
def load(store: Store, dataset_id: str) -> Table:
    dataset = store.get(Dataset, dataset_id)
    schema = profile_of(dataset).layout
    frame = pd.read_parquet(store.folder(dataset.conversation_id, "tables") / f"{dataset.content_hash}.parquet")
    # Parquet gives back a category of numbers as plain numbers.
    for name in schema.names(Kind.CATEGORY):
        frame[name] = frame[name].astype("category")
    table = Table(
        frame,
        kinds={column.name: column.kind for column in schema.columns},
        units={column.name: column.unit for column in schema.columns if column.unit},
        codes={column.name: column.codes for column in schema.columns if column.codes},
    )
    vars(table)["schema"] = schema  # Fills the cached property, to save profiling the rows again.
    return table


@dataclass(frozen=True)
class StoredFiles:
    """A conversation's files, each at one version."""

    store: Store
    ids: Mapping[str, str]
    subject: Dataset | None = None
    """The dataset that the sentence runs on, where its stored models may be reused."""

    def model(self, steps: Sentence, problem: object) -> Any | None:
        return fitted.load(self.store, self.subject, self.model_key(steps), problem) if self.subject else None

    def keep(self, content: bytes) -> str:
        assert self.subject is not None
        folder = self.store.folder(self.subject.conversation_id, "replies")
        partial = folder / f"{new_id()}.partial"
        partial.write_bytes(content)
        return keep(partial, folder)

    def recall(self, key: str) -> bytes:
        """From any conversation, as a replay has its own. Only the finished sentence gives the key away."""
        if re.fullmatch("[0-9a-f]{64}", key):
            for path in self.store.home.glob(f"conversations/*/replies/{key}"):
                return path.read_bytes()
        raise UserError("I don't have those stored replies. Leave replies out of the sentence to ask afresh.")

    def model_key(self, steps: Sentence) -> str:
        return " ".join([str(steps), *(self.ids[name] for name in self.named_in(steps))])

    def named_in(self, sentence: Sentence) -> list[str]:
        return [name for name in self.ids if name != NO_FILE and str(Constant(name)) in str(sentence)]

    def table(self, name: str) -> Table:
        return load(self.store, self.ids[name])

    def scene(self, name: str) -> Scene:
        schemas = {file: _schema(self.store, dataset_id) for file, dataset_id in self.ids.items()}
        schema = schemas.pop(NO_FILE, Schema(rows=0, columns=()))
        return Scene(schema if name == NO_FILE else schemas[name], files=schemas)


@lru_cache(maxsize=32)
def _schema(store: Store, dataset_id: str) -> Schema:
    return profile_of(store.get(Dataset, dataset_id)).layout
