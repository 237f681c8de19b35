"""Combines members' chances by adding their evidence: each moves the log of the classes' shares by its weight.

The weights need not sum to one, so the pool is as sure as its record allows. Without a signal they shrink towards
zero, which leaves the shares.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

FLOOR = 1e-5
"""No member's word against a class counts for more than this chance."""
PULL_TO_EVEN = 2.0
# Members that are never wrong on a few rows would get unbounded weights, and their first miss would cost dearly.
IMAGINED_MISSES = 0.7
SMALLEST_WEIGHT = 0.04


def _evidence(chances: np.ndarray, prior: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(chances, FLOOR) / prior)


def pooled(weights: np.ndarray, chances: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The chances by row and class, from those by member, row and class."""
    return softmax(np.log(prior) + np.tensordot(weights, _evidence(chances, prior), 1), axis=1)


def pool_weights(chances: np.ndarray, y: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The weights, none negative, with the least log-loss. A member that hardly counts gets 0, to predict faster."""
    evidence = _evidence(chances, prior).reshape(len(chances), -1)
    doubt = IMAGINED_MISSES / len(y)
    truth = np.eye(len(prior))[y] * (1 - doubt) + doubt / len(prior)
    even = np.full(len(chances), 1 / len(chances))

    def loss_and_slope(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(np.log(prior) + (weights @ evidence).reshape(truth.shape), axis=1)
        return (
            PULL_TO_EVEN * ((weights - even) ** 2).sum() - (truth * logs).sum(),
            2 * PULL_TO_EVEN * (weights - even) + evidence @ (np.exp(logs) - truth).ravel(),
        )

    def best(start: np.ndarray, free: np.ndarray) -> np.ndarray:
        bounds = [(0, None if each else 0) for each in free]
        return minimize(loss_and_slope, start * free, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-6).x

    weights = best(even, even > 0)
    return best(weights, weights >= SMALLEST_WEIGHT * weights.sum())
