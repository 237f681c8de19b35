"""Runs: starting, following and stopping them, and their results and provenance."""

import mimetypes
import time
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path, Query, Response
from pydantic import BaseModel, Field

from actions import runs
from actions.outcome import Outcome
from bot.http.api.centre import GROUP, ID, PAGE, Centre, Id, IdInPath, Offset, Text
from bot.http.api.templates import template
from engine.core.answer import Question
from engine.core.errors import UserError
from engine.core.report import Grid, SavedFile
from engine.core.wording import sentence
from engine.daw.executor import StepRecord
from engine.daw.parser import parse
from engine.daw.registry import symbol, symbols
from engine.runtime.provenance.changes import changes_in_words
from engine.runtime.provenance.comparison import MOST_COMPARED, counterpart
from engine.runtime.provenance.drawing import draw_graph
from engine.runtime.provenance.export import prov_json
from engine.runtime.provenance.graph import Graph, graph_of
from engine.runtime.provenance.record import Record, latest_records, plan_of_job, record_of
from engine.runtime.store.datasets import StoredFiles
from engine.runtime.store.files import key_of
from engine.runtime.store.models import UNFINISHED, Conversation, Dataset, Job, JobStatus, Run

router = APIRouter(tags=["runs"])
Wait = Annotated[float, Query(ge=0, le=120, description="Reply when it ends, or after so many seconds")]
Since = Annotated[str | None, Query(pattern=ID, description="Another run, whose differences are marked")]
BINARY: dict[int | str, dict[str, Any]] = {200: {"content": {"*/*": {}}, "description": "The file"}}


class Agreeing(BaseModel, extra="forbid"):
    yes: bool = Field(
        default=False, description="Agrees to calls to outside services and to publishing. A 409 says how many."
    )


class OnDataset(Agreeing):
    dataset: Id


class Start(OnDataset):
    """Its steps are those of the pipeline, then the task sheet's, then the sentence's."""

    pipeline: Id | None = None
    task_sheet: Id | None = None
    daw: Annotated[Text | None, Field(examples=["describe"])] = None


class Again(Agreeing):
    """With neither field, the run is repeated exactly, and no service is called."""

    dataset: Id | None = None
    change: Annotated[
        Text | None, Field(description="Steps that replace those of the same name", examples=['network("densenet")'])
    ] = None


class FileOut(BaseModel):
    name: str
    title: str
    url: str


class Result(Outcome, frozen=True):
    text: str
    notes: list[str]
    tables: list[Grid]
    files: list[FileOut]
    steps: list[StepRecord]
    made_dataset: str | None
    steps_in_words: list[str] = Field(description="One for each of `steps`")
    earlier_changes: list[str] = Field(description="Those made to the table before this run, in words")
    model: str | None = Field(description="The kind of model, in words")


class RunOut(BaseModel):
    id: str
    status: JobStatus
    question: str
    in_daw: bool = Field(description="Whether the question was a DAW sentence, and not English")
    daw: str
    dataset: str
    file: str = Field(description="The dataset's name")
    reading: str = Field(description="How the question was read, in words")
    answer: str | None = Field(description="The answer's first sentence")
    group: str
    created_at: datetime
    progress: str
    reason: str | None = Field(description="Why it was refused or given up")
    asks: Question | None = Field(description="If it is paused: start a run with one of the choices as that argument")
    result: Result | None = Field(default=None, description="Once it is answered; left out of lists")


def file_out(file: SavedFile) -> FileOut:
    return FileOut(
        name=file.path.name, title=file.title, url=f"/v1/runs/{file.path.parent.name}/files/{file.path.name}"
    )


def _is_daw(question: str) -> bool:
    try:
        return all(each.name in symbols() for each in parse(question).steps)
    except UserError:
        return False


