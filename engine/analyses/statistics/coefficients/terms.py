"""The columns of a regression with their interactions, and what each coefficient is called."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import pandas as pd

from engine.analyses.statistics.effects import contrast_of
from engine.analyses.statistics.regression import design
from engine.analyses.statistics.variables import group_name, is_grouped, round_step
from engine.core.wording import listing

READABLE_SPREAD = (0.3, 50)
"""A column that spreads more or less than this has its effect given for a round step, instead of for 1."""


@dataclass(frozen=True, eq=False)
class Term:
    columns: tuple[str, ...]
    """One, or the two that interact."""
    parts: tuple[str, ...]
    """The term of each column, in words."""
    words: str
    weights: np.ndarray
    """What the fitted coefficients are multiplied by to give it."""


@dataclass(frozen=True, eq=False)
class Terms:
    matrix: np.ndarray
    """The constant, then a column for each term."""
    terms: list[Term]
    intercept: np.ndarray
    """The weights that give the outcome where every number is 0 and every category is at its reference."""

    def places(self, *columns: str) -> np.ndarray:
        return np.array([place + 1 for place, term in enumerate(self.terms) if term.columns == columns], int)


def step_of(variable: pd.Series) -> float:
    if is_grouped(variable) or not variable.std() or READABLE_SPREAD[0] <= variable.std() < READABLE_SPREAD[1]:
        return 1
    return round_step(variable)


def _pieces(variable: pd.Series) -> dict[str, pd.Series]:
    """Each term of a variable, by its words."""
    if is_grouped(variable):
        return {contrast_of(variable, group, 1): (variable == group) * 1.0 for group in variable.cat.categories[1:]}
    return {contrast_of(variable, "", step_of(variable)): variable / step_of(variable)}


def _at_zero(variable: pd.Series) -> str:
    if is_grouped(variable):
        return f"in {group_name(variable.name, variable.cat.categories[0])}"
    return f"at {variable.name} 0"


def terms_of(variables: Sequence[pd.Series], interacting: Sequence[str]) -> Terms:
    """Every pair of the `interacting` columns gets its products. Terms that others determine are left out."""
    crossed = [each for each in variables if each.name in interacting]
    products = [
        ((str(first.name), str(second.name)), (one, other), (left * right).rename(f"{first.name} by {second.name}"))
        for first, second in combinations(crossed, 2)
        for (one, left), (other, right) in product(_pieces(first).items(), _pieces(second).items())
    ]
    every = [*variables, *(values for _, _, values in products)]
    layout = design(every)
    identity = np.eye(len(layout.terms) + 1)
    terms, intercept = [], identity[0].copy()
    for place, (variable, group, scale) in enumerate(layout.terms.to_numpy(), 1):
        values = every[variable]
        intercept[place] = 0 if is_grouped(values) else -values.mean() / scale
        if variable >= len(variables):
            columns, parts, _ = products[variable - len(variables)]
            terms.append(Term(columns, parts, " × ".join(parts), identity[place] / scale))
            continue
        part = contrast_of(values, group, step_of(values))
        partners = [_at_zero(each) for each in crossed if each is not values] if values.name in interacting else []
        words = f"{part}, {listing(partners)}" if partners else part
        terms.append(Term((str(values.name),), (part,), words, identity[place] * step_of(values) / scale))
    return Terms(np.column_stack([np.ones(len(layout.matrix)), layout.matrix]), terms, intercept)


def effects_within(layout: Terms, term: Term, partner: pd.Series) -> dict[str, np.ndarray]:
    """The weights for a term's effect in each of its partner's groups, or at its quartiles, by where that is."""
    joint = {
        each.parts[each.columns.index(str(partner.name))]: each.weights
        for each in layout.terms
        if set(each.columns) == {*term.columns, partner.name} and term.parts[0] in each.parts
    }
    if not is_grouped(partner):
        (weights,), step = joint.values(), step_of(partner)
        quartiles = partner.quantile([0.25, 0.75], interpolation="nearest")
        return {f"at {partner.name} {value:.4g}": term.weights + weights * value / step for value in quartiles}
    found = {_at_zero(partner): term.weights}
    for group in partner.cat.categories[1:]:
        if (words := contrast_of(partner, group, 1)) in joint:
            found[f"in {group_name(partner.name, group)}"] = term.weights + joint[words]
    return found
