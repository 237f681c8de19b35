"""Puts fitted parts together as estimators made of scikit-learn's classes alone, so that they load without dawbot."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.ensemble import VotingClassifier, VotingRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, LabelEncoder, MinMaxScaler
from sklearn.utils import Bunch

from engine.analyses.models.pooling import FLOOR
from engine.analyses.models.problem import Problem


def softmax_of(weights: np.ndarray, offsets: np.ndarray) -> LogisticRegression:
    """A classifier whose log-chances are linear in its inputs, with a row of weights and an offset for each class."""
    model = LogisticRegression()
    model.classes_, model.n_features_in_ = np.arange(len(offsets)), weights.shape[1]
    if len(offsets) == 2:
        weights, offsets = np.diff(weights, axis=0), np.diff(offsets)
    model.coef_, model.intercept_ = weights, offsets
    return model


def average(problem: Problem, members: Mapping[str, Any], weights: Sequence[float] | None = None) -> Any:
    named = list(members.items())
    if problem.classes:
        voter = VotingClassifier(named, voting="soft", weights=weights)
        voter.le_ = LabelEncoder()
        voter.classes_ = voter.le_.classes_ = np.arange(len(problem.classes))
    else:
        voter = VotingRegressor(named, weights=weights)
    # As `fit` would leave it for frozen members, without the inspection of their every part, which is slow.
    voter.estimators_, voter.named_estimators_ = list(members.values()), Bunch(**members)
    return voter


def by_view(members: Mapping[str, Pipeline]) -> list[tuple[Any, dict[str, Any]]]:
    """Each transformer with the models that follow it, so that rows are prepared once for them all."""
    views: dict[Any, dict[str, Any]] = {}
    for name, member in members.items():
        views.setdefault(member[0], {})[name] = member[-1]
    return list(views.items())


def weighted_mean(problem: Problem, members: Mapping[str, Pipeline], weights: Mapping[str, float]) -> Any:
    parts, shares = {}, []
    for at, (transformer, models) in enumerate(by_view(members)):
        within = [weights[name] for name in models]
        parts[f"view{at}"] = make_pipeline(transformer, average(problem, models, within))
        shares.append(sum(within))
    return average(problem, parts, shares)


def pool(problem: Problem, members: Mapping[str, Pipeline], weights: Mapping[str, float], prior: np.ndarray) -> Any:
    """The estimator that computes `pooling.pooled`."""
    views = by_view(members)
    # As a transformer, a voter gives its members' chances side by side.
    chances = FeatureUnion(
        [(f"view{at}", make_pipeline(prepare, average(problem, models))) for at, (prepare, models) in enumerate(views)]
    )
    powers = np.array([weights[name] for _, models in views for name in models])
    floor = MinMaxScaler((FLOOR, 1), clip=True).fit(np.outer([FLOOR, 1], np.ones(len(powers) * len(prior))))
    mixing = softmax_of(np.kron(powers, np.eye(len(prior))), (1 - powers.sum()) * np.log(prior))
    return make_pipeline(chances, floor, FunctionTransformer(np.log), mixing)
