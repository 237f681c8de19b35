"""A closer look at how a model did on the rows that it had not seen."""

import numpy as np
import pandas as pd

from engine.analyses.models.prediction.automatic import Predicts
from engine.analyses.models.prediction.reports.judged import (
    MOST_POINTS,
    checking,
    curve_classes,
    judged,
    thinned,
    unseen,
    where,
)
from engine.analyses.models.prediction.training import Trained
from engine.analyses.models.prediction.verdict import amount, class_name
from engine.analyses.models.quality import area_under_curve
from engine.analyses.models.using.marks import marks_of
from engine.analyses.models.using.subject import Subject
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.wording import counted, label, listing, percent
from engine.daw.registry import Goal, family, operation
from engine.daw.work import Work

MOST_CLASSES_DRAWN = 12
MOST_PAIRS_NAMED = 3


def _told(work: Work, *findings: str) -> Work:
    """The work with these findings, led by the first unless something leads already."""
    first, *rest = findings
    return work.note(*findings) if work.answer.headline else work.lead(first).note(*rest)


family(
    "performance",
    goal=Goal.PREDICT,
    needs=[Trained],
    choose=lambda scene: "confusionMatrix" if scene.get(Predicts).classes else "regressionPerformance",
    illustration="Of the customers who left, see how many the model spotted, and how many loyal ones it suspected.",
)


@operation(
    parent="performance",
    description="show which values of {label} get mistaken for each other",
    explanation="Counts the tested rows by what they really are and what the model said. The diagonal holds those it "
    "got right; a large number elsewhere marks two classes that look alike.",
    example="label(plan) classification confusionMatrix",
    check=checking(classes=True, chart="heatmap"),
)
def confusion_matrix(work: Work) -> Work:
    work, subject = judged(work, classes=True, leading=False)
    problem, scope = subject.model.problem, where(work, subject)
    names = [label(value) for value in problem.classes]
    counts = marks_of(subject).quality.confusion
    sizes = counts.sum(axis=1)
    # Relative to the classes' sizes, or the two largest would always seem the most alike.
    mixed = np.triu(counts + counts.T, 1) / np.maximum(sizes + sizes[:, None], 1)
    pairs = sorted(zip(*np.nonzero(mixed), strict=True), key=lambda pair: -mixed[pair])[:MOST_PAIRS_NAMED]

    def mistaken(real: int, said: int) -> str:
        return (
            f"{counts[real, said]:,} of {counted(int(sizes[real]), 'case')} of {class_name(problem, real)} were taken "
            f"for {class_name(problem, said)}"
        )

    if not pairs:
        title = f"The model gets {problem.label} right in every row"
        told = [f"{title}{scope}." if work.find(Subject) else ""]
    elif len(names) == 2:
        title = f"The model spots {counts[1, 1]:,} of the {counted(int(sizes[1]), 'case')} of {class_name(problem, 1)}"
        both = (
            f"It misses {counts[1, 0]:,} of the {counted(int(sizes[1]), 'case')} of {class_name(problem, 1)}, and "
            f"wrongly flags {counts[0, 1]:,} of the other {counted(int(sizes[0]), 'row')}."
        )
        told = [f"{title}{scope}.", both] if work.find(Subject) else [both if problem.rare is None else ""]
    else:
        first, second = pairs[0]
        title = f"{class_name(problem, first)} and {class_name(problem, second)} are confused most"
        rest = listing(
            f"{names[a]} with {names[b]} ({counted(int(counts[a, b] + counts[b, a]), 'row')})" for a, b in pairs[1:]
        )
        told = [
            f"{title}{subject.scope}: {mistaken(first, second)}, and {mistaken(second, first)}.",
            rest and f"Next: {rest}.",
        ]
    named = list(dict.fromkeys([*(at for pair in pairs for at in pair), *np.argsort(-sizes, kind="stable")]))
    drawn = sorted(named[:MOST_CLASSES_DRAWN])
    cells = [(names[real], names[said], counts[real, said]) for real in drawn for said in drawn]
    some = f"; {len(drawn)} of {len(names)} classes" if len(drawn) < len(names) else ""
    return _told(work, *told).show(
        Chart(
            "heatmap",
            title + scope,
            pd.DataFrame(cells, columns=["Actual", "Predicted", "Rows"]),
            x="Predicted",
            y="Actual",
            value="Rows",
            subtitle=unseen(subject) + some,
            x_axis=Axis(f"Predicted {problem.label}"),
            y_axis=Axis(f"Actual {problem.label}"),
        )
    )


