"""What the model predicts for a row or a group once some of its values are changed."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from engine.analyses.explanations import telling
from engine.analyses.explanations.whatif import asking, charts
from engine.analyses.explanations.whatif.assignments import FEW_EXAMPLES, assignments, cautions, changed, differing
from engine.analyses.explanations.whatif.bands import spelt
from engine.analyses.models.prediction.reports.judged import planning
from engine.analyses.models.prediction.training import Trained
from engine.analyses.models.prediction.verdict import amount, class_name, observed_name
from engine.analyses.models.using.subject import Subject, brief, subject_of
from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.wording import counted, label, listing, number, percent
from engine.daw.arguments import Condition
from engine.daw.expressions import words
from engine.daw.registry import Goal, operation
from engine.daw.syntax import Call, Constant, Name, Node, step
from engine.daw.work import Scene, Work


def _check(scene: Scene, changes: Sequence[Node]) -> Scene:
    if scene.label in assignments(changes):
        raise UserError(f"{scene.label} is what the model predicts. Change another column to see how it responds.")
    return planning(scene, "bar")


@operation(
    description="see how the prediction moves if {changes}",
    explanation="Changes those values, leaves the others as they are, and asks the same model again. That shows what "
    "goes with such values in your table, which need not be what would happen if you made the change.",
    illustration="See how many fewer customers the model expects to leave if all were on the yearly plan.",
    example='label(churned) prediction whatIf(plan = "Plus", age = age + 5)',
    goal=Goal.WHATIF,
    needs=[Trained],
    check=_check,
)
def what_if(work: Work, *changes: Condition) -> Work:
    if answered := telling.without_signal(work, "how a change would move it"):
        return answered
    subject, formulas = subject_of(work), assignments(changes)
    work, inputs = brief(work), subject.model.inputs
    unused = " ".join(_unused(work, name) for name in formulas if name not in inputs)
    formulas = {name: formula for name, formula in formulas.items() if name in inputs}
    if not formulas:
        return work.lead(unused).note("That doesn't show that it makes no difference in real life.")
    rows = changed(subject, formulas)
    moved = differing(subject.frame, rows, list(formulas)).any(axis=1).to_numpy()
    supposing = listing(_change(subject, rows, *each) for each in formulas.items())
    if not moved.any():
        return work.lead(f"Nothing would change for {subject.words}{work.scope}: {_why_not(rows, subject, formulas)}.")
    after = subject.outputs.copy()
    after[moved] = subject.predict(rows[moved], np.flatnonzero(moved))
    problem, old, new = subject.model.problem, subject.outputs.mean(axis=0), after.mean(axis=0)
    output = subject.focus if len(problem.classes) <= 2 or subject.aim is not None else int(abs(new - old).argmax())
    figures = (telling.level(problem, each[output]) for each in (old, new))
    finding = (
        f"If {supposing}, the model's {'average ' * (len(subject) > 1)}{telling.measure(problem, output)} "
        f"{_moves(*figures, up=new[output] > old[output])}"
    )
    metrics = {"before": float(old[output]), "after": float(new[output])}
    if problem.classes:
        said = np.where(moved, asking.verdicts(subject, after), subject.decided)
        metrics["flipped"] = float((said != subject.decided).sum())
        details = [_expected(subject, after, output), _flips(subject, said), asking.uneven_cutoff(subject)]
    else:
        details = [_spread(subject, after[:, 0])]
    partly = f"The change applies to {counted(int(moved.sum()), 'row')}." * (not moved.all())
    work = work.lead(f"{finding} for {subject.words}{work.scope}.").tell(metrics=metrics)
    work = work.note(
        _observed(subject, rows, moved, formulas, output),
        " ".join(filter(None, [*details, partly])),
        unused,
        *cautions(subject, rows, list(formulas)),
        f"{asking.CAVEAT}: only trying the change{' on a random few' * (len(subject) > 1)} would show its real effect.",
    )
    if len(subject) == 1:
        work = telling.offer(work, "What is the smallest change that matters?", step("counterfactual"))
    return work.show(charts.before_and_after(subject, finding, f"{subject.words}{work.scope}", old, new, output))


def _unused(work: Work, name: str) -> str:
    trained = work.get(Trained)
    table, why = trained.model.problem.table, ""
    if name in trained.hindsight.left_out:
        why = ", which seems not to be known beforehand"
    elif name in table.frame and table.frame[name].nunique(dropna=False) == 1:
        why = ", which is the same in all the rows that it learned from"
    return f"The model doesn't use {name}{why}, so changing that moves no prediction."


def _change(subject: Subject, rows: pd.DataFrame, name: str, formula: Node) -> str:
    table = subject.model.problem.table
    old, new = (spelt(table, name, frame[name].iloc[0]) for frame in (subject.frame, rows))
    if len(subject) == 1:
        return f"{name} stayed {old}" if old == new else f"{name} were {new} instead of {old}"
    match formula:
        case Constant():
            return f"{name} were {new}"
        case Call("+" | "-" as sign, (Name(own), Constant(int(by) | float(by)))) if own == name and by > 0:
            points = table.units.get(name) == "%"
            size = f"{number(by)} points" if points else number(by, table.units.get(name, ""))
            return f"{name} were {size} {'higher' if sign == '+' else 'lower'}"
        case Call("*", (Name(own), Constant(float(by)))) if own == name and 0 < by < 2 and table.frame[name].min() >= 0:
            return f"{name} were {percent(abs(by - 1))} {'higher' if by > 1 else 'lower'}"
    return f"{name} were set to {words(formula)}"


def _why_not(rows: pd.DataFrame, subject: Subject, formulas: Mapping[str, Node]) -> str:
    table = subject.model.problem.table
    return listing(
        f"{name} is already {spelt(table, name, rows[name].iloc[0]) if rows[name].nunique() <= 1 else words(formula)}"
        for name, formula in formulas.items()
    )


def _moves(before: str, after: str, *, up: bool) -> str:
    return (
        f"would stay at {before}" if before == after else f"would {'rise' if up else 'fall'} from {before} to {after}"
    )


def _expected(subject: Subject, after: np.ndarray, output: int) -> str:
    if len(subject) == 1:
        return ""
    old, new = round(subject.outputs[:, output].sum()), round(after[:, output].sum())
    name = class_name(subject.model.problem, output)
    if old == new:
        return f"The model expects about {counted(old, 'case')} of {name} either way."
    return (
        f"The model expects about {abs(new - old):,} {'more' if new > old else 'fewer'} cases of {name}: "
        f"{new:,} instead of {old:,}."
    )


def _flips(subject: Subject, said: np.ndarray) -> str:
    problem, flipped = subject.model.problem, said != subject.decided
    if len(subject) == 1:
        old, new = (class_name(problem, each[0]) for each in (subject.decided, said))
        return f"The prediction flips from {old} to {new}." if flipped[0] else f"The prediction is still {old}."
    if not flipped.any():
        return "No prediction flips."
    counts = pd.Series(said[flipped]).value_counts()
    flips = counted(int(flipped.sum()), "prediction flips", "predictions flip")
    if len(counts) == 1:
        return f"{flips} to {class_name(problem, counts.index[0])}."
    to = listing((f"{count:,} to {class_name(problem, place)}" for place, count in counts.items()), most=3)
    return f"{flips}: {to}."


def _spread(subject: Subject, after: np.ndarray) -> str:
    problem, moves = subject.model.problem, after - subject.outputs[:, 0]
    if len(subject) == 1 or not moves.any():
        return ""
    return (
        f"That is {amount(problem, abs(moves.mean()))} {'more' if moves.mean() > 0 else 'less'} a row, or "
        f"{amount(problem, abs(moves.sum()))} in all. The prediction rises for {int((moves > 0).sum()):,} of the rows "
        f"and falls for {(moves < 0).sum():,}."
    )


def _observed(
    subject: Subject, rows: pd.DataFrame, moved: np.ndarray, formulas: Mapping[str, Node], output: int
) -> str:
    """What really happened to the rows that have the new category already, against those that don't."""
    problem, (name, formula) = subject.model.problem, next(iter(formulas.items()))
    known = ~np.isnan(subject.truth)
    if len(formulas) > 1 or not isinstance(formula, Constant) or problem.table.kinds[name] in (Kind.NUMBER, Kind.DATE):
        return ""
    outcome = subject.truth == output if problem.classes else subject.truth
    have, lack = outcome[known & ~moved], outcome[known & moved]
    if min(len(have), len(lack)) < FEW_EXAMPLES:
        return ""
    ours, theirs = (percent(each.mean()) if problem.classes else amount(problem, each.mean()) for each in (have, lack))
    return (
        f"In the table itself, the {observed_name(problem, output)} is {ours} for the {len(have):,} rows where "
        f"{name} is already {label(rows[name].iloc[0])}, against {theirs} for the other {len(lack):,}. Those rows may "
        "differ in other ways too, which the model allows for."
    )
