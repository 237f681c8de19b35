"""A few if-then sentences that imitate the model, and how closely they do."""

import math

import numpy as np

from engine.analyses.explanations import telling
from engine.analyses.explanations.whatif import asking, charts
from engine.analyses.explanations.whatif.subgroups import FEWEST_A_GROUP, Rows, Subgroup, halved
from engine.analyses.models.prediction.reports.judged import planning
from engine.analyses.models.prediction.training import Trained
from engine.analyses.models.prediction.verdict import amount, class_name, outcome_name
from engine.analyses.models.problem import Problem
from engine.analyses.models.using.subject import brief
from engine.core.wording import counted, percent
from engine.daw.registry import Goal, operation
from engine.daw.syntax import step
from engine.daw.work import Work

MOST_RULES = 6
MOST_GROWN = 16
# Of all the variation in the model's answers, the part that a split must account for.
LEAST_GAIN = 0.01
LOOSE = 0.5
# A condition is dropped if the model gives the rule's answer this often in the rows that it keeps out.
NEEDLESS = 0.75
CONVINCING = 0.6

Rule = tuple[Subgroup, float]


def rules_of(rows: Rows, said: np.ndarray, classes: int) -> list[Rule]:
    """Subgroups with the class or amount that the model mostly says there. The first that holds a row counts.

    For classes, the last is empty and stands for all other rows: it has the model's commonest answer.
    """
    target = np.eye(classes)[said] if classes else said[:, None]
    least = LEAST_GAIN * target[rows.drawing].var(axis=0).sum() * rows.drawing.sum()
    subgroups: dict[tuple[int, ...], Subgroup] = {(): {}}

    def answer(path: tuple[int, ...]) -> float:
        mean = target[rows.within(subgroups[path]) & rows.drawing].mean(axis=0)
        return float(mean.argmax() if classes else mean[0])

    def merged(path: tuple[int, ...]) -> list[Rule]:
        """A split whose two sides say the same is undone."""
        if (*path, 0) not in subgroups:
            return [(subgroups[path], answer(path))]
        rules = merged((*path, 0)) + merged((*path, 1))
        return rules if len({each for _, each in rules}) > 1 else [(subgroups[path], rules[0][1])]

    def listed() -> list[Rule]:
        rules, usual = sorted(merged(()), key=lambda rule: -rule[1]), answer(())
        return [*_widened(rows, said, [rule for rule in rules if rule[1] != usual]), ({}, usual)] if classes else rules

    rules, unsplit, fresh = listed(), {}, list(subgroups)
    for _ in range(MOST_GROWN):
        for path in fresh:
            best = max(rows.splits(subgroups[path], target, rows.drawing), key=lambda each: each.gain, default=None)
            if best and best.gain > least:
                unsplit[path] = best
        if not unsplit:
            break
        path = max(unsplit, key=lambda each: unsplit[each].gain)
        split, fresh = unsplit.pop(path), [(*path, 0), (*path, 1)]
        subgroups |= dict(zip(fresh, (split.higher, split.lower), strict=True))
        if len(grown := listed()) > MOST_RULES:
            del subgroups[fresh[0]], subgroups[fresh[1]]
            fresh = []
        else:
            rules = grown
    return rules


def _widened(rows: Rows, said: np.ndarray, rules: list[Rule]) -> list[Rule]:
    """Without the conditions that a tree needed only on its way, or the rules that add little. Widest first."""
    wide = []
    for subgroup, answer in rules:
        for place in list(subgroup):
            rest = {at: held for at, held in subgroup.items() if at != place}
            added = said[rows.within(rest) & ~rows.within(subgroup) & rows.drawing]
            subgroup = rest if rest and (added == answer).sum() >= NEEDLESS * len(added) else subgroup
        wide.append((subgroup, answer))
    kept, left = [], rows.drawing.copy()
    for subgroup, answer in sorted(wide, key=lambda rule: -rows.within(rule[0]).sum()):
        hits = said[rows.within(subgroup) & left] == answer
        if hits.sum() >= FEWEST_A_GROUP / 2 and hits.mean() >= CONVINCING:
            kept.append((subgroup, answer))
            left &= ~rows.within(subgroup)
    return kept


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
    if answered := telling.without_signal(work, "its rules"):
        return answered
    subject, rows = halved(work, with_truth=False)
    work, problem, whom = brief(work), subject.model.problem, f"{work.scope}{subject.scope}"
    rules = rules_of(rows, subject.decided, len(problem.classes))
    said, found = subject.decided[rows.judging], []
    ruled = np.full(len(said), np.nan)
    for subgroup, answer in rules:
        answer = answer if problem.classes else _rounded(answer, float(subject.decided.std()))
        inside = rows.within(subgroup)[rows.judging] if subgroup else np.isnan(ruled)
        ruled[inside & np.isnan(ruled)] = answer
        found.append((rows.words(subgroup), answer, inside.mean(), _agreement(problem, said[inside], answer)))
    if len(rules) == 1:
        work = work.lead(
            f"No short rule does better than one answer for all in the model of {outcome_name(problem)}{whom}."
        )
        return work.note(f"For all, {_answer(problem, found[0][1])} ({found[0][3]}).")
    metrics, fidelity, share = _fidelity(problem, said, ruled)
    verb = "sum up" if share >= LOOSE else "only loosely follow"
    finding = f"{len(rules)} rules {verb} the model of {outcome_name(problem)}"
    work = work.lead(f"{finding}{whom}. On {counted(len(said), 'row')} that they were not drawn from, {fidelity}.")
    for place, (words, answer, coverage, agreement) in enumerate(found, 1):
        when = f"if {words}, then" if words else "otherwise,"
        work = work.note(f"Rule {place}: {when} {_answer(problem, answer)} ({percent(coverage)} of rows; {agreement}).")
    if sum(rule[2] for rule in found) > 1 + 1e-9:
        work = work.remark("Some rows meet several rules; the first counts.")
    work = work.remark(f"{asking.CAVEAT}. The rules describe the model's answers, which can be wrong.")
    work = telling.offer(work.tell(metrics=metrics), "Where does the model go wrong?", step("weakSpots"))
    return work.show(charts.rules(problem, finding + whom, found, len(said)))


def _rounded(value: float, spread: float) -> float:
    """To the digits that matter beside the spread of all the predictions."""
    return round(value, 1 - math.floor(math.log10(spread))) if spread else value


def _answer(problem: Problem, answer: float) -> str:
    return (
        f"it predicts {class_name(problem, int(answer))}"
        if problem.classes
        else f"{problem.label} is about {amount(problem, answer)}"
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
