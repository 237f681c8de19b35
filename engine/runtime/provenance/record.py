"""A run with all that went into it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from engine.core.errors import UserError
from engine.core.report import Report
from engine.daw.executor import StepRecord
from engine.daw.parser import parse
from engine.daw.planning import Plan, make_plan
from engine.daw.syntax import Step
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
    def other_files(self) -> dict[str, Dataset]:
        named = self.files.named_in(parse(self.run.daw))
        return {name: self.store.get(Dataset, self.job.files[name]) for name in named if name != self.dataset.name}

    @cached_property
    def figures(self) -> dict[str, object]:
        """What a rerun must give again. An answer with no figures of its own has them in its headline."""
        report = self.report
        parts = {"": report.value, "importance of": report.importances} | report.metrics
        found = dict(_flat(parts | (report.fit.figures if report.fit else {})))
        return found or {"the answer": report.headline}


def record_of(store: Store, run_id: str) -> Record:
    if (run := store.find(Run, run_id)) is None:
        raise UserError(f'There is no run "{run_id}" in {store.home}. Its id is in the last line of its answer.')
    job = store.get(Job, run_id)
    return Record(store, job, run, store.get(Dataset, job.dataset_id))


def plan_of_job(store: Store, job: Job, dataset: Dataset) -> Plan:
    """As it was asked, whatever has become of its services since."""
    scene = StoredFiles(store, job.files, replaying=()).scene(dataset.name)
    return make_plan(parse(job.asked), scene, profile_of(dataset).characteristics)


def _flat(value: object, name: str = "") -> Iterator[tuple[str, object]]:
    if isinstance(value, Mapping):
        for key, each in value.items():
            yield from _flat(each, f"{name} {key}".strip())
    elif value is not None:
        yield name or "the answer", value


def differing_figures(before: Record, after: Record) -> dict[str, tuple[object, object]]:
    def same(one: object, other: object) -> bool:
        if isinstance(one, float) and isinstance(other, float):
            return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-12) or (math.isnan(one) and math.isnan(other))
        return one == other

    pairs = {name: (before.figures.get(name), after.figures.get(name)) for name in before.figures | after.figures}
    return {name: pair for name, pair in pairs.items() if not same(*pair)}
