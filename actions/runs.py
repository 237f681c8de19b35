"""Runs without a dialogue: what the thread, the command line and the API all need of them."""

from dataclasses import replace
from typing import Any

from actions.outcome import Outcome, Status
from actions.points import sorted_out
from engine.core.errors import UserError
from engine.core.settings import Settings
from engine.core.wording import counted, listing
from engine.daw import dictionary
from engine.daw.models import model_steps
from engine.daw.parser import parse
from engine.daw.planning import Plan, make_plan
from engine.daw.syntax import Constant, Step
from engine.files.options import Doubt
from engine.query.wording.reading import restated
from engine.runtime.jobs.selection import NARROWING, count_selected
from engine.runtime.jobs.supervisor import Supervisor
from engine.runtime.provenance.changes import figures_in_words, libraries_in_words
from engine.runtime.provenance.record import Record, record_of
from engine.runtime.store import fitted
from engine.runtime.store.datasets import StoredFiles, full_name, profile_of
from engine.runtime.store.models import Dataset, Job, Run, new_id
from engine.services.calling import require_within_cap

MOST_JOBS_EACH = 100
MOST_CAVEATS = 2


def plan_on(settings: Settings, files: StoredFiles, dataset: Dataset, daw: str) -> Plan:
    extra = dictionary.load(settings.pipelines) if settings.pipelines else ()
    plan = make_plan(parse(daw), files.scene(dataset.name), profile_of(dataset).characteristics, extra)
    return replace(plan, fitted=fitted.is_ready(files.store, dataset, files.model_key(model_steps(plan.sentence))))


def rows_selected(jobs: Supervisor, user: str, files: StoredFiles, name: str, plan: Plan) -> int | None:
    """How many rows the plan is about, where that is known before it runs."""
    if any(each.name in NARROWING for each in plan.sentence.steps):
        return jobs.call(user, count_selected, dict(files.ids), name, str(plan.asked.sentence))
    return files.scene(name).schema.rows if name else None


def costed(jobs: Supervisor, user: str, files: StoredFiles, name: str, plan: Plan) -> Plan:
    """The plan, knowing its rows if its cost depends on them. One that would pass a service's cap is refused."""
    if plan.depends_on_rows:
        plan = replace(plan, rows=rows_selected(jobs, user, files, name, plan))
    for service, calls in plan.calls.items():
        require_within_cap(service, calls)
    return plan


def first_doubt(files: StoredFiles, file: str, plan: Plan) -> tuple[str, Doubt] | None:
    """An open question on how a file is read, with the file's name, if the answer may depend on it."""
    for name in filter(None, dict.fromkeys([file, *files.named_in(plan.sentence)])):
        for doubt in profile_of(files.store.get(Dataset, files.ids[name])).origin.doubts:
            if name != file or _depends_on(plan, doubt):
                return name, doubt
    return None


def _depends_on(plan: Plan, doubt: Doubt) -> bool:
    named = set(plan.asked.sentence.columns)
    if doubt.of_a_few_cells:
        return not named.isdisjoint(doubt.columns)
    return doubt.harmless_with not in named and plan.may_read(doubt.columns)


def _asked_of(record: Record) -> Dataset:
    """The table that the answer is about, which the sentence may have turned to."""
    for each in parse(record.run.daw).steps:
        match each:
            case Step("from", (Constant(str(name)),)) if name in record.other_files:
                return record.other_files[name]
    return record.dataset


def _caveats(record: Record, plan: Plan) -> list[str]:
    """What the answer must say of how the file was read. Those on the columns that it names come first."""
    origins = [profile_of(dataset).origin for dataset in (record.dataset, *record.other_files.values())]
    caveats = [each for origin in origins for each in origin.caveats if plan.may_read(each.columns)]
    named = set(plan.asked.sentence.columns)
    texts = [each.text for each in sorted(caveats, key=lambda each: named.isdisjoint(each.columns))]
    if len(texts) > MOST_CAVEATS:
        texts[MOST_CAVEATS:] = [f"The like holds for {counted(len(texts) - MOST_CAVEATS, 'more column')}."]
    return [" ".join(texts)] if texts else []


