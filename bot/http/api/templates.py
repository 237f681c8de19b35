"""Task sheets, each one step of DAW, and pipelines, each a sentence."""

from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field
from sqlalchemy import delete, select

from bot.http.api.centre import PAGE, Centre, Id, IdInPath, Offset, Text
from engine.core.errors import UserError
from engine.daw.parser import parse
from engine.daw.registry import symbol
from engine.runtime.store.models import Template
from engine.services.description import Words

router = APIRouter(tags=["task sheets and pipelines"])
Kind = Literal["task sheet", "pipeline"]


class TaskSheet(BaseModel, extra="forbid"):
    name: Words
    daw: Annotated[Text, Field(description="One step", examples=['saliency("layerCam")'])]


class Pipeline(BaseModel, extra="forbid"):
    name: Words
    task_sheets: list[Id] = Field(default=[], max_length=50, description="In order")
    daw: Annotated[
        Text | None, Field(description="A sentence, or the steps after the task sheets", examples=["describe"])
    ] = None


class Saved(BaseModel, from_attributes=True):
    id: str
    name: str
    daw: str


def template(centre: Centre, key: str, kind: Kind) -> Template:
    found = centre.store.find(Template, key)
    if found is None or (found.owner, found.kind) != (centre.owner, kind):
        raise HTTPException(404, f"There is no {kind} with that id.")
    return found


def _saved(centre: Centre, kind: Kind, name: str, daw: str) -> Saved:
    sentence = parse(daw)
    for each in sentence.steps:
        symbol(each.name)
    if kind == "task sheet" and len(sentence.steps) > 1:
        raise UserError("A task sheet is one step. Make a pipeline of several.")
    return Saved.model_validate(centre.store.add(Template(owner=centre.owner, kind=kind, name=name, daw=str(sentence))))


@router.post("/task-sheets", status_code=201)
def create_task_sheet(centre: Centre, sheet: TaskSheet) -> Saved:
    """Its arguments are checked when it is run, since they depend on the dataset."""
    return _saved(centre, "task sheet", sheet.name, sheet.daw)


@router.post("/pipelines", status_code=201)
def create_pipeline(centre: Centre, pipeline: Pipeline) -> Saved:
    steps = [template(centre, each, "task sheet").daw for each in pipeline.task_sheets]
    return _saved(centre, "pipeline", pipeline.name, " ".join([*steps, pipeline.daw or ""]))


def _add_reading_routes(path: str, kind: Kind) -> None:
    @router.get(path, name=f"List {kind}s")
    def listed(centre: Centre, offset: Offset = 0) -> list[Saved]:
        own = select(Template).filter_by(owner=centre.owner, kind=kind).order_by(Template.created_at.desc())
        with centre.store.reading() as session:
            return [Saved.model_validate(each) for each in session.scalars(own.offset(offset).limit(PAGE))]

    @router.get(path + "/{id}", name=f"Get a {kind}")
    def get(centre: Centre, id: IdInPath) -> Saved:
        return Saved.model_validate(template(centre, id, kind))

    @router.delete(path + "/{id}", name=f"Delete a {kind}", status_code=204)
    def remove(centre: Centre, id: IdInPath) -> None:
        found = template(centre, id, kind)
        with centre.store.transaction() as session:
            session.execute(delete(Template).filter_by(id=found.id))


_add_reading_routes("/task-sheets", "task sheet")
_add_reading_routes("/pipelines", "pipeline")
