"""What more rows, or other settings, would do: reports that fit the model again."""

import numpy as np
import pandas as pd

from engine.analyses.models.prediction.reports.judged import finding, planning, unseen, where
from engine.analyses.models.prediction.reports.merit import merit_axis, merit_change, merit_remark
from engine.analyses.models.prediction.training import Trained
from engine.analyses.models.prediction.zoo.fitting import SETTINGS, setting_value
from engine.analyses.models.quality import Z_95, Z_SIGNAL
from engine.analyses.models.using.marks import groups_of
from engine.analyses.models.using.subject import UNTESTED, Subject, subject_of
from engine.analyses.preparation.recipe import recipe_of
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.wording import counted, listing
from engine.daw.registry import operation
from engine.daw.work import Scene, Work

GAIN_THAT_MATTERS = 0.01


def _tested(work: Work, first: int | None = None) -> Subject:
    """The rows asked about that the model was tested on, or that are among the first so many of those."""
    subject = subject_of(work)
    usable = (subject.tests != UNTESTED) & (subject.tests < (first or len(subject.model.rows)))
    if not usable.any():
        raise UserError(f"That needs rows of the model's own tests, and {subject.words} won't do. Include more rows.")
    return subject.take(usable)


def _check_curve(scene: Scene) -> Scene:
    return planning(scene, "line")


@operation(
    parent="performance",
    description="see how the model improves as it learns from more rows",
    explanation="The model learns again from an eighth, a quarter, a half and all of its rows, and each is tested on "
    "the same unseen rows. A curve that still climbs at the end means that more data should help.",
    illustration="Before paying for 5,000 more survey answers, see whether the last 500 made the model any better.",
    example="label(churned) logisticRegression learningCurve",
    confirm=True,
    check=_check_curve,
)
def learning_curve(work: Work) -> Work:
    from engine.analyses.models.zoo.curves import learning_stages
    from engine.analyses.models.zoo.learner import clearly_above, readable

    subject = _tested(work)
    problem, stages = subject.model.problem, learning_stages(subject.model, recipe_of(work))
    if len(stages) < 2:
        raise UserError("The model has too few rows to learn from only some of them. Try with more rows.")
    half, whole = (stage.unseen[subject.tests] for stage in stages[-2:])
    gains = (
        clearly_above(half, whole, groups_of(subject), Z_95) and half.mean() > (1 + GAIN_THAT_MATTERS) * whole.mean()
    )
    points = [(each.rows, readable(problem, each.unseen[subject.tests].mean()), "Unseen rows") for each in stages]
    # The rows learned from are not those asked about.
    points += [] if subject.scope else [(each.rows, readable(problem, each.seen), "Its own rows") for each in stages]
    title = "More rows should still improve the model" if gains else "The last doubling of rows brought no clear gain"
    chart = Chart(
        "line",
        title + where(work, subject),
        pd.DataFrame(points, columns=["Rows learned from", "Quality", "Judged on"]),
        x="Rows learned from",
        y="Quality",
        colour="Judged on",
        subtitle=f"{unseen(subject)}; {'higher' if problem.classes else 'lower'} is better",
        y_axis=merit_axis(problem),
    )
    change = merit_change(problem, readable(problem, half.mean()), readable(problem, whole.mean()))
    memorises = not subject.scope and stages[-1].seen < whole.mean() / 2
    return finding(
        work,
        chart,
        f"From {stages[-2].rows:,} rows to {stages[-1].rows:,}, {change}.",
        "It does far better on its own rows than on unseen ones, so only the unseen score counts." if memorises else "",
    ).remark(merit_remark(problem))


def _check_settings(scene: Scene) -> Scene:
    return planning(scene, "bar")


@operation(
    parent="performance",
    description="chart what each of the model's settings does",
    explanation="Moves one setting at a time through its range, keeps the others as chosen, and tests each on the same "
    "unseen rows.",
    illustration="See whether a tree's depth matters, or any depth does as well.",
    example="label(churned) decisionTree parameterPlot",
    confirm=True,
    check=_check_settings,
)
def parameter_plot(work: Work) -> Work:
    from engine.analyses.models.zoo.curves import setting_trials
    from engine.analyses.models.zoo.learner import clearly_above, readable

    model = work.get(Trained).model
    problem, chosen = model.problem, model.study.get("settings")
    if not chosen:
        raise UserError("This model has no settings to chart. Name one that has, such as a decision tree.")
    trials = pd.DataFrame(setting_trials(model, recipe_of(work)), columns=["name", "value", "lost"], dtype=object)
    subject = _tested(work, len(trials.lost[0]))
    trials["lost"] = [lost[subject.tests] for lost in trials.lost]
    trials["loss"] = [float(np.mean(lost)) for lost in trials.lost]
    trials["Quality"] = [readable(problem, loss) for loss in trials.loss]
    trials["shown"] = [setting_value(*pair) for pair in zip(trials.name, trials.value, strict=True)]
    trials["setting"] = [SETTINGS.get(name, name) for name in trials.name]
    reach = trials.groupby("setting", sort=False).loss.agg(np.ptp).sort_values(ascending=False, kind="stable")
    matter = {}
    for setting in reach.index:
        tried = trials[trials.setting == setting].sort_values("loss", kind="stable")
        best, worst = tried.iloc[0], tried.iloc[-1]
        if clearly_above(worst.lost, best.lost, groups_of(subject), Z_SIGNAL):
            change = merit_change(problem, worst.Quality, best.Quality)
            matter[setting] = f"With {setting} at {best.shown} instead of {worst.shown}, {change}."
    trials["Setting"] = [
        f"{each.setting}: {each.shown}{' ✓' if each.value == chosen[each.name] else ''}" for each in trials.itertuples()
    ]
    title = (
        f"The setting that matters most is {next(iter(matter))}" if matter else "No setting makes a clear difference"
    )
    chart = Chart(
        "bar",
        title + where(work, subject),
        trials[["Setting", "Quality", "setting"]].rename(columns={"setting": "Varied"}),
        x="Setting",
        colour="Varied",
        y="Quality",
        subtitle=f"{counted(len(subject), 'unseen row')}; {'longer' if problem.classes else 'shorter'} is better, "
        "and ✓ marks the value in use",
        x_axis=Axis(""),
        y_axis=merit_axis(problem),
    )
    idle = [setting for setting in reach.index if setting not in matter]
    return finding(
        work, chart, *matter.values(), f"No clear difference on these rows: {listing(idle)}." if idle and matter else ""
    ).remark(merit_remark(problem), "The values in use were chosen on other rows, so they need not come first here.")
