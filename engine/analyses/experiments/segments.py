"""Whether an effect differs between kinds of people, allowing for how many kinds were looked at."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import scipy

from engine.analyses.experiments.effects import Effect, effect_of
from engine.analyses.experiments.enrolment import Enrolment
from engine.analyses.statistics.comparison.outcome import Outcome
from engine.analyses.statistics.variables import few_groups
from engine.core.estimates import NORMAL_QUANTILE, holm
from engine.core.names import words_of
from engine.core.schema import Kind
from engine.daw.syntax import Name

MOST_LEVELS, MOST_COLUMNS = 8, 8
FEWEST_IN_AN_ARM = 10
AFTERWARDS = {"status", "outcome", "result", "event", "action", "stage", "step", "retention", "conversion", "purchase"}


@dataclass(frozen=True, eq=False)
class Breakdown:
    """One variant's effect in each group of one column."""

    column: str
    variant: str
    effects: dict[str, Effect]
    p: float
    """For the effect being the same in all."""
    fewest_people: int


def segment_columns(enrolment: Enrolment, used: Sequence[str] = ()) -> list[str]:
    """The categories that were plausibly settled before the test. Splitting by what it changed would mislead."""
    table, person = enrolment.units.table, enrolment.units.row
    names = []
    for name in table.names(Kind.CATEGORY, Kind.YES_NO):
        words = words_of(name)
        is_flag = table.kinds[name] is Kind.YES_NO
        later = AFTERWARDS & set(words) or (is_flag and any(word.endswith("ed") for word in words))
        # Ratings, which are ordered, are mostly given afterwards.
        later = later or table.schema[name].ordered
        changes = enrolment.whose is not None and person and name not in person.constant
        if name not in (*used, enrolment.arms.name) and not later and not changes:
            cells = table.frame[name][enrolment.arms.index]
            is_arm = cells.groupby(enrolment.arms, observed=True).nunique().max() == 1
            names += [name] if cells.nunique() <= MOST_LEVELS and not is_arm else []
    return names[:MOST_COLUMNS]


def breakdowns(
    enrolment: Enrolment, outcome: Outcome, control: str, columns: Sequence[str], seed: int
) -> list[Breakdown]:
    """The clearest first. Each p value allows for all the others of its kind (Holm's correction)."""
    arms, found = enrolment.arms[outcome.values.index], []
    for column in columns:
        groups = few_groups(Name(column), enrolment.units.table, MOST_LEVELS)[arms.index]
        for variant in arms.cat.categories.drop(control):
            effects, fewest = {}, len(arms)
            for group, part in arms[arms.isin([control, variant])].groupby(groups, observed=True):
                if outcome.units.per_group(part)[[control, variant]].min() >= FEWEST_IN_AN_ARM:
                    effects[str(group)] = effect_of(outcome, part, control, variant, seed)
                    fewest = min(fewest, outcome.units.fewest_people(part))
            known = {group: effect for group, effect in effects.items() if effect}
            if len(known) > 1:
                found.append(Breakdown(column, variant, known, _sameness(list(known.values())), fewest))
    singly = iter(holm([effect.p for each in found for effect in each.effects.values()]).tolist())
    found = [
        replace(each, p=p, effects={group: effect.with_p(next(singly)) for group, effect in each.effects.items()})
        for each, p in zip(found, holm([each.p for each in found]).tolist(), strict=True)
    ]
    return sorted(found, key=lambda each: each.p)


def _sameness(effects: list[Effect]) -> float:
    """Equal lifts on unequal baselines are unequal gaps, and the reverse, so the effect must differ on both scales."""
    p = _cochran([(each.gap.value, each.gap.low, each.gap.high) for each in effects])
    lifts = [each.lift for each in effects if each.lift and each.lift.low > -1]
    if len(lifts) < len(effects):
        return p
    return max(p, _cochran(np.log1p([(each.value, each.low, each.high) for each in lifts])))


def _cochran(estimates: Sequence[tuple[float, float, float]] | np.ndarray) -> float:
    """The p value of Cochran's Q, from estimates and their intervals' ends."""
    values, low, high = np.transpose(estimates)
    known = high > low
    if known.sum() < 2:
        return 1
    values, weights = values[known], (2 * NORMAL_QUANTILE / (high - low)[known]) ** 2
    return float(scipy.special.chdtrc(len(values) - 1, weights @ (values - np.average(values, weights=weights)) ** 2))


def determines(column: str, enrolment: Enrolment, outcome: Outcome) -> bool:
    """Whether a large group's outcome never varies, as revenue does not among those who bought nothing."""
    groups: pd.Series = enrolment.units.table.frame[column][outcome.values.index]
    parts = outcome.values.groupby(groups, observed=True).agg(["size", "nunique"])
    return bool(((parts["nunique"] == 1) & (parts["size"] > len(groups) / 4)).any())
