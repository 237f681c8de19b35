"""How a named model's settings are searched for."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from engine.analyses.preparation.recipe import amend
from engine.daw.registry import operation
from engine.daw.syntax import step
from engine.daw.work import Work

NOT_TUNED = "That search applies to a model that you name and that has settings, so I did not use it here."
WORDS = {
    "halving": "successive halving",
    "grid": "grid search",
    "random": "random search",
    "bayesian": "Bayesian search",
}


@dataclass(frozen=True)
class Tuning:
    method: str = "halving"
    trials: int | None = None


@operation(
    parent="preparation",
    description="choose the model's settings by {method} search[, trying up to {trials}]",
    explanation="Grid search tries every combination of a few values, and random search a draw from all of them. "
    "Bayesian search learns from each try where to look next. Halving tries many on a few rows, and the best on more.",
    illustration="Find how deep a decision tree should grow, without having to guess.",
    example='label(churned) tuning("bayesian", trials: 8) decisionTree',
    check=lambda scene, method, trials: scene.put(Tuning(method, trials)),
)
def tuning(
    work: Work,
    method: Literal["grid", "random", "bayesian", "halving"],
    trials: Annotated[int, Field(ge=2, le=200)] | None = None,
) -> Work:
    # The model that does use the search takes this remark back.
    return (
        amend(work, step("tuning", method, **({"trials": trials} if trials else {})))
        .put(Tuning(method, trials))
        .remark(NOT_TUNED)
    )


def mention_search(work: Work) -> Work:
    """The work saying that the search which was asked for has been used."""
    asked = work.find(Tuning)
    if asked is None:
        return work
    used = f"Settings that you did not give were chosen by {WORDS[asked.method]}."
    return work.tell(remarks=tuple(used if remark == NOT_TUNED else remark for remark in work.answer.remarks))
