"""Trains a network of one hidden layer as scikit-learn's L-BFGS solver does, with less copying.

The result is one of scikit-learn's own networks, so that it loads without dawbot. Single precision would be quicker,
but training magnifies its rounding into the third digit, and so another processor would give other answers.
"""

import numpy as np
from scipy.optimize import minimize
from sklearn.neural_network import MLPClassifier, MLPRegressor


class _Objective:
    """The penalised loss and its slope. Rows run along the last axis, where sums are quick, and offsets are weights."""

    def __init__(self, x: np.ndarray, truth: np.ndarray, units: int, penalty: float, *, classify: bool) -> None:
        self.x = np.ones((x.shape[1] + 1, len(x)))
        self.x[:-1] = x.T
        self.truth, self.classify = truth.T.astype(float, order="C"), classify
        self.hidden = np.ones((units + 1, len(x)))
        self.shapes = (units, len(self.x)), (len(self.truth), units + 1)
        self.penalties = np.concatenate([np.tile([penalty] * (ins - 1) + [0], outs) for outs, ins in self.shapes])

    def start(self, seed: int) -> np.ndarray:
        random = np.random.default_rng(seed)
        return np.concatenate([random.uniform(-1, 1, shape).ravel() * np.sqrt(6 / sum(shape)) for shape in self.shapes])

    def layers(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        first, second = self.shapes
        return weights[: first[0] * first[1]].reshape(first), weights[first[0] * first[1] :].reshape(second)

    def __call__(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        first, second = self.layers(weights)
        hidden = np.maximum(first @ self.x, 0, out=self.hidden[:-1])
        loss, errors = self._loss_and_errors(second @ self.hidden)
        back = np.dot(second[:, :-1].T, errors)
        back *= hidden > 0
        slope = np.concatenate([(back @ self.x.T).ravel(), (errors @ self.hidden.T).ravel()])
        pull, rows = self.penalties * weights, self.x.shape[1]
        return (loss + pull @ weights / 2) / rows, (slope + pull) / rows

    def _loss_and_errors(self, scores: np.ndarray) -> tuple[float, np.ndarray]:
        if not self.classify:
            errors = scores - self.truth
            return (errors**2).sum() / 2, errors
        # Of two classes, only the second has a score: the first's is 0.
        binary = len(scores) == 1
        top = np.maximum(scores[0], 0) if binary else scores.max(axis=0)
        odds = np.exp(scores - top)
        total = odds[0] + np.exp(-top) if binary else odds.sum(axis=0)
        loss = (np.log(total) + top - (scores * self.truth).sum(axis=0)).sum()
        return loss, odds / total - self.truth


def trained(
    x: np.ndarray, y: np.ndarray, classes: int, *, units: int, penalty: float, steps: int, seed: int
) -> MLPClassifier | MLPRegressor:
    """`y` holds each row's class by its place, or amounts when there are no `classes`."""
    mean, spread = (0.0, 1.0) if classes else (y.mean(), y.std() or 1.0)
    truth = np.eye(classes)[y] if classes > 2 else ((y - mean) / spread)[:, None]
    objective = _Objective(x, truth, units, penalty, classify=bool(classes))
    found = minimize(objective, objective.start(seed), jac=True, method="L-BFGS-B", options={"maxiter": steps})
    first, second = objective.layers(found.x)
    model = (MLPClassifier if classes else MLPRegressor)(hidden_layer_sizes=(units,), solver="lbfgs", alpha=penalty)
    model.coefs_ = [first[:, :-1].T.copy(), second[:, :-1].T * spread]
    model.intercepts_ = [first[:, -1].copy(), second[:, -1] * spread + mean]
    model.n_features_in_, model.n_layers_, model.n_outputs_ = x.shape[1], 3, len(second)
    model.out_activation_ = {0: "identity", 2: "logistic"}.get(classes, "softmax")
    if classes:
        model.classes_ = np.arange(classes)
    return model
