"""Finds columns of numbers that are worked out from others: totals, differences, fixed rates, products and ratios."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from engine.analyses.synthesis.numbers import Grid

ROWS_SEARCHED = 1_500
FEWEST_ROWS = 15
MOST_TERMS = 12
# The share of a column's variance that rounding may leave unexplained.
LOOSEST = 2e-3
HOLDS = 0.995


@dataclass(frozen=True)
class Formula:
    """`constant + sum(weight * source)`, or as a product `constant * prod(source ** weight)`."""

    target: str
    weights: Mapping[str, float]
    constant: float
    product: bool
    grid: Grid
    discounts: Mapping[str, float] = field(default_factory=dict)
    """The sources of a product that count as `1 - source / whole`, each with its whole: 1 or 100."""

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(self.weights)

    def exact(self, frame: pd.DataFrame) -> np.ndarray:
        values = _discounted(frame[list(self.weights)], self.discounts).to_numpy(float)
        weights = np.array(list(self.weights.values()))
        with np.errstate(all="ignore"):
            return self.constant * (values**weights).prod(axis=1) if self.product else self.constant + values @ weights

    def values(self, frame: pd.DataFrame) -> np.ndarray:
        # Halves go up, as in a spreadsheet.
        return self.grid.rounded(self.exact(frame) + self.grid.step * 1e-7)

    def miss(self, frame: pd.DataFrame) -> float:
        """How far off it is in nearly all rows, in steps of the target's precision: rounding alone gives a half."""
        both = frame[[self.target, *self.sources]].dropna()
        actual = both[self.target].to_numpy()
        allowed = np.maximum(self.grid.step, 2e-6 * np.abs(actual) * self.product + 1e-9 * actual.std())
        misses = np.nan_to_num(np.abs(self.exact(both) - actual) / allowed, nan=1e9, posinf=1e9)
        return float(np.quantile(misses, HOLDS, method="higher"))


def _discounted(frame: pd.DataFrame, discounts: Mapping[str, float]) -> pd.DataFrame:
    return frame.assign(**{name: 1 - frame[name] / whole for name, whole in discounts.items() if name in frame})


def _possible_discounts(frame: pd.DataFrame) -> dict[str, float]:
    highest = frame.loc[:, frame.min() == 0].max()
    return {str(name): 1.0 if top < 1 else 100.0 for name, top in highest.items() if top < 100 and top != 1}


def find_formulas(frame: pd.DataFrame, given: Collection[str] = ()) -> list[Formula]:
    """Formulas in the order in which to work them out. None is for a `given` column, and none is circular."""
    found: list[Formula] = []
    free = [name for name in frame if frame[name].nunique() > 1]
    sample = frame.sample(min(len(frame), ROWS_SEARCHED), random_state=0)
    searches: list[tuple[bool, dict[str, float]]] = [(False, {}), (True, {})]
    if discounts := _possible_discounts(frame):
        searches.append((True, discounts))
    for product, discounts in searches:
        while candidates := sorted(
            _candidates(sample[free], frame, product, given, discounts), key=lambda each: _preference(each, sample)
        ):
            taken: set[str] = set()
            for formula in candidates:
                if not taken & {formula.target, *formula.sources}:
                    taken |= {formula.target, *formula.sources}
                    found.insert(0, formula)
                    free.remove(formula.target)
    return found


def _preference(formula: Formula, sample: pd.DataFrame) -> tuple[bool, bool, int]:
    """A total is worked out from its parts rather than a part from the total, and a list price from nothing."""
    variety = sample[[formula.target, *formula.sources]].nunique()
    coarser = len(formula.weights) > 1 and variety.iloc[0] < 0.8 * variety.max()
    return bool(coarser), min(formula.weights.values()) < 0, len(formula.weights)


