"""Regression with a random intercept for each cluster.

statsmodels' MixedLM takes 1.5 s on 15,000 rows, and fits yes/no outcomes and counts only by a Bayesian approximation.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy

from engine.analyses.statistics.clustered import totals
from engine.analyses.statistics.regression import Coefficients, overdispersed
from engine.core.errors import UserError

NODES = 21
SETTLED = 1e-3


@dataclass(frozen=True, eq=False)
class Mixed:
    coefficients: Coefficients
    spread: float
    """The standard deviation of the intercepts."""
    share: float | None
    """The part of the unexplained variance that lies between clusters. Counts have no one such figure."""


def _freedom(matrix: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """The between-within rule: what is fixed in each cluster has only the clusters to go by."""
    means = totals(matrix, clusters) / np.bincount(clusters)[:, None]
    between = np.abs(matrix - means[clusters]).max(axis=0) < 1e-9
    return np.maximum(1.0, np.where(between, len(means) - between.sum(), len(matrix) - len(means) - (~between).sum()))


def linear_mixed(matrix: np.ndarray, outcome: np.ndarray, clusters: np.ndarray) -> Mixed:
    """By restricted maximum likelihood, which for a given ratio of the two variances needs only sums."""
    both = np.column_stack([matrix, outcome - outcome.mean()])
    sums, sizes, squares = totals(both, clusters), np.bincount(clusters), both.T @ both
    freedom = len(matrix) - matrix.shape[1]

    def solved(ratio: float) -> tuple[np.ndarray, np.ndarray, float]:
        weighted = squares - (sums.T * (ratio / (1 + sizes * ratio))) @ sums
        values = np.linalg.solve(weighted[:-1, :-1], weighted[:-1, -1])
        return weighted[:-1, :-1], values, max(weighted[-1, -1] - values @ weighted[:-1, -1], 1e-12 * squares[-1, -1])

    def deviance(log_ratio: float) -> float:
        information, _, residual = solved(np.exp(log_ratio))
        return (
            freedom * np.log(residual) + np.log1p(sizes * np.exp(log_ratio)).sum() + np.linalg.slogdet(information)[1]
        )

    ratio = np.exp(scipy.optimize.minimize_scalar(deviance, bounds=(-16, 12), options={"xatol": 1e-7}).x)
    information, values, residual = solved(ratio)
    values[0] += outcome.mean()
    found = Coefficients(values, residual / freedom * np.linalg.inv(information), _freedom(matrix, clusters))
    return Mixed(found, float(np.sqrt(ratio * residual / freedom)), float(ratio / (1 + ratio)))


class _Likelihood:
    """Of a logistic or Poisson model, with the intercepts integrated out by adaptive Gauss-Hermite quadrature.

    The parameters are the coefficients, then the intercepts' standard deviation.
    """

    def __init__(
        self, matrix: np.ndarray, outcome: np.ndarray, clusters: np.ndarray, offset: np.ndarray | float, logistic: bool
    ) -> None:
        self.matrix, self.outcome, self.clusters, self.offset, self.logistic = (
            matrix,
            outcome,
            clusters,
            offset,
            logistic,
        )
        self.modes = np.zeros(clusters.max() + 1)
        self.at = lru_cache(maxsize=2)(self._at)

    def moments(self, linear: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean = scipy.special.expit(linear) if self.logistic else np.exp(linear.clip(max=50))
        return mean, mean * (1 - mean) if self.logistic else mean

    def _centre(self, fixed: np.ndarray, spread: float) -> np.ndarray:
        """Moves each standardised intercept to its mode, and returns the width of its peak."""
        for _ in range(50):
            mean, variance = self.moments(fixed + spread * self.modes[self.clusters])
            curvature = 1 + spread**2 * np.bincount(self.clusters, variance)
            move = (spread * np.bincount(self.clusters, self.outcome - mean) - self.modes) / curvature
            self.modes += move / np.maximum(1, np.abs(move * spread))
            if np.abs(move).max() < 1e-7:
                break
        return 1 / np.sqrt(curvature)

    def _at(self, *parameters: float) -> tuple[float, np.ndarray, np.ndarray]:
        """The negative log likelihood, its gradient, and Louis's information."""
        fixed, spread = self.matrix @ np.array(parameters[:-1]) + self.offset, parameters[-1]
        widths = self._centre(fixed, spread)
        nodes, weights = np.polynomial.hermite_e.hermegauss(NODES)
        points = self.modes[:, None] + widths[:, None] * nodes
        own = points[self.clusters]
        linear = fixed[:, None] + spread * own
        mean, variance = self.moments(linear)
        fits = self.outcome[:, None] * linear - (np.logaddexp(0, linear) if self.logistic else mean)
        logs = totals(fits, self.clusters) + (nodes**2 - points**2) / 2 + np.log(weights * widths[:, None])
        posterior = scipy.special.softmax(logs, axis=1)

        surprise = self.outcome[:, None] - mean
        scores = np.stack(
            [totals(surprise * column, self.clusters) for column in (*self.matrix.T[:, :, None], own)], axis=2
        )
        expected = np.einsum("gq,gqk->gk", posterior, scores)
        spreads = ((scores - expected[:, None]) * np.sqrt(posterior)[:, :, None]).reshape(-1, len(parameters))
        weight = posterior[self.clusters] * variance
        cross = self.matrix.T @ (weight * own).sum(axis=1)[:, None]
        complete = np.block(
            [[(self.matrix.T * weight.sum(axis=1)) @ self.matrix, cross], [cross.T, (weight * own**2).sum()]]
        )
        return -scipy.special.logsumexp(logs, axis=1).sum(), -expected.sum(axis=0), complete - spreads.T @ spreads


def general_mixed(
    matrix: np.ndarray,
    outcome: np.ndarray,
    clusters: np.ndarray,
    start: np.ndarray,
    offset: np.ndarray | None,
    *,
    logistic: bool,
) -> Mixed:
    """`start` is the coefficients of the same model without the intercepts."""
    likelihood = _Likelihood(matrix, outcome, clusters, 0 if offset is None else offset, logistic)
    best = scipy.optimize.minimize(
        lambda x: likelihood.at(*x)[:2],
        np.append(start, 0.7),
        jac=True,
        hess=lambda x: likelihood.at(*x)[2],
        method="trust-exact",
        options={"gtol": SETTLED, "maxiter": 30},
    ).x
    _, gradient, information = likelihood.at(*best)
    covariance = np.linalg.pinv(information)
    if not (np.diag(covariance)[:-1] > 0).all() or abs(gradient @ covariance @ gradient) > SETTLED:
        raise UserError(
            "The model with a random intercept did not settle: the outcome hardly varies within each cluster. Leave "
            "the random intercept out, and I will use clustered errors."
        )
    covariance = covariance[:-1, :-1]
    if not logistic:
        mean, _ = likelihood.moments(matrix @ best[:-1] + likelihood.offset + best[-1] * likelihood.modes[clusters])
        squares, left = ((outcome - mean) ** 2 / mean).sum(), max(1, len(matrix) - len(likelihood.modes) - len(start))
        covariance = covariance * (squares / left if overdispersed(squares, left) else 1)
    share = best[-1] ** 2 / (best[-1] ** 2 + np.pi**2 / 3) if logistic else None
    return Mixed(Coefficients(best[:-1], covariance, _freedom(matrix, clusters)), abs(best[-1]), share)
