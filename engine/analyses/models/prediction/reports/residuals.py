"""Where a model of amounts errs, and which way."""

import numpy as np
import pandas as pd

from engine.analyses.models.prediction.reports.judged import MOST_POINTS, checking, finding, judged, unseen, where
from engine.analyses.models.prediction.verdict import amount
from engine.analyses.models.quality import Z_SIGNAL, agreement, mean_and_error
from engine.analyses.models.using.marks import groups_of
from engine.analyses.models.using.subject import Subject
from engine.core.chart import Axis, Chart
from engine.daw.registry import operation
from engine.daw.work import Work

FEWEST_A_THIRD = 10
ROUNDING = 1e-9
LEAN_THAT_MATTERS = 0.2
SPREAD_THAT_MATTERS = 1.3


@operation(
    parent="performance",
    description="chart the model's errors against its estimates of {label}",
    explanation="A residual is the real amount less the estimate. They should scatter evenly around zero; a lean, a "
    "curve or a funnel shows where the model can be trusted less.",
    illustration="A price model may be close for flats and far off for villas.",
    example="label(spend) linearRegression residuals",
    check=checking(classes=False, chart="scatter"),
)
def residuals(work: Work) -> Work:
    work, subject = judged(work, classes=False)
    problem, errors = subject.model.problem, subject.truth - subject.decided
    too_few = [("There are too few rows to tell whether the errors follow a pattern", "")]
    patterns = too_few if len(subject) < 3 * FEWEST_A_THIRD else _patterns(subject, errors)
    title = patterns[0][0] if patterns else "The errors show no clear lean, and are much the same size throughout"
    unit = problem.table.units.get(problem.label, "")
    points = pd.DataFrame({"Predicted": subject.decided, "Residual": errors})
    chart = Chart(
        "scatter",
        title + where(work, subject),
        points.sample(min(len(points), MOST_POINTS), random_state=work.seed),
        x="Predicted",
        y="Residual",
        subtitle=(f"A random {MOST_POINTS:,} of " if len(points) > MOST_POINTS else "") + unseen(subject),
        x_axis=Axis(f"Predicted {problem.label}", unit),
        y_axis=Axis("Actual less predicted", unit),
        reference=(0, "No error"),
    )
    near, far = (amount(problem, size) for size in np.quantile(np.abs(errors), [0.5, 0.9]))
    sizes = f"Half of the estimates are within {near} of the real {problem.label}, and nine in ten within {far}."
    return finding(work, chart, *(detail for _, detail in patterns), sizes)


def _patterns(subject: Subject, errors: np.ndarray) -> list[tuple[str, str]]:
    """A title and a sentence for each pattern that is both beyond luck and large enough to matter."""
    problem, groups, sizes = subject.model.problem, groups_of(subject), np.abs(errors)
    if sizes.max() <= ROUNDING * np.abs(subject.truth).max():
        return []
    low, middle, high = np.array_split(np.argsort(subject.decided, kind="stable"), 3)
    varies = np.ptp(subject.decided) > 0.05 * sizes.mean()

    def lean(rows: np.ndarray, which: str) -> list[tuple[str, str]]:
        mean, error = mean_and_error(errors[rows], groups[rows], np.ones(len(rows)))
        if abs(mean) <= max(Z_SIGNAL * error, LEAN_THAT_MATTERS * sizes[rows].mean()):
            return []
        way = "low" if mean > 0 else "high"
        detail = f"On average its {which}estimates are {amount(problem, abs(mean))} too {way}."
        return [(f"The model's {which}estimates run too {way}", detail)]

    found = lean(np.arange(len(errors)), "")
    if not varies:
        return found
    found = found or lean(high, "highest ") + lean(low, "lowest ") + lean(middle, "middling ")
    small, large = sizes[low].mean(), sizes[high].mean()
    if abs(agreement(sizes, subject.decided, groups)) > Z_SIGNAL and max(small, large) > SPREAD_THAT_MATTERS * min(
        small, large
    ):
        detail = (
            f"It is off by {amount(problem, small)} on average for the lowest third of its estimates, and by "
            f"{amount(problem, large)} for the highest."
        )
        found.append(
            (f"The errors {'grow' if large > small else 'shrink'} as the estimate of {problem.label} rises", detail)
        )
    return found