def _candidates(
    sample: pd.DataFrame, frame: pd.DataFrame, product: bool, given: Collection[str], discounts: Mapping[str, float]
) -> Iterator[Formula]:
    sample = _discounted(sample, discounts)
    terms = np.log(sample.where(sample > 0)) if product else sample
    known = terms.notna().mean()
    searched: list[list[str]] = []
    # Columns with many gaps would leave no complete rows in which to see the others' formulas.
    for least in (1.0, 0.8, 0.1):
        rows = terms.loc[:, known >= least].dropna()
        rows = rows.loc[:, rows.nunique() > 1]
        if rows.shape[1] < 2 or len(rows) < max(FEWEST_ROWS, 2 * rows.shape[1]) or list(rows) in searched:
            continue
        searched.append(list(rows))
        correlations = np.corrcoef(rows.to_numpy().T)
        unexplained = 1 / np.diag(np.linalg.inv(correlations + 1e-9 * np.eye(len(correlations))))
        for place in np.flatnonzero((unexplained < LOOSEST) & ~rows.columns.isin([*given, *discounts]))[::-1]:
            if (sources := _sources(correlations, place)) and (
                formula := _fitted(rows, rows.columns[place], list(rows.columns[sources]), frame, product, discounts)
            ):
                yield formula


def _sources(correlations: np.ndarray, target: int) -> list[int]:
    """The few columns that explain the target: added while they help most, then dropped if they have become idle."""

    def left(sources: list[int]) -> float:
        links = correlations[sources, target]
        among = correlations[np.ix_(sources, sources)] + 1e-12 * np.eye(len(sources))
        return max(1 - links @ np.linalg.solve(among, links), 1e-11) if sources else 1.0

    chosen: list[int] = []
    rest = correlations.copy()
    while len(chosen) < MOST_TERMS:
        gains = np.where(np.diag(rest) > 1e-9, rest[target] ** 2 / np.maximum(np.diag(rest), 1e-9), 0)
        gains[target] = 0
        best = int(gains.argmax())
        if gains[best] < 1e-11 or (rest[target, target] < LOOSEST and gains[best] < rest[target, target] / 4):
            break
        chosen.append(best)
        rest = rest - np.outer(rest[best], rest[best]) / rest[best, best]
    for source in list(chosen):
        if left(others := [each for each in chosen if each != source]) < 1.3 * left(chosen):
            chosen = others
    return sorted(chosen) if left(chosen) < LOOSEST else []


def _fitted(
    rows: pd.DataFrame,
    target: str,
    sources: list[str],
    frame: pd.DataFrame,
    product: bool,
    discounts: Mapping[str, float],
) -> Formula | None:
    """The formula with the roundest numbers that gives the target, if any does."""
    x, y = rows[sources].to_numpy(), rows[target].to_numpy()
    weights = np.linalg.lstsq(x - x.mean(axis=0), y - y.mean())[0]
    grid = Grid.of(frame[target].to_numpy())
    if grid.step > y.std() / 4 and not product and grid.decimals:
        return None
    tried = []
    for digits in (1,) if product else (1, 2, 3, 4, 6, 12):
        round_ = weights.round() if product else np.array([float(f"{each:.{digits}g}") for each in weights])
        middle = float(np.median(y - x @ round_))
        constant = float(np.exp(middle)) if product else middle
        formula = Formula(target, dict(zip(sources, round_, strict=True)), constant, product, grid, discounts)
        constants = [float(product), *(float(f"{constant:.{places}g}") for places in (2, 4)), constant]
        tried += [replace(formula, constant=each) for each in dict.fromkeys(constants)]
    sample = frame.loc[rows.index, [target, *sources]]
    # A sum of rounded parts, or a rate applied before rounding, may be off by a little more than a half.
    for slack in (0.501, (len(sources) + 1) / 2):
        for formula in tried:
            tight = slack < 1 or slack * grid.step < frame[target].std() / 50
            if tight and formula.miss(sample) <= slack and formula.miss(frame) <= slack:
                return formula
    return None
