"""Linear, logistic and count regression, for trends and for differences with other columns held equal."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
import scipy

from engine.analyses.statistics.clustered import Sandwich
from engine.analyses.statistics.variables import is_grouped, require_rows
from engine.core.errors import UserError
from engine.core.estimates import ALPHA, Estimate, wald

Family = Literal["linear", "logistic", "poisson", "negative binomial"]
MOST_TERMS = 300
RUNAWAY_ERROR = 50


@dataclass(frozen=True, eq=False)
class Design:
    matrix: np.ndarray
    """A column for each number, in standard scores, and a 0/1 column for each group but a variable's first."""
    terms: pd.DataFrame
    """For each column: its `variable`'s place, its `group` if it has one, and the `scale` it was divided by."""

    def places(self, variable: int) -> np.ndarray:
        return np.flatnonzero(self.terms["variable"] == variable)


def design(variables: Sequence[pd.Series]) -> Design:
    """The variables as columns of numbers, without any column that the earlier ones determine."""
    sizes = [len(each.cat.categories) - 1 if is_grouped(each) else 1 for each in variables]
    if sum(sizes) > MOST_TERMS:
        widest = variables[int(np.argmax(sizes))].name
        raise UserError(f"That is too many columns and categories to weigh at once. Try it without {widest}.")
    require_rows(len(variables[0]), sum(sizes) + 3, "weigh these columns")
    columns, terms = [], []
    for place, each in enumerate(variables):
        if is_grouped(each):
            columns += [each.cat.codes.to_numpy() == code for code in range(1, len(each.cat.categories))]
            terms += [(place, group, 1.0) for group in each.cat.categories[1:]]
        else:
            scale = each.std() if each.nunique() > 1 else np.inf
            columns.append((each.to_numpy() - each.mean()) / scale)
            terms.append((place, "", scale))
    matrix = np.column_stack([np.ones(len(variables[0])), *columns])
    new = np.abs(np.diag(np.linalg.qr(matrix, mode="r")))[1:] > 1e-6
    return Design(matrix[:, 1:][:, new], pd.DataFrame(terms, columns=["variable", "group", "scale"])[new])


@dataclass(frozen=True, eq=False)
class Coefficients:
    values: np.ndarray
    covariance: np.ndarray
    freedom: float | np.ndarray = np.inf
    """The degrees of freedom of all the coefficients, or of each."""
    sandwich: Sandwich | None = None
    """For clustered rows. It gives each contrast degrees of freedom of its own."""

    def freedom_of(self, contrast: np.ndarray) -> float:
        if self.sandwich:
            return self.sandwich.freedom(contrast)
        return float(np.full(contrast.shape, self.freedom, float).min(where=contrast != 0, initial=np.inf))

    def estimate(self, contrast: np.ndarray, value: float | None = None) -> Estimate:
        """A combination of the coefficients, or a `value` of which it is the gradient."""
        error = np.sqrt(max(contrast @ self.covariance @ contrast, 0))
        return wald(contrast @ self.values if value is None else value, error, self.freedom_of(contrast))

    def joint_p(self, places: np.ndarray) -> float:
        """The p value for these coefficients all being zero."""
        if self.sandwich:
            return self.sandwich.joint_p(np.eye(len(self.values))[places], self.values)
        effects = self.values[places]
        statistic = effects @ np.linalg.pinv(self.covariance[np.ix_(places, places)]) @ effects
        freedom = np.broadcast_to(self.freedom, self.values.shape)[places].min()
        if np.isinf(freedom):
            return float(scipy.special.chdtrc(len(effects), statistic))
        return float(scipy.special.fdtrc(len(effects), freedom, statistic / len(effects)))


@dataclass(frozen=True, eq=False)
class Fit:
    matrix: np.ndarray
    """The constant, then the other columns, then the key's."""
    key: np.ndarray
    """The places of the key's columns."""
    scale: float
    coefficients: Coefficients
    logistic: bool

    def slope(self) -> Estimate:
        """The change in the outcome, or in its log odds, for one unit of a key of numbers or of two groups."""
        found = self.coefficients
        error = np.sqrt(found.covariance[-1, -1])
        freedom = found.freedom_of(np.eye(len(found.values))[-1])
        return wald(found.values[-1] / self.scale, error / self.scale, freedom)

    def expected(self, matrix: np.ndarray) -> np.ndarray:
        linear = matrix @ self.coefficients.values
        return scipy.special.expit(linear) if self.logistic else linear

    def group_averages(self) -> tuple[np.ndarray, np.ndarray]:
        """The average outcome if every row were in each group in turn, and the gradients of those averages."""
        averages, gradients = [], []
        moved = self.matrix.copy()
        for indicators in np.eye(len(self.key) + 1)[:, 1:]:
            moved[:, self.key] = indicators
            expected = self.expected(moved)
            averages.append(expected.mean())
            gradients.append(expected * (1 - expected) @ moved / len(moved) if self.logistic else moved.mean(axis=0))
        return np.array(averages), np.array(gradients)