def calls_in_words(plan: Plan) -> str:
    def sent(kind: str, columns: tuple[str, ...]) -> str:
        others = {"data": "only the file's name", "evaluation": "only the prediction changes"}
        return others.get(kind) or (f"values of {listing(columns, most=6)}" if columns else "the pictures")

    return listing(
        f"{counted(calls, 'call')} to {each.name}, with {sent(each.kind, each.columns)}"
        for each, calls in plan.calls.items()
    )


def new_job(jobs: Supervisor, user: str, dataset: Dataset, *, quick: bool, **columns: Any) -> Job:
    if sum(job.user == user for job in jobs.running()) >= MOST_JOBS_EACH:
        raise UserError(f"You have {MOST_JOBS_EACH} questions waiting already. Ask again when some have been answered.")
    return Job(
        id=new_id(),
        conversation_id=dataset.conversation_id,
        pool=jobs.pool,
        user=user,
        dataset_id=dataset.id,
        quick=quick,
        progress="" if quick else "Starting.",
        **columns,
    )


def repetition(jobs: Supervisor, user: str, record: Record, *, headless: bool = False) -> Job:
    """The job that repeats the run."""
    job = record.job
    return new_job(
        jobs,
        user,
        record.dataset,
        quick=job.quick and not model_steps(parse(job.daw)).steps,
        files=job.files,
        question=job.question,
        asked=job.asked,
        daw=record.run.daw,
        parser=job.parser,
        rerun_of=job.id,
        headless=headless,
    )


def publishes(record: Record) -> bool:
    """Whether repeating it would reach outside, where stored replies cannot stand in."""
    return any(
        each.symbol.inherited("outward") and not each.symbol.is_a("invention") for each in record.plan.checked.steps
    )


def from_the_file(dataset: Dataset, daw: str) -> str:
    """The sentence after the table's corrections and changes, so that it runs on the file as it was sent."""
    return " ".join(filter(None, [dataset.corrections, dataset.changes, daw]))


def outcome_of(status: Status, plan: Plan, dataset: Dataset, daw: str = "", **more: Any) -> Outcome:
    return Outcome(
        status=status,
        goal=plan.goal,
        daw=from_the_file(dataset, daw or str(plan.sentence)),
        target=plan.target,
        columns=tuple(plan.columns),
        chart=plan.chart.model_dump(mode="json") if plan.chart else None,
        **more,
    )


def answer_of(record: Record, plan: Plan, room: int | None = None) -> dict[str, Any]:
    """The fields of a reply that gives the run's answer, with `room` for so many points or else with all."""
    report, run, compared = record.report, record.run, []
    if record.job.rerun_of and record.store.find(Run, record.job.rerun_of):
        first = record_of(record.store, record.job.rerun_of)
        compared = [figures_in_words(first, record), libraries_in_words(first, record)]
    compared = list(filter(None, compared))
    caveats = _caveats(record, plan)
    points, details = [*report.notes, *caveats], list[str]()
    if room is not None:
        points, details = sorted_out(report, run.rows or 0, caveats, room - len(compared))
    file = full_name(_asked_of(record))
    return {
        "text": report.headline,
        "reading": " · ".join(filter(None, [f"Read as: {restated(plan)}", file])),
        "notes": [*compared, *points],
        "grids": report.grids,
        "files": report.files,
        "details": [*details, " · ".join(filter(None, [f"Steps: {plan.in_words}", file, f"run {run.id}"]))],
        "outcome": outcome_of(
            "answered",
            plan,
            record.dataset,
            run.daw,
            rows=run.rows,
            value=report.value,
            table=report.table,
            metrics=report.metrics or None,
            importances=report.importances or None,
            run=run.id,
            parser=record.job.parser or None,
        ),
    }
