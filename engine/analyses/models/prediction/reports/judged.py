"""The rows that a report is about: those asked about whose real outcome is known."""

from collections.abc import Callable

import numpy as np

from engine.analyses.models.prediction.automatic import Predicts
from engine.analyses.models.prediction.training import Trained
from engine.analyses.models.using import marks
from engine.analyses.models.using.subject import Subject, brief, subject_of
from engine.core.chart import Chart
from engine.core.errors import UserError
from engine.core.wording import counted
from engine.daw.work import ChartPlan, Scene, Work

MOST_CURVES = 6
MOST_POINTS = 2_000
POINTS_ON_CURVE = 200


def planning(scene: Scene, kind: str) -> Scene:
    """The scene with a chart of the outcome as its main one, unless it has one already."""
    return scene.put(scene.find(ChartPlan) or ChartPlan(kind=kind, columns=(scene.required_label(),)))


def _require(label: str | None, *, classes: bool, has_classes: bool) -> None:
    if classes != has_classes:
        has, ask = ("amounts", "how far off it is") if classes else ("classes", "its confusion matrix")
        raise UserError(f"That doesn't apply to a model of {label}, which predicts {has}. Ask for {ask}.")


def checking(*, classes: bool, chart: str | None) -> Callable[[Scene], Scene]:
    def check(scene: Scene) -> Scene:
        _require(scene.label, classes=classes, has_classes=scene.get(Predicts).classes)
        return planning(scene, chart) if chart else scene

    return check


def judged(work: Work, *, classes: bool, leading: bool = True) -> tuple[Work, Subject]:
    """Unless `leading`, a report on all the rows adds to the model's own instead of replacing it."""
    problem = work.get(Trained).model.problem
    _require(problem.label, classes=classes, has_classes=bool(problem.classes))
    if not leading and work.find(Subject) is None:
        return work, subject_of(work)
    return marks.judged(brief(work))


def unseen(subject: Subject) -> str:
    rows = counted(len(subject), "row")
    return f"{rows} of {subject.file}" if subject.file else f"{rows} that the model had not seen"


def where(work: Work, subject: Subject) -> str:
    return work.scope + subject.scope


def curve_classes(subject: Subject) -> list[int]:
    """The classes to draw a curve for: the one of interest of two, or else the commonest few."""
    problem = subject.model.problem
    sizes = np.bincount(subject.truth.astype(int), minlength=len(problem.classes))
    if np.count_nonzero(sizes) < 2:
        raise UserError(f"These rows all have the same {problem.label}, so there is no curve to draw. Include more.")
    if len(sizes) == 2:
        return [subject.focus]
    return [int(place) for place in np.argsort(-sizes, kind="stable")[:MOST_CURVES] if sizes[place]]


def thinned(count: int) -> np.ndarray:
    """The places of enough points to draw a curve by."""
    return np.unique(np.linspace(0, count - 1, POINTS_ON_CURVE).round().astype(int))


def finding(work: Work, chart: Chart, *notes: str) -> Work:
    """The work led by the chart's title."""
    return brief(work).lead(f"{chart.title}.").note(*notes).show(chart)
