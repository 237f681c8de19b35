"""Keeps fitted models, so that a thread reuses one until the data or the request changes.

They are pickled, which takes a hundredth of the time that skops does. Only a file that this store wrote is ever loaded:
the database holds its hash. A model from other code or other library versions is not loaded at all, but fitted again.
"""

import hashlib
import io
import pickle
from functools import cache
from pathlib import Path
from typing import Any

from sqlalchemy import select

from engine.core.versions import versions
from engine.daw.work import OutdatedModel
from engine.runtime.store.database import Store
from engine.runtime.store.files import Damaged, key_of
from engine.runtime.store.models import Dataset, StoredModel


@cache
def fingerprint() -> str:
    source = sorted((Path(__file__).parents[2] / "analyses" / "models").rglob("*.py"))
    return hashlib.sha256(b"".join([str(versions()).encode(), *(path.read_bytes() for path in source)])).hexdigest()


def _find(store: Store, dataset: Dataset, key: str) -> StoredModel | None:
    with store.reading() as session:
        query = select(StoredModel).filter_by(dataset_id=dataset.id, daw=key)
        return session.scalar(query.order_by(StoredModel.id.desc()).limit(1))


def dumps(model: Any) -> bytes:
    """The model without its problem, which holds the rows and is posed afresh from the dataset."""

    class Pickler(pickle.Pickler):
        def persistent_id(self, obj: object) -> str | None:
            return "problem" if obj is model.problem else None

    content = io.BytesIO()
    Pickler(content).dump(model)
    return content.getvalue()


def loads(content: bytes, problem: object) -> Any:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, _: object) -> object:
            return problem

    return Unpickler(io.BytesIO(content)).load()


def model_key(row: StoredModel) -> str:
    return key_of(row.conversation_id, "models", row.content_hash)


def _content(store: Store, row: StoredModel | None) -> bytes | None:
    if row is None or row.fingerprint != fingerprint():
        return None
    try:
        return store.files.read(model_key(row))
    except (Damaged, FileNotFoundError):
        return None


def is_ready(store: Store, dataset: Dataset, key: str) -> bool:
    return _content(store, _find(store, dataset, key)) is not None


def load(store: Store, dataset: Dataset, key: str, problem: object) -> Any | None:
    """The model stored under this key for this dataset, if there is one."""
    row = _find(store, dataset, key)
    if content := _content(store, row):
        return loads(content, problem)
    if row:
        raise OutdatedModel
    return None


def save(store: Store, dataset: Dataset, keys: set[str], model: Any) -> None:
    """Keeps the model under each of the keys that stand for it."""
    new = [key for key in keys if not is_ready(store, dataset, key)]
    if not new:
        return
    content_hash = store.files.keep_content(dumps(model), key_of(dataset.conversation_id, "models"))
    for key in new:
        store.add(
            StoredModel(
                conversation_id=dataset.conversation_id,
                dataset_id=dataset.id,
                daw=key,
                content_hash=content_hash,
                fingerprint=fingerprint(),
            )
        )
