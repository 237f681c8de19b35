"""The prediction families, and the model that they stand for unless another is named."""

import time
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field

from engine.analyses.models import candidates
from engine.analyses.models.bag import Model
from engine.analyses.models.prediction import verdict
from engine.analyses.models.prediction.training import Trained, again, train
from engine.analyses.models.prediction.zoo.tuning import Tuning
from engine.analyses.models.problem import Problem
from engine.analyses.preparation.columns import check_inputs
from engine.analyses.preparation.outcome import check_outcome
from engine.analyses.preparation.recipe import TEXT_KINDS, Recipe, recipe_of
from engine.core.characteristics import has_classes
from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.settings import Settings
from engine.daw.registry import Goal, family, operation
from engine.daw.syntax import step
from engine.daw.work import Scene, Work

Seconds = Annotated[int, Field(ge=1)]

MOST_CLASSES = 100
MOST_ROWS = 600_000
# Boosting grows a tree for each class, so rows times classes is what takes the time.
MOST_ROWS_BY_CLASSES = 1_200_000
HARDER_SECONDS = 30
# The rest of a job's time is for reading the table and for the steps after the model.
SHARE_OF_JOB = 0.8
HOW = (
    "Several kinds of model each learn from four fifths of the rows and are tested on the rest, five times over, and "
    "those that do best are blended. The score comes only from rows that a model had not seen, and is set against "
    "always guessing."
)


@dataclass(frozen=True)
class Predicts:
    """In a scene: whether the latest model chooses among classes."""

    classes: bool


def _check_prediction(scene: Scene, **_: object) -> None:
    check_outcome(scene)
    if not set(scene.schema.names(*TEXT_KINDS)) - recipe_of(scene).excluded:
        check_inputs(scene)


def _check_classes(scene: Scene, **_: object) -> Scene:
    facts = scene.schema[scene.required_label()]
    if (facts.distinct or 0) > min(MOST_CLASSES, (scene.schema.rows - facts.missing) / 2):
        way = (
            "Ask for a regression"
            if facts.kind is Kind.NUMBER
            else "Filter to the commonest, or choose another outcome"
        )
        raise UserError(f"{facts.name} has {facts.distinct:,} different values, too many to learn as classes. {way}.")
    return scene.put(Predicts(classes=True))


def _check_amounts(scene: Scene, **_: object) -> Scene:
    if not scene.schema[scene.required_label()].numeric:
        raise UserError(f"A regression predicts numbers, and {scene.label} holds categories. Ask for a classification.")
    return scene.put(Predicts(classes=False))


def _most_seconds() -> int:
    return int(Settings().job_seconds * SHARE_OF_JOB)


def _check_budget(_: Scene, seconds: int | None, found: str | None) -> None:
    if found is not None:
        candidates.read(found)
    elif seconds and seconds > (most := _most_seconds()):
        raise UserError(f"I can spend at most {most:,} seconds on a model here, not {seconds:,}. Ask for that or less.")


def _automatic(work: Work, name: str, seconds: int | None, found: str | None, *, classify: bool) -> Work:
    deadline = time.monotonic() + (seconds or 0)

    def fit(problem: Problem, recipe: Recipe) -> Model:
        from engine.analyses.models.fitting import fit_default
        from engine.analyses.models.harder import fit_found, fit_until

        if seconds is None and found is None:
            return fit_default(problem, recipe)
        model = fit_until(deadline, problem, recipe) if found is None else fit_found(found, problem, recipe)
        return replace(model, settings={**({"seconds": seconds} if seconds else {}), **model.settings})

    classes = work.table.frame[work.label].nunique() if classify else 1
    work = train(work, fit, classify=classify, most_rows=min(MOST_ROWS, MOST_ROWS_BY_CLASSES // max(classes, 1)))
    trained = work.get(Trained)
    if trained.model.settings:
        return work.note(verdict.after_trying_harder(trained.model))
    longer = min(HARDER_SECONDS, _most_seconds())
    if not trained.quality.signal or not longer:
        return work
    return again(work.put(replace(trained, step=step(name, seconds=longer))), "Try harder").put(trained)


def _fitting_model(scene: Scene) -> str:
    # The default blend has no settings to search.
    if scene.find(Tuning):
        return "gradientBoosting"
    return "classification" if has_classes(scene.schema, scene.required_label()) else "regression"


family(
    "prediction",
    goal=Goal.PREDICT,
    confirm=True,
    yields=[Trained],
    choose=_fitting_model,
    check=_check_prediction,
    explanation=HOW,
)
family(
    "classification",
    parent="prediction",
    choose="autoClassification",
    check=_check_classes,
    illustration="From past customers who stayed or left, learn to tell which of today's are likely to leave.",
)
family(
    "regression",
    parent="prediction",
    choose="autoRegression",
    check=_check_amounts,
    illustration="From the size and place of houses already sold, estimate what the next one will fetch.",
)


@operation(
    parent="classification",
    description="build a model that predicts {label}, and test it on rows it has not seen"
    "[, spending {seconds} seconds on making it better]",
    example="label(churned) autoClassification",
    check=_check_budget,
)
def auto_classification(work: Work, *, seconds: Seconds | None = None, found: str | None = None) -> Work:
    return _automatic(work, "autoClassification", seconds, found, classify=True)


@operation(
    parent="regression",
    description="build a model that estimates {label}, and test it on rows it has not seen"
    "[, spending {seconds} seconds on making it better]",
    example="label(spend) autoRegression",
    check=_check_budget,
)
def auto_regression(work: Work, *, seconds: Seconds | None = None, found: str | None = None) -> Work:
    return _automatic(work, "autoRegression", seconds, found, classify=False)
