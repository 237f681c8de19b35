"""What a changed row's prediction has to reach."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.explanations import telling
from engine.analyses.explanations.whatif import asking
from engine.analyses.models.prediction.verdict import amount, class_name
from engine.analyses.models.using import views
from engine.analyses.models.using.reconciling import like
from engine.analyses.models.using.subject import Subject
from engine.core.schema import Value


@dataclass(frozen=True)
class Aim:
    words: str
    """Such as "predict churned = no"."""
    margin: Callable[[np.ndarray], np.ndarray]
    """For each row of outputs, how far past the aim it is; zero or less where it falls short."""
    output: int
    """The column of the outputs to speak of."""
    met: bool
    """Whether the row meets it as it is."""
    line: tuple[float, str] | None = None
    """Where the aim is met, on that column."""


def next_quartile(subject: Subject) -> float:
    """A common amount that is neither where the prediction is nor the farthest from it."""
    quartiles = np.quantile(subject.model.problem.y, [0.25, 0.5, 0.75], method="lower")
    return float(f"{quartiles[np.argsort(abs(quartiles - subject.decided[0]))[1]]:.3g}")


def for_amount(subject: Subject, reach: float) -> Aim:
    problem, sign = subject.model.problem, 1 if reach >= subject.decided[0] else -1
    words = f"put {problem.label} {'over' if sign > 0 else 'under'} {amount(problem, reach)}"
    return Aim(
        words,
        lambda found: sign * (found[:, 0] - reach),
        0,
        reach == subject.decided[0],
        (reach, f"Aim: {amount(problem, reach)}"),
    )


def for_class(subject: Subject, reach: Value | None) -> Aim:
    problem, own = subject.model.problem, int(subject.decided[0])
    wanted = None
    if reach is not None:
        spelt = like(problem.table, problem.label, pd.Series([reach]), "your question")[0].dropna().tolist()
        wanted = views.aimed(subject, next(iter(spelt), reach)).aim
    if len(problem.classes) == 2:
        wanted, cutoff = 1 - own if wanted is None else wanted, float(asking.cutoffs(subject)[0])
        line = cutoff, f"Predicts {class_name(problem, 1)} from {telling.level(problem, cutoff)}"
        sign = 1 if wanted else -1
        return Aim(
            f"predict {class_name(problem, wanted)}",
            lambda found: sign * (found[:, 1] - cutoff),
            1,
            wanted == own,
            line,
        )

    def lead(found: np.ndarray, place: int) -> np.ndarray:
        return found[:, place] - np.delete(found, place, axis=1).max(axis=1)

    if wanted is None:
        return Aim(f"stop predicting {class_name(problem, own)}", lambda found: -lead(found, own), own, met=False)
    return Aim(f"predict {class_name(problem, wanted)}", lambda found: lead(found, wanted), wanted, wanted == own)
