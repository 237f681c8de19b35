"""KAXAI's zoo, and the operator's own models. Each predicts classes or amounts, whichever the outcome holds."""

from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from engine.analyses.models.prediction.named import NEIGHBOURS, Distance, Neighbours, Weights
from engine.analyses.models.prediction.training import Trained, train
from engine.analyses.models.prediction.verdict import performance
from engine.analyses.models.prediction.zoo.fitting import (
    MOST_ROWS,
    Depth,
    Positive,
    Trees,
    check_as,
    check_either,
    named,
    wants_classes,
)
from engine.analyses.models.prediction.zoo.tuning import Tuning
from engine.core.errors import unknown
from engine.daw.registry import operation
from engine.daw.work import Scene, Work

TESTED = ", and test it on rows it has not seen"


@operation(
    parent="prediction",
    description="predict {label} with a decision tree" + TESTED,
    explanation="Asks one yes-or-no question after another about the columns, and answers with what the rows that end "
    "up together have in common. A depth of 0 means no limit.",
    illustration="More than three complaints? On the cheapest plan? Then the customer is likely to leave.",
    example="label(churned) decisionTree",
    check=check_either,
)
def decision_tree(work: Work, depth: Depth | None = None, min_leaf: Annotated[int, Field(ge=1)] | None = None) -> Work:
    return named(work, "decisionTree", classify=wants_classes(work), depth=depth, min_leaf=min_leaf)


@operation(
    parent="prediction",
    description="predict {label} with a support vector machine" + TESTED,
    explanation="Draws the border that keeps the classes furthest apart, or the band that holds most amounts. The "
    "linear kernel keeps it straight, and rbf lets it bend.",
    illustration="Find the widest path between the tumours that were harmless and those that were not.",
    example="label(churned) supportVectorMachine",
    check=check_either,
)
def support_vector_machine(
    work: Work, c: Positive | None = None, kernel: Literal["rbf", "linear"] | None = None
) -> Work:
    return named(work, "supportVectorMachine", classify=wants_classes(work), c=c, kernel=kernel)


def _check_bayes(scene: Scene, **_: object) -> Scene:
    return check_as(scene, classify=True)


@operation(
    parent="prediction",
    description="predict {label} with naive Bayes" + TESTED,
    explanation="Asks how usual each of a row's values is in each class, and multiplies the answers as if the columns "
    "had nothing to do with each other. It predicts classes only.",
    illustration="Each symptom makes flu a little more or less likely; together they give the verdict.",
    example="label(churned) naiveBayes",
    check=_check_bayes,
)
def naive_bayes(work: Work, smoothing: Positive | None = None) -> Work:
    return named(work, "naiveBayes", classify=True, smoothing=smoothing)


@operation(
    parent="prediction",
    description="predict {label} from the most similar rows, and test that on rows not seen",
    explanation=NEIGHBOURS,
    illustration="Price a house by what the ten most similar houses fetched.",
    example="label(spend) nearestNeighbours",
    check=check_either,
)
def nearest_neighbours(
    work: Work, k: Neighbours | None = None, weights: Weights | None = None, p: Distance | None = None
) -> Work:
    return named(work, "nearestNeighbours", classify=wants_classes(work), k=k, weights=weights, p=p)


@operation(
    parent="prediction",
    description="predict {label} with gradient boosting" + TESTED,
    explanation="Adds small decision trees one after another, each correcting a part of the error that is left.",
    illustration="Start from the average price, then correct it for size, then for the street, and so on.",
    example="label(churned) gradientBoosting",
    check=check_either,
)
def gradient_boosting(
    work: Work,
    trees: Trees | None = None,
    rate: Annotated[float, Field(gt=0, le=1)] | None = None,
    leaves: Annotated[int, Field(ge=2, le=1_000)] | None = None,
) -> Work:
    return named(work, "gradientBoosting", classify=wants_classes(work), trees=trees, rate=rate, leaves=leaves)


@operation(
    parent="prediction",
    description="predict {label} with a neural network" + TESTED,
    explanation="A layer of units each mixes the columns in its own way, and their mixes are weighed into the answer. "
    "A larger alpha keeps the weights smaller.",
    illustration="Learn how temperature and pressure together decide a batch's yield, with no formula given.",
    example="label(churned) neuralNetwork",
    check=check_either,
)
def neural_network(
    work: Work, units: Annotated[int, Field(ge=1, le=512)] | None = None, alpha: Positive | None = None
) -> Work:
    return named(work, "neuralNetwork", classify=wants_classes(work), units=units, alpha=alpha)


@operation(
    parent="prediction",
    description="see how well always guessing does for {label}",
    explanation="Ignores every column and always gives the commonest class or the average amount. A model is worth "
    "having only if it beats this.",
    illustration="If nine customers in ten stay, saying that everyone stays is right 90% of the time.",
    example="label(churned) zeroR",
    check=check_either,
)
def zero_r(work: Work) -> Work:
    work = named(work, "zeroR", classify=wants_classes(work))
    trained = work.get(Trained)
    # Not "no signal": this model never looked for one.
    opening = f"ZeroR ignores every column, so it is the mark to beat for {work.label}{work.scope}."
    return work.tell(headline=f"{opening} {performance(trained.model, trained.quality)}")


def _check_custom(scene: Scene, name: str) -> Scene:
    from engine.analyses.models.zoo.catalogue import installed, predicts_classes

    if name not in installed():
        raise unknown("a custom model", name, installed())
    return check_as(scene, classify=predicts_classes(name))


@operation(
    parent="prediction",
    description="predict {label} with the model {name}" + TESTED,
    explanation="Uses a model that whoever runs dawbot has installed. It is prepared for and tested like any other.",
    illustration="Try the model that your data team wrote on this month's file.",
    example='label(churned) customModel("extraTrees")',
    check=_check_custom,
)
def custom_model(work: Work, name: str) -> Work:
    from engine.analyses.models.zoo.catalogue import learner_named, predicts_classes
    from engine.analyses.models.zoo.search import fit_named

    classify = predicts_classes(name)
    fit = partial(fit_named, learner_named(name, classify=classify), {}, Tuning.method, None)
    return train(work, fit, classify=classify, most_rows=MOST_ROWS)
