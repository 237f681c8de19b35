"""Kaplan-Meier curves and Cox regression, with the conventions of R's survival package."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from engine.core.errors import UserError
from engine.core.estimates import HIGH, LOW, NORMAL_QUANTILE

MOST_ITERATIONS = 40


def curve(times: pd.Series, events: pd.Series) -> pd.DataFrame:
    """By time, the share still `free` of the event, with Greenwood's interval on the log scale."""
    counts = events.groupby(times).agg(["sum", "size"])
    at_risk = counts["size"][::-1].cumsum()[::-1]
    free = (1 - counts["sum"] / at_risk).cumprod()
    error = np.sqrt((counts["sum"] / at_risk / (at_risk - counts["sum"]).where(free > 0)).cumsum())
    factor = np.exp(NORMAL_QUANTILE * error)
    return pd.DataFrame({"free": free, LOW: free / factor, HIGH: (free * factor).clip(upper=1)})


def median_time(shares: pd.Series) -> float:
    """When a curve first falls to a half, or the middle of a stretch at exactly a half; NaN if it never does."""
    reached, passed = (shares.index[shares <= 0.5 + tolerance] for tolerance in (1e-9, -1e-9))
    return float(reached[0] + (passed if len(passed) else reached)[0]) / 2 if len(reached) else np.nan


def log_rank(times: pd.Series, events: pd.Series, groups: pd.Series) -> tuple[float, float]:
    """The chi-squared statistic and its p value."""
    from statsmodels.duration.survfunc import survdiff

    # A group that has left before the first event says nothing, and would make the variance singular.
    telling = times.groupby(groups, observed=True).transform("max") >= times[events].min()
    codes = groups.cat.codes[telling].to_numpy()
    if len(set(codes)) < 2 or (not (times[~events] >= times[events].min()).any() and times[events].nunique() < 2):
        return 0, 1
    statistic, _ = survdiff(times[telling].to_numpy(), events[telling].to_numpy(int), codes)
    return float(statistic), float(scipy.special.chdtrc(len(set(codes)) - 1, statistic))


@dataclass(frozen=True, eq=False)
class CoxFit:
    coefficients: np.ndarray
    errors: np.ndarray
    drift: np.ndarray
    """The score for each coefficient changing with time, which proportional hazards says that none does."""
    drift_covariance: np.ndarray

    def proportional_p(self, terms: np.ndarray) -> float:
        """Grambsch and Therneau's score test on these terms, as R's cox.zph."""
        score = self.drift[terms]
        statistic = score @ np.linalg.pinv(self.drift_covariance[np.ix_(terms, terms)]) @ score
        return float(scipy.special.chdtrc(len(terms), max(statistic, 0)))


class _RiskSets:
    """Efron's partial likelihood by running sums, so a step costs one pass however many distinct times there are."""

    def __init__(self, times: np.ndarray, events: np.ndarray, matrix: np.ndarray) -> None:
        order = np.lexsort((~events, times))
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

    def at(self, coefficients: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """The log likelihood, and the score and the information with each event weighted."""
        linear = self.x @ coefficients
        risk = np.exp(linear.clip(-300, 300))
        total = self._sums(risk[:, None])[:, 0]
        means = self._sums(risk[:, None] * self.x) / total[:, None]
        exposure = np.append(0, np.cumsum(weights / total))[self.passed]
        exposure[self.events] -= np.bincount(self.first_tied, weights * self.removed / total)[self.first_tied]
        information = (self.x.T * risk * exposure) @ self.x - (means.T * weights) @ means
        return (linear[self.events] - np.log(total)).sum(), weights @ (self.x[self.events] - means), information


def cox_fit(times: pd.Series, events: pd.Series, matrix: np.ndarray) -> CoxFit:
    """A coefficient with no finite estimate comes back with a huge error."""
    sets = _RiskSets(times.to_numpy(), events.to_numpy(), matrix)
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
    return CoxFit(coefficients, np.sqrt(np.abs(np.diag(covariance))), drift, drift_covariance)
