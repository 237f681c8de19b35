"""What a model's site says, and the steps that send or publish it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.analyses.models.prediction import verdict
from engine.analyses.models.prediction.automatic import Predicts
from engine.analyses.models.prediction.training import Trained
from engine.analyses.models.problem import FEWEST_PEOPLE
from engine.analyses.models.site.page import Card, files_of, zipped
from engine.analyses.models.site.pages import push
from engine.analyses.models.using.explorer import explorer_of
from engine.analyses.models.using.marks import marks_of
from engine.analyses.models.using.subject import Subject, brief, subject_of
from engine.core.answer import Answer, Attachment
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.settings import Settings
from engine.core.wording import counted, listing, sentence
from engine.daw.checker import check
from engine.daw.executor import Finished, execute
from engine.daw.registry import operation
from engine.daw.syntax import Sentence, step
from engine.daw.work import Scene, Work

ON_THE_SITE = "It shows column names, common values and overall figures, but no row of your table."
BANDS = ("Lowest fifth", "2nd", "3rd", "4th", "Highest fifth")
LIMITS = (
    "The model finds what goes together in one table. It does not show that changing a value would change the outcome.",
    "It may do worse on rows unlike those it learned from, and for some groups than for others.",
)


def _bands(tested: Subject) -> Chart:
    """Predictions against outcomes, as averages, since a scatter plot would show single rows."""
    problem = tested.model.problem
    actual = tested.truth == tested.focus if problem.classes else tested.truth
    rows = pd.DataFrame({"Predicted": tested.outputs[:, tested.focus], "Actual": actual})
    fifths = pd.qcut(rows["Predicted"].rank(method="first"), len(BANDS), labels=BANDS).rename("Band")
    means = rows.groupby(fifths, observed=True).mean().reset_index().melt("Band", var_name="Kind", value_name="Mean")
    what = sentence(verdict.observed_name(problem, tested.focus))[:-1]
    unit = "" if problem.classes else problem.table.units.get(problem.label, "")
    return Chart(
        "bar",
        "What the model predicted, and what happened",
        means,
        x="Band",
        y="Mean",
        colour="Kind",
        subtitle=f"{counted(len(tested), 'row')} that the model had not seen",
        x_axis=Axis("Rows in order of their prediction"),
        y_axis=Axis(what, unit, fractions=bool(problem.classes)),
    )


def _reports(work: Work, classes: bool) -> Answer:
    """The usual charts of what the model relies on and confuses."""
    names = ["featureImportance", "featureImportancePlot", *["confusionMatrix"] * classes]
    scene = Scene(work.table.schema, work.label, made=frozenset({Trained})).put(Predicts(classes))
    done = execute(check(Sentence(tuple(map(step, names))), scene), replace(work, answer=Answer()))
    assert isinstance(done, Finished)
    return done.work.answer


def card_of(work: Work) -> Card:
    """About the whole model, whichever rows were being asked about."""
    work = replace(work, products={kind: each for kind, each in work.products.items() if kind is not Subject})
    tested = subject_of(work)
    model, problem, quality = tested.model, tested.model.problem, marks_of(tested).quality
    work = work.put(replace(work.get(Trained), model=model, quality=quality))
    reports, inputs = _reports(work, bool(problem.classes)), model.inputs
    facts = {
        "Predicts": problem.label + work.scope,
        "Learned from": counted(len(problem.y), "row"),
        "Uses": listing(inputs, most=40),
    }
    if left_out := work.get(Trained).hindsight.left_out:
        facts["Left out as not known beforehand"] = listing(left_out)
    enough = len(np.unique(problem.people[model.rows])) >= len(BANDS) * FEWEST_PEOPLE
    bands = [_bands(tested)] if len(problem.classes) <= 2 and enough else []
    order = np.argsort([-reports.importances.get(name, 0) for name in inputs], kind="stable")
    return Card(
        title=f"A model of {problem.label}",
        summary=verdict.performance(model, quality),
        warning="" if quality.signal else "This model does no better than luck would. Don't act on it.",
        facts=facts,
        limits=(*work.get(Trained).cautions, *verdict.details(model, quality), *LIMITS),
        charts=(*reports.charts, *bands),
        explorer=explorer_of(model, [inputs[place] for place in order]),
    )


@operation(
    parent="modelUse",
    description="make a small website about the model, as a zip file",
    explanation="Makes a page that says what the model does and how well, with charts and a place to try other values. "
    f"It works offline. {ON_THE_SITE}",
    illustration="Let colleagues see for themselves how the risk of leaving changes with the plan.",
    example="label(churned) prediction modelSite",
)
def model_site(work: Work) -> Work:
    file = Attachment(f"Site for the model of {work.label}", "zip", zipped(files_of(card_of(work))))
    work = brief(work).lead(f"Here is a site about the model of {work.label}{work.scope}.")
    return work.show(file).note("Unzip it and open index.html.", ON_THE_SITE)


def _check_pages(scene: Scene) -> None:
    if Settings().pages_repository is None:
        raise UserError(
            "Publishing is not set up here. Whoever runs me can set DAWBOT_PAGES_REPOSITORY to a git address that I "
            "may push to, and DAWBOT_PAGES_BRANCH unless it is gh-pages. I can send the site as a zip file instead."
        )


@operation(
    parent="modelUse",
    description="publish a site about the model on GitHub Pages, where anyone may be able to read its column names, "
    "common values and overall figures",
    explanation="Adds the model's site, in a folder of its own, to the GitHub Pages branch that was set up for me. "
    f"{ON_THE_SITE} It stays in the branch's history even if it is removed later.",
    illustration="Give a paper's readers a link to try the model.",
    example="label(churned) prediction publishSite",
    confirm=True,
    outward=True,
    check=_check_pages,
)
def publish_site(work: Work) -> Work:
    settings = Settings()
    assert settings.pages_repository
    repository = settings.pages_repository.get_secret_value()
    place = push(files_of(card_of(work)), str(work.label), repository, settings.pages_branch)
    work = brief(work).lead(f"I published the site about the model of {work.label}{work.scope} at {place}")
    return work.note("GitHub may take a few minutes to show it.", ON_THE_SITE).tell(value=place)
