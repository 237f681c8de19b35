"""A closer look at how a model did on the rows that it had not seen."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from engine.answer import Listing
from engine.charts.spec import Axis, Chart
from engine.daw.registry import Goal, family, operation
from engine.daw.work import ChartPlan, Scene, Work
from engine.errors import UserError
from engine.models.quality import area_under_curve
from engine.operations.prediction.automatic import Predicts
from engine.operations.prediction.training import Trained
from engine.operations.prediction.verdict import class_name
from engine.wording import counted, label, listing, percent

MOST_CURVES = 6
MOST_CLASSES_DRAWN = 12
MOST_PAIRS_NAMED = 3
MOST_POINTS = 2_000
POINTS_ON_CURVE = 200


def planning(scene: Scene, kind: str) -> Scene:
    """The scene with a chart of the outcome as its main one, unless it has one already."""
    return scene.put(scene.find(ChartPlan) or ChartPlan(kind=kind, columns=(scene.required_label(),)))


def _checking(*, classes: bool, chart: str | None) -> Callable[[Scene], Scene]:
    def check(scene: Scene) -> Scene:
        if scene.get(Predicts).classes != classes:
            has, ask = ("amounts", "how far off it is") if classes else ("classes", "its confusion matrix")
            raise UserError(f"That doesn't apply to a model of {scene.label}, which predicts {has}. Ask for {ask}.")
        return planning(scene, chart) if chart else scene

    return check


def _tested(work: Work) -> str:
    return f"{counted(len(work.get(Trained).model.rows), 'row')} that the model had not seen"


family(
    "performance",
    goal=Goal.PREDICT,
    needs=[Trained],
    choose="confusionMatrix",
    illustration="Of the customers who left, see how many the model spotted, and how many loyal ones it suspected.",
)


@operation(
    parent="performance",
    description="show which values of {label} get mistaken for each other",
    explanation="Counts the tested rows by what they really are and what the model said. The diagonal holds those it "
    "got right; a large number elsewhere marks two classes that look alike.",
    example="label(plan) classification confusionMatrix",
    check=_checking(classes=True, chart="heatmap"),
)
def confusion_matrix(work: Work) -> Work:
    trained = work.get(Trained)
    problem, counts = trained.model.problem, trained.quality.confusion
    names = [label(value) for value in problem.classes]
    sizes = counts.sum(axis=1)
    # Relative to the classes' sizes, or the two largest would always seem the most alike.
    mixed = np.triu(counts + counts.T, 1) / np.maximum(sizes + sizes[:, None], 1)
    pairs = sorted(zip(*np.nonzero(mixed), strict=True), key=lambda pair: -mixed[pair])[:MOST_PAIRS_NAMED]

    def mistaken(real: int, said: int) -> str:
        return f'{counts[real, said]:,} of {sizes[real]:,} "{names[real]}" rows were taken for "{names[said]}"'

    if not pairs:
        title = f"The model gets {problem.label} right in every row"
    elif len(names) == 2:
        title = f"The model spots {counts[1, 1]:,} of the {counted(int(sizes[1]), 'row')} with {class_name(problem, 1)}"
        work = work.note(f"{mistaken(1, 0)}, and {mistaken(0, 1)}." if problem.rare is None else "")
    else:
        first, second = pairs[0]
        title = f"{class_name(problem, first)} and {class_name(problem, second)} are confused most"
        rest = listing(
            f"{names[a]} with {names[b]} ({counted(int(counts[a, b] + counts[b, a]), 'row')})" for a, b in pairs[1:]
        )
        work = work.note(
            f"{title}: {mistaken(first, second)}, and {mistaken(second, first)}.", rest and f"Next: {rest}."
        )
    named = list(dict.fromkeys([*(at for pair in pairs for at in pair), *np.argsort(-sizes, kind="stable")]))
    drawn = sorted(named[:MOST_CLASSES_DRAWN])
    cells = [(names[real], names[said], counts[real, said]) for real in drawn for said in drawn]
    some = f"; {len(drawn)} of {len(names)} classes" if len(drawn) < len(names) else ""
    return work.show(
        Chart(
            "heatmap",
            title + work.scope,
            pd.DataFrame(cells, columns=["Actual", "Predicted", "Rows"]),
            x="Predicted",
            y="Actual",
            value="Rows",
            subtitle=_tested(work) + some,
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
    check=_checking(classes=True, chart="line"),
)
def roc(work: Work) -> Work:
    from sklearn.metrics import roc_curve

    trained = work.get(Trained)
    model, problem = trained.model, trained.model.problem
    if "roc_auc" not in trained.quality.metrics:
        raise UserError(f"The tested rows all have the same {problem.label}, so there is no curve to draw.")
    sizes = trained.quality.confusion.sum(axis=1)
    curves = []
    for place in [1] if len(sizes) == 2 else np.argsort(-sizes, kind="stable")[: min(MOST_CURVES, (sizes > 0).sum())]:
        cases, chances = problem.y[model.rows] == place, model.predicted[:, place]
        alarms, caught, _ = roc_curve(cases, chances)
        kept = np.unique(np.linspace(0, len(alarms) - 1, POINTS_ON_CURVE).round().astype(int))
        name = f"{label(problem.classes[place])} ({area_under_curve(cases, chances):.2f})"
        curves.append(pd.DataFrame({"False alarms": alarms[kept], "Caught": caught[kept], "Class (area)": name}))
    area = trained.quality.metrics["roc_auc"]
    case = f"a row with {class_name(problem, 1)}" if len(sizes) == 2 else f"a row of a given {problem.label}"
    title = f"The model ranks {case} above another {percent(area)} of the time{work.scope}"
    return work.note(f"{title} (area under the ROC curve {area:.2f}; guessing gets 0.5).").show(
        Chart(
            "line",
            title,
            pd.concat(curves, ignore_index=True),
            x="False alarms",
            y="Caught",
            colour="Class (area)" if len(curves) > 1 else None,
            subtitle=f"{_tested(work)}; the diagonal is guessing",
            x_axis=Axis("Other rows falsely flagged", fractions=True),
            y_axis=Axis("Real cases caught", fractions=True),
            diagonal=True,
        )
    )


@operation(
    description="chart the estimates against the real {label}",
    explanation="Each point is a row that the model had not seen. The closer the points lie to the diagonal, the "
    "better.",
    illustration="Set estimated house prices against what the houses fetched, and see whether dear ones are missed.",
    example="label(spend) regression regressionPerformance",
    goal=Goal.PREDICT,
    needs=[Trained],
    check=_checking(classes=False, chart="scatter"),
)
def regression_performance(work: Work) -> Work:
    trained = work.get(Trained)
    model, problem = trained.model, trained.model.problem
    share = trained.quality.metrics["r2"]
    explained = percent(share) if share > 0 and trained.quality.signal else "none"
    title = f"The model accounts for {explained} of the variation in {problem.label}{work.scope}"
    points = pd.DataFrame({"Actual": problem.y[model.rows], "Predicted": model.decided})
    some = f"A random {MOST_POINTS:,} of " if len(points) > MOST_POINTS else ""
    unit = problem.table.units.get(problem.label, "")
    return work.note(f"{title}.").show(
        Chart(
            "scatter",
            title,
            points.sample(min(len(points), MOST_POINTS), random_state=work.seed),
            x="Actual",
            y="Predicted",
            subtitle=some + _tested(work),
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
    check=_checking(classes=False, chart=None),
)
def table_regression(work: Work) -> Work:
    metrics = work.get(Trained).quality.metrics
    rows = [
        ("Average error (MAE)", metrics["mae"], metrics["baseline_mae"]),
        ("Root mean squared error", metrics["rmse"], metrics["baseline_rmse"]),
        ("Mean squared error", metrics["rmse"] ** 2, metrics["baseline_rmse"] ** 2),
        ("R²", metrics["r2"], 0.0),
    ]
    frame = pd.DataFrame(rows, columns=["Measure", "Model", "Best constant guess"])
    return work.show(Listing(f"Errors in {work.label}, on {_tested(work)}", frame))
