"""Kaplan-Meier curves and Cox regression, with the conventions of R's survival package."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy

from engine.analyses.statistics.clustered import Sandwich, design_effect, score_test, totals
from engine.analyses.statistics.groups import compare_groups
from engine.analyses.statistics.regression import RUNAWAY_ERROR
from engine.core.errors import UserError
from engine.core.estimates import HIGH, LOW, NORMAL_QUANTILE, margin

MOST_ITERATIONS = 40
TIMES_JACKKNIFED = 100


def curve(times: pd.Series, events: pd.Series, clusters: np.ndarray | None = None) -> pd.DataFrame:
    """By time, the share still `free` of the event, with Greenwood's interval on the log scale."""
    from statsmodels.duration.survfunc import SurvfuncRight

    fit = SurvfuncRight(times.to_numpy(), events.to_numpy(int))
    free = pd.Series(fit.surv_prob, fit.surv_times).round(15)
    half = NORMAL_QUANTILE * fit.surv_prob_se / free.where(free > 0)
    if clusters is not None and len(free):
        count = clusters.max() + 1
        half *= margin(np.sqrt(_inflation(times, events, fit, clusters)), count - 1) / NORMAL_QUANTILE
    steps = pd.DataFrame({"free": free, LOW: free / np.exp(half), HIGH: (free * np.exp(half)).clip(upper=1)})
    return steps.reindex(np.unique(times), method="ffill", fill_value=1.0)


def _inflation(times: pd.Series, events: pd.Series, fit: Any, clusters: np.ndarray) -> np.ndarray:
    """At each event time, how many times Greenwood's variance the clusters give (the infinitesimal jackknife)."""
    left = np.maximum(fit.n_risk - fit.n_events, 1)
    expected = np.append(0, np.cumsum(fit.n_events / fit.n_risk / left))
    passed = np.searchsorted(fit.surv_times, times, "right")
    jumps = np.where(events, 1 / left[passed - 1], 0)
    # It changes slowly, so a long curve needs it only here and there.
    places = np.unique(np.linspace(1, len(left), TIMES_JACKKNIFED).astype(int))
    influences = (jumps * (passed <= place) - expected[np.minimum(passed, place)] for place in places)
    return np.interp(np.arange(len(left)) + 1, places, [design_effect(each, clusters) for each in influences])


def median_time(shares: pd.Series) -> float:
    """When a curve first falls to a half, or the middle of a stretch at exactly a half; NaN if it never does."""
    reached, passed = (shares.index[shares <= 0.5 + tolerance] for tolerance in (1e-9, -1e-9))
    return float(reached[0] + (passed if len(passed) else reached)[0]) / 2 if len(reached) else np.nan


def log_rank(
    times: pd.Series, events: pd.Series, groups: pd.Series, clusters: np.ndarray | None
) -> tuple[float, float]:
    """The chi-squared statistic and its p value."""
    from statsmodels.duration.survfunc import survdiff

    # A group that has left before the first event says nothing, and would make the variance singular.
    telling = times.groupby(groups, observed=True).transform("max") >= times[events].min()
    codes = groups.cat.codes[telling].to_numpy()
    if len(set(codes)) < 2 or (not (times[~events] >= times[events].min()).any() and times[events].nunique() < 2):
        return 0, 1
    if clusters is not None:
        return _clustered_log_rank(times, events, groups, clusters)
    statistic, _ = survdiff(times[telling].to_numpy(), events[telling].to_numpy(int), codes)
    return float(statistic), float(scipy.special.chdtrc(len(set(codes)) - 1, statistic))


def _clustered_log_rank(
    times: pd.Series, events: pd.Series, groups: pd.Series, clusters: np.ndarray
) -> tuple[float, float]:
    """The log-rank test compares the groups' observed less expected events, which are here compared as averages.

    A robust score test gave 7% to 12% false alarms with 8 to 60 clusters.
    """
    at_risk = len(times) - times.rank(method="min") + 1
    expected = (events / at_risk).groupby(times).sum().cumsum()
    p = compare_groups(events - times.map(expected), groups, clusters).p
    return float(scipy.special.chdtri(len(groups.cat.categories) - 1, max(p, 1e-300))), p


