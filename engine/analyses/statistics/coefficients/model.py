"""Fits the regression that was asked for, with errors that suit how its rows belong together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from engine.analyses.statistics.clock import clock_of
from engine.analyses.statistics.coefficients.mixed import general_mixed, linear_mixed
from engine.analyses.statistics.coefficients.terms import Terms
from engine.analyses.statistics.comparison.outcome import Outcome
from engine.analyses.statistics.effects import digits
from engine.analyses.statistics.regression import Coefficients, Family, fit_model
from engine.analyses.statistics.serial import SerialFit, Timeline, serial_fit
from engine.core.errors import UserError
from engine.core.estimates import Estimate
from engine.core.grain import units
from engine.core.wording import percent

NAMES = {"poisson": "Poisson"}
MEASURES = {
    "linear": "coefficient",
    "logistic": "odds ratio",
    "poisson": "rate ratio",
    "negative binomial": "rate ratio",
}
LARGEST_LOG = 50
BLOCKS = 8


@dataclass(frozen=True, eq=False)
class Model:
    family: Family
    layout: Terms
    coefficients: Coefficients | SerialFit
    runaway: np.ndarray
    """Which coefficients have no finite estimate."""
    method: str
    about_clusters: str = ""
    explained: float | None = None
    """R squared, for a plain linear model."""

    @property
    def measure(self) -> str:
        return MEASURES[self.family]

    def estimate(self, weights: np.ndarray) -> Estimate:
        """A difference, or for any but a linear model a ratio."""
        found = self.coefficients.estimate(weights)
        if self.family == "linear":
            return found
        return found.mapped(lambda log: np.exp(np.clip(log, -LARGEST_LOG, LARGEST_LOG)))


def fitted(outcome: Outcome, layout: Terms, family: Family, exposure: pd.Series | None, random: str | None) -> Model:
    """`random` is the column whose values each get an intercept."""
    values, offset = outcome.values.to_numpy(), None if exposure is None else np.log(exposure.to_numpy())
    name = f"{NAMES.get(family, family)} regression"
    found, runaway = fit_model(layout.matrix, values, family, None if random else outcome.clusters, offset)
    if random is None:
        residuals = _residuals(values, layout.matrix @ found.values + (0 if offset is None else offset), family)
        if outcome.units.entity and outcome.clusters is not None:
            name += f" with errors clustered by {outcome.units.entity.noun}"
        elif (order := _sequence(outcome, residuals)) is not None:
            serial = _over_time(outcome, layout, family, offset, order)
            return Model(family, layout, serial, runaway, f"{name} allowing for each date carrying over into the next")
        elif found.sandwich or family == "linear":
            name += " with robust errors"
        explained = float(1 - residuals.var() / values.var()) if family == "linear" else None
        return Model(family, layout, found, runaway, name, explained=explained)

    clusters = units(outcome.units.table.frame[random].loc[outcome.values.index]).to_numpy()
    if runaway.any() or outcome.values.groupby(clusters).nunique().max() < 2:
        raise UserError(
            f"{outcome.values.name} hardly varies within each {random}, or within some category, so a random intercept "
            "can't be fitted. Leave it out, and I will use clustered errors."
        )
    if family == "linear":
        mixed = linear_mixed(layout.matrix, values, clusters)
    else:
        mixed = general_mixed(layout.matrix, values, clusters, found.values, offset, logistic=family == "logistic")
    scale = {"linear": "", "logistic": " in log odds"}.get(family, " in the log of the rate")
    share = "" if mixed.share is None else f", which is {percent(mixed.share)} of the unexplained variation"
    about = f"From one {random} to another, the level has a standard deviation of {digits(mixed.spread)}{scale}{share}."
    return Model(family, layout, mixed.coefficients, runaway, f"{name} with a random intercept for {random}", about)


def _residuals(values: np.ndarray, linear: np.ndarray, family: Family) -> np.ndarray:
    if family == "linear":
        return values - linear
    return values - (scipy.special.expit(linear) if family == "logistic" else np.exp(linear))


def _sequence(outcome: Outcome, residuals: np.ndarray) -> np.ndarray | None:
    """The rows in order of their dates, if each has a date of its own and what the model misses carries over."""
    clock = clock_of(outcome.units.table)
    if clock is None or (dates := clock[outcome.values.index]).hasnans or not dates.is_unique:
        return None
    order = np.argsort(dates.to_numpy())
    ordered = residuals[order]
    carries = ordered[1:] @ ordered[:-1] > 2 * (ordered @ ordered) / np.sqrt(len(ordered))
    return order if carries and len(order) >= 2 * BLOCKS else None


def _over_time(
    outcome: Outcome, layout: Terms, family: Family, offset: np.ndarray | None, order: np.ndarray
) -> Coefficients | SerialFit:
    values = outcome.values.to_numpy()
    if family == "linear":
        return serial_fit(Timeline.of(pd.Series(values[order])), layout.matrix[order])
    # Long stretches of time are nearly independent of each other.
    return fit_model(layout.matrix, values, family, np.argsort(order) * BLOCKS // len(order), offset)[0]
