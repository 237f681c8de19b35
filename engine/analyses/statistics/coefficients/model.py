"""Fits the regression that was asked for, with errors that suit how its rows belong together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.statistics.coefficients.mixed import general_mixed, linear_mixed
from engine.analyses.statistics.coefficients.terms import Terms
from engine.analyses.statistics.comparison.outcome import Outcome
from engine.analyses.statistics.effects import digits
from engine.analyses.statistics.regression import Coefficients, Family, fit_model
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


@dataclass(frozen=True, eq=False)
class Model:
    family: Family
    layout: Terms
    coefficients: Coefficients
    runaway: np.ndarray
    """Which coefficients have no finite estimate."""
    method: str
    about_clusters: str = ""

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
        if outcome.units.entity and outcome.clusters is not None:
            name += f" with errors clustered by {outcome.units.entity.noun}"
        elif found.sandwich or family == "linear":
            name += " with robust errors"
        return Model(family, layout, found, runaway, name)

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
