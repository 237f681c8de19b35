"""Runs a checked sentence, step by step, and records what each step cost."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import psutil
from pydantic import BaseModel

from engine.core.answer import Pause, Question
from engine.core.settings import Settings
from engine.daw.checker import Checked, CheckedStep
from engine.daw.parser import parse_expression
from engine.daw.registry import with_decisions
from engine.daw.syntax import Sentence, Step
from engine.daw.work import Work

WATTS_A_GIGABYTE = 0.375


class StepRecord(BaseModel, frozen=True):
    step: str
    seconds: float
    memory_bytes: int
    """The process's resident memory when the step ended."""
    artifacts: tuple[str, ...]
    """The titles of the charts and tables that it added."""
    cpu_seconds: float | None = None
    reused: int = 0
    """How many of its results, such as a model or a service's replies, were stored from earlier runs."""
    calls: int = 0
    services: dict[str, str] = {}
    """Those that it turned to, each with the id of its registration."""
    joules: float | None = None
    """An estimate, from the processor time and the memory."""


@dataclass(frozen=True)
class Finished:
    work: Work
    sentence: Sentence
    """With every decision that its steps made."""
    records: tuple[StepRecord, ...]


class Paused(BaseModel, frozen=True):
    question: Question
    position: int
    """The place in the sentence of the step that asks."""

    def answered(self, sentence: Sentence, labels: Sequence[str]) -> Sentence:
        """The sentence with the chosen labels written into the step that asked."""
        values = [parse_expression(self.question.choices[label]) for label in labels]
        steps = list(sentence.steps)
        reply = {self.question.argument: values if self.question.several else values[0]}
        steps[self.position] = steps[self.position].having(**reply)
        return Sentence(tuple(steps))


def execute(checked: Checked, work: Work, starting: Callable[[CheckedStep], object] = id) -> Finished | Paused:
    """Runs every step, telling `starting` of each, unless one has to ask."""
    steps: list[Step] = []
    records, watts_a_core = [], Settings().watts_a_core
    for position, each in enumerate(checked.steps):
        starting(each)
        started, busy, before = time.perf_counter(), time.process_time(), work.answer
        outside = work.outside
        reused, calls, outside.asked = outside.reused, outside.calls.total(), {}
        assert each.symbol.run is not None
        try:
            later = checked.steps[position + 1 :]
            work = replace(work, so_far=(*steps, each.step), to_come=tuple(one.step for one in later), decisions={})
            work = each.symbol.run(work, *each.arguments.args, **each.arguments.kwargs)
        except Pause as pause:
            return Paused(question=pause.question, position=position)
        steps.append(with_decisions(each.step, work.decisions))
        work = replace(work, so_far=tuple(steps)).ready_for(later[0].symbol if later else None)
        added = work.answer.charts[len(before.charts) :] + work.answer.listings[len(before.listings) :]
        seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - busy
        memory = psutil.Process().memory_info().rss
        records.append(
            StepRecord(
                step=str(steps[-1]),
                seconds=seconds,
                memory_bytes=memory,
                cpu_seconds=cpu_seconds,
                joules=cpu_seconds * watts_a_core + seconds * memory / 1e9 * WATTS_A_GIGABYTE,
                reused=outside.reused - reused,
                calls=outside.calls.total() - calls,
                services=outside.asked,
                artifacts=tuple(result.title for result in added),
            )
        )
    return Finished(work, Sentence(tuple(steps)), tuple(records))