def _summary(centre: Centre, job: Job, group: str) -> RunOut:
    dataset, run = centre.store.get(Dataset, job.dataset_id), centre.store.find(Run, job.id)
    try:
        reading = sentence(plan_of_job(centre.store, job, dataset).in_words)
    except UserError:
        # As when a file that it names has been deleted.
        reading = job.asked
    return RunOut(
        in_daw=_is_daw(job.question),
        file=dataset.name,
        reading=reading,
        answer=run.report["headline"] if run else None,
        **{name: getattr(job, name) for name in ("id", "status", "question", "daw")},
        dataset=job.dataset_id,
        group=group,
        created_at=job.created,
        progress=job.progress if job.status in UNFINISHED else "",
        reason=job.ending.get("reason"),
        asks=job.ending.get("question"),
    )


def _record(centre: Centre, run_id: str) -> Record:
    if centre.get(Job, run_id)[0].status != JobStatus.ANSWERED:
        raise HTTPException(409, "That run has no answer.")
    return record_of(centre.store, run_id)


@router.get("/runs/{id}")
def get_run(centre: Centre, id: IdInPath, wait: Wait = 0) -> RunOut:
    if wait and centre.get(Job, id)[0].status in UNFINISHED:
        deadline = time.monotonic() + wait
        with centre.waiting():
            while time.monotonic() < deadline and any(job.id == id for job in centre.desk.jobs.running()):
                time.sleep(0.01)
    run = _summary(centre, *centre.get(Job, id))
    if run.status == JobStatus.ANSWERED:
        record = record_of(centre.store, id)
        answer = runs.answer_of(record, record.plan)
        run.result = Result(
            **answer["outcome"].model_dump(),
            text=answer["text"],
            notes=answer["notes"],
            tables=answer["grids"],
            files=[*map(file_out, answer["files"])],
            steps=record.steps,
            made_dataset=record.run.made_dataset_id,
            steps_in_words=[sentence(each) for each in record.words],
            earlier_changes=[sentence(each) for each in record.earlier_words],
            model=sentence(record.model) if record.model else None,
        )
    return run


def _begun(centre: Centre, job: Job, wait: float) -> RunOut:
    centre.desk.jobs.start(centre.store.add(job))
    try:
        return get_run(centre, job.id, wait)
    except HTTPException:
        # Too many are waiting, but it has started, so its id must get back.
        return get_run(centre, job.id)


def start(centre: Centre, given: OnDataset, daw: str, wait: float) -> RunOut:
    dataset, _ = centre.get(Dataset, given.dataset)
    if any(symbol(each.name).is_a("talk", "reading") for each in parse(daw).steps):
        raise UserError("That step is for a conversation. Send it to /v1/questions.")
    with centre.store.reading() as session:
        group = (
            centre.mine(Dataset).where(Dataset.conversation_id == dataset.conversation_id).order_by(Dataset.created_at)
        )
        ids = {each.name: each.id for each in session.scalars(group)} | {dataset.name: dataset.id}
    ids = {name: ids[name] for name in (dataset.name, *StoredFiles(centre.store, ids).named_in(parse(daw)))}
    files, jobs = StoredFiles(centre.store, ids), centre.desk.jobs
    with centre.waiting():
        plan = runs.costed(jobs, centre.owner, files, dataset.name, runs.plan_on(centre.settings, files, dataset, daw))
    if unsettled := runs.first_doubt(files, dataset.name, plan):
        name, doubt = unsettled
        raise HTTPException(
            409, f"{name}: {doubt.question} Settle that in /v1/questions, and use the version that it makes."
        )
    if plan.outward and not given.yes:
        calls = f" That takes up to {runs.calls_in_words(plan)}." if plan.calls else ""
        raise HTTPException(409, f'I would {plan.in_words}.{calls} To agree, send it again with "yes": true.')
    sentences = {"question": daw, "asked": str(parse(daw)), "daw": str(plan.sentence)}
    job = runs.new_job(
        jobs, centre.owner, dataset, quick=not plan.needs_confirming, files=ids, headless=True, **sentences
    )
    return _begun(centre, job, wait)


@router.post("/runs", status_code=202)
def start_run(centre: Centre, given: Start, wait: Wait = 0) -> RunOut:
    """The sentence is enriched like any other, and a step that must choose takes its recommended choice."""
    named = ((given.pipeline, "pipeline"), (given.task_sheet, "task sheet"))
    steps = [template(centre, key, kind).daw for key, kind in named if key]  # type: ignore[arg-type]
    return start(centre, given, " ".join([*steps, given.daw or ""]).strip(), wait)


