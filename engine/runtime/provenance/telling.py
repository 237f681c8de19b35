"""A run's steps in plain words."""

import re
from collections.abc import Sequence

from engine.core.errors import UserError
from engine.core.wording import listing
from engine.daw.checker import CheckedStep, check
from engine.daw.parser import parse
from engine.daw.registry import symbol
from engine.daw.work import Scene

AUTOMATIC = ("autoClassification", "autoRegression")
UNMENTIONED = {
    "label": "take {columns} as the outcome",
    "labelRemove": "keep the outcome out of the inputs",
    "labelAppend": "bring the outcome back, if there is one",
}
"""A plan passes over these steps, but here each has its place."""
KIND = re.compile(r".* with (.+), and test it")
"""How most models' steps name their kind."""
BLEND = "a blend of several kinds of model, such as boosted trees and a straight-line model, weighted by how each did"


def steps_in_words(steps: Sequence[str], scene: Scene) -> list[str]:
    """A clause for each. Steps that can no longer be checked, as after a service has gone, are left as they are."""
    try:
        return [_in_words(each) for each in check(parse(" ".join(steps)), scene).steps] if steps else []
    except UserError:
        return list(steps)


def _in_words(step: CheckedStep) -> str:
    unmentioned = UNMENTIONED.get(step.step.name, "").format(columns=listing(step.step.columns))
    return step.description or unmentioned or str(step.step)


def model_in_words(steps: Sequence[str], words: Sequence[str]) -> str | None:
    """The kind of the last model among the steps, if there is one."""
    for step, said in zip(steps[::-1], words[::-1], strict=True):
        name = parse(step).steps[0].name
        if symbol(name).is_a("prediction"):
            named = KIND.search(said)
            return BLEND if name in AUTOMATIC else named[1] if named else said
    return None
