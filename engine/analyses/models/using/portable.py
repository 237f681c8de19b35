"""The model as one scikit-learn estimator that takes a person's own columns, and needs nothing of dawbot's to load.

A pickle can only name code, so each column is read by a chain of pandas's own methods.
"""

import re
from collections.abc import Callable, Mapping
from copy import copy
from functools import partial
from operator import attrgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import VotingClassifier, VotingRegressor
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import Bunch

from engine.analyses.models.bag import Model
from engine.analyses.models.codebook import TOKENS, Feature
from engine.analyses.models.problem import Problem
from engine.analyses.models.using.reconciling import gap_word, matched
from engine.analyses.models.using.typed import typical_row
from engine.analyses.models.vocabulary import LONGEST_PHRASE
from engine.core.wording import label
from engine.files.values.missing import AMONG_FIGURES
from engine.files.values.word_columns import NO, YES

Chain = list[Callable[[Any], Any]]

GAP = "nan"
MARKERS = f"^(?:{'|'.join(map(re.escape, sorted(AMONG_FIGURES | {'inf', '-inf'})))})$"
# Beside these signs a comma marks thousands. Elsewhere it may be the decimal mark, so it is refused, not guessed at.
POINT_CURRENCIES = ("$", "£", "¥", "₹")
DROPPED_BY_PANDAS = ("None", "NA")


def _on_text(method: str, *arguments: object) -> Chain:
    return [attrgetter("str"), methodcaller(method, *arguments)]


def _replacing(pattern: str, by: str) -> Chain:
    # skops keeps only a call's positional arguments; the last is `regex`.
    return _on_text("replace", pattern, by, -1, None, 0, True)


def _places(feature: Feature, problem: Problem, case: Callable[[str], str]) -> Mapping[str, int]:
    """The code for each spelling under which pandas may deliver a level: 7, 7.0 and 007 are one, as are Y and True.

    A rare level gets none, since it may be a name or point to someone.
    """
    spellings = [label(level) for level in feature.levels] + sorted(YES | NO) + ["0", "1"]
    numbers = pd.to_numeric(pd.Series(spellings), errors="coerce").dropna().astype(float).tolist()
    spellings += [spell(each) for each in numbers for spell in (label, str)]
    common = set(problem.common_levels(feature))
    place = {level: at for at, level in enumerate(feature.levels) if level in common}
    places = {case(text): place[level] for text, level in matched(feature.levels, spellings).items() if level in place}
    word = gap_word(problem.table.frame[feature.column])
    return places | {GAP: place[word]} if word in DROPPED_BY_PANDAS and word in place else places


def _reading(feature: Feature, problem: Problem) -> Chain:
    """From a column's cells as stripped text to the feature's numbers."""
    if feature.part == "category":
        if len({label(level).casefold() for level in feature.levels}) < len(feature.levels):
            return [methodcaller("map", _places(feature, problem, str))]
        return [*_on_text("casefold"), methodcaller("map", _places(feature, problem, str.casefold))]
    chain, unit = _replacing(MARKERS, GAP), problem.table.units.get(feature.column, "")
    if feature.part == "number":
        signs = f"[{unit},]" if unit in POINT_CURRENCIES else "%" if unit == "%" else None
        return chain + _replacing(signs, "") if signs else chain
    chain += [partial(pd.to_datetime, format="ISO8601"), attrgetter("dt"), methodcaller("tz_localize", None)]
    if feature.part == "date":
        return [*chain, methodcaller("sub", np.datetime64("1970-01-01")), methodcaller("div", np.timedelta64(1, "D"))]
    return [*chain, attrgetter(f"dt.{feature.part}")]


def _phrases(problem: Problem, column: str) -> Pipeline:
    """From a column of text to a 0/1 column for each of its phrases, which come last among the features."""
    features = [problem.features[place] for place in problem.places({column})]
    part = features[0].part
    counter = CountVectorizer(
        vocabulary=[feature.wording for feature in features],
        token_pattern=TOKENS[part].pattern,
        lowercase=part == "phrase",
        ngram_range=(1, LONGEST_PHRASE if part == "phrase" else 1),
        binary=True,
    )
    as_text = [FunctionTransformer(each) for each in (methodcaller("astype", "string"), methodcaller("fillna", ""))]
    return make_pipeline(*as_text, counter, FunctionTransformer(methodcaller("toarray")))


def _columns(model: Model) -> ColumnTransformer:
    needed, parts = model.inputs, []
    as_text = [methodcaller("astype", "string"), methodcaller("fillna", GAP), *_on_text("strip")]
    for place, feature in enumerate(model.bag.features):
        if feature.wording:
            continue
        used = feature.column in needed
        reading = _reading(feature, model.problem) if used else [methodcaller("map", {})]
        chain = [*as_text, *reading, methodcaller("astype", "float64"), methodcaller("to_frame")]
        steps = make_pipeline(*(FunctionTransformer(each) for each in chain))
        parts.append((f"input{place}", steps, feature.column if used else needed[0]))
    parts += [(f"text{at}", _phrases(model.problem, name), name) for at, name in enumerate(model.problem.texts)]
    return ColumnTransformer(parts).fit(typical_row(model.problem)[needed])


def _lean(estimator: Any) -> Any:
    """The same predictor, holding each member once. A voter refers to it three times, and skops writes each out."""
    if isinstance(estimator, FrozenEstimator):
        return _lean(estimator.estimator)
    if isinstance(estimator, Pipeline):
        return Pipeline([(name, _lean(part)) for name, part in estimator.steps])
    if isinstance(estimator, FeatureUnion):
        return FeatureUnion([(name, _lean(part)) for name, part in estimator.transformer_list])
    if not isinstance(estimator, VotingClassifier | VotingRegressor):
        return estimator
    voter = copy(estimator)
    voter.estimators_ = [_lean(member) for member in estimator.estimators_]
    blank = DummyClassifier() if isinstance(voter, VotingClassifier) else DummyRegressor()
    voter.estimators, voter.named_estimators_ = [(name, blank) for name, _ in voter.estimators], Bunch()
    return voter


def _labelled(model: Model) -> Any:
    """The bag's estimator, answering with the classes themselves and at the model's cut-off."""
    bag = model.bag
    if not bag.classes:
        return _lean(bag.estimator)
    # Frozen estimators learn nothing from these calls.
    blank, classes = np.zeros((len(bag.classes), len(bag.features))), pd.Series(bag.classes).to_numpy()
    voter = VotingClassifier([("bag", FrozenEstimator(bag.estimator))], voting="soft").fit(blank, range(len(classes)))
    voter = _lean(voter)
    voter.classes_ = voter.le_.classes_ = classes
    if bag.cutoff is None:
        return voter
    at_cutoff = FixedThresholdClassifier(
        FrozenEstimator(voter), threshold=bag.cutoff, pos_label=bag.classes[1], response_method="predict_proba"
    )
    return at_cutoff.fit(blank, classes).set_params(estimator=DummyClassifier())


def portable(model: Model) -> Pipeline:
    return Pipeline([("columns", _columns(model)), ("model", _labelled(model))])