@dataclass(frozen=True, eq=False)
class CoxFit:
    coefficients: np.ndarray
    covariance: np.ndarray
    freedom: np.ndarray
    """Each coefficient's degrees of freedom, which are finite only with clusters."""
    drift: np.ndarray
    """The score for each coefficient changing with time, which proportional hazards says that none does."""
    drift_covariance: np.ndarray
    drift_by_cluster: np.ndarray | None = None
    leverage: np.ndarray | float = 0

    @property
    def errors(self) -> np.ndarray:
        return np.sqrt(np.abs(np.diag(self.covariance)))

    def proportional_p(self, terms: np.ndarray) -> float:
        """Grambsch and Therneau's score test on these terms, as R's cox.zph."""
        precision = np.linalg.pinv(self.drift_covariance[np.ix_(terms, terms)], hermitian=True)
        if self.drift_by_cluster is not None:
            sizes, directions = np.linalg.eigh(precision)
            return score_test(self.drift_by_cluster[:, terms] @ directions * np.sqrt(sizes.clip(0)), self.leverage)[0]
        score = self.drift[terms]
        return float(scipy.special.chdtrc(len(terms), max(score @ precision @ score, 0)))


class RiskSets:
    """Efron's partial likelihood by running sums, so a step costs one pass however many distinct times there are."""

    def __init__(self, times: np.ndarray, events: np.ndarray, matrix: np.ndarray) -> None:
        self.order = order = np.lexsort((~events, times))
        times, self.events, self.x = times[order], events[order], (matrix - matrix.mean(axis=0))[order]
        self.event_times = times[self.events]
        self.start = np.searchsorted(times, self.event_times)
        self.passed = np.searchsorted(self.event_times, times, "right")
        self.first_tied = np.searchsorted(self.event_times, self.event_times)
        self.tied = self.passed[self.events] - self.first_tied
        self.removed = (np.arange(len(self.tied)) - self.first_tied) / self.tied

    def _sums(self, values: np.ndarray) -> np.ndarray:
        """For each event, the sum over the rows at risk, less Efron's part of the rows tied with it."""
        later = np.vstack([values[::-1].cumsum(axis=0)[::-1], np.zeros(values.shape[1])])
        part = self.removed[:, None]
        return (1 - part) * later[self.start] + part * later[self.start + self.tied]

    def moments(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's relative risk, and at each event the total risk and the mean row of those at risk."""
        risk = np.exp((self.x @ coefficients).clip(-300, 300))
        total = self._sums(risk[:, None])[:, 0]
        return risk, total, self._sums(risk[:, None] * self.x) / total[:, None]

    def exposure(self, amounts: np.ndarray) -> np.ndarray:
        """For each row, the sum of these amounts over the events at which it was at risk."""
        exposure = np.append(0, np.cumsum(amounts))[self.passed]
        exposure[self.events] -= np.bincount(self.first_tied, amounts * self.removed)[self.first_tied]
        return exposure

    def at(self, coefficients: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """The log likelihood, and the score and the information with each event weighted."""
        risk, total, means = self.moments(coefficients)
        information = (self.x.T * risk * self.exposure(weights / total)) @ self.x - (means.T * weights) @ means
        return np.log(risk[self.events] / total).sum(), weights @ (self.x[self.events] - means), information

    def scores(self, coefficients: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Each row's part of the score, in the rows' own order."""
        risk, total, means = self.moments(coefficients)
        expected = np.column_stack([self.exposure(weights / total * mean) for mean in means.T])
        scores = risk[:, None] * (expected - self.x * self.exposure(weights / total)[:, None])
        among_tied = totals(means, self.first_tied)[self.first_tied] / self.tied[:, None]
        scores[self.events] += weights[:, None] * (self.x[self.events] - among_tied)
        return scores[np.argsort(self.order)]


def cox_fit(times: pd.Series, events: pd.Series, matrix: np.ndarray, clusters: np.ndarray | None = None) -> CoxFit:
    """A coefficient with no finite estimate comes back with a huge error."""
    sets = RiskSets(times.to_numpy(), events.to_numpy(), matrix)
    ones, coefficients = np.ones(events.sum()), np.zeros(matrix.shape[1])
    ridge = 1e-10 * np.eye(len(coefficients))
    likelihood, score, information = sets.at(coefficients, ones)
    for _ in range(MOST_ITERATIONS):
        move = np.linalg.solve(information + ridge, score)
        if abs(move @ score) < 1e-9:
            break
        while not (trial := sets.at(coefficients + move, ones))[0] >= likelihood - 1e-9:
            move /= 2
        coefficients, (likelihood, score, information) = coefficients + move, trial
    else:
        raise UserError("These columns sort the events too perfectly for their effects to be sized. Use fewer.")
    covariance = np.linalg.inv(information + ridge)

    clock = 1 - curve(times, events)["free"].shift(fill_value=1).loc[sets.event_times].to_numpy()
    clock -= clock.mean()
    _, drift, cross = sets.at(coefficients, clock)
    drift_covariance = sets.at(coefficients, clock**2)[2] - cross @ covariance @ cross
    if clusters is None:
        return CoxFit(coefficients, covariance, np.full(len(coefficients), np.inf), drift, drift_covariance)

    influence = totals(sets.scores(coefficients, ones), clusters) @ covariance
    drift_by_cluster = totals(sets.scores(coefficients, clock), clusters) - influence @ cross
    freedom = _freedom(matrix, clusters)
    # Lin and Wei's errors are too small with few clusters, by as much as a linear regression's would be.
    influence *= np.sqrt((freedom + 2) / freedom)
    robust = influence.T @ influence
    runaway = np.flatnonzero(np.diag(covariance) > RUNAWAY_ERROR**2)
    robust[runaway, runaway] = covariance[runaway, runaway]
    return CoxFit(
        coefficients, robust, freedom, drift, drift_covariance, drift_by_cluster, np.bincount(clusters) / len(clusters)
    )


def expected_curve(
    times: pd.Series, events: pd.Series, matrix: np.ndarray, fit: CoxFit, row: np.ndarray, clusters: np.ndarray | None
) -> pd.DataFrame:
    """The model's curve for one row of the matrix, as `curve` gives it. The interval is Tsiatis's, on the log scale."""
    sets = RiskSets(times.to_numpy(), events.to_numpy(), matrix)
    risk, total, means = sets.moments(fit.coefficients)
    row = row - matrix.mean(axis=0)
    steps = np.exp(np.clip(row @ fit.coefficients, -300, 300)) / total
    gradients = ((row - means) * steps[:, None]).cumsum(axis=0)
    baseline = (steps**2).cumsum()
    if clusters is not None:
        baseline *= design_effect(sets.events - risk * sets.exposure(1 / total), clusters[sets.order])
    half = margin(np.sqrt(baseline + ((gradients @ fit.covariance) * gradients).sum(axis=1)), fit.freedom.min())
    hazard = steps.cumsum()
    logs = pd.DataFrame({"free": hazard, LOW: hazard + half, HIGH: (hazard - half).clip(0)}, sets.event_times)
    return np.exp(-logs[~logs.index.duplicated(keep="last")].reindex(np.unique(times), method="ffill", fill_value=0.0))


def _freedom(matrix: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    linear = Sandwich(np.column_stack([np.ones(len(matrix)), matrix]), np.zeros(len(matrix)), clusters)
    return np.array([linear.freedom(contrast) for contrast in np.eye(matrix.shape[1] + 1)[1:]])
