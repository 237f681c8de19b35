"""The steps that turn columns into comparable numbers."""

from engine.analyses.preparation.recipe import amend
from engine.daw.registry import family, operation
from engine.daw.work import Work

family(
    "scaling",
    parent="preparation",
    choose="standardization",
    illustration="Unscaled, incomes in the tens of thousands would drown out ages in the tens.",
)


@operation(
    parent="preparation",
    aliases=["oneHotEncode"],
    description="turn categories into numbers",
    explanation="Each common category becomes a column of 0s and 1s. Results still name your own columns.",
    illustration='A plan column becomes "is Basic", "is Plus" and "is Premium".',
    example="label(churned) oneHotEncoder classification",
)
def one_hot_encoder(work: Work) -> Work:
    return amend(work, one_hot=True)


@operation(
    parent="scaling",
    description="put the numbers on a common scale",
    explanation="Each number becomes its distance from its column's mean, in standard deviations.",
    example="standardization kmeans",
)
def standardization(work: Work) -> Work:
    return amend(work, scaling="standard")


@operation(
    parent="scaling",
    description="rescale the numbers to run from 0 to 1",
    explanation="A column's smallest value becomes 0, its largest 1, and the rest fall in proportion between them.",
    example="normalization kmeans",
)
def normalization(work: Work) -> Work:
    return amend(work, scaling="range")
