"""One job, from its row in the database to its run. The same function serves a worker and the command line."""

import logging
from pathlib import Path

from engine.analyses.models.prediction.training import Trained
from engine.analyses.models.using.subject import Subject
from engine.core.answer import Answer
from engine.core.errors import DiskFull, for_the_person
from engine.core.report import Report
from engine.core.versions import versions
from engine.daw.checker import Checked, CheckedStep, check
from engine.daw.executor import Finished, Paused, execute
from engine.daw.inventions import invents
from engine.daw.models import model_steps
from engine.daw.parser import parse
from engine.daw.syntax import Sentence
from engine.daw.work import ChartPlan, NewFile, NewVersion, Scene, Selection, Work
from engine.runtime.individuals import personal_in
from engine.runtime.jobs import warmup
from engine.runtime.jobs.publish import publish
from engine.runtime.jobs.queue import change_job
from engine.runtime.store import datasets, fitted, lineage
from engine.runtime.store.database import Store
from engine.runtime.store.datasets import StoredFiles
from engine.runtime.store.files import key_of
from engine.runtime.store.models import Conversation, Dataset, Job, JobStatus, Run, new_id
from engine.runtime.store.results import NO_FINDINGS, keep_results

SEED = 0

log = logging.getLogger(__name__)


def run_job(store: Store, job_id: str) -> None:
    """Leaves a claimed job answered, paused, refused or failed, unless it was ended from outside first."""
    try:
        store.files.require_room()
        _answer(store, store.get(Job, job_id))
    except Exception as error:
        if told := for_the_person(error):
            status = JobStatus.FAILED if isinstance(told, DiskFull) else JobStatus.REFUSED
            change_job(store, job_id, status=status, ending={"reason": str(told)})
        elif change_job(store, job_id, status=JobStatus.FAILED):
            log.exception("Reference %s: the job failed", job_id, extra={"reference": job_id})


def _answer(store: Store, job: Job) -> None:
    dataset = store.get(Dataset, job.dataset_id)
    repeated = store.find(Run, job.rerun_of) if job.rerun_of else None
    files = StoredFiles(store, job.files, dataset, repeated.registrations if repeated else None)
    table, seed = files.table(dataset.name), repeated.seed if repeated else SEED
    checked, ran = _executed(
        store, job, files.scene(dataset.name), Work(table, files, seed=seed, outside=files.outside())
    )
    if isinstance(ran, Paused):
        change_job(store, job.id, status=JobStatus.PAUSED, ending=ran.model_dump(mode="json"))
        return
    keep_model(files, dataset, checked.sentence, ran)
    table = ran.work.table if invents(ran.sentence) else table
    report = _published(store, job, ran.work.answer)
    if any(each.symbol.inherited("goal") not in NO_FINDINGS for each in checked.steps):
        keep_results(store, job, ran.work.answer.listings)
    made = None if repeated else _new_version(store, job, dataset, ran)
    if made:
        made.id = new_id()
    if store.get(Conversation, job.conversation_id).is_shared:
        report = report.model_copy(update={"personal": personal_in(ran.work, checked, table)})
    subject, selection = ran.work.find(Subject), ran.work.find(Selection)
    run = Run(
        id=job.id,
        conversation_id=job.conversation_id,
        dataset_hash=dataset.content_hash,
        daw=str(ran.sentence),
        seed=seed,
        versions=versions(),
        steps=[record.model_dump(mode="json") for record in ran.records],
        rows=len(subject) if subject else selection.rows if selection else len(table),
        report=report.model_dump(mode="json"),
        made_dataset_id=made.id if made else None,
    )
    change_job(store, job.id, status=JobStatus.ANSWERED, results=[made, run] if made else [run])


def _executed(store: Store, job: Job, scene: Scene, work: Work) -> tuple[Checked, Finished | Paused]:
    def starting(step: CheckedStep) -> None:
        if not job.quick and step.description:
            place = next(place for place, each in enumerate(checked.steps, 1) if each is step)
            change_job(store, job.id, progress=f"Step {place} of {len(checked.steps)}: {step.description}")

    sentence = parse(job.daw)
    while True:
        checked = check(sentence, scene)
        _warm_for(checked)
        ran = execute(checked, work, starting)
        if not (job.headless and isinstance(ran, Paused) and ran.question.recommended):
            return checked, ran
        sentence = ran.answered(checked.sentence, ran.question.recommended)


def _published(store: Store, job: Job, answer: Answer) -> Report:
    def kept(path: Path) -> Path:
        key = key_of(job.conversation_id, "runs", job.id, path.name)
        store.files.put(path, key)
        return Path(key)

    with store.files.scratch() as folder:
        return publish(answer, folder).moved(kept)


def _warm_for(checked: Checked) -> None:
    if any(each.symbol.is_a("prediction") for each in checked.steps):
        warmup.warm(warmup.MODELS, warmup.CHARTS)
    elif checked.scene.find(ChartPlan):
        warmup.warm(warmup.CHARTS)


def _new_version(store: Store, job: Job, dataset: Dataset, ran: Finished) -> Dataset | None:
    if made := ran.work.find(NewFile):
        return datasets.written_new(store, job.conversation_id, job.user, made)
    version = ran.work.find(NewVersion)
    if version is None:
        return None
    changes = f"{dataset.changes} {lineage.changing_steps(ran.sentence)}"
    row = datasets.successor(dataset, job.user, corrections=dataset.corrections, changes=changes)
    return datasets.written(store, row, version.table, datasets.profile_of(dataset).origin)


def keep_model(files: StoredFiles, dataset: Dataset, planned: Sentence, ran: Finished) -> None:
    if trained := ran.work.find(Trained):
        decided = model_steps(ran.sentence)
        undecided = Sentence((*decided.steps[:-1], model_steps(planned).steps[-1]))
        keys = {files.model_key(each) for each in (decided, undecided, model_steps(planned))}
        fitted.save(files.store, dataset, keys, trained.model)
