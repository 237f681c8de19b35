"""Why one row, or one group of rows, is predicted as it is."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from engine.analyses.explanations import telling
from engine.analyses.explanations.methods.lime import POOR_FIT, lime
from engine.analyses.explanations.methods.medley import medley
from engine.analyses.explanations.methods.shapley import shapley
from engine.analyses.explanations.probing import probe_of
from engine.analyses.models.prediction.reports.judged import planning
from engine.analyses.models.prediction.training import Trained
from engine.analyses.models.prediction.verdict import class_name
from engine.analyses.models.using.subject import Subject, subject_of
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.wording import label, listing, number, percent, sentence
from engine.daw.registry import Goal, operation
from engine.daw.syntax import step
from engine.daw.work import Work

Method = Literal["shap", "lime", "medley"]

MOST_DRAWN = 8
MOST_NAMED = 3
SHARE_OF_TOP_NAMED = 0.1
SHARE_OF_TOP_DRAWN = 0.02


@dataclass(frozen=True)
class _Reason:
    columns: tuple[str, ...]
    words: str
    size: float


@operation(
    description="show what pushes this prediction of {label} up and down",
    explanation="Starts from the prediction for an average row, and puts this row's values in one at a time, in many "
    "orders. Each column gets its fair part of the difference (SHAP). LIME and MEDLEY are other ways to score them.",
    illustration="An average customer has a 20% chance of leaving. This one's six support calls add 45 points, and her "
    "long contract takes 10 away.",
    example="label(churned) prediction forRow(3) explainRow",
    goal=Goal.EXPLAIN,
    needs=[Trained],
    check=lambda scene, method: planning(scene, "waterfall" if method == "shap" else "bar"),
)
def explain_row(work: Work, method: Method = "shap") -> Work:
    subject = subject_of(work, untested=True)
    problem, focus = subject.model.problem, subject.focus
    if not subject.scope:
        raise UserError('Say which row or group to explain, such as "why row 17?", or ask what drives it overall.')
    if method == "lime" and len(subject) > 1:
        raise UserError(f"LIME explains one row at a time. Name one of {subject.words}, or ask without LIME.")
    probe = probe_of(subject, work.seed, within=False)[1]
    if method == "lime":
        scores, fit = lime(probe, work.seed)
    else:
        scores, fit = (shapley if method == "shap" else medley)(probe, work.seed)[..., focus].mean(axis=0), 1.0
    prediction = float(subject.outputs[:, focus].mean())
    base = prediction - float(scores.sum())
    reasons = [
        _Reason(columns, telling.together(columns, telling.holding(subject, columns[0])), float(scores[at]))
        for at in np.argsort(-np.abs(scores), kind="stable")
        for columns in [probe.players[at]]
    ]
    drawn = _leading(reasons, SHARE_OF_TOP_DRAWN)[:MOST_DRAWN]
    headline = _headline(subject, prediction, base if method == "shap" else None)
    notes = [*_pushes(subject, drawn), _outcome(subject), _caveat(method, fit)]
    work = telling.told(work, sentence(headline), *notes).remark(
        _typical(subject, drawn), telling.collinear_note([each.columns for each in drawn])
    )
    parts = {column: each.size / len(each.columns) for each in reasons for column in each.columns}
    work = work.tell(
        metrics=work.answer.metrics
        | {"base": base, "prediction": prediction}
        | ({"local_fit": fit} if method == "lime" else {}),
        importances=parts | {column: 0.0 for column in problem.columns if column not in parts},
    )
    if method == "shap":
        work = work.show(_waterfall(subject, headline, drawn, reasons[len(drawn) :], base))
    elif drawn:
        work = work.show(_bars(subject, headline, drawn, method))
    return telling.offer(work, "Can I trust this?", step("trustCheck"))


def _leading(reasons: list[_Reason], share: float) -> list[_Reason]:
    return [each for each in reasons if abs(each.size) > share * abs(reasons[0].size)]


def _headline(subject: Subject, prediction: float, base: float | None) -> str:
    problem = subject.model.problem
    against = "" if base is None else f", against {telling.level(problem, base)} for an average row"
    mean = " on average" if len(subject) > 1 else ""
    what = telling.measure(problem, subject.focus)
    return f"For {subject.words}, the {what} is {telling.level(problem, prediction)}{mean}{against}"


def _pushes(subject: Subject, reasons: list[_Reason]) -> list[str]:
    """A sentence for each direction, the stronger first."""
    problem, sides = subject.model.problem, dict[str, list[str]]()
    for each in _leading(reasons, SHARE_OF_TOP_NAMED):
        side = sides.setdefault("up" if each.size > 0 else "down", [])
        side.append(f"{each.words} ({telling.change(problem, each.size)})")
    said = [f"Pushing it {way}: {listing(named[:MOST_NAMED])}." for way, named in sides.items()]
    return said or ["No column moves it."]


def _typical(subject: Subject, reasons: list[_Reason]) -> str:
    """What is usual in the columns that count most, to hold this row's values against."""
    table, said = subject.model.problem.table, []
    for name in (each.columns[0] for each in _leading(reasons, SHARE_OF_TOP_NAMED)[:MOST_NAMED]):
        cells = table.frame[name].dropna()
        if table.kinds[name] is Kind.NUMBER and len(cells):
            said.append(f"{name} {number(cells.median(), table.units.get(name, ''))}")
        elif table.kinds[name] in (Kind.CATEGORY, Kind.YES_NO) and len(cells):
            said.append(f"{name} {label(cells.mode().iloc[0])}")
    return f"A typical row has {listing(said)}." if said else ""


