"""The fitted model: one blend of members for each fold, averaged, and never refitted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from engine.analyses.models.codebook import Feature, encode
from engine.analyses.models.problem import Problem
from engine.core.schema import Value
from engine.core.wording import label


def outputs(estimator: Any, x: np.ndarray) -> np.ndarray:
    """A column for each class's probability, or one column of amounts."""
    return estimator.predict_proba(x) if hasattr(estimator, "predict_proba") else estimator.predict(x)[:, None]


def decide(probabilities: np.ndarray, cutoff: float | None) -> np.ndarray:
    """Each row's class, by its place: the likeliest, or the second of two where its chance reaches the cut-off."""
    return probabilities.argmax(axis=1) if cutoff is None else (probabilities[:, 1] >= cutoff).astype(int)


@dataclass(frozen=True, eq=False)
class Bag:
    """All that predicting takes: plain values, and one estimator made of scikit-learn and LightGBM classes alone."""

    features: tuple[Feature, ...]
    classes: tuple[Value, ...]
    estimator: Any
    cutoff: float | None

    def predict(self, frame: pd.DataFrame) -> pd.DataFrame:
        """`prediction`, and `probability_<class>` for each class, for rows whose columns are typed as in training."""
        found = outputs(self.estimator, encode(self.features, frame))
        if not self.classes:
            return pd.DataFrame({"prediction": found[:, 0]}, frame.index)
        scored = pd.DataFrame(found, frame.index, [f"probability_{label(each)}" for each in self.classes])
        scored.insert(0, "prediction", [self.classes[place] for place in decide(found, self.cutoff)])
        return scored


@dataclass(frozen=True, eq=False)
class TestedFold:
    predictor: Any
    test: np.ndarray
    """The places of the rows that it was tested on."""
    columns: Sequence[str]
    weights: Mapping[str, float]


@dataclass(frozen=True)
class Reliance:
    """A few columns that carry a model's score."""

    columns: tuple[str, ...]
    without: float
    """The AUC or R² of a quick model that lacks them."""


@dataclass(frozen=True, eq=False)
class Model:
    """A bag, with what its folds predicted for rows that they had not seen."""

    problem: Problem
    bag: Bag
    folds: tuple[TestedFold, ...]
    predicted: np.ndarray
    """The `outputs` for each of `rows`."""
    decided: np.ndarray
    """For each of `rows`, the place of the class chosen, or the amount."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Those of a named model, given or found."""
    study: Mapping[str, Any] = field(default_factory=dict)
    """For later steps, as plain data: which named model it is, and its leaderboard or its updates."""
    cut_to: int | None = None
    """How many of a fold's training rows were learned from, if not all."""
    reliance: Reliance | None = None

    @property
    def rows(self) -> np.ndarray:
        """The places of the tested rows, fold after fold."""
        return np.concatenate([fold.test for fold in self.folds])

    @property
    def inputs(self) -> list[str]:
        """The columns that any fold reads, which after a selection are fewer than it was offered."""
        used = {name for fold in self.folds for name in fold.columns}
        return [name for name in self.problem.columns if name in used]
