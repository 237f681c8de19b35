"""The operator's registry of outside services, and what a job has stored of their replies."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import select, update

from engine.runtime.store.database import Store
from engine.runtime.store.models import Dataset, Memo, Registration
from engine.services.description import Registering, Service

KEYS_AT_ONCE = 500


def _service(row: Registration) -> Service:
    return Service.model_validate(row.described | {"id": row.id, "secret": row.secret})


def registered(store: Store) -> dict[str, Service]:
    with store.reading() as session:
        rows = session.scalars(select(Registration).filter_by(retired=False).order_by(Registration.created_at))
        return {row.name: _service(row) for row in rows}


def as_they_were(store: Store, ids: Collection[str] = ()) -> dict[str, Service]:
    """Every name that there has been, each as last registered unless one of these registrations has it."""
    with store.reading() as session:
        rows = session.scalars(select(Registration).order_by(Registration.id.in_(ids), Registration.created_at))
        return {row.name: _service(row) for row in rows}


def register(store: Store, service: Registering) -> Service:
    """Takes the place of any of the same name, whose stored replies then serve only to repeat earlier runs."""
    retire(store, service.name)
    described = service.model_dump(mode="json", exclude={"secret"})
    secret = service.secret.get_secret_value() if service.secret else None
    return _service(store.add(Registration(name=service.name, described=described, secret=secret)))


def retire(store: Store, name: str) -> bool:
    ended = update(Registration).filter_by(name=name, retired=False).values(retired=True, secret=None)
    with store.transaction() as session:
        return session.scalar(ended.returning(Registration.id)) is not None


@dataclass(frozen=True)
class StoredMemos:
    """Those of the dataset's conversation. New ones are deleted with this dataset."""

    store: Store
    dataset: Dataset

    def found(self, keys: Collection[str]) -> dict[str, bytes]:
        wanted, found = list(keys), dict[str, bytes]()
        here = select(Memo.key, Memo.content).filter_by(conversation_id=self.dataset.conversation_id)
        with self.store.reading() as session:
            for start in range(0, len(wanted), KEYS_AT_ONCE):
                rows = session.execute(here.where(Memo.key.in_(wanted[start : start + KEYS_AT_ONCE])))
                found |= {row.key: row.content for row in rows}
        return found

    def keep(self, made: Mapping[str, bytes]) -> None:
        owners = {"conversation_id": self.dataset.conversation_id, "dataset_id": self.dataset.id}
        with self.store.transaction() as session:
            session.add_all(Memo(key=key, content=content, **owners) for key, content in made.items())
