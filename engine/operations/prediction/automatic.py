"""The prediction families, and the model that they stand for unless another is named."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from engine.daw.registry import Goal, family, operation
from engine.daw.work import Scene, Work
from engine.errors import UserError
from engine.operations.prediction.training import Trained, train
from engine.operations.preparation.columns import check_inputs
from engine.operations.preparation.outcome import check_outcome
from engine.tables.characteristics import has_classes
from engine.tables.schema import Kind

Seconds = Annotated[int, Field(ge=1)]

MOST_CLASSES = 100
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


family(
    "prediction",
    goal=Goal.PREDICT,
    confirm=True,
    yields=[Trained],
    choose=lambda scene: "classification" if has_classes(scene.schema, scene.required_label()) else "regression",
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
)
def auto_classification(work: Work, *, seconds: Seconds | None = None, found: str | None = None) -> Work:
    from engine.models.fitting import fit_default

    return train(work, "autoClassification", fit_default, classify=True)


@operation(
    parent="regression",
    description="build a model that estimates {label}, and test it on rows it has not seen"
    "[, spending {seconds} seconds on making it better]",
    example="label(spend) autoRegression",
)
def auto_regression(work: Work, *, seconds: Seconds | None = None, found: str | None = None) -> Work:
    from engine.models.fitting import fit_default

    return train(work, "autoRegression", fit_default, classify=False)
