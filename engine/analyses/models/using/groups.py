"""How well the model does in each group of rows."""

import numpy as np
import pandas as pd

from engine.analyses.models.prediction.reports.judged import planning
from engine.analyses.models.prediction.verdict import amount
from engine.analyses.models.using import views
from engine.analyses.models.using.fairness import Groups, compare_rates
from engine.analyses.models.using.marks import FEW_ROWS, judged, marks_of
from engine.analyses.models.using.subject import Subject
from engine.core.answer import Listing
from engine.core.chart import NO_GROUP, Axis, Chart
from engine.core.errors import UserError
from engine.core.grain import units
from engine.core.schema import Value
from engine.core.wording import counted, label, listing
from engine.daw.compiler import evaluate
from engine.daw.expressions import words
from engine.daw.registry import operation
from engine.daw.syntax import Call, Constant, Node
from engine.daw.work import Scene, Work

MOST_GROUPS = 100
MOST_BARS = 20
MOST_NUMBERS = 12
BANDS = 5
ERROR = "Average error"


def _check(scene: Scene, key: Node, of: Value | None) -> Scene:
    views.check_class(scene, of)
    views.check_later(scene, key, views.KEY)
    return planning(scene, "bar")


def _groups(subject: Subject, key: Node) -> Groups:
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


@operation(
    parent="modelUse",
    description="compare how well the model does by {key}",
    explanation="For each group, gives the share of real cases that the model catches (recall), its false alarms and "
    "the share that it flags, or for amounts how far off it is, with 95% intervals. `of` names the class to catch.",
    illustration="Check that a model does as well for women as for men.",
    example="label(churned) prediction qualityBy(plan)",
    check=_check,
)
def quality_by(work: Work, key: views.LaterKey, of: Value | None = None) -> Work:
    work, subject = judged(work)
    subject, by = views.aimed(subject, of), words(key)
    groups, problem = _groups(subject, key), subject.model.problem
    person = problem.table.grain.person
    who = units(subject.frame[person.key]) if person and person.key in subject.frame else pd.Series(subject.numbers)
    work = work.tell(fewest_people=min(who.iloc[places].nunique() for places in groups.values()))
    opening = ("Of the two groups" if by in groups else f"By {by}") + work.scope + subject.scope
    return (compare_rates if problem.classes else _compare_errors)(work, subject, groups, by, opening)


def _errors(subject: Subject) -> dict[str, float]:
    quality = marks_of(subject).quality
    return {
        "Rows": len(subject),
        ERROR: quality.score.value,
        "Likely from": quality.score.low,
        "Likely to": quality.score.high,
        "Always guessing": quality.guess_score,
        "Too high by": float((subject.decided - subject.truth).mean()),
    }


def _compare_errors(work: Work, subject: Subject, groups: Groups, by: str, opening: str) -> Work:
    problem = subject.model.problem
    found = pd.DataFrame.from_dict({name: _errors(subject.take(at)) for name, at in groups.items()}, orient="index")
    sizeable = found[found["Rows"] >= FEW_ROWS]
    ranked = (sizeable if len(sizeable) > 1 else found).sort_values(ERROR, kind="stable")

    def told(place: int) -> str:
        error, rows = amount(problem, ranked[ERROR].iloc[place]), counted(ranked["Rows"].iloc[place], "row")
        return f"{ranked.index[place]} (off by {error} over {rows})"

    finding = f"does best for {told(0)} and worst for {told(-1)}" if len(found) > 1 else f"has one group, {told(0)}"
    work = work.lead(f"{opening}, the model {finding}.")
    ends = ranked.iloc[[0, -1]]
    if len(found) > 1 and ends["Likely from"].max() <= ends["Likely to"].min():
        work = work.note("Their likely ranges overlap, so the difference may be luck.")
    if few := found.index.difference(sizeable.index, sort=False).tolist():
        work = work.note(f"Too few rows to judge well: {listing(few, most=5)}.")
    frame = found.rename_axis("Group").reset_index()
    largest = f", in the {MOST_BARS} largest groups" if len(frame) > MOST_BARS else ""
    chart = Chart(
        "bar",
        work.answer.headline[:-1],
        frame.nlargest(MOST_BARS, "Rows").sort_index(),
        x="Group",
        y=ERROR,
        low="Likely from",
        high="Likely to",
        subtitle=f"Rows that the model had not seen{largest}; the lines are 95% intervals",
        x_axis=Axis(by),
        y_axis=Axis(ERROR, problem.table.units.get(problem.label, "")),
    )
    return work.tell(value=found[ERROR].to_dict()).show(chart).show(Listing(f"The model by {by}", frame))
