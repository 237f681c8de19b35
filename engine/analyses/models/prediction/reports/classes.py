"""Precision, recall and calibration."""

import numpy as np
import pandas as pd

from engine.analyses.models.prediction.reports.judged import (
    checking,
    curve_classes,
    finding,
    judged,
    thinned,
    unseen,
    where,
)
from engine.analyses.models.prediction.verdict import FEW_OF_A_CLASS, FEW_ROWS, class_name
from engine.analyses.models.quality import share_of
from engine.analyses.models.using.marks import groups_of
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.wording import counted, label, listing, percent
from engine.daw.registry import operation
from engine.daw.work import Work

MOST_CLASSES_DRAWN = 8
MOST_BANDS = 10
ROWS_A_BAND = 40
GAP_THAT_MATTERS = 0.03


@operation(
    parent="performance",
    description="report how many of each value of {label} are found, and how often the model is right to name it",
    explanation="Recall is the share of a class's rows that the model finds. Precision is the share of the rows it "
    "puts in that class that belong there. F1 balances the two.",
    illustration="The model finds 80 of 100 frauds, but only half of the payments it flags are frauds.",
    example="label(plan) logisticRegression classificationReport",
    check=checking(classes=True, chart="bar"),
)
def classification_report(work: Work) -> Work:
    from sklearn.metrics import precision_recall_fscore_support

    work, subject = judged(work, classes=True)
    problem, truth, said = subject.model.problem, subject.truth.astype(int), subject.decided
    places, measures = np.union1d(truth, said), ["Precision", "Recall", "F1"]
    *scores, sizes = precision_recall_fscore_support(truth, said, labels=places, zero_division=0)
    frame = pd.DataFrame(dict(zip(measures, scores, strict=True)), places).assign(Rows=sizes.astype(int))
    frame.insert(0, "Class", [label(problem.classes[place]) for place in places])
    weakest = int(frame.F1[frame.Rows >= min(FEW_OF_A_CLASS, sizes.max())].idxmin())
    found, named = int(((truth == weakest) & (said == weakest)).sum()), int((said == weakest).sum())
    name, size = class_name(problem, weakest), int(frame.Rows[weakest])
    title = f"The model is weakest on {name}" if (truth != said).any() else "The model gets every row right"
    drawn = frame.loc[sorted({weakest, *frame.Rows.nlargest(MOST_CLASSES_DRAWN - 1).index})]
    chart = Chart(
        "bar",
        title + where(work, subject),
        drawn.melt("Class", measures, "Measure", "Score"),
        x="Class",
        y="Score",
        colour="Measure",
        subtitle=unseen(subject) + (f"; {len(drawn)} of {len(frame)} classes" if len(drawn) < len(frame) else ""),
        x_axis=Axis(problem.label),
        y_axis=Axis("", fractions=True),
    )
    means = {"Average of the classes": None, "Average of the rows": sizes}
    averages = [[kind, *np.average(scores, axis=1, weights=by), len(subject)] for kind, by in means.items()]
    table = pd.concat([frame, pd.DataFrame(averages, columns=frame.columns)], ignore_index=True)
    few = [class_name(problem, int(place)) for place in places[sizes < FEW_OF_A_CLASS]]
    return finding(
        work,
        chart,
        f"It finds {found:,} of the {counted(size, 'case')} of {name} (recall {percent(found / size)}). "
        + (f"Of the {named:,} it gives that answer, {percent(found / named)} are right (precision)." if named else ""),
        f"Too few rows to judge well: {listing(few, most=4)}." if few else "",
    ).show(Listing("Classification report", table, fractions=tuple(measures)))


