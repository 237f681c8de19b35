"""What the named models' steps share."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated

from pydantic import Field

from engine.analyses.models.prediction.training import train
from engine.analyses.models.prediction.zoo.tuning import Tuning, mention_search
from engine.core.characteristics import has_classes
from engine.core.wording import label, listing
from engine.daw.registry import symbol
from engine.daw.work import Scene, Work

MOST_ROWS = 30_000

Trees = Annotated[int, Field(ge=1, le=1_000)]
Depth = Annotated[int, Field(ge=0, le=1_000)]
Positive = Annotated[float, Field(gt=0, le=1e6)]

SETTINGS = {
    "alpha": "restraint (alpha)",
    "base": "kind of model boosted",
    "c": "freedom to fit (c)",
    "criterion": "splitting rule",
    "k": "neighbours (k)",
    "kernel": "kind of border",
    "min_leaf": "fewest rows in a leaf",
    "min_split": "fewest rows to split",
    "p": "kind of distance (p)",
    "rate": "learning rate",
    "units": "hidden units",
    "weights": "weighting",
}


def check_as(scene: Scene, *, classify: bool) -> Scene:
    check = symbol("classification" if classify else "regression").check
    assert check is not None
    return check(scene) or scene


def check_either(scene: Scene, **_: object) -> Scene:
    """For a model that takes classes or amounts, whichever the outcome holds."""
    return check_as(scene, classify=has_classes(scene.schema, scene.required_label()))


def wants_classes(work: Work) -> bool:
    assert work.label is not None
    return has_classes(work.table.schema, work.label)


def setting_value(name: str, value: object) -> str:
    return "no limit" if (name, value) == ("depth", 0) else label(value)


def in_words(settings: Mapping[str, object]) -> str:
    return listing(f"{SETTINGS.get(name, name)} {setting_value(name, value)}" for name, value in settings.items())


def named(work: Work, name: str, *, classify: bool, **given: object) -> Work:
    """The work with the named model trained. A setting that is None is searched for, and written back."""
    from engine.analyses.models.zoo.catalogue import learner_named
    from engine.analyses.models.zoo.search import fit_named

    asked = work.find(Tuning) or Tuning()
    fit = partial(fit_named, learner_named(name, classify=classify), given, asked.method, asked.trials)
    work = train(work, fit, classify=classify, most_rows=MOST_ROWS)
    return mention_search(work) if given else work
