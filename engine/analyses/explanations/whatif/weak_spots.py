"""The subgroups where the model makes the most errors, beyond what chance would produce."""

import numpy as np
import pandas as pd

from engine.analyses.explanations import telling
from engine.analyses.explanations.whatif import asking, charts
from engine.analyses.explanations.whatif.subgroups import MOST_CONDITIONS, Rows, Subgroup, halved
from engine.analyses.models.prediction.reports.judged import planning
from engine.analyses.models.prediction.training import Trained
from engine.analyses.models.prediction.verdict import amount, class_name, outcome_name
from engine.analyses.models.using.subject import Subject, brief
from engine.core.wording import counted, percent
from engine.daw.registry import Goal, operation
from engine.daw.syntax import step
from engine.daw.work import Work

MOST_SPOTS = 3
BEAM = 4
# A further condition must make a group stand out this much more.
WORTH_A_CONDITION = 1.2
FALSE_ALARMS = 0.01
LEAST_RATIO = 1.25
# One wild error should not decide where to look.
WILD = 0.99
ONE_SIDED = 0.75


def weak_spots_of(rows: Rows, errors: np.ndarray, *, classes: bool) -> list[Subgroup]:
    """Each is found and confirmed among the rows that are in none before it."""
    spots: list[Subgroup] = []
    left = np.ones(len(errors), bool)
    tamed = errors if classes else errors.clip(max=np.quantile(errors, WILD))
    once = np.zeros(len(errors), bool)
    once[np.unique(rows.groups, return_index=True)[1]] = True
    for _ in range(MOST_SPOTS):
        judged = rows.judging & left & once
        for spot in _standing_out(rows, tamed, rows.drawing & left):
            inside = rows.within(spot)
            clearly = _confirmed(errors[judged & inside], errors[judged & ~inside], classes=classes)
            # After the first, a group of most of the rows is no longer a spot.
            narrow = not spots or inside.mean() <= 0.5
            if clearly and narrow and errors[inside].mean() >= LEAST_RATIO * errors[~inside].mean():
                break
        else:
            break
        spots.append(spot)
        left &= ~inside
    return spots


def _standing_out(rows: Rows, errors: np.ndarray, among: np.ndarray) -> list[Subgroup]:
    """The best group after each narrowing, the most striking first."""
    from scipy.special import rel_entr

    def score(subgroup: Subgroup) -> float:
        # The likelihood ratio of the errors falling so unevenly. A z-score would favour tiny groups.
        inside, these = rows.within(subgroup)[among], errors[among]
        held, share = these[inside].sum() / these.sum(), inside.mean()
        return float(rel_entr(held, share) + rel_entr(max(1 - held, 0), 1 - share)) / WORTH_A_CONDITION ** len(subgroup)

    beam: list[Subgroup] = [{}]
    best: list[Subgroup] = []
    for _ in range(MOST_CONDITIONS):
        splits = (sorted(rows.splits(each, errors[:, None], among), key=lambda split: -split.gain) for each in beam)
        beam = sorted((split.higher for some in splits for split in some[: 2 * BEAM]), key=score, reverse=True)[:BEAM]
        best += beam[:1]
    return sorted(best, key=score, reverse=True)


def _confirmed(inside: np.ndarray, outside: np.ndarray, *, classes: bool) -> bool:
    """By a test that is exact for counts, and that needs no bell curve for amounts."""
    from scipy.stats import hypergeom, mannwhitneyu

    if not len(inside) or not len(outside):
        return False
    if classes:
        p = hypergeom.sf(inside.sum() - 1, len(inside) + len(outside), inside.sum() + outside.sum(), len(inside))
    else:
        p = mannwhitneyu(inside, outside, alternative="greater", method="asymptotic").pvalue
    return bool(p < FALSE_ALARMS / MOST_CONDITIONS)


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
    work, problem, whom = brief(work), subject.model.problem, f"{subject.words}{work.scope}"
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
            f"I looked among {whom} for groups where the model of {outcome_name(problem)} does worse, and none "
            f"stands out beyond luck. Overall it is {record(rest)}."
        ).note("A weakness in a small group could still go unnoticed.")
    (worst, inside), *others = spots.items()
    finding = f"model of {outcome_name(problem)} is weakest where {worst}"
    work = work.lead(
        f"{f'Among {whom}, the' if work.scope or subject.scope else 'The'} {finding}. There it is {record(inside)}, "
        f"against {size(~inside)} for the others.{_leaning(subject, inside)}"
    )
    for place, (words, each) in enumerate(others, 2):
        work = work.note(f"Group {place}, where {words}: {record(each)}.{_leaning(subject, each)}")
    work = work.note(
        f"I found {'each' if others else 'this'} group in half of the rows, and the other half confirmed it. "
        f"{asking.CAVEAT}: the outcome may simply be harder to foresee there."
    )
    shown = dict(zip(asking.bar_names("Group", list(spots)), spots.values(), strict=True)) | {"All other rows": rest}
    bars = [
        (name, errors[each].mean(), f"{size(each)} ({counted(int(each.sum()), 'row')})")
        for name, each in shown.items()
        if each.any()
    ]
    overlap = "; the groups overlap" * bool((np.sum(list(spots.values()), axis=0) > 1).any())
    chart = charts.errors(problem, f"The {finding}", f"On {whom}, unseen by the model{overlap}", bars, len(spots))
    return telling.offer(work, "Show the worst mistakes", step("mistakes")).show(chart)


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
