"""A run with all that went into it."""

from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import ColumnElement, select

from engine.core.errors import UserError
from engine.core.report import Report
from engine.daw.executor import StepRecord
from engine.daw.parser import parse
from engine.daw.planning import Plan, make_plan
from engine.daw.syntax import Step
from engine.runtime.provenance.telling import model_in_words, steps_in_words
from engine.runtime.store import lineage
from engine.runtime.store.database import Store
from engine.runtime.store.datasets import StoredFiles, profile_of
from engine.runtime.store.models import Dataset, Job, Run


@dataclass(frozen=True)
class Record:
    store: Store
    job: Job
    run: Run
    dataset: Dataset

    @cached_property
    def report(self) -> Report:
        return Report.model_validate(self.run.report)

    @cached_property
    def steps(self) -> list[StepRecord]:
        return [StepRecord.model_validate(each) for each in self.run.steps]

    @property
    def planned(self) -> tuple[Step, ...]:
        """The same steps before they made their decisions."""
        return parse(self.job.daw).steps

    @cached_property
    def files(self) -> StoredFiles:
        return StoredFiles(self.store, self.job.files, replaying=self.run.registrations)

    @cached_property
    def plan(self) -> Plan:
        return plan_of_job(self.store, self.job, self.dataset)

    @cached_property
    def words(self) -> list[str]:
        """What each step did, as a clause."""
        return steps_in_words([each.step for each in self.steps], self.files.scene(self.dataset.name))

    @property
    def model(self) -> str | None:
        """The kind of model that it used, in words."""
        return model_in_words([each.step for each in self.steps], self.words)

    @cached_property
    def source(self) -> Dataset:
        """The table as it was first read."""
        return lineage.versions_of(self.store, self.dataset)[0]

    @cached_property
    def earlier_changes(self) -> list[str]:
        """The corrections and changes that the table had had, a step each."""
        made = f"{self.dataset.corrections} {self.dataset.changes}".strip()
        return [str(each) for each in parse(made).steps] if made else []

    @cached_property
    def earlier_words(self) -> list[str]:
        """What each of those did, as a clause."""

        def said(steps: str, dataset: Dataset) -> list[str]:
            ids = {name: each.id for name, each in self.files_taken_in.items()} | {dataset.name: dataset.id}
            scene = StoredFiles(self.store, ids).scene(dataset.name)
            return steps_in_words([str(each) for each in parse(steps).steps] if steps else [], scene)

        unchanged = [each for each in lineage.versions_of(self.store, self.dataset) if not each.changes]
        return said(self.dataset.corrections, self.source) + said(self.dataset.changes, unchanged[-1])

    @cached_property
    def files_taken_in(self) -> dict[str, Dataset]:
        """The other files that those changes drew on."""
        taken = lineage.files_taken_in(self.store, self.dataset)
        return {name: self.store.get(Dataset, each) for name, each in taken.items()}

    @cached_property
    def other_files(self) -> dict[str, Dataset]:
        named = self.files.named_in(parse(self.run.daw))
        return {name: self.store.get(Dataset, self.job.files[name]) for name in named if name != self.dataset.name}


def record_of(store: Store, run_id: str) -> Record:
    if (run := store.find(Run, run_id)) is None:
        raise UserError(f'There is no run "{run_id}" in {store.home}. Its id is in the last line of its answer.')
    job = store.get(Job, run_id)
    return Record(store, job, run, store.get(Dataset, job.dataset_id))


def latest_records(store: Store, wanted: ColumnElement[bool], most: int) -> list[Record]:
    """Oldest first."""
    query = select(Job, Run, Dataset).join(Run, Run.id == Job.id).join(Dataset, Dataset.id == Job.dataset_id)
    with store.reading() as session:
        rows = session.execute(query.where(wanted).order_by(Job.created_at.desc()).limit(most))
        return [Record(store, *row) for row in rows][::-1]


def plan_of_job(store: Store, job: Job, dataset: Dataset) -> Plan:
    """As it was asked, whatever has become of its services since."""
    scene = StoredFiles(store, job.files, replaying=()).scene(dataset.name)
    return make_plan(parse(job.asked), scene, profile_of(dataset).characteristics)
