"""How well the model does on the subject's rows, in all and by group, and where it is wrong."""

from typing import Literal

import numpy as np
import pandas as pd

from engine.analyses.models.prediction.automatic import Predicts
from engine.analyses.models.prediction.verdict import amount, class_name
from engine.analyses.models.quality import Estimate
from engine.analyses.models.using import views
from engine.analyses.models.using.choosing import Count
from engine.analyses.models.using.marks import FEW_ROWS, Marks, judged, marks_of, written
from engine.analyses.models.using.scoring import rows_listing
from engine.core.errors import UserError
from engine.core.wording import counted, number, percent
from engine.daw.registry import operation
from engine.daw.syntax import step
from engine.daw.work import Scene, Work

Measure = Literal["accuracy", "balanced_accuracy", "precision", "recall", "f1", "roc_auc", "mae", "rmse", "r2"]
MEASURES = {
    "balanced_accuracy": "balanced accuracy (the average share of each class that it gets right)",
    "precision": "precision (the share of flagged rows that are real cases)",
    "recall": "recall (the share of real cases that it catches)",
    "f1": "F1 score (a balance of catching cases and avoiding false alarms)",
    "roc_auc": "area under the ROC curve (0.5 is guessing, 1 is perfect)",
    "rmse": "root mean squared error",
    "r2": "R² (the share of the variation that it accounts for)",
}
OF_AMOUNTS = ("mae", "rmse", "r2")
MOST_KINDS_NAMED = 3
LARGEST_MISSES = 20


def _check_measure(scene: Scene, measure: str | None) -> None:
    classes = scene.get(Predicts).classes
    if measure and classes == (measure in OF_AMOUNTS):
        has, ask = ("classes", "accuracy") if classes else ("amounts", "error")
        raise UserError(f"That doesn't apply to a model of {scene.label}, which predicts {has}. Ask for its {ask}.")


def _verdict(marks: Marks, rows: str) -> str:
    problem, quality = marks.subject.model.problem, marks.quality
    if problem.classes:
        guess = class_name(problem, int(quality.guess))
        return (
            f"The model is right for {quality.confusion.trace():,} of {rows}: {written(quality.score, percent)}, "
            f"against {percent(quality.guess_score)} for always guessing {guess}."
        )
    return (
        f"For {rows}, the model is off by {written(quality.score, lambda size: amount(problem, size))} on average, "
        f"against {amount(problem, quality.guess_score)} for always guessing {amount(problem, quality.guess)}."
    )


@operation(
    parent="modelUse",
    description="say how well the model does",
    explanation="Counts how often the model is right, or how far off it is, on rows that it did not learn from. The "
    "figure comes with the range in which it likely lies, and with what always guessing would score.",
    illustration="A model that is right nine times in ten may still do badly for the oldest patients.",
    example='label(churned) prediction among(plan = "Basic") quality',
    check=_check_measure,
)
def quality(work: Work, measure: Measure | None = None) -> Work:
    work, subject = judged(work)
    marks, problem, rows = marks_of(subject), subject.model.problem, views.rows_of(work, subject)
    work = work.tell(metrics=marks.metrics, value=marks.quality.score.value).lead(_verdict(marks, rows))
    if measure in MEASURES:
        if measure not in marks.metrics:
            raise UserError(f"The {MEASURES[measure]} can't be worked out from {rows}. Try with more rows.")
        value = marks.metrics[measure]
        figure = amount(problem, value) if measure == "rmse" else number(round(value, 3))
        averaged = ", averaged over the classes," if len(problem.classes) > 2 and measure != "balanced_accuracy" else ""
        work = work.lead(f"For {rows}, the model's {MEASURES[measure]}{averaged} is {figure}.").tell(value=value)
    work = work.note(marks.catches, "With so few rows this is rough." if len(subject) < FEW_ROWS else "")
    return views.offer(work, "Which rows does it get wrong?", step("mistakes"))


@operation(
    parent="modelUse",
    description="list the rows that the model gets wrong",
    explanation="Lists the rows whose predicted class is not the real one, the surest mistakes first, or those whose "
    "estimate is furthest off. Each was predicted without having been learned from.",
    illustration="See which customers left although the model was sure that they would stay.",
    example="label(churned) prediction mistakes",
)
def mistakes(work: Work, limit: Count | None = None) -> Work:
    work, subject = judged(work)
    marks, problem, rows = marks_of(subject), subject.model.problem, views.rows_of(work, subject)
    work = work.tell(metrics=marks.metrics)
    if not problem.classes:
        errors = subject.decided - subject.truth
        worst = np.argsort(-np.abs(errors), kind="stable")[: limit or LARGEST_MISSES]
        size, way = amount(problem, abs(errors[worst[0]])), "high" if errors[worst[0]] > 0 else "low"
        work = work.lead(f"The largest miss is {subject.take(worst[:1]).words}: {size} too {way}.")
        return work.note(_verdict(marks, rows)).show(rows_listing("The largest misses", subject.take(worst)))
    wrong, right = np.flatnonzero(subject.decided != subject.truth), marks.quality.score
    share = written(Estimate(1 - right.value, 1 - right.high, 1 - right.low), percent)
    work = work.lead(f"The model is wrong for {len(wrong):,} of {rows}: {share}.").tell(value=len(wrong))
    if not len(wrong):
        return work
    kinds = pd.Series(zip(subject.truth[wrong].astype(int), subject.decided[wrong], strict=True)).value_counts()
    for (real, said), count in kinds.head(MOST_KINDS_NAMED).items():
        work = work.note(
            f"It predicts {class_name(problem, said)} for {count:,} of the "
            f"{counted(int((subject.truth == real).sum()), 'row')} that record {class_name(problem, real)}."
        )
    surest = wrong[np.argsort(subject.outputs[wrong, subject.truth[wrong].astype(int)], kind="stable")]
    return work.show(rows_listing("Mistakes, the surest first", subject.take(surest[:limit])))
