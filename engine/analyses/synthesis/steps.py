"""Draws one column, given the columns before it."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.tree import DecisionTreeRegressor

from engine.analyses.synthesis.coding import MOST_LEVELS, Coded

MOST_ROWS_GROWN = 5_000
# A split must remove this many rows' worth of unexplained variance: a weaker one records chance, and so the rows.
GAIN = 20.0
RELEVANCE = 3.5
FEWEST_BOOSTED = 10
STEEPEST = 1.5
FOLDS, MOST_FOLDED_ROWS = 3, 12_000
BOOSTING = {"objective": "binary", "learning_rate": 0.15, "num_leaves": 12, "max_bin": 63, "lambda_l2": 2.0}
BOOSTING |= {"num_threads": 1, "force_col_wise": True, "verbosity": -1}


def line(inputs: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Weights for each wanted column, from a ridge regression that learns a penalty for each input.

    Inputs that are linked only by chance fall away, so the line remembers little of the rows themselves.
    """
    rows, inputs, wanted = len(inputs), inputs - inputs.mean(axis=0), wanted - wanted.mean(axis=0)
    gram, found = inputs.T @ inputs, []
    for links, total in zip((inputs.T @ wanted).T, (wanted**2).sum(axis=0), strict=True):
        penalties = np.ones(len(links))
        for _ in range(10):
            kept = np.flatnonzero(penalties < 100 * rows)
            among = gram[np.ix_(kept, kept)]
            inverse = np.linalg.inv(among + np.diag(penalties[kept]))
            weights = inverse @ links[kept]
            used = np.clip(1 - penalties[kept] * np.diag(inverse), 1e-12, 1)
            noise = max(total - 2 * weights @ links[kept] + weights @ among @ weights, 1e-6) / max(rows - used.sum(), 1)
            penalties[kept] = np.maximum(RELEVANCE * used * noise / np.maximum(weights**2, 1e-24), 1e-3)
        found.append(np.bincount(kept, weights, len(links)))
    return np.column_stack(found)


class Donors:
    """A new row falls into a leaf of a decision tree, and takes its value from a real row there.

    A tree follows a smooth trend only in steps, so it also gets a straight line to split on and to slide numbers along.
    """

    def __init__(self, column: Coded, inputs: np.ndarray, splits: np.ndarray, leaf: int) -> None:
        self.column, self.splits, wanted = column, splits, column.parts[column.codes].astype(float)
        self.weights = line(inputs, wanted)
        unexplained = min(float((wanted - inputs @ self.weights).var(axis=0).mean()), 1.0)
        smooth = column.smooth[column.codes]
        self.scale = None
        if column.smooth.sum() > MOST_LEVELS:
            scales = np.column_stack([column.parts[:, 0], column.scales]).astype(float)
            values = scales[column.codes[smooth]]
            weights = line(inputs[smooth], values)
            left = (values - inputs[smooth] @ weights).var(axis=0) / values.var(axis=0)
            # Ranks are the safe scale; another must be clearly straighter.
            best = int(np.argmin(left * np.where(np.arange(len(left)), 1.3, 1)))
            self.scale, self.weights = scales[:, best], np.column_stack([self.weights, weights[:, best]])

        features = self._features(inputs)
        self.tree = _tree(features[:MOST_ROWS_GROWN], wanted[:MOST_ROWS_GROWN], leaf, unexplained)
        self.leaves = self.tree.apply(features)
        self.trend, self.slope = features[:, -1], 0.0
        if self.scale is not None:
            both = pd.DataFrame({"trend": self.trend, "value": self.scale[column.codes]}, dtype=float)[smooth]
            both -= both.groupby(self.leaves[smooth]).transform("mean")
            self.slope = float(np.clip(both.trend @ both.value / max(both.trend @ both.trend, 1e-9), 0, 1))

    def _features(self, inputs: np.ndarray) -> np.ndarray:
        return np.column_stack([inputs[:, self.splits], inputs @ self.weights]).astype(np.float32)

    def draw(self, inputs: np.ndarray, random: np.random.Generator) -> np.ndarray:
        features = self._features(inputs)
        donors = _donors(self.leaves, self.tree.apply(features), random)
        codes = self.column.codes[donors]
        if self.scale is not None:
            # The same values are dealt out again in the order of where they slid to, so their spread is kept.
            rows = np.flatnonzero(self.column.smooth[codes])
            slid = self.scale[codes] + self.slope * (features[:, -1] - self.trend[donors])
            codes[rows[np.argsort(slid[rows])]] = np.sort(codes[rows])
        return codes


