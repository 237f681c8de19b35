"""How well the model does in each group of rows."""

import numpy as np
import pandas as pd

from engine.analyses.models.prediction.reports.judged import planning
from engine.analyses.models.prediction.verdict import amount
from engine.analyses.models.using import views
from engine.analyses.models.using.marks import FEW_ROWS, judged, marks_of
from engine.analyses.models.using.subject import Subject
from engine.core.answer import Listing
from engine.core.chart import NO_GROUP, Axis, Chart
from engine.core.errors import UserError
from engine.core.wording import counted, label, listing, percent
from engine.daw.compiler import evaluate
from engine.daw.expressions import words
from engine.daw.registry import operation
from engine.daw.syntax import Call, Constant, Node
from engine.daw.work import Scene, Work

MOST_GROUPS = 100
MOST_BARS = 20
MOST_NUMBERS = 12
BANDS = 5


def _check(scene: Scene, key: Node) -> Scene:
    views.check_later(scene, key, views.KEY)
    return planning(scene, "bar")


def _groups(subject: Subject, key: Node) -> dict[str, np.ndarray]:
    """Each group's places in the subject. Numbers of many values are put in bands, and dates in years."""
    table = views.with_outputs(subject, key)
    cells = evaluate(key, table)
    if pd.api.types.is_datetime64_any_dtype(cells):
        cells = evaluate(Call("year", (key,)), table)
    elif pd.api.types.is_any_real_numeric_dtype(cells) and cells.nunique() > MOST_NUMBERS:
        cells = evaluate(Call("bins", (key, Constant(BANDS))), table)
    codes, values = pd.factorize(cells, sort=True)
    if len(values) > MOST_GROUPS:
        raise UserError(f"{words(key)} makes {len(values):,} groups, too many to compare. Choose a broader one.")
    names = [label(each) for each in values.tolist()]
    if cells.dtype == "boolean":
        names = [words(key) if each else "the rest" for each in values]
    groups = {name: np.flatnonzero(codes == code) for code, name in [*enumerate(names), (-1, NO_GROUP)]}
    return {name: places for name, places in groups.items() if len(places)}


def _figures(subject: Subject) -> dict[str, float]:
    marks = marks_of(subject)
    score, confusion = marks.quality.score, marks.quality.confusion
    figures = {"Rows": len(subject), "Score": score.value, "Likely from": score.low, "Likely to": score.high}
    if len(confusion) == 2:
        case = subject.focus
        figures |= {"Cases": confusion[case].sum(), "Caught": confusion[case, case]}
        figures["False alarms"] = confusion[1 - case, case]
    return figures | {"Always guessing": marks.quality.guess_score}


@operation(
    parent="modelUse",
    description="compare how well the model does by {key}",
    explanation="Works out, for each group, how often the model is right or how far off it is on rows that it did not "
    "learn from, with the range in which that likely lies.",
    illustration="Check that a model does as well for women as for men.",
    example="label(churned) prediction qualityBy(plan)",
    check=_check,
)
def quality_by(work: Work, key: views.LaterKey) -> Work:
    work, subject = judged(work)
    problem, by = subject.model.problem, words(key)
    found = pd.DataFrame.from_dict(
        {name: _figures(subject.take(places)) for name, places in _groups(subject, key).items()}, orient="index"
    )
    sizeable = found[found["Rows"] >= FEW_ROWS]
    ranked = (sizeable if len(sizeable) > 1 else found).sort_values(
        "Score", ascending=not problem.classes, kind="stable"
    )

    def told(place: int) -> str:
        score, rows = ranked["Score"].iloc[place], counted(ranked["Rows"].iloc[place], "row")
        figure = f"right for {percent(score)} of" if problem.classes else f"off by {amount(problem, score)} over"
        return f"{ranked.index[place]} ({figure} {rows})"

    opening, scope = "Of the two groups" if by in found.index else f"By {by}", work.scope + subject.scope
    finding = f"best for {told(0)} and worst for {told(-1)}" if len(found) > 1 else f"has one group, {told(0)}"
    work = work.lead(f"{opening}{scope}, the model {'does ' * (len(found) > 1)}{finding}.")
    ends = ranked.iloc[[0, -1]]
    if len(found) > 1 and ends["Likely from"].max() <= ends["Likely to"].min():
        work = work.note("Their likely ranges overlap, so the difference may be luck.")
    if problem.classes:
        work = work.note("A group in which one outcome is usual is easy to get right: compare with always guessing.")
    if few := found.index.difference(sizeable.index, sort=False).tolist():
        work = work.note(f"Too few rows to judge well: {listing(few, most=5)}.")
    measure = "Right" if problem.classes else "Average error"
    frame = found.rename(columns={"Score": measure}).rename_axis("Group").reset_index()
    shares = (measure, "Likely from", "Likely to", "Always guessing") if problem.classes else ()
    largest = f", in the {MOST_BARS} largest groups" if len(frame) > MOST_BARS else ""
    unit = "" if problem.classes else problem.table.units.get(problem.label, "")
    chart = Chart(
        "bar",
        work.answer.headline[:-1],
        frame.nlargest(MOST_BARS, "Rows").sort_index(),
        x="Group",
        y=measure,
        low="Likely from",
        high="Likely to",
        subtitle=f"Rows that the model had not seen{largest}; the lines are 95% intervals",
        x_axis=Axis(by),
        y_axis=Axis(measure, unit, fractions=bool(problem.classes)),
    )
    work = work.tell(value=found["Score"].to_dict()).show(chart)
    return work.show(
        Listing(f"The model by {by}", frame.iloc[:, [0, 1, 2, 3, 4, -1, *range(5, frame.shape[1] - 1)]], shares)
    )