def _outcome(subject: Subject) -> str:
    """What the model decided for one row, and what really happened."""
    problem, truth = subject.model.problem, subject.truth[0]
    if len(subject) > 1:
        return ""
    if not problem.classes:
        return "" if np.isnan(truth) else f"Its real {problem.label} is {telling.level(problem, truth)}."
    real = "" if np.isnan(truth) else f", and the table records {class_name(problem, int(truth))}"
    return f"The model predicts {class_name(problem, subject.decided[0])}{real}."


def _caveat(method: Method, fit: float) -> str:
    if method == "medley":
        return "Each MEDLEY score is what the prediction loses without that one value, so the scores need not add up."
    if method == "lime":
        poor = ", too little to rely on: ask without LIME" if fit < POOR_FIT else ""
        return f"LIME's simple stand-in captures {percent(round(fit, 2))} of how the model varies near this row{poor}."
    return ""


def _waterfall(subject: Subject, title: str, drawn: list[_Reason], rest: list[_Reason], base: float) -> Chart:
    problem = subject.model.problem
    moves = [(each.words, each.size) for each in drawn]
    if rest:
        count = sum(len(each.columns) for each in rest)
        moves.append((rest[0].words if len(rest) == 1 else f"{count:,} other columns", sum(each.size for each in rest)))
    end = base + sum(size for _, size in moves)
    steps = [
        ("An average row", base, telling.level(problem, base)),
        *((words, size, telling.change(problem, size).removesuffix(" points")) for words, size in moves),
        ("This row" if len(subject) == 1 else "These rows", end, telling.level(problem, end)),
    ]
    return telling.waterfall(title, steps, telling.axis(problem, telling.measure(problem, subject.focus)))


def _bars(subject: Subject, title: str, drawn: list[_Reason], method: Method) -> Chart:
    problem = subject.model.problem
    ways = [("Up", telling.RAISES) if each.size > 0 else ("Down", telling.LOWERS) for each in drawn]
    data = pd.DataFrame([(each.words, each.size) for each in drawn], columns=["Value", "Score"])
    return Chart(
        "bar",
        title,
        data.assign(Pushes=[way for way, _ in ways], Words=[telling.change(problem, each.size) for each in drawn]),
        x="Value",
        y="Score",
        colour="Pushes",
        text="Words",
        x_axis=Axis(""),
        y_axis=telling.axis(problem, f"{method.upper()} score"),
        colours=tuple(dict(ways).values()),
    )
