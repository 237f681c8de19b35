"""Several models on the same rows: a leaderboard, DSBot's own selection, and the spider chart of either."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from engine.analyses.models.prediction.automatic import Predicts
from engine.analyses.models.prediction.reports.judged import planning
from engine.analyses.models.prediction.reports.merit import merit_axis, merit_remark
from engine.analyses.models.prediction.training import Trained, again, train
from engine.analyses.models.prediction.verdict import amount
from engine.analyses.models.prediction.zoo.fitting import MOST_ROWS, check_either, in_words, wants_classes
from engine.analyses.models.prediction.zoo.tuning import Tuning, mention_search
from engine.analyses.models.using.subject import Subject, brief
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.wording import counted, listing, percent
from engine.daw.registry import operation
from engine.daw.syntax import step
from engine.daw.work import ChartPlan, Scene, Work

MOST_FULLY_TUNED = 4
TRIALS_AMONG_MANY = 5
MOST_ON_SPIDER = 5
COLOURS = {"Winner": "#0072b2", "Too close to call": "#56b4e9", "Clearly behind": "#b4b4b4"}

Record = Mapping[str, Any]


@dataclass(frozen=True)
class Board:
    records: Sequence[Record]
    """One for each model, best first."""


def _check_entrants(scene: Scene, models: tuple[str, ...] = ()) -> Scene:
    from engine.analyses.models.zoo.catalogue import learner_named

    scene = check_either(scene)
    names = {learner_named(name, classify=scene.get(Predicts).classes).name for name in models}
    if len(names) == 1:
        raise UserError("A comparison takes at least two different models. Name another, or none to compare them all.")
    return planning(scene, "bar")


@operation(
    parent="prediction",
    description="compare several kinds of model[ ({models})] at predicting {label}, and keep the best",
    explanation="Each model is tuned, then tested on the same unseen rows. I say which are too close to tell apart, "
    "and the winner's score allows for its having been picked.",
    illustration="See whether a neural network really does better on your customers than a simple tree.",
    example='label(churned) leaderboard("decisionTree", "naiveBayes", "zeroR")',
    yields=[Trained, Board],
    check=_check_entrants,
)
def leaderboard(work: Work, *models: str) -> Work:
    from engine.analyses.models.zoo.catalogue import every_name

    return _contest(work, models or every_name(classify=wants_classes(work)))


@operation(
    parent="prediction",
    description="tune DSBot's four models for {label}, and keep the best",
    explanation="The selection of the DSBot paper: a random forest, AdaBoost and two simpler models are each tuned by "
    "successive halving, and the best is kept.",
    illustration="Repeat the paper's analysis on your own table.",
    example="label(spend) dsbotSelection",
    yields=[Trained, Board],
    check=_check_entrants,
)
def dsbot_selection(work: Work) -> Work:
    from engine.analyses.models.zoo import dsbot

    four = dsbot.CLASSIFIERS if wants_classes(work) else dsbot.REGRESSORS
    return _contest(work, [learner.name for learner in four])


def _contest(work: Work, names: Sequence[str]) -> Work:
    from engine.analyses.models.zoo.catalogue import learner_named
    from engine.analyses.models.zoo.leaderboard import fit_best

    classify, tuning = wants_classes(work), work.find(Tuning) or Tuning()
    learners = list({each.name: each for each in (learner_named(name, classify=classify) for name in names)}.values())
    trials = tuning.trials or (TRIALS_AMONG_MANY if len(learners) > MOST_FULLY_TUNED else None)
    work = mention_search(
        train(work, partial(fit_best, learners, tuning.method, trials), classify=classify, most_rows=MOST_ROWS)
    )
    trained = work.get(Trained)
    study, problem = trained.model.study, trained.model.problem
    records = study["board"]
    winner, verdict = records[0], _verdict(records, work.scope)
    shown = percent if classify else partial(amount, problem)
    work = work.put(Board(records)).tell(notes=(f"{verdict}.", _picking(trained, shown), *work.answer.notes))
    work = work.remark(
        winner["settings"] and f"The winner's settings: {in_words(winner['settings'])}.",
        merit_remark(problem),
        "Some rows were kept for choosing the models' settings, and don't count in their scores.",
        study["failed"] and f"Could not learn from these rows: {listing(study['failed'])}.",
        _cut_short(records),
    )
    axis, score = merit_axis(problem), "Right" if classify else "Average error"
    merit = str(axis.label)
    standing = ["Winner", *("Clearly behind" if each["behind"] else "Too close to call" for each in records[1:])]
    columns = {"title": "Model", "merit": merit, "low": "Likely from", "high": "Likely to", "score": score}
    frame = pd.DataFrame(records)[list(columns)].rename(columns=columns).assign(Standing=standing)
    work = work.show(
        Chart(
            "bar",
            verdict,
            frame,
            x="Model",
            y=merit,
            colour="Standing",
            low="Likely from",
            high="Likely to",
            subtitle=f"{problem.label} in {counted(len(trained.model.rows), 'unseen row')}; "
            f"{'longer' if classify else 'shorter'} is better, and whiskers are 95% intervals",
            x_axis=Axis(""),
            y_axis=axis,
            colours=tuple(COLOURS[each] for each in dict.fromkeys(standing)),
        )
    ).show(Listing("Leaderboard", frame, fractions=tuple(frame.columns[1:-1]) if classify else ()))
    return again(work, "Compare them on a spider chart", step("spiderPlot"))


def _verdict(records: Sequence[Record], scope: str) -> str:
    first = f"{records[0]['title']} comes first of {counted(len(records), 'model')}{scope}"
    close = [each["title"] for each in records[1:] if not each["behind"]]
    if len(close) > 2:
        return f"{first}, but these rows can't tell it apart from {len(close)} of the others"
    return f"{first}, but these rows can't tell it apart from {listing(close, 'or')}" if close else f"{first}, clearly"


def _picking(trained: Trained, shown: Callable[[float], str]) -> str:
    study = trained.model.study
    winner = study["board"][0]
    if set(study["picks"]) == {winner["title"]}:
        return "Its score allows for its being picked: it still wins when the rows being scored have no say."
    return (
        f"The best of several scores is partly luck. So for the overall score ({shown(trained.quality.score.value)}), "
        f"each part of the rows went to the model that won on the other parts; the winner alone got "
        f"{shown(winner['score'])}. New rows go to the winner."
    )


def _cut_short(records: Sequence[Record]) -> str:
    cut = [f"{each['title']} ({each['cut_to']:,})" for each in records if each["cut_to"]]
    return f"To stay quick, some learned from fewer rows, which may hold them back: {listing(cut)}." if cut else ""


def _check_spider(scene: Scene) -> Scene:
    return scene.put(ChartPlan(kind="spider", columns=(scene.required_label(),)))


@operation(
    parent="performance",
    description="set the models side by side on several measures",
    explanation="Each spoke is one measure of quality, and each model is a ring through its scores. A ring that lies "
    "outside another is better on every measure.",
    illustration="One model is right most often, and another misses fewer of the real cases: the chart shows both.",
    example='label(churned) leaderboard("decisionTree", "naiveBayes", "zeroR") spiderPlot',
    needs=[Board, Trained],
    check=_check_spider,
)
def spider_plot(work: Work) -> Work:
    records, trained = work.get(Board).records, work.get(Trained)
    if work.find(Subject):
        raise UserError("The models are compared on all the tested rows. To compare them on some, filter first.")
    scores = pd.DataFrame({each["title"]: each["measures"] for each in records})
    leads = scores.idxmax(axis=1)
    leader = leads.value_counts().index[0]
    others = [f"{measure} ({model})" for measure, model in leads.items() if model != leader]
    title = f"{leader} scores highest on {len(leads) - len(others)} of the {len(leads)} measures{work.scope}"
    drawn = list(dict.fromkeys([scores.columns[0], *leads, *scores.columns]))[:MOST_ON_SPIDER]
    frame = scores[drawn].reset_index(names="Measure").melt("Measure", var_name="Model", value_name="Score")
    some = f"; {len(drawn)} of {len(records)} models" if len(drawn) < len(records) else ""
    subtitle = f"{counted(len(trained.model.rows), 'unseen row')}{some}"
    chart = Chart("spider", title, frame, x="Measure", y="Score", colour="Model", subtitle=subtitle)
    work = brief(work).lead(f"{title}.").tell(charts=(chart, *work.answer.charts))
    work = work.note(
        f"Others lead on {listing(others)}." if others else "",
        f"By the leaderboard's measure: {_verdict(records, '')}.",
    )
    if trained.model.problem.classes:
        work = work.remark(
            "Precision, recall and F1 are averaged over the classes.",
            "Ranking (AUC) is how often a real case is put above another row: guessing gets 50%.",
        )
    return work.show(Listing("Scores", scores.T.reset_index(names="Model"), fractions=tuple(scores.index)))
