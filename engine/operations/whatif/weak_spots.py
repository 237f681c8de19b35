"""The subgroups where the model makes the most errors, beyond what chance would produce."""

import numpy as np
import pandas as pd

from engine.charts.spec import Axis, Chart
from engine.daw.registry import Goal, operation
from engine.daw.syntax import step
from engine.daw.work import Work
from engine.operations.prediction.performance import planning
from engine.operations.prediction.training import Trained
from engine.operations.prediction.verdict import amount, class_name
from engine.operations.using.subject import Subject, brief
from engine.operations.whatif import asking
from engine.operations.whatif.subgroups import MOST_CONDITIONS, Rows, Subgroup, halved
from engine.wording import counted, percent

MOST_SPOTS = 3
BEAM = 4
# A further condition must make a group stand out this much more.
WORTH_A_CONDITION = 1.1
FALSE_ALARMS = 0.01
LEAST_RATIO = 1.25
# One wild error should not decide where to look.
WILD = 0.99
ONE_SIDED = 0.75


def weak_spots_of(rows: Rows, errors: np.ndarray, *, classes: bool) -> list[Subgroup]:
    """Each is found and confirmed among the rows that are in none before it."""
    spots, left = [], np.ones(len(errors), bool)
    tamed = errors if classes else errors.clip(max=np.quantile(errors, WILD))
    once = np.zeros(len(errors), bool)
    once[np.unique(rows.groups, return_index=True)[1]] = True
    for _ in range(MOST_SPOTS):
        if not (spot := _standing_out(rows, tamed, rows.drawing & left)):
            break
        inside, judged = rows.within(spot), rows.judging & left & once
        clearly = _confirmed(errors[judged & inside], errors[judged & ~inside], classes=classes)
        if clearly and errors[inside].mean() >= LEAST_RATIO * errors[~inside].mean():
            spots.append(spot)
        left &= ~inside
    return spots


def _standing_out(rows: Rows, errors: np.ndarray, among: np.ndarray) -> Subgroup:
    def score(subgroup: Subgroup) -> float:
        inside = rows.within(subgroup)[among]
        excess = (errors[among][inside] - errors[among].mean()).sum()
        return float(excess / np.sqrt(inside.sum() * (1 - inside.mean()))) / WORTH_A_CONDITION ** len(subgroup)

    beam: list[Subgroup] = [{}]
    seen: list[Subgroup] = []
    for _ in range(MOST_CONDITIONS + 1):
        splits = (sorted(rows.splits(each, errors[:, None], among), key=lambda split: -split.gain) for each in beam)
        beam = sorted((split.higher for some in splits for split in some[: 2 * BEAM]), key=score, reverse=True)[:BEAM]
        seen += beam
    return max(seen, key=score, default={})


def _confirmed(inside: np.ndarray, outside: np.ndarray, *, classes: bool) -> bool:
    """By a test that is exact for counts, and that needs no bell curve for amounts."""
    from scipy.stats import hypergeom, mannwhitneyu

    if not len(inside) or not len(outside):
        return False
    if classes:
        p = hypergeom.sf(inside.sum() - 1, len(inside) + len(outside), inside.sum() + outside.sum(), len(inside))
    else:
        p = mannwhitneyu(inside, outside, alternative="greater", method="asymptotic").pvalue
    return bool(p < FALSE_ALARMS / MOST_SPOTS)


@operation(
    description="find the groups of rows where the model makes the most errors",
    explanation="Looks in half of the tested rows for groups with unusually many errors, and names a group only if the "
    "other half confirms it, so that luck is not mistaken for a weakness.",
    illustration="The model is mostly right, but gets a third of the newest customers wrong.",
    example="label(churned) prediction weakSpots",
    goal=Goal.EXPLAIN,
    needs=[Trained],
    check=lambda scene: planning(scene, "bar"),
)
def weak_spots(work: Work) -> Work:
    subject, rows = halved(work, with_truth=True)
    work, problem, whom = brief(work), subject.model.problem, f"{work.scope}{subject.scope}"
    classes = bool(problem.classes)
    errors = (subject.decided != subject.truth).astype(float) if classes else abs(subject.decided - subject.truth)

    def size(inside: np.ndarray) -> str:
        return percent(errors[inside].mean()) if classes else amount(problem, errors[inside].mean())

    def record(inside: np.ndarray) -> str:
        count = counted(int(inside.sum()), "row")
        if classes:
            return f"wrong on {errors[inside].sum():,.0f} of {count} ({size(inside)})"
        return f"off by {size(inside)} on average over {count}"

    spots = {rows.words(spot): rows.within(spot) for spot in weak_spots_of(rows, errors, classes=classes)}
    spots = dict(sorted(spots.items(), key=lambda spot: -errors[spot[1]].mean()))
    rest = ~np.any([np.zeros(len(errors), bool), *spots.values()], axis=0)
    work = work.tell(value={words: float(errors[inside].mean()) for words, inside in spots.items()})
    if not spots:
        return work.lead(
            f"I looked for groups where the model of {problem.label} does worse{whom}, and none stands out beyond "
            f"luck. Overall it is {record(rest)}."
        ).note("A weakness in a small group could still go unnoticed.")
    (worst, inside), *others = spots.items()
    finding = f"The model of {problem.label} is weakest where {worst}"
    work = work.lead(
        f"{finding}{f' (looking only at rows{whom})' * bool(whom)}. There it is {record(inside)}, against "
        f"{size(~inside)} for the others.{_leaning(subject, inside)}"
    )
    work = work.note(*(f"Also where {words}: {record(each)}.{_leaning(subject, each)}" for words, each in others))
    work = work.note(
        f"I found {'these groups' if others else 'this group'} in half of the rows, and the other half confirmed it. "
        f"{asking.CAVEAT}: the outcome may simply be harder to foresee there."
    )
    shown = spots | ({"All other rows": rest} if rest.any() else {})
    data = pd.DataFrame(
        {"Group": words, "Error": errors[each].mean(), "Words": f"{size(each)} ({counted(int(each.sum()), 'row')})"}
        for words, each in shown.items()
    )
    chart = Chart(
        "bar",
        finding,
        data,
        x="Group",
        y="Error",
        colour="Group",
        text="Words",
        subtitle=f"On {counted(len(errors), 'row')}{whom} that the model had not seen"
        + "; groups overlap" * bool((np.sum(list(spots.values()), axis=0) > 1).any()),
        x_axis=Axis(""),
        y_axis=asking.axis(problem, "share predicted wrongly" if classes else f"average error in {problem.label}"),
        colours=(*[asking.AFTER] * len(spots), asking.BEFORE),
    )
    return asking.instead(work, "Show the worst mistakes", step("mistakes")).show(chart)


def _leaning(subject: Subject, inside: np.ndarray) -> str:
    """What most of the errors there have in common, if anything."""
    problem, wrong = subject.model.problem, inside & (subject.decided != subject.truth)
    said, truth = subject.decided[wrong], subject.truth[wrong]
    if not problem.classes:
        high = (said > truth).mean()
        return f" It mostly guesses too {'high' if high > 0.5 else 'low'}." * bool(max(high, 1 - high) >= ONE_SIDED)
    pairs = pd.DataFrame({"said": said, "truth": truth.astype(int)}).value_counts(normalize=True)
    given, real = (class_name(problem, place) for place in pairs.index[0])
    return f" It mostly says {given} when the truth is {real}." * bool(pairs.iloc[0] >= ONE_SIDED)