@router.get("/runs")
def list_runs(
    centre: Centre, group: Annotated[str | None, Query(pattern=GROUP)] = None, offset: Offset = 0
) -> list[RunOut]:
    """The newest first, a hundred at a time. A question's runs are among them."""
    query = centre.mine(Job).where(Conversation.channel == group) if group else centre.mine(Job)
    with centre.store.reading() as session:
        rows = session.execute(query.order_by(Job.created_at.desc()).offset(offset).limit(PAGE)).all()
    return [_summary(centre, *row) for row in rows]


@router.post("/runs/{id}/stop")
def stop_run(centre: Centre, id: IdInPath) -> RunOut:
    centre.desk.jobs.cancel(centre.get(Job, id)[0])
    return get_run(centre, id)


@router.post("/runs/{id}/rerun", status_code=202)
def rerun(centre: Centre, id: IdInPath, given: Again, wait: Wait = 0) -> RunOut:
    """With a change, whatever does not depend on it is reused."""
    record = _record(centre, id)
    if not (given.dataset or given.change or runs.publishes(record)):
        return _begun(centre, runs.repetition(centre.desk.jobs, centre.owner, record, headless=True), wait)
    changes = {each.name: each for each in parse(given.change).steps} if given.change else {}
    kept = [changes.pop(each.name, each) for each in parse(record.job.asked).steps]
    daw = " ".join(map(str, sorted([*kept, *changes.values()], key=lambda each: not symbol(each.name).is_a("setting"))))
    return start(centre, OnDataset(dataset=given.dataset or record.dataset.id, yes=given.yes), daw, wait)


def _download(content: bytes, name: str) -> Response:
    kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
    return Response(content, media_type=kind, headers={"Content-Disposition": f'attachment; filename="{name}"'})


@router.get("/runs/{id}/files/{name}", response_class=Response, responses=BINARY)
def get_file(
    centre: Centre, id: IdInPath, name: Annotated[str, Path(pattern=r"^[a-z0-9][a-z0-9.-]{0,99}$")]
) -> Response:
    job, _ = centre.get(Job, id)
    try:
        return _download(centre.store.files.read(key_of(job.conversation_id, "runs", id, name)), name)
    except FileNotFoundError:
        raise HTTPException(404, "That run has no such file.") from None


@router.get("/runs/{id}/provenance")
def get_provenance(centre: Centre, id: IdInPath) -> dict[str, Any]:
    """In W3C PROV-JSON."""
    return prov_json(_record(centre, id))


@router.get("/runs/{id}/counterpart")
def get_counterpart(centre: Centre, id: IdInPath) -> RunOut | None:
    """The run to compare it with: the last in its group of the same question, or of one that it is a variation of."""
    record = _record(centre, id)
    before = (Run.conversation_id == record.job.conversation_id) & (Run.created_at < record.run.created_at)
    earlier = latest_records(centre.store, before, MOST_COMPARED)
    found = counterpart(record, earlier)
    return _summary(centre, *centre.get(Job, found.job.id)) if found else None


class Compared(Graph):
    changes: list[str]


@router.get("/runs/{id}/graph")
def get_graph(centre: Centre, id: IdInPath, since: Since = None) -> Compared:
    record, before = _record(centre, id), _record(centre, since) if since else None
    return Compared(**graph_of(record, before).model_dump(), changes=changes_in_words(before, record) if before else [])


@router.get("/runs/{id}/graph.png", response_class=Response, responses=BINARY)
def get_graph_picture(centre: Centre, id: IdInPath, since: Since = None) -> Response:
    conversations = {_record(centre, each).job.conversation_id for each in (id, since) if each}
    with centre.waiting():
        key = centre.desk.jobs.call(centre.owner, draw_graph, id, since)
    content = centre.store.files.read(key)
    if len(conversations) > 1:
        # It quotes another group's run, and would outlive that run's deletion.
        centre.store.files.remove([key])
    return _download(content, "graph.png")
