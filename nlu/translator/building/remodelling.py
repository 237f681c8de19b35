"""Carries the last sentence's choices over to a request for another model, such as "try harder"."""

from collections.abc import Sequence
from dataclasses import replace

from engine.daw.models import model_steps
from engine.daw.syntax import Sentence, Step
from nlu.translator.building.steps import has, is_a

UNNAMED = ("prediction", "classification", "regression")
OF_ONE_MODEL = ("spiderPlot", "parameterPlot", "publishSite")
"""Steps that are not repeated for another model."""


def remodelled(steps: list[Step], last: Sentence | None) -> list[Step]:
    """The steps, with whatever the last sentence said of the same outcome and they leave unsaid."""
    model = next(each for each in steps if is_a(each, "prediction"))
    unnamed = model == Step("prediction")
    adjusts = not unnamed or has(steps, "kFold", "tuning", "trust", "splitByTime")
    if not adjusts or last is None or steps[0] not in last.steps or not (before := model_steps(last).steps):
        return steps
    *prepared, old = before
    if unnamed or (model.name == "prediction" and old.name in UNNAMED):
        steps = [(old if unnamed else replace(model, name=old.name)) if each is model else each for each in steps]
    said = {each.name for each in steps} | ({"tuning"} if model.name == "prediction" and not unnamed else set())
    kept = [_without_trusted(each, steps) for each in prepared if each.name not in said]
    after = [each for each in last.steps[len(before) :] if not is_a(each, *OF_ONE_MODEL, "export", *said)]
    return [*steps, *(each for each in kept if each.arguments or each.name != "ignore"), *after]


def _without_trusted(earlier: Step, steps: Sequence[Step]) -> Step:
    trusted = {column for each in steps if each.name == "trust" for column in each.arguments}
    if earlier.name != "ignore":
        return earlier
    return replace(earlier, arguments=tuple(each for each in earlier.arguments if each not in trusted))


def tunable(steps: list[Step]) -> list[Step]:
    """A search is over one model's settings, so where none is named it gets the one that is most often best."""
    if not has(steps, "tuning"):
        return steps
    return [Step("gradientBoosting") if each.name in UNNAMED else each for each in steps]
