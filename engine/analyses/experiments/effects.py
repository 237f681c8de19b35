"""A variant against the control: the gap, and the lift as a share of the control."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import scipy

from engine.analyses.statistics.comparison.outcome import Outcome
from engine.analyses.statistics.groups import compare_groups
from engine.core.estimates import HIGH, LOW, Estimate, wilson
from engine.core.wording import number, percent

FEWEST_IN_AN_ARM = 2
LARGEST_RATIO = 1e6


@dataclass(frozen=True, eq=False)
class Effect:
    levels: pd.DataFrame
    """The `rows`, `value` and interval of the control, and then of the variant."""
    gap: Estimate
    lift: Estimate | None
    """None where the control's level may be zero or less, so that a share of it means nothing."""
    test: str

    @property
    def p(self) -> float:
        return self.gap.p

    def with_p(self, p: float) -> "Effect":
        return replace(self, gap=replace(self.gap, p=p), lift=self.lift and replace(self.lift, p=p))


def effect_of(outcome: Outcome, arms: pd.Series, control: str, variant: str, seed: int) -> Effect | None:
    """On the rows that `arms` has. None where either arm has too few."""
    arms = arms[arms.isin([control, variant]) & arms.index.isin(outcome.values.index)]
    arms = arms.cat.set_categories([control, variant])
    if outcome.units.per_group(arms).min() < FEWEST_IN_AN_ARM:
        return None
    values, clusters = outcome.values[arms.index], outcome.units.clusters(arms.index)
    if values.nunique() == 1:
        return _unchanged(values.iloc[0], outcome.units.per_group(arms), outcome.share)
    found = compare_groups(values, arms, clusters, share=outcome.share, seed=seed)
    gap = found.gaps.get((variant, control)) or found.gaps[control, variant].mapped(np.negative)
    levels = found.groups.loc[[control, variant]]
    return Effect(levels, gap, _lift(levels, gap, related=clusters is not None), found.test)


def _unchanged(value: float, sizes: pd.Series, share: bool) -> Effect:
    low, high = wilson(value, sizes.to_numpy()) if share else (value, value)
    levels = pd.DataFrame({"rows": sizes, "value": value, LOW: low, HIGH: high})
    widest = float((levels[HIGH] - levels[LOW]).max())
    return Effect(levels, Estimate(0, -widest, widest, 1), None, "no test")


def _lift(levels: pd.DataFrame, gap: Estimate, *, related: bool) -> Estimate | None:
    """Donner and Zou's interval for a ratio, from the two levels' own intervals. For averages it is Fieller's."""
    (old, old_low, old_high), (new, new_low, new_high) = levels[["value", LOW, HIGH]].to_numpy()
    if old_low <= 0 or new < 0:
        return None
    widths, correlation = (old_high - old_low, new_high - new_low), 0.0
    if related and min(widths) > 0:
        # The same people in both arms make the gap surer than the two levels suggest.
        correlation = np.clip((np.dot(widths, widths) - (gap.high - gap.low) ** 2) / (2 * np.prod(widths)), -1, 1)

    def reach(ratio: float, ours: float, theirs: float) -> float:
        return np.sqrt(max(ours**2 + (ratio * theirs) ** 2 - 2 * correlation * ours * ratio * theirs, 0))

    def below(ratio: float) -> float:
        return new - ratio * old - reach(ratio, new - new_low, old_high - old)

    def above(ratio: float) -> float:
        return new - ratio * old + reach(ratio, new_high - new, old - old_low)

    ratio = new / old
    if above(LARGEST_RATIO) > 0:
        return None
    low = scipy.optimize.brentq(below, 0, ratio) if below(0) > 0 > below(ratio) else min(ratio, max(new_low / old, 0))
    high = scipy.optimize.brentq(above, ratio, LARGEST_RATIO) if above(ratio) > 0 else ratio
    return Estimate(float(ratio - 1), float(low - 1), float(high - 1), gap.p)


def signed(fraction: float) -> str:
    """Such as "+15.6%"."""
    return f"{fraction:+,.1%}".replace(".0%", "%")


def change(effect: Effect, outcome: Outcome, *, relative: bool = True) -> tuple[str, str]:
    """The effect and its interval's ends, with their signs: "+15.6%" and "+0.1% to +33.5%"."""
    if effect.lift and relative:
        return signed(effect.lift.value), f"{signed(effect.lift.low)} to {signed(effect.lift.high)}"
    gap = effect.gap
    value, low, high = ("+" * bool(each > 0) + outcome.gap(each) for each in (gap.value, gap.low, gap.high))
    return value + " points" * outcome.share, f"{low} to {high}"


def levels_in_words(effect: Effect, outcome: Outcome) -> str:
    """Such as "6.2% against 5.4%", with more digits where these would look the same."""
    old, new = effect.levels["value"]
    if outcome.share and percent(old) == percent(new):
        return f"{new:.2%} against {old:.2%}"
    written = percent if outcome.share else lambda value: number(value, outcome.unit)
    return f"{written(new)} against {written(old)}"
