"""KAXAI's comparison of explainers, by the protocol of the LIME paper from which its figure comes.

A model is known to use only a few features for a row. Each explainer names ten, and is scored by how many of those
few it includes. `benchmarks.explanations` prints the result.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier

from engine.analyses.explanations.methods.lime import lime
from engine.analyses.explanations.methods.medley import medley
from engine.analyses.explanations.methods.probe import Probe
from engine.analyses.explanations.methods.shapley import shapley
from engine.analyses.explanations.probing import probe_of
from engine.analyses.models.using.subject import Subject

NAMED = 10
ROWS = 100
PLANTED = ("m3", "m7", "m11", "m15", "plan")
PARZEN_ROWS = 500
PARZEN_WIDTHS = (0.25, 0.5, 1, 2, 4)

Case = tuple[Probe, set[int]]
"""One row, and the features that truly matter for it."""


def planted(rows: int) -> pd.DataFrame:
    """An outcome with a slope, a curve, a pair that acts only together and a category, among 16 idle columns."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, 20))).add_prefix("m").assign(plan=random.choice(list("abc"), rows))
    odds = 2 * table.m3 - table.m7**2 + 1.5 * table.m11 * table.m15 + 2 * (table.plan == "b")
    return table.assign(outcome=np.where(odds + random.logistic(size=rows) > 0, "yes", "no"))


def greedy(probe: Probe) -> np.ndarray:
    """Neutralises the feature that most supports the predicted class, and so on until the class changes."""
    count, neutral = len(probe.players), probe.neutral[None]
    kept, scores = np.ones(count, bool), np.zeros(count)
    own = probe.predict(probe.x, np.zeros(1, int)).argmax()
    for turn in range(NAMED):
        chances = probe.mixed(np.zeros(1, int), kept & probe.all_but_each[1:], neutral)[:, own]
        best = np.where(kept, chances, np.inf).argmin()
        kept[best], scores[best] = False, NAMED - turn
        if chances[best] < 0.5:
            break
    return scores


def parzen(probe: Probe) -> np.ndarray:
    """The slope, at the row, of Parzen windows that imitate the model, at the width that imitates it best."""
    pool = probe.pool[:: 1 + len(probe.pool) // PARZEN_ROWS]
    labels, spread = probe.predict(pool, np.zeros(len(pool), int)).argmax(axis=1), pool.std(axis=0).clip(min=1e-9)
    apart = cdist(pool / spread, pool / spread, "sqeuclidean") + np.diag(np.full(len(pool), np.inf))
    width = max(PARZEN_WIDTHS, key=lambda each: ((softmax(-apart / 2 / each**2, 1) @ labels).round() == labels).sum())
    offsets = (pool - probe.x) / spread
    weights = softmax(-(offsets**2).sum(axis=1) / 2 / width**2)
    return (weights * (labels - weights @ labels)) @ offsets


METHODS = {
    "SHAP (the default)": lambda probe: shapley(probe, 0)[0, :, 1],
    "MEDLEY": lambda probe: medley(probe, 0)[0, :, 1],
    "LIME": lambda probe: lime(probe, 0).weights,
    "Greedy": greedy,
    "Parzen": parzen,
    "Random": lambda probe: np.zeros(len(probe.players)),
}


def _sparse(x: np.ndarray, y: np.ndarray) -> Any:
    """The least penalised logistic regression that uses at most ten features."""
    fits = (LogisticRegression(C=c, l1_ratio=1, solver="liblinear", random_state=0) for c in np.geomspace(1, 1e-3, 30))
    return next(model for model in fits if np.count_nonzero(model.fit(x, y).coef_) <= NAMED)


def _transparent(*, tree: bool) -> Iterator[Case]:
    """Unseen rows of two public tables, with a sparse model's features or those on the row's path through a tree."""
    cancer, digits = load_breast_cancer(), load_digits()
    for cells, outcome in ((cancer.data, cancer.target), (digits.data, digits.target >= 5)):
        x, unseen, y, _ = train_test_split(scale(cells), outcome, random_state=0)
        model = DecisionTreeClassifier(max_depth=5, random_state=0).fit(x, y) if tree else _sparse(x, y)
        features = np.arange(x.shape[1])
        probe = Probe(
            lambda copies, _, model=model: model.predict_proba(copies),  # type: ignore[misc]
            unseen,
            np.zeros(1, int),
            x,
            model.predict_proba(x)[:, 1],
            tuple((str(at),) for at in features),
            features,
            np.zeros(len(features), bool),
        )
        for row in unseen[:ROWS, None]:
            used = model.tree_.feature[model.decision_path(row).indices[:-1]] if tree else np.flatnonzero(model.coef_)
            yield replace(probe, x=row), set(used.tolist())


def _on_planted(everyone: Subject) -> Iterator[Case]:
    for place in range(ROWS):
        probe = probe_of(everyone.take(np.array([place])), 0)[1]
        yield probe, {at for at, columns in enumerate(probe.players) if columns[0] in PLANTED}


def recall_table(everyone: Subject) -> pd.DataFrame:
    """Mean recall by method and kind of model. `everyone` is the rows of the default model on a `planted` table."""
    random = np.random.default_rng(0)

    def recall(scores: np.ndarray, truth: set[int]) -> float:
        # Ties, as among features that a method gives nothing, are broken at random.
        named = np.lexsort((random.random(len(scores)), -np.abs(scores).round(12)))[:NAMED]
        return len(truth & set(named.tolist())) / len(truth)

    suites = {
        "Sparse logistic regression": list(_transparent(tree=False)),
        "Decision tree": list(_transparent(tree=True)),
        "Default model, planted truth": list(_on_planted(everyone)),
    }
    table = pd.DataFrame(
        {
            suite: {
                name: np.mean([recall(method(probe), truth) for probe, truth in cases])
                for name, method in METHODS.items()
            }
            for suite, cases in suites.items()
        }
    )
    return table.assign(Mean=table.mean(axis=1))
