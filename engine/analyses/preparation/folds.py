"""The step that sets how many parts a model is tested in."""

from typing import Annotated

from pydantic import Field

from engine.analyses.preparation.recipe import amend
from engine.daw.registry import operation
from engine.daw.syntax import step
from engine.daw.work import Work


@operation(
    parent="preparation",
    description="test the model in {k} parts, each after learning from the others",
    explanation="The rows are dealt into parts, five unless you say otherwise, and each part is predicted by a model "
    "that has not seen it. With more parts each model learns from more rows, and the answer takes longer.",
    illustration="With only 150 patients, test in ten parts, so that each model can learn from 135 of them.",
    example="label(churned) kFold(3) logisticRegression(c: 1)",
)
def k_fold(work: Work, k: Annotated[int, Field(ge=2, le=20)]) -> Work:
    return amend(work, step("kFold", k), folds=k)
