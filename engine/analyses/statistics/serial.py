"""Regression on a series whose surprises carry over from one period to the next.

The noise is taken to be a level that wanders, for a while or for good, plus a fresh error each period. A short series
cannot say which, so generalised least squares is run for a grid of such noises, and the results are averaged by how
well each explains the series (its restricted likelihood).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from engine.core.estimates import ALPHA, NORMAL_QUANTILE, Estimate, wald

FEWEST_PERIODS = 8
MEMORIES = (0.7, 1.5, 3, 6, 12, 25, 60, 150)
"""In how many periods a passing disturbance fades to 1/e."""
STRENGTHS = (100, 3, 1, 0.3, 0.1, 0.03, 0.01, 0.002, 0.0003, 0.00003)
"""The variance of each period's disturbance to the level, as a multiple of the fresh error's."""
INDEPENDENT, PASSING, LASTING = 0.14, 0.08, 0.78
"""The prior weight of each kind of noise, set by simulation so that none gives many more than 5% false alarms."""


@dataclass(frozen=True)
class Noise:
    memory: float
    strength: float
    prior: float = 1


@dataclass(frozen=True, eq=False)
class Timeline:
    """One figure for each period that has one, in order."""

    times: np.ndarray
    values: np.ndarray
    weights: np.ndarray
    """How many rows each figure averages, or anything else that its fresh error's variance shrinks with."""

    @staticmethod
    def of(values: pd.Series, weights: pd.Series | None = None) -> "Timeline":
        """From figures without gaps, indexed by their dates or by numbers."""
        dated = isinstance(values.index, pd.DatetimeIndex)
        times = (values.index - values.index[0]) / pd.Timedelta(days=1) if dated else values.index
        sizes = np.ones(len(values)) if weights is None else weights.to_numpy(float)
        return Timeline(np.asarray(times, float), values.to_numpy(float), sizes / np.median(sizes))

    def noises(self, roughly: bool = False) -> Iterator[Noise]:
        count = len(self.times)
        yield Noise(1, 0, INDEPENDENT)
        passing = [(m, s) for m in MEMORIES if m <= count / 4 for s in STRENGTHS if s * m * m >= 0.2]
        passing = passing[::5] if roughly else passing
        yield from (Noise(memory, strength, PASSING / len(passing)) for memory, strength in passing)
        lasting = [strength for strength in STRENGTHS[1:] if strength * count**2 >= 30]
        lasting = lasting[::2] if roughly else lasting
        yield Noise(100 * count, STRENGTHS[0], LASTING / 2)
        yield from (Noise(100 * count, strength, LASTING / 2 / len(lasting)) for strength in lasting)

    def whitened(self, columns: np.ndarray, noise: Noise) -> tuple[np.ndarray, float]:
        """The columns filtered so that this noise is independent, and the log determinant of its covariance."""
        gaps = np.diff(self.times)
        carried = np.append(0, np.exp(-gaps / np.median(gaps) / noise.memory))
        disturbed = noise.strength * (1 - carried**2) / -np.expm1(-2 / noise.memory)
        fresh = 1 / self.weights
        # Less what it carries from the one before, each figure is correlated only with its neighbours.
        band = np.array([disturbed + fresh + carried**2 * np.roll(fresh, 1), -np.roll(carried, -1) * fresh])
        factor = scipy.linalg.cholesky_banded(band, lower=True, check_finite=False)
        changes = np.array(columns, order="F")
        changes[1:] -= carried[1:, None] * columns[:-1]
        return scipy.linalg.lapack.dtbtrs(factor, changes, uplo="L")[0], 2 * float(np.log(factor[0]).sum())

    def factored(self, design: np.ndarray, noise: Noise) -> tuple[np.ndarray, float]:
        """The R of a QR factorisation of the whitened design with the values last, and the log determinant."""
        spread = self.values.std() or 1.0
        white, determinant = self.whitened(np.column_stack([design, self.values - self.values.mean()]), noise)
        products = white.T @ white
        # A series that the design fits exactly is left a trace of noise.
        products[np.diag_indices_from(products)] *= 1 + 1e-11
        products[-1, -1] += 1e-18 * spread**2
        return np.linalg.cholesky(products).T, determinant


