"""The data service: datasets, in groups."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Query, UploadFile
from pydantic import BaseModel, Field

from bot.http.api.centre import GROUP, PAGE, Centre, IdInPath, Offset, attachments
from engine.core.errors import DISK_FULL
from engine.core.report import ResultTable
from engine.runtime.jobs.previewing import some_rows
from engine.runtime.store.datasets import NO_FILE, profile_of
from engine.runtime.store.models import Conversation, Dataset, new_id

router = APIRouter(tags=["datasets"])


class ColumnOut(BaseModel):
    name: str
    kind: str
    missing: int


class DatasetOut(BaseModel):
    id: str
    name: str = Field(description="What a sentence calls it, within its group")
    group: str
    rows: int
    pictures: bool
    columns: list[ColumnOut]
    sha256: str
    parent: str | None = Field(description="The version that it was changed from")
    notes: list[str] = Field(description="What was skipped or converted in reading it")
    doubts: list[str] = Field(description="What must be settled, in a question, before a run may depend on it")
    created_at: datetime


def described(dataset: Dataset, group: str) -> DatasetOut:
    profile = profile_of(dataset)
    return DatasetOut(
        id=dataset.id,
        name=dataset.name,
        group=group,
        rows=profile.layout.rows,
        pictures=profile.layout.pictures,
        columns=[ColumnOut(name=each.name, kind=each.kind, missing=each.missing) for each in profile.layout.columns],
        sha256=dataset.content_hash,
        parent=dataset.parent_id,
        notes=list(profile.origin.notes),
        doubts=[each.question for each in profile.origin.doubts],
        created_at=dataset.created,
    )


@router.post("/datasets", status_code=201)
def upload(
    centre: Centre, files: list[UploadFile], group: Annotated[str, Form(pattern=GROUP)] = "default"
) -> list[DatasetOut]:
    """Each table or zip becomes a dataset, as do loose pictures together. Those of a group can name one another."""
    centre.store.files.require_room()
    with centre.alone_in(group):
        replies = centre.send(group, jobs=False, key=(key := new_id()), attachments=attachments(files))
    with centre.store.reading() as session:
        made = session.execute(centre.mine(Dataset).where(Dataset.upload == key).order_by(Dataset.created_at)).all()
    if refused := [each.text for each in replies if each.outcome and each.outcome.status != "answered"]:
        kept = f" Kept: {', '.join(row.id for row, _ in made)}." if made else ""
        raise HTTPException(507 if DISK_FULL in refused else 422, " ".join(refused) + kept)
    return [described(*row) for row in made]


@router.get("/datasets")
def list_datasets(
    centre: Centre, group: Annotated[str | None, Query(pattern=GROUP)] = None, offset: Offset = 0
) -> list[DatasetOut]:
    """The newest first, a hundred at a time."""
    query = centre.mine(Dataset).where(Dataset.name != NO_FILE, *([Conversation.channel == group] if group else []))
    with centre.store.reading() as session:
        return [
            described(*row)
            for row in session.execute(query.order_by(Dataset.created_at.desc()).offset(offset).limit(PAGE))
        ]


@router.get("/datasets/{id}")
def get_dataset(centre: Centre, id: IdInPath) -> DatasetOut:
    return described(*centre.get(Dataset, id))


@router.get("/datasets/{id}/rows")
def get_rows(
    centre: Centre, id: IdInPath, offset: Offset = 0, limit: Annotated[int, Query(ge=1, le=1000)] = 50
) -> ResultTable:
    """To look at: in the first hundred columns, with long texts cut short."""
    centre.get(Dataset, id)
    with centre.waiting():
        return ResultTable.model_validate(centre.desk.jobs.call(centre.owner, some_rows, id, offset, limit))


@router.delete("/datasets/{id}", status_code=204)
def delete_dataset(centre: Centre, id: IdInPath) -> None:
    """With its other versions, and every model, run and dataset that came of it."""
    dataset, group = centre.get(Dataset, id)
    if any(job.conversation_id == dataset.conversation_id for job in centre.desk.jobs.running()):
        raise HTTPException(409, "Its group has runs that have not ended. Stop them or wait for them first.")
    with centre.alone_in(group):
        replies = centre.send(group, jobs=False, deleted=id)
    if centre.store.find(Dataset, id):
        raise HTTPException(500, " ".join(["It has not been deleted.", *(each.text for each in replies)]))
