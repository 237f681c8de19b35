"""One job, from its row in the database to its run. The same function serves a worker and the command line."""

import logging
from pathlib import Path
from typing import Any

from sqlalchemy import update

from engine.daw.checker import Checked, CheckedStep, check
from engine.daw.executor import Finished, Paused, execute
from engine.daw.inventions import invents
from engine.daw.models import model_steps
from engine.daw.parser import parse
from engine.daw.syntax import Sentence
from engine.daw.work import ChartPlan, NewFile, NewVersion, Selection, Work
from engine.errors import UserError
from engine.jobs import warmup
from engine.jobs.publish import publish
from engine.operations.prediction.training import Trained
from engine.operations.using.subject import Subject
from engine.store import datasets, fitted
from engine.store.database import Store, open_store
from engine.store.datasets import StoredFiles
from engine.store.models import UNFINISHED, Dataset, Job, JobStatus, Run
from engine.versions import versions

SEED = 0

log = logging.getLogger(__name__)


def run_job(home: Path, job_id: str) -> None:
    """Leaves the job answered, paused, refused or failed, unless it was ended from outside first."""
    store = open_store(home)
    if not change_job(store, job_id, status=JobStatus.RUNNING, attempts=Job.attempts + 1):
        return
    try:
        _answer(store, store.get(Job, job_id))
    except UserError as error:
        change_job(store, job_id, status=JobStatus.REFUSED, ending={"reason": str(error)})
    except Exception:
        log.exception("Reference %s: the job failed", job_id)
        change_job(store, job_id, status=JobStatus.FAILED)


def change_job(store: Store, job_id: str, *, result: Run | None = None, **values: Any) -> bool:
    """Sets an unfinished job's columns. False if it has ended already, so that each job ends once."""
    with store.transaction() as session:
        changed = session.scalar(
            update(Job).where(Job.id == job_id, Job.status.in_(UNFINISHED)).values(values).returning(Job.id)
        )
        if changed and result:
            session.add(result)
    return bool(changed)


def _answer(store: Store, job: Job) -> None:
    dataset = store.get(Dataset, job.dataset_id)
    files = StoredFiles(store, job.files, dataset)
    checked = check(parse(job.daw), files.scene(dataset.name))
    _warm_for(checked)

    def starting(step: CheckedStep) -> None:
        if not job.quick and step.description:
            place = next(place for place, each in enumerate(checked.steps, 1) if each is step)
            change_job(store, job.id, progress=f"Step {place} of {len(checked.steps)}: {step.description}")

    table = files.table(dataset.name)
    ran = execute(checked, Work(table, files, seed=SEED), starting)
    if isinstance(ran, Paused):
        change_job(store, job.id, status=JobStatus.PAUSED, ending=ran.model_dump(mode="json"))
        return
    keep_model(files, dataset, checked.sentence, ran)
    table = ran.work.table if invents(ran.sentence) else table
    report = publish(ran.work.answer, store.folder(job.conversation_id, "runs", job.id))
    subject, selection = ran.work.find(Subject), ran.work.find(Selection)
    run = Run(
        id=job.id,
        conversation_id=job.conversation_id,
        dataset_hash=dataset.content_hash,
        daw=str(ran.sentence),
        seed=SEED,
        versions=versions(),
        steps=[record.model_dump(mode="json") for record in ran.records],
        rows=len(subject) if subject else selection.rows if selection else len(table),
        report=report.moved(lambda path: path.relative_to(store.home)).model_dump(mode="json"),
        made_dataset_id=_keep_version(store, job, dataset, checked, ran),
    )
    change_job(store, job.id, status=JobStatus.ANSWERED, result=run)


def _warm_for(checked: Checked) -> None:
    if any(each.symbol.is_a("prediction") for each in checked.steps):
        warmup.warm(warmup.MODELS, warmup.CHARTS)
    elif checked.scene.find(ChartPlan):
        warmup.warm(warmup.CHARTS)


def _keep_version(store: Store, job: Job, dataset: Dataset, checked: Checked, ran: Finished) -> str | None:
    if made := ran.work.find(NewFile):
        return datasets.save_new(store, job.conversation_id, job.user, made).id
    version = ran.work.find(NewVersion)
    if version is None:
        return None
    changes = [
        str(step)
        for step, each in zip(ran.sentence.steps, checked.steps, strict=True)
        if NewVersion in (each.symbol.inherited("yields") or ())
    ]
    row = datasets.successor(
        dataset, job.user, corrections=dataset.corrections, changes=" ".join([dataset.changes, *changes])
    )
    return datasets.save(store, row, version.table, datasets.profile_of(dataset).origin).id


def keep_model(files: StoredFiles, dataset: Dataset, planned: Sentence, ran: Finished) -> None:
    if trained := ran.work.find(Trained):
        decided = model_steps(ran.sentence)
        undecided = Sentence((*decided.steps[:-1], model_steps(planned).steps[-1]))
        keys = {files.model_key(each) for each in (decided, undecided, model_steps(planned))}
        fitted.save(files.store, dataset, keys, trained.model)
