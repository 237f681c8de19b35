"""Finds a model by its name: one of ours, or one that the operator has installed."""

from contextlib import suppress
from importlib.metadata import entry_points
from typing import Any

from sklearn.base import is_classifier, is_regressor

from engine.analyses.models.zoo import dsbot, kaxai
from engine.analyses.models.zoo.learner import Learner
from engine.core.errors import UserError, unknown

GROUP = "dawbot.models"


def built_in(*, classify: bool) -> dict[str, Learner]:
    learners = dsbot.CLASSIFIERS + kaxai.CLASSIFIERS if classify else dsbot.REGRESSORS + kaxai.REGRESSORS
    return {learner.name: learner for learner in learners}


def installed() -> list[str]:
    """The operator's models. One cannot take the name of one of ours."""
    return sorted(entry_points(group=GROUP).names - {*built_in(classify=True), *built_in(classify=False)})


def learner_named(name: str, *, classify: bool) -> Learner:
    ours = built_in(classify=classify)
    if classify and name == "nearestNeighbours":
        return ours["kNeighborsClassifier"]
    if name in ours:
        return ours[name]
    if name in installed() and predicts_classes(name) == classify:
        return Learner(name, name, lambda rows: _own_estimator(name))
    if name in installed() or name in built_in(classify=not classify):
        can, cannot = ("amounts", "classes") if classify else ("classes", "amounts")
        raise UserError(f"{name} predicts {can}, and this outcome holds {cannot}. Choose another model.")
    raise unknown("a model", name, [*ours, *installed()])


def every_name(*, classify: bool) -> list[str]:
    """The models that suit this kind of outcome, and that load."""
    names = list(built_in(classify=classify))
    for name in installed():
        with suppress(UserError):
            names += [name] if predicts_classes(name) == classify else []
    return names


def predicts_classes(name: str) -> bool:
    """Whether the operator's estimator of this name is a classifier."""
    return is_classifier(_own_estimator(name))


def _own_estimator(name: str) -> Any:
    try:
        estimator = entry_points(group=GROUP)[name].load()()
        if not (is_classifier(estimator) or is_regressor(estimator)):
            raise TypeError("it is neither a scikit-learn classifier nor a regressor")
    except Exception as error:
        raise UserError(f"The model {name} can't be loaded ({error}). Ask whoever runs dawbot to mend it.") from error
    lacks_chances = is_classifier(estimator) and not hasattr(estimator, "predict_proba")
    return kaxai.with_chances(estimator) if lacks_chances else estimator
