"""Whether an explanation holds up: by other methods, with other random draws, and when its columns are hidden."""

import math

import numpy as np
import pandas as pd

from engine.analyses.explanations import telling
from engine.analyses.explanations.methods.lime import POOR_FIT, lime
from engine.analyses.explanations.methods.measures import agreement, prediction_change, stability
from engine.analyses.explanations.methods.medley import medley
from engine.analyses.explanations.methods.probe import Probe, dealt
from engine.analyses.explanations.methods.shapley import shapley
from engine.analyses.explanations.probing import MOST_PLAYERS, is_tested_group, probe_of, sizes
from engine.analyses.models.importance import drivers_of
from engine.analyses.models.prediction.hindsight import SCORES
from engine.analyses.models.prediction.reports.judged import planning
from engine.analyses.models.prediction.training import Trained, offer_other_inputs
from engine.analyses.models.prediction.verdict import outcome_name, performance
from engine.analyses.models.quality import lowest_likely
from engine.analyses.models.reliance import score_name
from engine.analyses.models.using.subject import Subject, brief, subject_of
from engine.core.chart import Axis, Chart
from engine.core.wording import counted, listing, percent
from engine.daw.registry import Goal, operation
from engine.daw.syntax import step
from engine.daw.work import Work

SEEDS = 3
MOST_NAMED = 3
SHARE_OF_TOP_NAMED = 0.2
MOST_DRAWN = 6
GOOD_AGREEMENT = 0.7
GOOD_STEADINESS = 0.85
OTHER_CHOICES = 6
PREDICTIONS_A_MASK = 2_000
MOST_DONORS = 300
GRADES = {"roc_auc": (0.7, 0.8), "r2": (0.25, 0.5)}
"""The scores from which a model is fair, and good."""
GLOSSES = {
    "Shuffling": "Shuffling the column",
    "SHAP": "Fair shares (SHAP)",
    "MEDLEY": "Taking it away (MEDLEY)",
    "LIME": "A simple stand-in (LIME)",
}


@operation(
    description="check whether the explanation of {label} holds up",
    explanation="Grades the model's score, and looks for inputs that may not be known beforehand. Then explains the "
    "predictions in several ways, to see whether they name the same columns and whether hiding those changes them.",
    illustration="Three methods all name support calls, and hiding that column changes the predictions most.",
    example="label(churned) prediction trustCheck",
    goal=Goal.EXPLAIN,
    needs=[Trained],
    check=lambda scene: planning(scene, "bar"),
)
def trust_check(work: Work) -> Work:
    subject, trained = subject_of(work), work.get(Trained)
    if not trained.quality.signal:
        return work.lead(f"No: this model's explanations of {outcome_name(trained.model.problem)} would be only noise.")
    rows, probe = probe_of(subject, work.seed)
    if len(subject) > 1:
        probe = probe.leading(MOST_PLAYERS, work.seed)
    methods, repeats = _explanations(subject, probe, work.seed)
    main = repeats[0]
    order = np.argsort(-np.abs(main), kind="stable")
    # Columns that push opposite ways could cancel out when hidden together.
    named = [at for at in order if main[at] * main[order[0]] >= SHARE_OF_TOP_NAMED * main[order[0]] ** 2][:MOST_NAMED]
    names = listing(telling.together(probe.players[at]) for at in named)
    metrics = {"agreement": agreement(list(methods.values())), "seed_agreement": agreement(repeats)}
    metrics |= _masking(rows, probe, named, work.seed)
    tests = {
        "the methods differ": metrics["agreement"] >= GOOD_AGREEMENT,
        "it changes from one random draw to the next": metrics["seed_agreement"] >= GOOD_STEADINESS,
        "other columns matter as much": not metrics["prediction_change"] <= metrics["prediction_change_others"],
    }
    doubts = [doubt for doubt, passed in tests.items() if not passed]
    finding = _verdict(trained, work.scope, subject.scope, doubts)
    work = brief(work, score=False)
    work = telling.told(
        work.tell(remarks=tuple(each for each in work.answer.remarks if each != trained.question)),
        f"{finding}.",
        trained.question,
        f"{performance(trained.model, trained.quality)} {_ranking(trained)}",
        f"The explanation rests on {names}. It and {counted(len(methods) - 1, 'other way')} of explaining agree on "
        f"{_whole(metrics['agreement'])} of the weight that they give the columns, and {SEEDS} random draws on "
        f"{_whole(metrics['seed_agreement'])}.",
    ).used(f"The explanations by {listing(methods)} were compared.")
    work = offer_other_inputs(work, step("trustCheck")).remark(
        _hiding(metrics, "that column" if len(named) == 1 else "those columns", len(subject)),
        "A steady explanation shows what the model goes by, not that the model is right.",
    )
    known = {name: value for name, value in metrics.items() if math.isfinite(value)}
    chart = _chart(finding, methods, {telling.together(probe.players[at]): at for at in order[:MOST_DRAWN]})
    return work.tell(metrics=work.answer.metrics | known).show(chart)