@dataclass(frozen=True, eq=False)
class SerialFit:
    """A row of each array for each noise that is at all likely."""

    noises: list[Noise]
    weights: np.ndarray
    coefficients: np.ndarray
    covariances: np.ndarray
    freedom: int
    likelihood: float
    """The logarithm of the restricted likelihood, to compare scales of the values under one design."""

    @property
    def average(self) -> np.ndarray:
        return self.weights @ self.coefficients

    @property
    def likeliest(self) -> Noise:
        return self.noises[int(self.weights.argmax())]

    @property
    def wanders(self) -> bool:
        return self.likeliest.strength > 0

    def estimate(self, contrast: np.ndarray | int) -> Estimate:
        """One coefficient, or a weighted sum of them."""
        mix = np.eye(self.coefficients.shape[1])[contrast] if isinstance(contrast, int) else contrast
        values, errors = self.coefficients @ mix, np.sqrt(self.covariances @ mix @ mix)

        def below(value: float, share: float = 0) -> float:
            return float(self.weights @ scipy.special.stdtr(self.freedom, (value - values) / errors)) - share

        ends = ((values - 50 * errors).min(), (values + 50 * errors).max())
        low, high = (
            scipy.optimize.brentq(below, *ends, args=(share,), xtol=1e-6 * errors.min())
            for share in (ALPHA / 2, 1 - ALPHA / 2)
        )
        above = float(self.weights @ scipy.special.stdtr(self.freedom, values / errors))
        return Estimate(float(self.weights @ values), low, high, min(1, 2 * min(above, 1 - above, below(0))))

    def joint_p(self, places: np.ndarray) -> float:
        """The p value for these coefficients together."""
        effects = self.coefficients[:, places]
        solved = np.linalg.solve(self.covariances[:, places][:, :, places], effects[..., None])[..., 0]
        ratios = (effects * solved).sum(axis=1) / len(places)
        return float(self.weights @ scipy.special.fdtrc(len(places), self.freedom, ratios))


def serial_fit(timeline: Timeline, design: np.ndarray, *, roughly: bool = False) -> SerialFit:
    """The design's first column is the constant, and none may be determined by the others: see `independent`.

    `roughly` tries a third of the noises, which is enough to choose among designs.
    """
    freedom = len(design) - design.shape[1]
    noises = list(timeline.noises(roughly))
    factors, determinants = map(np.array, zip(*(timeline.factored(design, noise) for noise in noises), strict=True))
    logs = np.log(np.diagonal(factors, axis1=1, axis2=2))
    scores = np.log([noise.prior for noise in noises]) - determinants / 2 - logs[:, :-1].sum(1) - freedom * logs[:, -1]
    weights = scipy.special.softmax(scores)
    likely = np.flatnonzero(weights > 1e-5)
    factors = factors[likely]
    inverses = np.linalg.inv(factors[:, :-1, :-1])
    coefficients = (inverses @ factors[:, :-1, -1:])[..., 0]
    coefficients[:, 0] += timeline.values.mean()
    covariances = inverses @ inverses.transpose(0, 2, 1) * (factors[:, -1:, -1:] ** 2 / freedom)
    weights = weights[likely] / weights[likely].sum()
    likelihood = float(scipy.special.logsumexp(scores))
    return SerialFit([noises[each] for each in likely], weights, coefficients, covariances, freedom, likelihood)


def no_surer_than(estimate: Estimate, other: Estimate) -> Estimate:
    """The estimate, with the margin of another of the same thing if that is wider."""
    half = (other.high - other.low) / 2
    if half <= (estimate.high - estimate.low) / 2:
        return estimate
    return wald(estimate.value, half / NORMAL_QUANTILE)


def independent(design: np.ndarray) -> np.ndarray:
    """The places of the columns that those before them do not determine."""
    kept: list[int] = []
    basis = np.empty((len(design), 0))
    for place, column in enumerate(design.T):
        rest = column - basis @ (basis.T @ column)
        if np.linalg.norm(rest) > 1e-4 * np.linalg.norm(column):
            kept.append(place)
            basis = np.column_stack([basis, rest / np.linalg.norm(rest)])
    return np.array(kept, int)


def straight_line(timeline: Timeline) -> np.ndarray:
    """The columns of a constant and of a trend, whose coefficient is the change over the whole timeline."""
    times = timeline.times
    return np.column_stack([np.ones(len(times)), (times - times.mean()) / np.ptp(times)])
