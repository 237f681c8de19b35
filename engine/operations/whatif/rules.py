"""A few if-then sentences that imitate the model, and how closely they do."""

import numpy as np
import pandas as pd

from engine.charts.spec import Axis, Chart
from engine.daw.registry import Goal, operation
from engine.daw.syntax import step
from engine.daw.work import Work
from engine.models.problem import Problem
from engine.operations.prediction.performance import planning
from engine.operations.prediction.training import Trained
from engine.operations.prediction.verdict import amount, class_name
from engine.operations.using.subject import brief
from engine.operations.whatif import asking
from engine.operations.whatif.subgroups import Rows, Subgroup, halved
from engine.wording import counted, percent

MOST_RULES = 6
MOST_GROWN = 12
MOST_DEPTH = 4
# Of all the variation in the model's answers, the part that a split must account for.
LEAST_GAIN = 0.01
LOOSE = 0.5


def rules_of(rows: Rows, said: np.ndarray, classes: int) -> list[tuple[Subgroup, float]]:
    """Subgroups that hold each row once, each with the class or amount that the model mostly says there."""
    target = np.eye(classes)[said] if classes else said[:, None]
    least = LEAST_GAIN * target[rows.drawing].var(axis=0).sum() * rows.drawing.sum()
    subgroups: dict[tuple[int, ...], Subgroup] = {(): {}}

    def answer(path: tuple[int, ...]) -> float:
        mean = target[rows.within(subgroups[path]) & rows.drawing].mean(axis=0)
        return float(mean.argmax() if classes else mean[0])

    def merged(path: tuple[int, ...]) -> list[tuple[Subgroup, float]]:
        """A split whose two sides say the same is undone."""
        if (*path, 0) not in subgroups:
            return [(subgroups[path], answer(path))]
        rules = merged((*path, 0)) + merged((*path, 1))
        return rules if len({each for _, each in rules}) > 1 else [(subgroups[path], rules[0][1])]

    rules, unsplit, fresh = merged(()), {}, list(subgroups)
    for _ in range(MOST_GROWN):
        for path in (each for each in fresh if len(each) < MOST_DEPTH):
            best = max(rows.splits(subgroups[path], target, rows.drawing), key=lambda each: each.gain, default=None)
            if best and best.gain > least:
                unsplit[path] = best
        if not unsplit:
            break
        path = max(unsplit, key=lambda each: unsplit[each].gain)
        split, fresh = unsplit.pop(path), [(*path, 0), (*path, 1)]
        subgroups |= dict(zip(fresh, (split.higher, split.lower), strict=True))
        if len(grown := merged(())) > MOST_RULES:
            del subgroups[fresh[0]], subgroups[fresh[1]]
            fresh = []
        else:
            rules = grown
    return rules


@operation(
    description="put the model into a few if-then rules",
    explanation="Finds a few short rules that give the same answers as the model on half of the rows, and checks on "
    "the other half how often they agree with it. They sum the model up; they are not the model itself.",
    illustration="If the contract is monthly and there were over three complaints, the model expects a cancellation.",
    example="label(churned) prediction modelRules",
    goal=Goal.EXPLAIN,
    needs=[Trained],
    check=lambda scene: planning(scene, "bar"),
)
def model_rules(work: Work) -> Work:
    if answered := asking.without_signal(work, "what rules it follows"):
        return answered
    subject, rows = halved(work, with_truth=False)
    work, problem, whom = brief(work), subject.model.problem, f"{work.scope}{subject.scope}"
    rules = rules_of(rows, subject.decided, len(problem.classes))
    said, ruled, found = subject.decided[rows.judging], np.empty(rows.judging.sum()), []
    for subgroup, answer in rules:
        inside = rows.within(subgroup)[rows.judging]
        ruled[inside] = answer = answer if problem.classes else float(f"{answer:.3g}")
        found.append((rows.words(subgroup), answer, inside.mean(), _agreement(problem, said[inside], answer)))
    judged = counted(len(said), "other row")
    if len(rules) == 1:
        work = work.lead(f"No short rule sums up the model of {problem.label}{whom} better than one answer for all.")
        return work.note(f"That is {_answer(problem, found[0][1])}. On {judged}, {found[0][3]}.")
    metrics, fidelity, share = _fidelity(problem, said, ruled)
    finding = f"{len(rules)} rules {'sum up' if share >= LOOSE else 'only loosely follow'} the model of {problem.label}"
    work = work.lead(f"{finding}{whom}. On {counted(len(said), 'row')} that they were not drawn from, {fidelity}.")
    found.sort(key=lambda rule: (-rule[1], -rule[2]))
    for place, (words, answer, coverage, agreement) in enumerate(found, 1):
        work = work.note(
            f"Rule {place}: if {words}, then {_answer(problem, answer)} ({percent(coverage)} of rows; {agreement})."
        )
    work = work.note(f"{asking.CAVEAT}, and they describe the model's answers, which can be wrong.").tell(
        metrics=metrics
    )
    work = asking.instead(work, "Where does the model go wrong?", step("weakSpots"))
    return work.show(_chart(problem, finding + whom, found, len(said)))


def _answer(problem: Problem, answer: float) -> str:
    return (
        class_name(problem, int(answer)) if problem.classes else f"{problem.label} is about {amount(problem, answer)}"
    )


def _agreement(problem: Problem, said: np.ndarray, answer: float) -> str:
    if not len(said):
        return "too rare to check"
    if problem.classes:
        return f"the model agrees on {percent((said == answer).mean())}"
    return f"{amount(problem, abs(said - answer).mean())} from the model on average"


def _fidelity(problem: Problem, said: np.ndarray, ruled: np.ndarray) -> tuple[dict[str, float], str, float]:
    """The figures, their words, and how much of the way from one answer for all to the model itself the rules go."""
    if not problem.classes:
        share = float(1 - ((said - ruled) ** 2).mean() / said.var()) if said.var() else 0.0
        words = (
            f"they account for {percent(max(share, 0))} of the variation in its predictions, and are "
            f"{amount(problem, abs(said - ruled).mean())} from them on average"
        )
        return {"fidelity": share}, words, share
    agree, commonest = float((said == ruled).mean()), np.bincount(said).argmax()
    baseline = float((said == commonest).mean())
    words = (
        f"they agree with it {percent(agree)} of the time, against {percent(baseline)} for always saying "
        f"{class_name(problem, int(commonest))}"
    )
    return {"fidelity": agree, "baseline_fidelity": baseline}, words, (agree - baseline) / max(1 - baseline, 1e-9)


def _chart(problem: Problem, title: str, found: list[tuple[str, float, float, str]], judged: int) -> Chart:
    data = pd.DataFrame(found, columns=["Rule", "Answer", "Coverage", "Agreement"])
    subtitle = f"Judged on {counted(judged, 'row')} that the rules were not drawn from"
    if problem.classes:
        data["The rule says"] = [_answer(problem, each) for each in data["Answer"]]
        parts = {"y": "Coverage", "colour": "The rule says", "text": "Agreement"}
        axis = Axis("Share of rows that the rule covers", fractions=True)
    else:
        data["Words"] = [f"{amount(problem, rule[1])} ({percent(rule[2])} of rows)" for rule in found]
        parts, axis = {"y": "Answer", "text": "Words"}, asking.axis(problem, asking.output_name(problem, 0))
    return Chart("bar", title, data, x="Rule", subtitle=subtitle, x_axis=Axis(""), y_axis=axis, **parts)  # type: ignore[arg-type]
