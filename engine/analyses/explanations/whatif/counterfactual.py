"""The smallest plausible changes to one row that would change the model's answer."""

from collections.abc import Sequence

import pandas as pd

from engine.analyses.explanations import telling
from engine.analyses.explanations.whatif import aims, asking, charts
from engine.analyses.explanations.whatif.bands import spelt
from engine.analyses.explanations.whatif.familiar import Familiar
from engine.analyses.explanations.whatif.levers import lever_of
from engine.analyses.explanations.whatif.search import MOST_CHANGES, Search, Way
from engine.analyses.models.collinearity import input_sets
from engine.analyses.models.prediction.automatic import Predicts
from engine.analyses.models.prediction.reports.judged import planning
from engine.analyses.models.prediction.training import Trained
from engine.analyses.models.prediction.verdict import amount, class_name
from engine.analyses.models.using.subject import UNTESTED, Subject, brief, subject_of
from engine.analyses.preparation.columns import names
from engine.core.errors import UserError
from engine.core.schema import Kind, Value
from engine.core.wording import label, listing
from engine.daw.arguments import Column
from engine.daw.registry import Goal, operation
from engine.daw.syntax import step
from engine.daw.work import Scene, Work

TRIES, TRIES_OF_THE_BAG = 2_500, 600
MOST_LISTED = 30
MOST_BUTTONS = 3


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
    if answered := telling.without_signal(work, "what would change it"):
        return answered
    subject = subject_of(work)
    if len(subject) > 1:
        raise UserError(
            f"I find such changes for one row at a time, not for {subject.words}. Name a row, such as row "
            f"{subject.numbers[0]} or the top one, or ask what if a column changed for all of them."
        )
    work, problem, inputs = brief(work), subject.model.problem, subject.model.inputs
    if reach is None and not problem.classes:
        reach = aims.next_quartile(subject)
        work = work.decide(reach=reach).remark(f"I aimed for {amount(problem, reach)}. You can name another amount.")
    aim = aims.for_class(subject, reach) if problem.classes else aims.for_amount(subject, float(reach or 0))
    if aim.met:
        return work.lead(
            f"Nothing needs to change: the model would already {aim.words} for {subject.words}{work.scope}."
        ).note(asking.uneven_cutoff(subject))
    row = subject.frame[problem.columns]
    # A date has passed, and filling a gap changes what is known, not what is so.
    held = {*fixed, *problem.texts, *problem.table.names(Kind.DATE), *row.columns[row.isna().iloc[0]]}
    sets = [collinear for collinear in input_sets(subject.model) if not held & set(collinear)]
    levers = [lever_of(problem.table, collinear, row) for collinear in sets]
    search = Search(Familiar(problem.table, inputs), row, levers, lambda rows: aim.margin(subject.predict(rows)))
    # The whole bag asks every fold's predictor, so it gets fewer tries in the same time.
    ways = search.ways(TRIES_OF_THE_BAG if subject.folds[0] == UNTESTED else TRIES)
    work = _tell(work, subject, aim, ways or list(filter(None, [search.nearest_miss()])), reached=bool(ways))
    free = [name for name in inputs if any(name in collinear for collinear in sets)]
    work = work.note(
        "" if ways else asking.uneven_cutoff(subject),
        _freedom(free, [name for name in inputs if name not in free]),
        f"{asking.CAVEAT}: changing the model's answer need not change what happens.",
    )
    values = [{name: way.row[name].tolist()[0] for some in way.changed for name in some} for way in ways]
    return _with_buttons(work, ways, fixed, reach).tell(value=values)


def _tell(work: Work, subject: Subject, aim: aims.Aim, ways: Sequence[Way], *, reached: bool) -> Work:
    """Of the ways that reach the aim, or else of the one that came closest."""
    problem, whom, now = subject.model.problem, f"{subject.words}{work.scope}", subject.outputs[0, aim.output]
    name, was = telling.measure(problem, aim.output), telling.level(problem, now)
    finding = f"I found no plausible change that makes the model {aim.words}"
    missed = f"{finding} for {whom}, trying up to {MOST_CHANGES} changes at once. The {name} is {was}."
    if not ways:
        return work.lead(missed)
    outputs = subject.predict(pd.concat([way.row for way in ways], ignore_index=True))
    changes = [_in_words(subject, way) for way in ways]
    figures = [telling.level(problem, each) for each in outputs[:, aim.output]]
    if reached:
        said = asking.verdicts(subject, outputs).tolist()
        does = [f"predict {class_name(problem, each)}" if problem.classes else aim.words for each in said]
        finding = f"What would make the model {aim.words}"
        uneven = subject.model.bag.cutoff is not None
        line = f" (it {aim.line[1].replace('P', 'p', 1)})" if uneven and aim.line else ""
        work = work.lead(
            f"With {changes[0]}, the model would {does[0]} for {whom}. The {name} would go from {was} to "
            f"{figures[0]}{line}."
        ).tell(metrics={"before": float(now), "after": float(outputs[0, aim.output])})
        for at in range(1, len(ways)):
            other = f", and it would {does[at]}" * (does[at] != does[0])
            work = work.note(f"Option {at + 1}: {changes[at]}, which gives {figures[at]}{other}.")
    else:
        work = work.lead(missed).note(f"The closest was {changes[0]}, which gives {figures[0]}.")
    bars = dict(
        zip(asking.bar_names("Option", changes) if reached else ["Closest"], outputs[:, aim.output], strict=True)
    )
    return work.show(charts.options(problem, finding, whom, {"As it is": now} | bars, aim))


def _in_words(subject: Subject, way: Way) -> str:
    table = subject.model.problem.table

    def move(name: str) -> str:
        old, new = (spelt(table, name, rows[name].iloc[0]) for rows in (subject.frame, way.row))
        return f"{name} {new} instead of {old}"

    return listing(
        move(first) + (f" (with {listing(map(move, collinear))})" if collinear else "")
        for first, *collinear in way.changed
    )


def _freedom(free: Sequence[str], held: Sequence[str]) -> str:
    if not free:
        return f"There was nothing that I could change, as I left {listing(held, most=MOST_LISTED)} alone."
    alone = f", and left {listing(held, most=MOST_LISTED)} alone" if held else ""
    return f"I let {listing(free, most=MOST_LISTED)} change to values found in the table{alone}."


def _with_buttons(work: Work, ways: Sequence[Way], fixed: Sequence[str], reach: Value | None) -> Work:
    aim = {} if reach is None else {"reach": reach}
    moved = list(dict.fromkeys(some[0] for way in ways for some in way.changed))
    offers = {name: [name] for name in moved[:MOST_BUTTONS]} | ({"all of these": moved} if len(moved) > 1 else {})
    for words, columns in offers.items():
        work = telling.offer(
            work, f"Keep {words} fixed", step("counterfactual", fixed=names([*fixed, *columns]), **aim)
        )
    if fixed and not ways:
        work = telling.offer(work, f"Let {listing(fixed, most=2)} change", step("counterfactual", **aim))
    return work
