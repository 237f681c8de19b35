"""A network's last, linear layer: ImageNet's, or one learned from a person's own pictures."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Head:
    labels: tuple[str, ...]
    weights: np.ndarray
    """By class and channel."""
    biases: np.ndarray

    def chances(self, features: np.ndarray) -> np.ndarray:
        scores = features.astype(float) @ self.weights.T + self.biases
        odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
        return odds / odds.sum(axis=-1, keepdims=True)


def learned(features: np.ndarray, shares: np.ndarray, labels: tuple[str, ...]) -> Head:
    """A logistic regression. `shares` says, by picture and class, how much of the picture is of that class."""
    from sklearn.linear_model import LogisticRegression

    rows, classes = np.nonzero(shares)
    # One scale for all channels, so that the same restraint suits both networks.
    scale = features.std(axis=0).mean() or 1.0
    fitted = LogisticRegression(C=0.1, max_iter=500).fit(
        features[rows].astype(float) / scale, classes, shares[rows, classes]
    )
    weights, biases = fitted.coef_ / scale, fitted.intercept_
    if len(labels) == 2:
        weights, biases = np.vstack([-weights, weights]) / 2, np.r_[-biases, biases] / 2
    return Head(labels, weights, biases)