@operation(
    parent="performance",
    description="chart how many cases are caught for how many false alarms",
    explanation="Flagging more rows catches more real cases and raises more false alarms; the ROC curve shows that "
    "trade. The area under it is 0.5 for guessing and 1 for a perfect model.",
    example="label(churned) classification roc",
    check=checking(classes=True, chart="line"),
)
def roc(work: Work) -> Work:
    from sklearn.metrics import roc_curve

    work, subject = judged(work, classes=True, leading=False)
    problem, truth = subject.model.problem, subject.truth.astype(int)
    places, curves = curve_classes(subject), []
    areas = {place: area_under_curve(truth == place, subject.outputs[:, place]) for place in np.unique(truth)}
    for place in places:
        alarms, caught, _ = roc_curve(truth == place, subject.outputs[:, place])
        kept, name = thinned(len(alarms)), f"{label(problem.classes[place])} ({areas[place]:.2f})"
        curves.append(pd.DataFrame({"False alarms": alarms[kept], "Caught": caught[kept], "Class (area)": name}))
    area = float(np.mean(list(areas.values())))
    case = f"a case of {class_name(problem, places[0])}" if len(places) == 1 else f"a row of a given {problem.label}"
    title = f"The model ranks {case} above another row {percent(area)} of the time{where(work, subject)}"
    return _told(work, f"{title} (area under the ROC curve {area:.2f}; guessing gets 0.5).").show(
        Chart(
            "line",
            title,
            pd.concat(curves, ignore_index=True),
            x="False alarms",
            y="Caught",
            colour="Class (area)" if len(curves) > 1 else None,
            subtitle=f"{unseen(subject)}; the diagonal is guessing",
            x_axis=Axis("Other rows falsely flagged", fractions=True),
            y_axis=Axis("Real cases caught", fractions=True),
            diagonal=True,
        )
    )


@operation(
    parent="performance",
    description="chart the estimates against the real {label}",
    explanation="Each point is a row that the model had not seen. The closer the points lie to the diagonal, the "
    "better.",
    illustration="Set estimated house prices against what the houses fetched, and see whether dear ones are missed.",
    example="label(spend) regression regressionPerformance",
    check=checking(classes=False, chart="scatter"),
)
def regression_performance(work: Work) -> Work:
    work, subject = judged(work, classes=False, leading=False)
    problem, share = subject.model.problem, marks_of(subject).metrics["r2"]
    explained = percent(share) if share > 0 and work.get(Trained).quality.signal else "none"
    title = f"The model accounts for {explained} of the variation in {problem.label}{where(work, subject)}"
    points = pd.DataFrame({"Actual": subject.truth, "Predicted": subject.decided})
    some = f"A random {MOST_POINTS:,} of " if len(points) > MOST_POINTS else ""
    unit = problem.table.units.get(problem.label, "")
    return _told(work, f"{title}.").show(
        Chart(
            "scatter",
            title,
            points.sample(min(len(points), MOST_POINTS), random_state=work.seed),
            x="Actual",
            y="Predicted",
            subtitle=f"{some}{unseen(subject)}; dashed line: predicted = actual",
            x_axis=Axis(f"Actual {problem.label}", unit),
            y_axis=Axis(f"Predicted {problem.label}", unit),
            diagonal=True,
        )
    )


@operation(
    description="list the model's errors beside those of always guessing",
    explanation="The average error treats all misses alike; the root mean squared error weighs large ones more. R² is "
    "the share of the variation that the model accounts for.",
    illustration="Estimates that are off by 20,000 are good if always guessing is off by 90,000.",
    example="label(spend) regression tableRegression",
    goal=Goal.PREDICT,
    needs=[Trained],
    check=checking(classes=False, chart=None),
)
def table_regression(work: Work) -> Work:
    work, subject = judged(work, classes=False, leading=False)
    metrics = marks_of(subject).metrics
    rows = [
        ("Average error (MAE)", metrics["mae"], metrics["baseline_mae"]),
        ("Root mean squared error", metrics["rmse"], metrics["baseline_rmse"]),
        ("Mean squared error", metrics["rmse"] ** 2, metrics["baseline_rmse"] ** 2),
        ("R²", metrics["r2"], 0.0),
    ]
    frame = pd.DataFrame(rows, columns=["Measure", "Model", "Best constant guess"])
    if work.find(Subject):
        error = amount(subject.model.problem, metrics["mae"])
        work = _told(work, f"The model is off by {error} on average{where(work, subject)}.")
    return work.show(Listing(f"Errors in {work.label}{subject.clause}, on {unseen(subject)}", frame))