def _tree(features: np.ndarray, wanted: np.ndarray, leaf: int, unexplained: float) -> DecisionTreeRegressor:
    """Grown again, further, wherever a tree shows that less is down to chance than was thought."""
    share = (GAIN + 2 * (wanted.shape[1] - 1)) / wanted.shape[1] / len(wanted)
    while True:
        tree = DecisionTreeRegressor(min_samples_leaf=leaf, min_impurity_decrease=share * max(unexplained, 1e-3))
        left = float(
            (wanted - tree.set_params(random_state=0).fit(features, wanted).predict(features).reshape(wanted.shape))
            .var(axis=0)
            .mean()
        )
        if left > 0.7 * unexplained or unexplained <= 1e-3:
            return tree
        unexplained = left * 0.7


def _donors(real: np.ndarray, new: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A real row from each new row's leaf. None gives twice before all in its leaf have given once."""
    givers, takers = (np.lexsort((random.random(len(leaves)), leaves)) for leaves in (real, new))
    leaves = new[takers]
    turn = np.arange(len(new)) - np.searchsorted(leaves, leaves)
    donors = np.empty(len(new), int)
    donors[takers] = givers[np.searchsorted(real[givers], leaves) + turn % np.bincount(real)[leaves]]
    return donors


class Odds:
    """A column of two values, drawn by its chances: a straight line's, corrected by boosted trees.

    Such columns are the usual outcomes, and one tree would lose much of what predicts them.
    """

    def __init__(self, column: Coded, inputs: np.ndarray, splits: np.ndarray, leaf: int) -> None:
        import lightgbm

        self.codes, self.splits = np.flatnonzero(column.counts), splits
        y = (column.codes == self.codes[1]).astype(float)
        chosen = np.flatnonzero(line(inputs, column.parts[column.codes].astype(float))[:, 0])
        self.weights, self.base = _logistic(inputs, chosen, y)
        start = inputs @ self.weights + self.base
        folds = np.argsort(np.argsort(y, kind="stable")) % FOLDS
        tests = [folds == fold for fold in range(int(np.clip(MOST_FOLDED_ROWS // len(y), 1, FOLDS)))]
        self.boosters: Any = lightgbm.cv(
            {**BOOSTING, "min_data_in_leaf": leaf},
            lightgbm.Dataset(self._features(inputs), y, init_score=start),
            num_boost_round=150,
            folds=[(np.flatnonzero(~test), np.flatnonzero(test)) for test in tests],
            callbacks=[lightgbm.early_stopping(6, verbose=False)],
            return_cvbooster=True,
        )["cvbooster"]
        # Guarding against chance also weakens what is real. New rows follow the scores as closely as real ones do.
        scores = self._scores(inputs)
        slope, self.shift = _logistic(scores[:, None], np.arange(1), y)
        self.slope = float(np.clip(slope[0], 1, STEEPEST))
        if self.slope != slope[0]:
            self.shift = brentq(lambda shift: expit(self.slope * scores + shift).mean() - y.mean(), -50, 50)

    def _features(self, inputs: np.ndarray) -> np.ndarray:
        return np.column_stack([inputs[:, self.splits], inputs @ self.weights])

    def _scores(self, inputs: np.ndarray) -> np.ndarray:
        features = self._features(inputs)
        corrections = self.boosters.predict(features, raw_score=True, num_threads=1)
        return features[:, -1] + self.base + np.mean(corrections, axis=0)

    def draw(self, inputs: np.ndarray, random: np.random.Generator) -> np.ndarray:
        chances = expit(self.slope * self._scores(inputs) + self.shift)
        # Evenly along the chances rather than by a coin for each row, so that no luck is added to the shares.
        order, hits = np.lexsort((random.random(len(chances)), chances)), np.empty(len(chances), int)
        hits[order] = np.diff(np.floor(chances[order].cumsum() + random.random()), prepend=0)
        return self.codes[hits.clip(0, 1)]


def _logistic(inputs: np.ndarray, chosen: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    from sklearn.linear_model import LogisticRegression

    weights = np.zeros(inputs.shape[1])
    if not len(chosen):
        return weights, float(np.log(y.mean() / (1 - y.mean())))
    model = LogisticRegression(C=0.3, solver="newton-cholesky", tol=1e-3).fit(inputs[:, chosen], y)
    weights[chosen] = model.coef_[0]
    return weights, float(model.intercept_[0])
