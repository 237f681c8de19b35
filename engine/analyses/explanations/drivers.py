"""What an outcome goes with: the columns that the tested model relies on, and which way each pushes it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import pandas as pd

from engine.analyses.explanations import directions, phrases, telling
from engine.analyses.explanations.contrasts import plain_contrasts
from engine.analyses.explanations.importance import by_refitting, by_shap
from engine.analyses.explanations.probing import is_tested_group
from engine.analyses.models.effects import Effect, Shape
from engine.analyses.models.importance import Driver, drivers_of
from engine.analyses.models.prediction import verdict
from engine.analyses.models.prediction.reports.judged import planning
from engine.analyses.models.prediction.training import Trained, again, offer_other_inputs
from engine.analyses.models.using.subject import Subject, subject_of
from engine.analyses.preparation.columns import names
from engine.core.chart import Axis, Chart
from engine.core.wording import counted, listing, percent
from engine.daw.arguments import Column
from engine.daw.registry import Goal, operation
from engine.daw.syntax import step
from engine.daw.work import Work
from engine.query.wording.phrases import shortened

MOST_IN_HEADLINE = 3
MOST_BARS = 8
HEADLINE_SHARE_OF_TOP = 0.1
BY_SHAP_INSTEAD = "These rows are too few or too new to measure the model's errors on, so I used SHAP values."

Method = Literal["permutation", "shap", "dropColumn", "medley"]
SHARE_OF = {
    "permutation": "what the model relies on",
    "shap": "what moves the predictions (SHAP)",
    "dropColumn": "what is lost by refitting without a column",
    "medley": "the MEDLEY scores",
}


@dataclass(frozen=True)
class Drivers:
    named: tuple[Driver, ...]
    """Those worth drawing, most important first; each with its observed effect. None if there is no signal."""
    finding: str
    method: Method


def _name(driver: Driver) -> str:
    return telling.together(driver.columns)


@operation(
    description="find which columns matter most for {label}, and which way each pushes it",
    explanation="Shuffles one column at a time in rows that the model has not seen, and measures how much worse its "
    "predictions get. That shows what goes with the outcome, which need not be what causes it. The other methods share "
    "out each prediction (shap), fit the model again without each column (dropColumn), or refit and shuffle (medley).",
    illustration="If mixing up everyone's contract type ruins the predictions of who leaves, contract type matters.",
    example="label(churned) prediction featureImportance",
    goal=Goal.DRIVERS,
    needs=[Trained],
    yields=[Drivers],
)
def feature_importance(work: Work, method: Method = "permutation", columns: tuple[Column, ...] = ()) -> Work:
    trained, subject = work.get(Trained), subject_of(work)
    problem, this = trained.model.problem, step("featureImportance")
    telling.require_inputs(problem, columns)
    work = offer_other_inputs(work.tell(suggestions=()), this)
    if method != "shap" and not is_tested_group(subject):
        work, method = work.remark(BY_SHAP_INSTEAD), "shap"
    work, drivers = _measured(work, subject, method, columns) if trained.quality.signal else (work, [])
    clear = [driver for driver in drivers if driver.clear]
    named = clear or [driver for driver in drivers[:MOST_IN_HEADLINE] if driver.share]
    work = work.note(plain_contrasts(problem) if not subject.scope else "")
    if not named:
        nothing = f"I can't name anything that drives {verdict.outcome_name(problem)}{subject.scope}."
        return (work.lead(nothing) if trained.quality.signal else work.note(f"So {nothing}")).put(
            Drivers((), "", method)
        )
    top = [driver for driver in named[:MOST_IN_HEADLINE] if driver.share >= HEADLINE_SHARE_OF_TOP * named[0].share]
    verb = ("matters" if len(top) == 1 else "matter") if clear else "may matter"
    finding = f"{listing(map(_name, top))} {verb} most for {verdict.outcome_name(problem)}{work.scope}{subject.scope}"
    asked = [each for each in drivers if set(each.columns) & set(columns)]
    drawn = [each for at, each in enumerate(named) if at < MOST_BARS or each in asked]
    seen = {each: directions.seen_in(subject, each.effect) for each in drawn}
    described = [each for each in asked if each in named] if columns else named[:MOST_IN_HEADLINE]
    notes = []
    for each in described:
        column, output = each.columns[0], each.effect.output
        if column in problem.texts:
            rates = phrases.rates_by_phrase(problem, directions.rows_to_count(subject), column, output)
            notes.append(phrases.in_words(problem, rates, column, output))
            work = work.show(phrases.as_listing(problem, rates, column, output)) if len(rates) > 1 else work
        else:
            notes.append(directions.explanation(problem, seen[each], each.effect))
    if not clear:
        notes.append("No single column stands out beyond luck, so take this order as a hint only.")
    opening = [_standing(column, drivers, method) for column in columns]
    earlier, on_the_model = work.answer.headline, verdict.details(trained.model, trained.quality)
    rest = [note for note in work.answer.notes if note not in (*trained.cautions, *on_the_model)]
    shares = {column: driver.share for driver in drivers for column in driver.columns}
    work = work.tell(
        headline=" ".join([*opening, f"{finding}.", verdict.performance(trained.model, trained.quality)]),
        notes=(*trained.cautions, *notes, *rest),
        importances=shares,
    )
    if earlier != verdict.headline(trained.model, trained.quality, work.scope):
        work = work.note(earlier)
    counted_in = subject.words if directions.speaks_for_itself(subject) else "all the rows that the model was built on"
    work = work.remark(
        f"These are associations, not causes. The figures are those observed in {counted_in}.",
        telling.collinear_note([each.columns for each in drawn]),
        telling.unmeasured_note(problem, shares),
        *on_the_model,
    )
    if len(drivers) > 1 and not subject.scope:
        without = step("ignore", *names(named[0].columns))
        work = again(
            work, f"What drives {verdict.outcome_name(problem)} without {named[0].columns[0]}?", this, before=(without,)
        )
    closer = step("confusionMatrix" if problem.classes else "regressionPerformance")
    # A column that was asked about and does not matter gets its bar, and no direction.
    idle = [replace(each, effect=Effect(each.effect.feature, Shape.NONE)) for each in asked if each not in named]
    bars = [replace(each, effect=seen[each]) for each in drawn] + idle
    work = telling.with_short_names(again(work, "Where does the model go wrong?", closer))
    return work.put(Drivers(tuple(bars), shortened(finding, work.table.names()), method))


def _measured(work: Work, subject: Subject, method: Method, asked: Sequence[str]) -> tuple[Work, list[Driver]]:
    if not is_tested_group(subject):
        return work, by_shap(subject, work.seed, asked)
    shuffled = drivers_of(subject.model, subject.tests, work.seed, asked)
    if method == "permutation":
        return work, shuffled
    if method == "shap":
        # A model's predictions move with noise too: only its errors can tell which columns are more than luck.
        real = {each.columns for each in shuffled if each.clear}
        return work, [replace(each, clear=each.columns in real) for each in by_shap(subject, work.seed, asked)]
    return by_refitting(work, subject, shuffled, asked, medley=method == "medley")


def _standing(column: str, drivers: Sequence[Driver], method: Method) -> str:
    """Where a column that was asked about comes among the rest."""
    for rank, driver in enumerate(drivers, 1):
        if column in driver.columns and driver.clear:
            name = telling.together([column, *(other for other in driver.columns if other != column)])
            return f"{name} ranks number {rank}, with {percent(round(driver.share, 2))} of {SHARE_OF[method]}."
    if not any(column in driver.columns for driver in drivers):
        return f"{column} was not measured, as the model left it out."
    return f"{column} does not clearly matter to the model."


@operation(
    description="chart them",
    explanation="A bar for each column that matters, longest first and coloured by the way it pushes the outcome.",
    illustration="One look shows that contract type matters twice as much as age.",
    example="label(churned) prediction featureImportance featureImportancePlot",
    goal=Goal.DRIVERS,
    needs=[Drivers],
    check=lambda scene, pie: planning(scene, "pie" if pie else "bar"),
)
def feature_importance_plot(work: Work, pie: bool = False) -> Work:
    drivers, model = work.get(Drivers), work.get(Trained).model
    shown = drivers.named
    if not shown:
        return work
    colours = [directions.colour(driver.effect) for driver in shown]
    data = pd.DataFrame(
        {
            "Column": [_name(driver) for driver in shown],
            "Importance": [driver.share for driver in shown],
            "Direction": [meaning for meaning, _ in colours],
            "Words": [directions.direction(model.problem, driver.effect) for driver in shown],
        }
    )
    if pie and (rest := 1 - data["Importance"].sum()) > 0.001:
        data = pd.concat(
            [data, pd.DataFrame({"Column": ["All other columns"], "Importance": [rest]})], ignore_index=True
        )
    return work.show(
        Chart(
            "pie" if pie else "bar",
            drivers.finding,
            data,
            x="Column",
            y="Importance",
            colour=None if pie else "Direction",
            text=None if pie else "Words",
            subtitle=f"Associations, not causes; from a model tested on {counted(len(model.rows), 'unseen row')}",
            x_axis=Axis(""),
            y_axis=Axis(f"Share of {SHARE_OF[drivers.method]}", fractions=True),
            colours=() if pie else tuple(dict(colours).values()),
        )
    )
