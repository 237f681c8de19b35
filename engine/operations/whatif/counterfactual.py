"""The smallest plausible changes to one row that would change the model's answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.charts.spec import Axis, Chart
from engine.daw.arguments import Column
from engine.daw.registry import Goal, operation
from engine.daw.syntax import step
from engine.daw.work import Scene, Work
from engine.errors import UserError
from engine.models.twins import near_duplicates
from engine.operations.prediction.automatic import Predicts
from engine.operations.prediction.performance import planning
from engine.operations.prediction.training import Trained
from engine.operations.prediction.verdict import amount, class_name
from engine.operations.preparation.columns import names
from engine.operations.using import views
from engine.operations.using.subject import Subject, brief, subject_of
from engine.operations.whatif import asking
from engine.operations.whatif.bands import inputs_of, spelt
from engine.operations.whatif.search import MOST_CHANGES, Search, Way, lever_of
from engine.tables.schema import Kind, Value
from engine.wording import label, listing

MOST_LISTED = 30


@dataclass(frozen=True)
class Aim:
    words: str
    """Such as "predict churned = no"."""
    margin: Callable[[np.ndarray], np.ndarray]
    """For each row of outputs, how far past the aim it is; zero or less where it falls short."""
    output: int
    """The column of the outputs to speak of."""
    line: tuple[float, str] | None = None
    """Where the aim is met, on that column."""


def _check(scene: Scene, fixed: Sequence[str], reach: Value | None) -> Scene:
    if not scene.get(Predicts).classes and isinstance(reach, str | bool):
        raise UserError(f"{scene.label} is an amount, so give a number for it to reach, not {label(reach)}.")
    return planning(scene, "bar")


@operation(
    description="find the smallest changes that would change the prediction[ to {reach}][, leaving {fixed} alone]",
    explanation="Tries values that really occur in the table, in up to three columns at a time, and keeps the smallest "
    "changes for which the model gives another answer. They change the model's mind; they may not change the outcome.",
    illustration="A refused loan would be approved with a slightly higher income, or with one debt fewer.",
    example="label(churned) prediction forTop counterfactual(fixed: [age])",
    goal=Goal.WHATIF,
    needs=[Trained],
    check=_check,
)
def counterfactual(work: Work, fixed: tuple[Column, ...] = (), reach: Value | None = None) -> Work:
    if answered := asking.without_signal(work, "what would change it"):
        return answered
    subject = subject_of(work)
    if len(subject) > 1:
        raise UserError(
            f"I find such changes for one row at a time, not for {subject.words}. Name a row, such as row "
            f"{subject.numbers[0]} or the top one, or ask what if a column changed for all of them."
        )
    work, problem, inputs = brief(work), subject.model.problem, inputs_of(subject.model)
    if reach is None and not problem.classes:
        reach = _next_quartile(subject)
        work = work.decide(reach=reach).remark(f"I aimed for {amount(problem, reach)}. You can name another amount.")
    aim = _for_class(subject, reach) if problem.classes else _for_amount(subject, float(reach or 0))
    whom, now = f"{subject.words}{work.scope}", subject.outputs[0, aim.output]
    if aim.margin(subject.outputs)[0] > 0:
        return work.lead(f"Nothing needs to change: the model would already {aim.words} for {whom}.")
    row = subject.frame[inputs]
    # A date has passed, and filling a gap changes what is known, not what is so.
    held = {*fixed, *problem.table.names(Kind.DATE), *row.columns[row.isna().iloc[0]]}
    sets = [twins for twins in near_duplicates(problem, set(inputs)) if not held & set(twins)]
    levers = [lever_of(problem.table, twins, row) for twins in sets]
    search = Search(problem.table, row, levers, lambda rows: aim.margin(subject.predict(_whole(subject, rows))))
    found = search.ways()
    ways = found or list(filter(None, [search.nearest_miss()]))
    outputs = subject.predict(_whole(subject, pd.concat([row, *(way.row for way in ways)], ignore_index=True)))[1:]
    changes = [_in_words(subject, way) for way in ways]
    figures = [asking.figure(problem, each[aim.output]) for each in outputs]
    name, was = asking.output_name(problem, aim.output), asking.figure(problem, now)
    if found:
        said = asking.verdicts(subject, outputs).tolist()
        becomes = [class_name(problem, each) if problem.classes else "" for each in said]
        finding = f"The model would {f'predict {becomes[0]}' if problem.classes else aim.words} for {whom}"
        work = work.lead(f"{finding} with {changes[0]}. The {name} would go from {was} to {figures[0]}.")
        for change, figure, other in list(zip(changes, figures, becomes, strict=True))[1:]:
            work = work.note(f"Or {change}: {figure}{f', predicting {other}' * (other != becomes[0])}.")
        finding = f"What would make the model {aim.words}"
    else:
        finding = f"I found no plausible change that makes the model {aim.words}"
        work = work.lead(f"{finding} for {whom}, trying up to {MOST_CHANGES} columns at once. The {name} is {was}.")
        work = work.note(*(f"The closest was {each[0]}: {each[1]}." for each in zip(changes, figures, strict=True)))
    free = [name for name in inputs if any(name in twins for twins in sets)]
    work = work.note(_freedom(free, [name for name in inputs if name not in free]))
    work = work.note(f"{asking.CAVEAT}: changing the model's answer need not change what happens.")
    work = _with_buttons(work, found, fixed, reach).tell(
        value=[{name: _plain(way.row[name]) for name in way.columns} for way in found],
        metrics={"before": float(now)} | ({"after": float(outputs[0, aim.output])} if found else {}),
    )
    data = pd.DataFrame({"Change": ["As it is", *changes], "Prediction": [now, *outputs[:, aim.output]]})
    chart = Chart(
        "bar",
        finding,
        data.assign(Words=[was, *figures]),
        x="Change",
        y="Prediction",
        colour="Change",
        text="Words",
        subtitle=f"The model's figures for {whom}",
        x_axis=Axis(""),
        y_axis=asking.axis(problem, name),
        reference=aim.line,
        colours=(asking.BEFORE, *[asking.AFTER] * len(ways)),
    )
    return work.show(chart) if ways else work


def _whole(subject: Subject, rows: pd.DataFrame) -> pd.DataFrame:
    """With the columns that the predictors are handed but do not read."""
    unread = [name for name in subject.model.problem.columns if name not in rows]
    return rows.join(subject.frame[unread].iloc[np.zeros(len(rows), int)].set_axis(rows.index))


def _plain(cell: pd.Series) -> Value:
    return cell.tolist()[0]


def _next_quartile(subject: Subject) -> float:
    """A common amount that is neither where the prediction is nor the farthest from it."""
    quartiles = np.quantile(subject.model.problem.y, [0.25, 0.5, 0.75], method="lower")
    return float(f"{quartiles[np.argsort(abs(quartiles - subject.decided[0]))[1]]:.3g}")


def _for_amount(subject: Subject, reach: float) -> Aim:
    problem, sign = subject.model.problem, 1 if reach >= subject.decided[0] else -1
    words = f"put {problem.label} {'over' if sign > 0 else 'under'} {amount(problem, reach)}"
    return Aim(words, lambda found: sign * (found[:, 0] - reach), 0, (reach, f"Aim: {amount(problem, reach)}"))


def _for_class(subject: Subject, reach: Value | None) -> Aim:
    problem, own = subject.model.problem, int(subject.decided[0])
    if isinstance(reach, bool) and (yes := problem.table.yes(problem.label)) is not None:
        reach = next(each for each in problem.classes if (each == yes) == reach)
    wanted = None if reach is None else views.aimed(subject, reach).aim
    if len(problem.classes) == 2:
        wanted, cutoff = 1 - own if wanted is None else wanted, float(asking.cutoffs(subject)[0])
        line = cutoff, f"Predicts {class_name(problem, 1)} from {asking.figure(problem, cutoff)}"
        sign = 1 if wanted else -1
        return Aim(f"predict {class_name(problem, wanted)}", lambda found: sign * (found[:, 1] - cutoff), 1, line)

    def lead(found: np.ndarray, place: int) -> np.ndarray:
        return found[:, place] - np.delete(found, place, axis=1).max(axis=1)

    if wanted is None:
        return Aim(f"stop predicting {class_name(problem, own)}", lambda found: -lead(found, own), own)
    return Aim(f"predict {class_name(problem, wanted)}", lambda found: lead(found, wanted), wanted)


def _in_words(subject: Subject, way: Way) -> str:
    table = subject.model.problem.table
    return listing(
        f"{name} {spelt(table, name, subject.frame[name].iloc[0])} → {spelt(table, name, way.row[name].iloc[0])}"
        for name in way.columns
    )


def _freedom(free: Sequence[str], held: Sequence[str]) -> str:
    if not free:
        return f"There was nothing that I could change, as I left {listing(held, most=MOST_LISTED)} alone."
    alone = f", and left {listing(held, most=MOST_LISTED)} alone" if held else ""
    return f"I let {listing(free, most=MOST_LISTED)} change to values found in the table{alone}."


def _with_buttons(work: Work, ways: Sequence[Way], fixed: Sequence[str], reach: Value | None) -> Work:
    aim = {} if reach is None else {"reach": reach}
    for columns in dict.fromkeys(tuple(way.columns) for way in ways):
        again = step("counterfactual", fixed=names([*fixed, *columns]), **aim)
        work = asking.instead(work, f"Keep {listing(columns, most=2)} fixed", again)
    if fixed and not ways:
        work = asking.instead(work, f"Let {listing(fixed, most=2)} change", step("counterfactual", **aim))
    return work
