"""Errors and tests for rows that come in clusters. `clusters` is each row's, as codes from 0 with none skipped."""

from typing import Any

import numpy as np
import pandas as pd
import scipy

MOST_CORRECTED = 200
"""Past the clusters of highest leverage, the small-sample correction changes nothing that is shown."""
AMPLE_FREEDOM = 1000


def totals(values: Any, clusters: np.ndarray) -> Any:
    """The sum of the rows in each cluster, of an array or of a sparse one."""
    membership = scipy.sparse.csc_array((np.ones(len(clusters)), clusters, np.arange(len(clusters) + 1)))
    return membership @ values


class Sandwich:
    """Bell and McCaffrey's cluster-robust covariance (CR2) of a regression, with Satterthwaite's degrees of freedom.

    The usual one (CR1) is too small when clusters are few or uneven. For a weighted fit, pass the matrix and the
    residuals multiplied by the roots of the weights. Where each row is the average of several, those are the `roots`,
    and `alike` is the `likeness` of the residuals before averaging.
    """

    def __init__(
        self,
        matrix: np.ndarray,
        residuals: np.ndarray,
        clusters: np.ndarray,
        roots: np.ndarray | float = 1,
        alike: float | None = None,
    ) -> None:
        self._roots, self._alike = roots, likeness(pd.Series(residuals), clusters) if alike is None else alike
        self._basis, triangle = np.linalg.qr(matrix)
        self._clusters = clusters
        stretched = self._basis.copy()
        leverage = np.bincount(clusters, (self._basis**2).sum(axis=1))
        order, ends = np.argsort(clusters, kind="stable"), np.append(0, np.bincount(clusters).cumsum())
        for cluster in np.argsort(-leverage)[:MOST_CORRECTED]:
            rows = order[ends[cluster] : ends[cluster + 1]]
            left, sizes, right = np.linalg.svd(self._basis[rows], full_matrices=False)
            # What one cluster alone determines leaves no residual to stretch.
            room = np.where(sizes < 1 - 1e-9, 1 - sizes**2, np.inf)
            stretched[rows] = left * (sizes / np.sqrt(room)) @ right
        self._pull = stretched @ np.linalg.pinv(triangle).T
        influence = totals(self._pull * residuals[:, None], clusters)
        self.covariance: np.ndarray = influence.T @ influence

    def freedom(self, contrast: np.ndarray) -> float:
        """The degrees of freedom for this combination of the coefficients."""
        pull = self._pull @ contrast
        own = np.bincount(self._clusters, pull**2)
        if not own.any():
            return 1
        # The more alike a cluster's rows are, the more the large clusters dominate (Imbens and Kolesár).
        weights = (1 - self._alike) * own + self._alike * np.bincount(self._clusters, pull * self._roots) ** 2
        worth = min(_evenness(own), _evenness(weights))
        if worth > AMPLE_FREEDOM:
            return worth
        shared = totals(self._basis * pull[:, None], self._clusters)
        lengths = (shared**2).sum(axis=1)
        spread = (own**2).sum() - 2 * own @ lengths + ((shared.T @ shared) ** 2).sum()
        freedom = (own.sum() - lengths.sum()) ** 2 / spread if spread > 0 else 1
        return float(max(1, freedom * worth / _evenness(own)))

    def joint_p(self, contrasts: np.ndarray, coefficients: np.ndarray) -> float:
        """The p value for all these contrasts being zero, by an approximate Hotelling's test."""
        count, values = len(contrasts), contrasts @ coefficients
        covariance = contrasts @ self.covariance @ contrasts.T
        each = np.array([self.freedom(contrast) for contrast in contrasts])
        freedom = scipy.stats.hmean(each)
        if freedom < 2 * count:
            # Too few clusters to estimate so large a covariance: take the clearest contrast, by Bonferroni.
            errors = np.sqrt(np.maximum(np.diag(covariance), 1e-300))
            return float(min(1, count * 2 * scipy.special.stdtr(each, -np.abs(values) / errors).min()))
        statistic = values @ np.linalg.pinv(covariance) @ values
        left = freedom - count + 1
        return float(scipy.special.fdtrc(count, left, statistic * left / (freedom * count)))


def _evenness(weights: np.ndarray) -> float:
    """How many equal clusters these are worth."""
    return float(weights.sum() ** 2 / (weights**2).sum()) if weights.any() else np.inf


def score_test(scores: np.ndarray, leverage: np.ndarray | float = 0) -> tuple[float, float]:
    """Whether these scores, a row for each cluster, have a mean of zero: the p value, and their total's variance.

    It is Rao and Scott's second-order test, which needs no inverse and so holds with many scores and few clusters.
    A cluster's `leverage` is its share in the fit that the scores are residuals from, which shrinks its own.
    """
    count = len(scores)
    variance = (scores**2).sum()
    if count < 2 or not variance:
        return 1, 0
    statistic = (scores.sum(axis=0) ** 2).sum()
    centred = (scores - scores.mean(axis=0)) / np.reshape(1 - leverage, (-1, 1))
    lengths = (centred**2).sum(axis=1)
    products = centred.T @ centred if scores.shape[1] < count else centred @ centred.T
    overlap = (products**2).sum() - (lengths**2).sum()
    dimensions = np.clip((lengths.sum() ** 2 - (lengths**2).sum()) / max(overlap, 1e-300), 1, scores.shape[1])
    variance = max(lengths.sum() * count / (count - 1), 1e-12 * variance)
    return float(scipy.special.fdtrc(dimensions, dimensions * (count - 1), statistic / variance)), float(variance)


def design_effect(values: np.ndarray, clusters: np.ndarray) -> float:
    """How many times the clusters multiply the variance of these values' average; at least 1."""
    deviations, count = values - values.mean(), clusters.max() + 1
    if count < 2 or not deviations.any():
        return len(values) / count
    return float(max(1, (np.bincount(clusters, deviations) ** 2).sum() / (deviations**2).sum() * count / (count - 1)))


def likeness(variable: pd.Series, clusters: np.ndarray) -> float:
    """The correlation between two rows of one cluster, from 0 to 1. Of categories, that of the commonest."""
    if isinstance(variable.dtype, pd.CategoricalDtype):
        variable = variable == variable.mode().iloc[0]
    deviations = variable.to_numpy(float) - variable.mean()
    sizes, squares = np.bincount(clusters), (deviations**2).sum()
    pairs = (sizes * (sizes - 1)).sum()
    if not pairs or not squares:
        return 0
    together = (np.bincount(clusters, deviations) ** 2).sum() - squares
    return float(np.clip(together / pairs / (squares / len(deviations)), 0, 1))
