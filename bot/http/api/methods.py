"""The model, explanation and evaluation services, and augmenting. Each starts a run of the steps that it stands for."""

import re
from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlalchemy import select

from bot.http.api.centre import ID, PAGE, Centre, IdInPath
from bot.http.api.runs import OnDataset, RunOut, Wait, start
from engine.analyses.pictures.vision.maps import METHODS
from engine.analyses.pictures.vision.networks import NETWORKS
from engine.core.errors import UserError
from engine.daw import arguments
from engine.daw.models import model_steps
from engine.daw.parser import parse
from engine.daw.registry import Goal, Symbol, symbols
from engine.daw.syntax import Step, step
from engine.runtime.provenance.record import record_of
from engine.runtime.store.datasets import profile_of
from engine.runtime.store.models import Dataset, Job, Run, StoredModel
from engine.runtime.store.services import registered
from engine.services.contract import Method, Network
from engine.services.description import NAME

router = APIRouter()
ModelName = Annotated[str, Field(pattern=f"{NAME}|{ID}", max_length=40, description="As /v1/models lists it")]


class Operation(BaseModel):
    name: str
    goal: str | None
    explanation: str
    arguments: dict[str, str]
    example: str


class ModelOut(BaseModel):
    name: str
    source: Literal["built in", "registered", "run"]
    takes: Literal["pictures", "tables"]
    description: str


class WithModel(OnDataset):
    model: ModelName = "resnet"


class Explaining(WithModel):
    row: int | None = Field(
        default=None, ge=1, le=10**9, description="One row or picture, from 1. Without it, all of them."
    )
    methods: list[Method] = Field(default=[], max_length=5, description="For pictures")
    network: Network | None = Field(default=None, description="For pictures: the stand-in for a registered model")


class Augmenting(BaseModel, extra="forbid"):
    method: Literal["cutMix", "puzzleMix", "synthesize"]


def _listed(chosen: list[Symbol]) -> list[Operation]:
    return [
        Operation(
            name=each.name,
            goal=each.inherited("goal"),
            explanation=each.inherited("explanation"),
            arguments={name: arguments.described(given.annotation) for name, given in each.parameters.items()},
            example=each.example,
        )
        for each in chosen
        if each.run
    ]


@router.get("/operations", tags=["methods"])
def list_operations(_: Centre) -> list[Operation]:
    """Every step that a task sheet can hold."""
    return _listed([each for each in symbols().values() if not each.is_a("talk", "reading")])


@router.get("/explanation-methods", tags=["methods"])
def list_explanation_methods(_: Centre) -> list[Operation]:
    explaining = (Goal.EXPLAIN, Goal.DRIVERS, Goal.WHATIF)
    return _listed(
        [each for each in symbols().values() if each.inherited("goal") in explaining and not each.is_a("evaluation")]
    )


@router.get("/evaluation-methods", tags=["methods"])
def list_evaluation_methods(_: Centre) -> list[Operation]:
    judging = ("evaluation", "pictureQuality", "mixingEffect", "performance", "quality", "trustCheck")
    return _listed([each for each in symbols().values() if each.is_a(*judging)])


@router.get("/models", tags=["models"])
def list_models(centre: Centre) -> list[ModelOut]:
    """The networks, the operator's outside models, and the latest that this token's runs have fitted."""
    found = [
        ModelOut(name=name, source="built in", takes="pictures", description=each.title)
        for name, each in NETWORKS.items()
    ]
    for name, each in registered(centre.store).items():
        if each.kind == "model":
            takes: Literal["tables", "pictures"] = "tables" if each.columns else "pictures"
            found.append(ModelOut(name=name, source="registered", takes=takes, description=each.description))
    fitted = (
        centre.mine(Run)
        .join(Job, Job.id == Run.id)
        .where(~Job.quick, Job.dataset_id.in_(select(StoredModel.dataset_id)))
    )
    with centre.store.reading() as session:
        for run in session.scalars(fitted.order_by(Run.created_at.desc()).limit(PAGE)):
            if steps := str(model_steps(parse(run.daw))):
                found.append(ModelOut(name=run.id, source="run", takes="tables", description=steps))
    return found


