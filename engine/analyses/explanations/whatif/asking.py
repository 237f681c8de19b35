"""What the steps of this package share in reading a prediction and in telling of it."""

from collections.abc import Sequence

import numpy as np

from engine.analyses.models.prediction.verdict import class_name
from engine.analyses.models.using.subject import Subject
from engine.core.wording import percent

CAVEAT = "These are associations, not causes"
LONGEST_BAR_NAME = 44
# A tie goes to the first class.
EVEN_ODDS = float(np.nextafter(0.5, 1))


def cutoffs(subject: Subject) -> np.ndarray:
    """Of two classes, the chance from which each row's predictor says the second.

    A fold has a cut-off of its own, which lies between its tested rows of either verdict. The bag's is moved into that
    gap, so that a row left as it was keeps the prediction that it is shown with.
    """
    model = subject.model
    found = np.full(len(model.folds) + 1, EVEN_ODDS if model.bag.cutoff is None else model.bag.cutoff)
    ends = np.cumsum([len(fold.test) for fold in model.folds])[:-1]
    for at, (chances, said) in enumerate(
        zip(np.split(model.predicted[:, 1], ends), np.split(model.decided, ends), strict=True)
    ):
        low, high = chances[said == 0].max(initial=0), chances[said == 1].min(initial=1)
        if not low < found[at] <= high:
            found[at] = (low + high) / 2
    return found[subject.folds]


def uneven_cutoff(subject: Subject) -> str:
    """A sentence on the chance at which the prediction flips; empty where that is 50%."""
    problem, cutoff = subject.model.problem, subject.model.bag.cutoff
    if cutoff is None:
        return ""
    cutoff = float(cutoffs(subject)[0]) if len(subject) == 1 else cutoff
    chance = percent(cutoff if subject.focus else 1 - cutoff)
    about, name = "about " * (len(subject) > 1), class_name(problem, subject.focus)
    return "" if chance == "50%" else f"The model predicts {name} from a chance of {about}{chance}, not 50%."


def verdicts(subject: Subject, found: np.ndarray) -> np.ndarray:
    """The class or amount for outputs that match the subject row for row, or that all belong to its one row."""
    if len(subject.model.problem.classes) == 2:
        return (found[:, 1] >= cutoffs(subject)).astype(int)
    return subject.decide(found)


def bar_names(noun: str, described: Sequence[str]) -> list[str]:
    """The descriptions, or such as "Rule 2" if any is so long that a chart would cut it and change its meaning."""
    if all(len(words) <= LONGEST_BAR_NAME for words in described):
        return list(described)
    return [f"{noun} {place}" for place in range(1, len(described) + 1)]
