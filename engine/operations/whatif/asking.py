"""What the steps of this package share in reading a prediction and in telling of it."""

import numpy as np

from engine.charts.spec import Axis
from engine.daw.syntax import Step
from engine.daw.work import Work
from engine.models.problem import Problem
from engine.operations.prediction.training import Trained
from engine.operations.prediction.verdict import amount, class_name
from engine.operations.using.subject import Subject
from engine.wording import percent

CAVEAT = "These are associations, not causes"
BEFORE, AFTER = "#9a9a9a", "#0072b2"


def cutoffs(subject: Subject) -> np.ndarray:
    """Of two classes, the chance from which each row's predictor says the second.

    A fold has a cut-off of its own, which lies between its tested rows of either verdict. The bag's is moved into that
    gap, so that a row left as it was keeps the prediction that it is shown with.
    """
    model = subject.model
    found = np.full(len(model.folds) + 1, 0.5 if model.bag.cutoff is None else model.bag.cutoff)
    ends = np.cumsum([len(fold.test) for fold in model.folds])[:-1]
    for at, (chances, said) in enumerate(
        zip(np.split(model.predicted[:, 1], ends), np.split(model.decided, ends), strict=True)
    ):
        low, high = chances[said == 0].max(initial=0), chances[said == 1].min(initial=1)
        if not low < found[at] <= high:
            found[at] = (low + high) / 2
    return found[subject.folds]


def verdicts(subject: Subject, found: np.ndarray) -> np.ndarray:
    """The class or amount for outputs that match the subject row for row, or that all belong to its one row."""
    if len(subject.model.problem.classes) == 2:
        return (found[:, 1] >= cutoffs(subject)).astype(int)
    return subject.decide(found)


def output_name(problem: Problem, output: int) -> str:
    return f"chance of {class_name(problem, output)}" if problem.classes else f"predicted {problem.label}"


def figure(problem: Problem, value: float) -> str:
    """A chance or an amount."""
    return percent(min(max(value, 1e-4), 1 - 1e-4)) if problem.classes else amount(problem, value)


def axis(problem: Problem, name: str) -> Axis:
    """For chances or amounts. The name starts with our own word."""
    unit = "" if problem.classes else problem.table.units.get(problem.label, "")
    return Axis(name[0].upper() + name[1:], unit, fractions=bool(problem.classes))


def without_signal(work: Work, what: str) -> Work | None:
    """The answer, if the model is no better than guessing, since whatever it did would then be noise."""
    trained = work.get(Trained)
    return None if trained.quality.signal else work.note(f"So I can't say {what}.")


def instead(work: Work, question: str, *steps: Step) -> Work:
    """Offers the same model and rows with other steps in place of the running one."""
    return work.suggest(question, *(each for each in work.so_far[:-1] if each.name != "filter"), *steps)