def _verdict(trained: Trained, filtered: str, scope: str, doubts: list[str]) -> str:
    """On the inputs, the model and its explanation together, since each can spoil the others."""
    fitted, score = trained.model, score_name(trained.model.problem)
    name = f"the model of {outcome_name(fitted.problem)}{filtered}"
    if kept := trained.hindsight.kept:
        return f"Take care: {name} uses {listing(kept)}, which may only be known afterwards and flatters its score"
    if fitted.reliance:
        return f"Not yet: {name} can be trusted only if {listing(fitted.reliance.columns)} can be known beforehand"
    fair, good = GRADES[score]
    grade = 2 if lowest_likely(fitted) >= good else int(trained.quality.metrics[score] >= fair)
    unsure = grade == 1 and trained.quality.metrics[score] >= good
    model = f"{name} is {'fair to good' if unsure else ('weak', 'fair', 'good')[grade]}"
    if doubts:
        shaky = f"{'but' if grade else 'and'} its explanation is shaky{scope}"
        return f"{'Take care' if grade else 'No'}: {model}, {shaky}: {listing(doubts)}"
    opening = ("Take care", "Up to a point", "Yes")[grade]
    return f"{opening}: {model}, {'and' if grade else 'though'} its explanation holds up{scope}"


def _ranking(trained: Trained) -> str:
    score = score_name(trained.model.problem)
    return (
        f"Its {SCORES[score]} is {trained.quality.metrics[score]:.2f}, and likely at least "
        f"{lowest_likely(trained.model):.2f}; {GRADES[score][1]} or more is good."
    )


def _whole(share: float) -> str:
    return percent(round(share, 2))


def _explanations(subject: Subject, probe: Probe, seed: int) -> tuple[dict[str, np.ndarray], list[np.ndarray]]:
    """The players' scores by each method, and by the default one with each seed, the work's own first."""
    seeds = range(seed, seed + SEEDS)
    if len(subject) == 1:
        repeats = [shapley(probe_of(subject, each)[1], each)[0, :, probe.focus] for each in seeds]
        methods, local = {"SHAP": repeats[0], "MEDLEY": medley(probe, seed)[0, :, probe.focus]}, lime(probe, seed)
        # A stand-in that does not resemble the model is no second opinion.
        return methods | ({"LIME": local.weights} if local.fit >= POOR_FIT else {}), repeats
    methods = {"SHAP": sizes(shapley(probe, seed)), "MEDLEY": sizes(medley(probe, seed))}
    if not is_tested_group(subject):
        return methods, [methods["SHAP"], *(sizes(shapley(probe, each)) for each in seeds[1:])]
    shares = [{each.columns: each.share for each in drivers_of(subject.model, subject.tests, at)} for at in seeds]
    # Shuffling is scored by squared errors, and the other methods by plain distances.
    repeats = [np.sqrt([found.get(player, 0) for player in probe.players]) for found in shares]
    return {"Shuffling": repeats[0]} | methods, repeats


def _masking(rows: Subject, probe: Probe, named: list[int], seed: int) -> dict[str, float]:
    """The median prediction change on hiding the named players, all but those, and as many others.

    A hidden value is averaged over those of other rows: a typical value in its place would leave most rows unchanged.
    """
    random, players = np.random.default_rng(seed), np.arange(len(probe.players))
    rest = np.delete(players, named)
    choices = [random.permutation(rest)[: len(named)] for _ in range(OTHER_CHOICES if rest.size else 0)]
    kept = np.array([~np.isin(players, hidden) for hidden in (np.array(named), rest, *choices)])
    each = np.arange(len(rows))
    count = min(MOST_DONORS, PREDICTIONS_A_MASK // len(rows))
    donors = dealt(random, len(probe.pool), len(rows) * count).reshape(len(rows), count)
    masked = probe.mixed(each[:, None], kept[:, None, None], probe.pool, donors).mean(axis=2)
    output = np.zeros(len(rows), int)
    if rows.model.problem.classes:
        output = np.where(np.isnan(rows.truth), rows.decided, rows.truth).astype(int)
    changes = prediction_change(rows.outputs[each, output], masked[:, each, output])
    medians = pd.DataFrame(changes).median(axis=1)
    return {
        "prediction_change": float(medians[0]),
        "prediction_change_others": float(medians[2:].mean()),
        "prediction_change_kept": float(medians[1]),
        "stability": stability(changes[1]),
        "undefined_changes": float(np.isnan(changes[0]).sum()),
    }


def _hiding(metrics: dict[str, float], them: str, rows: int) -> str:
    hidden, others = metrics["prediction_change"], metrics["prediction_change_others"]
    if math.isnan(hidden):
        return f"The predictions are 0, so I can't say by what share hiding {them} changes anything."
    against = "" if math.isnan(others) else f", against {percent(others)} for as many other columns"
    which = "a typical" if rows > 1 else "the"
    return f"Hiding {them} changes {which} prediction by {percent(hidden)} of its size{against}."


def _chart(title: str, methods: dict[str, np.ndarray], drawn: dict[str, int]) -> Chart:
    bars = [
        (name, GLOSSES[method], scores[at] / (np.abs(scores).sum() or 1))
        for name, at in drawn.items()
        for method, scores in methods.items()
    ]
    return Chart(
        "bar",
        title,
        pd.DataFrame(bars, columns=["Column", "Method", "Share"]).assign(Words=lambda each: each.Share.map(_whole)),
        x="Column",
        y="Share",
        colour="Method",
        text="Words",
        subtitle="Bars of like length mean that the methods agree",
        x_axis=Axis(""),
        y_axis=Axis("Share of the method's weight", fractions=True),
    )