def _start_with_model(centre: Centre, given: WithModel, wait: float, rows: list[Step], **steps: list[Step]) -> RunOut:
    """`steps` has what to ask of a model of `pictures`, of a `remote` one of tables, and of a `fitted` one."""
    dataset, _ = centre.get(Dataset, given.dataset)
    if re.fullmatch(ID, given.model) and given.model not in registered(centre.store):
        if centre.get(Job, given.model)[0].conversation_id != dataset.conversation_id:
            raise UserError("A run's model serves the datasets of its own group.")
        if (
            centre.store.find(Run, given.model) is None
            or not (making := model_steps(parse((record := record_of(centre.store, given.model)).run.daw))).steps
        ):
            raise UserError("That run made no model.")
        elsewhere = [step("forFile", dataset.name)] if dataset.name != record.dataset.name else []
        if not elsewhere and dataset.id != record.dataset.id:
            raise UserError(
                "That model was fitted on another version of this dataset. Upload the rows as a file of their own."
            )
        asked = [*making.steps, *elsewhere, *(step("forRow", *each.arguments) for each in rows), *steps["fitted"]]
        return start(centre, OnDataset(dataset=record.dataset.id, yes=given.yes), " ".join(map(str, asked)), wait)
    model = step("network" if given.model in NETWORKS else "remoteModel", given.model)
    asked = [*rows, model, *steps["pictures" if profile_of(dataset).layout.pictures else "remote"]]
    return start(centre, given, " ".join(map(str, asked)), wait)


@router.post("/predictions", status_code=202, tags=["models"])
def predict(centre: Centre, given: WithModel, wait: Wait = 0) -> RunOut:
    asking = {"pictures": "recognize", "remote": "remotePredictions", "fitted": "predictions"}
    return _start_with_model(
        centre, given, wait, [], **{kind: [step(name), step("export")] for kind, name in asking.items()}
    )


def _maps(given: Explaining, usual: list[str]) -> list[Step]:
    return [*([step("network", given.network)] if given.network else []), step("saliency", *(given.methods or usual))]


@router.post("/explanations", status_code=202, tags=["methods"])
def explain(centre: Centre, given: Explaining, wait: Wait = 0) -> RunOut:
    """Heat maps for pictures. For a table, one row's reasons, or what drives the model overall."""
    rows = [step("row", given.row)] if given.row else []
    remote, fitted = ("remoteReasons", "explainRow") if rows else ("remoteImportance", "featureImportance")
    return _start_with_model(
        centre, given, wait, rows, pictures=_maps(given, []), remote=[step(remote)], fitted=[step(fitted)]
    )


@router.post("/evaluations", status_code=202, tags=["methods"])
def evaluate(centre: Centre, given: Explaining, wait: Wait = 0) -> RunOut:
    """The prediction change and stability of heat maps, by default all five. For a table, the model's quality."""
    rows = [step("row", given.row)] if given.row else []
    pictures = [*_maps(given, list(METHODS)), step("predictionChange"), *([] if rows else [step("stability")])]
    return _start_with_model(
        centre, given, wait, rows, pictures=pictures, remote=[step("remotePredictions")], fitted=[step("quality")]
    )


@router.post("/datasets/{id}/augment", status_code=202, tags=["datasets"])
def augment(centre: Centre, id: IdInPath, given: Augmenting, wait: Wait = 0) -> RunOut:
    """Mixed pictures become the result's `made_dataset`. A table's synthetic rows come as a file."""
    making = step("synthesize") if given.method == "synthesize" else step("mixPictures", given.method)
    return start(centre, OnDataset(dataset=id), str(making), wait)