def regress(
    outcome: pd.Series, key: pd.Series, others: Sequence[pd.Series], logistic: bool, clusters: np.ndarray | None = None
) -> Fit:
    """Raises `UserError` where the key's effect cannot be told apart from the others' or has no finite estimate."""
    layout = design([*others, key])
    places = layout.places(len(others)) + 1
    if len(places) < (len(key.cat.categories) - 1 if is_grouped(key) else 1):
        raise UserError(
            f"The columns to adjust for already determine {key.name}, or some of its groups, so there are no similar "
            "rows left to compare. Adjust for fewer columns."
        )
    matrix = np.column_stack([np.ones(len(outcome)), layout.matrix])
    found, runaway = fit_model(matrix, outcome.to_numpy(), "logistic" if logistic else "linear", clusters)
    if runaway[places].any():
        raise UserError(
            f"For some values of {key.name}, {outcome.name} is always the same, so the size of the effect has no "
            "finite estimate. Compare broader groups, or adjust for fewer columns."
        )
    return Fit(matrix, places, layout.terms["scale"].iloc[-1], found, logistic)


def fit_model(
    matrix: np.ndarray,
    outcome: np.ndarray,
    family: Family,
    clusters: np.ndarray | None,
    offset: np.ndarray | None = None,
) -> tuple[Coefficients, np.ndarray]:
    """The coefficients, and which of them have no finite estimate."""
    if family == "linear":
        return _linear(matrix, outcome, clusters), np.zeros(matrix.shape[1], bool)
    from statsmodels.genmod.generalized_linear_model import GLM

    with warnings.catch_warnings(action="ignore"):  # Separation is caught by its runaway errors.
        fit = GLM(outcome, matrix, _distribution(matrix, outcome, family, offset), offset=offset).fit()
    runaway = ~(fit.bse < RUNAWAY_ERROR)
    if clusters is None and family != "logistic" and overdispersed(fit.pearson_chi2, fit.df_resid):
        clusters = np.arange(len(outcome))
    if clusters is None:
        return Coefficients(fit.params, fit.cov_params()), runaway
    roots = np.sqrt(fit.family.weights(fit.mu))
    return _clustered(fit.params, Sandwich(matrix * roots[:, None], fit.resid_pearson, clusters)), runaway


def _distribution(matrix: np.ndarray, outcome: np.ndarray, family: Family, offset: np.ndarray | None) -> Any:
    from statsmodels.discrete.discrete_model import NegativeBinomial
    from statsmodels.genmod import families

    if family != "negative binomial":
        return families.Binomial() if family == "logistic" else families.Poisson()
    dispersion = (
        NegativeBinomial(outcome, matrix, offset=offset).fit(disp=False, maxiter=200, skip_hessian=True).params[-1]
    )
    return families.NegativeBinomial(alpha=dispersion) if dispersion > 1e-6 else families.Poisson()


def overdispersed(squares: float, freedom: float) -> bool:
    """Whether counts vary more than their model allows, by the sum of their squared Pearson residuals."""
    return bool(scipy.special.chdtrc(freedom, squares) < ALPHA)


def _clustered(values: np.ndarray, sandwich: Sandwich) -> Coefficients:
    return Coefficients(values, sandwich.covariance, sandwich=sandwich)


def _linear(matrix: np.ndarray, outcome: np.ndarray, clusters: np.ndarray | None) -> Coefficients:
    """Least squares with errors that hold when the spread differs between rows."""
    from statsmodels.regression.linear_model import OLS

    fit = OLS(outcome, matrix).fit()
    if clusters is not None:
        return _clustered(fit.params, Sandwich(matrix, fit.resid, clusters))
    # HC3. A row alone in its category has a leverage of 1 and no residual, and statsmodels' own then divides 0 by 0.
    inverse = fit.model.pinv_wexog
    room = np.maximum(1 - np.einsum("ij,ji->i", matrix, inverse), 1e-6)
    errors = np.maximum(np.abs(fit.resid) / room, 1e-9 * outcome.std())
    return Coefficients(fit.params, (inverse * errors) @ (inverse * errors).T, fit.df_resid)
