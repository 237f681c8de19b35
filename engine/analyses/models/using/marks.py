"""Marks the model's predictions for a subject against the real outcomes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.analyses.models.prediction.verdict import class_name
from engine.analyses.models.quality import Estimate, Quality, quality_of, share_of
from engine.analyses.models.using.scoring import familiar
from engine.analyses.models.using.subject import UNTESTED, Subject, brief, learned_only, subject_of
from engine.core.errors import UserError
from engine.core.grain import units
from engine.core.wording import counted, percent
from engine.daw.work import Work

FEW_ROWS = 30


def written(estimate: Estimate, spell: Callable[[float], str]) -> str:
    """Such as "80% (likely 71% to 87%)"."""
    spread = f" (likely {spell(estimate.low)} to {spell(estimate.high)})" if estimate.low < estimate.high else ""
    return spell(estimate.value) + spread


def judged(work: Work) -> tuple[Work, Subject]:
    """The subject's rows that can show how good the model is, and the work made `brief`, with notes on the rest."""
    subject = subject_of(work)
    work = brief(work, score=bool(subject.scope))
    name, unknown = subject.model.problem.label, np.isnan(subject.truth)
    met = ~unknown & (familiar(subject) | learned_only(subject))
    if unknown.all():
        raise UserError(f"I have no real {name} for {subject.words} to check the model by. Ask for its predictions.")
    if (unknown | met).all():
        raise UserError(f"The model learned from {subject.words}, so that can't show how good it is. Try other rows.")
    if unknown.any():
        work = work.note(f"Left out {counted(int(unknown.sum()), 'row')} with no {name}, or one new to the model.")
    if met.any():
        work = work.note(f"Left out {counted(int(met.sum()), 'row')} that the model learned from.")
    return work, subject.take(~(unknown | met))


def groups_of(subject: Subject) -> np.ndarray:
    """A number for each row, shared by the rows of one entity or by copies, which are no fresh evidence."""
    problem = subject.model.problem
    if (subject.tests != UNTESTED).all():
        return problem.groups[subject.model.rows[subject.tests]]
    if problem.entity and problem.entity.key in subject.frame:
        return units(subject.frame[problem.entity.key]).to_numpy()
    return np.arange(len(subject))


@dataclass(frozen=True, eq=False)
class Marks:
    subject: Subject
    quality: Quality

    @cached_property
    def metrics(self) -> dict[str, float]:
        """The model's usual metrics, and for classes also the precision, recall and F1 that can be worked out."""
        confusion, metrics = self.quality.confusion, dict(self.quality.metrics)
        if not confusion.size:
            return metrics
        places = [self.subject.focus] if len(confusion) == 2 else np.arange(len(confusion))
        hits, real, flagged = confusion.diagonal()[places], confusion.sum(1)[places], confusion.sum(0)[places]
        for name, out_of in {"precision": flagged, "recall": real, "f1": (real + flagged) / 2}.items():
            if out_of.any():
                metrics[name] = float((hits[out_of > 0] / out_of[out_of > 0]).mean())
        return metrics

    @property
    def catches(self) -> str:
        """For two classes, a sentence on the cases caught and the false alarms."""
        subject, problem = self.subject, self.subject.model.problem
        if len(problem.classes) != 2:
            return ""
        cases, flagged = subject.truth == subject.focus, subject.decided == subject.focus
        name, alarms = class_name(problem, subject.focus), counted(int((flagged & ~cases).sum()), "false alarm")
        if not cases.any():
            return f"These rows hold no case of {name}, and it raises {alarms}."
        caught = written(share_of(flagged[cases], groups_of(subject)[cases]), percent)
        return (
            f"It catches {(flagged & cases).sum():,} of the {cases.sum():,} cases of {name}: {caught}, with {alarms}."
        )


def marks_of(subject: Subject) -> Marks:
    """For rows that all have a known outcome."""
    model = subject.model
    truth = subject.truth.astype(int) if model.problem.classes else subject.truth
    # A model that was tested on just these rows, so that they are scored exactly as the whole was.
    as_tested = replace(
        model,
        problem=replace(model.problem, y=truth, groups=groups_of(subject)),
        folds=(replace(model.folds[0], test=np.arange(len(subject))),),
        predicted=subject.outputs,
        decided=subject.decided,
    )
    return Marks(subject, quality_of(as_tested))