@operation(
    parent="performance",
    description="chart how many flagged rows are real cases as more of the cases are caught",
    explanation="The more cases you want to catch (recall), the more rows must be flagged, and the smaller the share "
    "of them that are real (precision). For a rare outcome this says more than the ROC curve.",
    illustration="To catch nine frauds in ten, how many honest payments must be held up?",
    example="label(churned) logisticRegression precisionRecall",
    check=checking(classes=True, chart="line"),
)
def precision_recall(work: Work) -> Work:
    from sklearn.metrics import average_precision_score, precision_recall_curve

    work, subject = judged(work, classes=True)
    problem, curves, averages = subject.model.problem, {}, {}
    for place in curve_classes(subject):
        cases, chances = subject.truth == place, subject.outputs[:, place]
        precision, recall, _ = precision_recall_curve(cases, chances)
        # The last point flags no row, so it has no precision.
        curves[place] = pd.DataFrame({"Caught": recall[-2::-1], "Real": precision[-2::-1]})
        averages[place] = float(average_precision_score(cases, chances))
    weakest = min(averages, key=averages.__getitem__)
    curve, name, usual = curves[weakest], class_name(problem, weakest), float((subject.truth == weakest).mean())
    half, most = (curve[curve.Caught >= share].iloc[0] for share in (0.5, 0.9))
    drawn = [
        each.iloc[thinned(len(each))].assign(Class=f"{label(problem.classes[place])} ({averages[place]:.2f})")
        for place, each in curves.items()
    ]
    chart = Chart(
        "line",
        f"To catch {percent(most.Caught)} of the cases of {name}, {percent(most.Real)} of those flagged are real "
        f"cases{where(work, subject)}",
        pd.concat(drawn, ignore_index=True).rename(columns={"Class": "Class (average precision)"}),
        x="Caught",
        y="Real",
        colour="Class (average precision)" if len(curves) > 1 else None,
        subtitle=unseen(subject),
        x_axis=Axis("Real cases caught (recall)", fractions=True, low=0, high=1),
        y_axis=Axis("Flagged rows that are real (precision)", fractions=True, low=0),
        reference=(usual, "Flagging at random") if len(curves) == 1 else None,
        steps=True,
    )
    return finding(
        work,
        chart,
        f"Of the {len(curves)} classes drawn, that is the hardest." if len(curves) > 1 else "",
        f"To catch {percent(half.Caught)}, {percent(half.Real)} are real." if half.Caught < most.Caught else "",
        f"Over all cut-offs the average is {percent(averages[weakest])}, against {percent(usual)} for flagging at "
        f"random. That rests on {counted(int((subject.truth == weakest).sum()), 'case')}.",
    ).tell(value=averages[weakest])


@operation(
    parent="performance",
    description="check whether the model's chances can be taken at face value",
    explanation="Groups the rows by the chance that the model gave, and counts how often it came true. The points of a "
    "well calibrated model lie on the diagonal.",
    illustration="Of the customers given a 70% chance of leaving, about 70% should really have left.",
    example="label(churned) logisticRegression calibration",
    check=checking(classes=True, chart="scatter"),
)
def calibration(work: Work) -> Work:
    from scipy.stats import binomtest

    work, subject = judged(work, classes=True)
    problem, groups = subject.model.problem, groups_of(subject)
    two = len(problem.classes) == 2
    places = np.full(len(subject), subject.focus) if two else subject.outputs.argmax(axis=1)
    chances, hits = subject.outputs[np.arange(len(subject)), places], subject.truth == places
    cuts = np.quantile(chances, np.linspace(0, 1, np.clip(len(subject) // ROWS_A_BAND, 2, MOST_BANDS) + 1)[1:-1])
    bands, records = np.searchsorted(cuts, chances), []
    for band in np.unique(bands):
        rows = bands == band
        given, real = float(chances[rows].mean().clip(0, 1)), share_of(hits[rows], groups[rows])
        distinct = len(np.unique(groups[rows]))
        luck = binomtest(round(real.value * distinct), distinct, given).pvalue
        records.append((given, real.value, real.low, real.high, int(rows.sum()), luck))
    frame = pd.DataFrame(records, columns=["Given", "Real", "Low", "High", "Rows", "Luck"])
    gaps = (frame.Given - frame.Real).abs()
    off = gaps[(frame.Luck < 0.05 / len(frame)) & (gaps >= GAP_THAT_MATTERS)]
    worst, event = frame.loc[(off if len(off) else gaps).idxmax()], class_name(problem, int(places[0]))
    chance, happened = (
        (f"chance of {event}", "it came true") if two else ("chance for its first choice", "it was right")
    )
    if len(off):
        title = "The model's chances can't all be taken at face value"
    elif len(subject) < FEW_ROWS:
        title = "There are too few rows to tell whether the model's chances are right"
    else:
        title = "The model's chances match what happened, as far as these rows can tell"
    chart = Chart(
        "scatter",
        title + where(work, subject),
        frame,
        x="Given",
        y="Real",
        low="Low",
        high="High",
        subtitle=f"{unseen(subject)}, in {counted(len(frame), 'band')}; on the diagonal the chances are right",
        x_axis=Axis(f"The model's {chance}", fractions=True),
        y_axis=Axis(f"How often {happened}", fractions=True),
        diagonal=True,
    )
    mean_gap = float(np.average(gaps, weights=frame.Rows))
    return finding(
        work,
        chart,
        f"The widest gap{' that luck does not explain' if len(off) else ''}: in the {counted(int(worst.Rows), 'row')} "
        f"where its {chance} was about {percent(worst.Given)}, {happened} {percent(worst.Real)} of the time.",
        f"On average, chance and outcome differ by {100 * mean_gap:.1f} percentage points.",
    ).tell(value=mean_gap)
