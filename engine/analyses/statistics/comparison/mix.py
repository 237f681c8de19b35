"""The answer when the mix of several categories is compared between groups."""

import numpy as np
import pandas as pd

from engine.analyses.statistics.charts import counts_listing, shares_chart
from engine.analyses.statistics.comparison.outcome import MOST_GROUPS, small_groups
from engine.analyses.statistics.correlation import clustered_association, cross_counts, independence, strength
from engine.analyses.statistics.groups import RAO_SCOTT
from engine.analyses.statistics.telling import by_test, on_cause, verdict
from engine.analyses.statistics.units import Units
from engine.analyses.statistics.variables import group_name
from engine.core.errors import UserError
from engine.core.estimates import Estimate
from engine.core.wording import having, p_value, percent
from engine.daw.work import Work


def mix_test(values: pd.Series, key: pd.Series, clusters: np.ndarray | None, seed: int) -> tuple[Estimate, str]:
    """Cramér's V, with the p value and the name of the test that fits."""
    if clusters is not None:
        return clustered_association(values, key, clusters), RAO_SCOTT
    return independence(cross_counts(key, values).to_numpy(), seed)


def standing_out(counts: pd.DataFrame) -> str:
    """The cell that is furthest above what independence would give, as a clause."""
    sizes = counts.sum(axis=1)
    shares, usual = counts.div(sizes, axis=0), counts.sum() / sizes.sum()
    group, value = ((shares - usual) / usual**0.5).mul(sizes**0.5, axis=0).stack().idxmax()
    rest = counts[value].drop(group).sum() / sizes.drop(group).sum()
    others = group_name(counts.index.name, sizes.index.drop(group)[0]) if len(sizes) == 2 else "the rest"
    return (
        f"{having(counts.columns.name, value)} in {percent(shares.at[group, value])} of "
        f"{group_name(counts.index.name, group)}, against {percent(rest)} of {others}"
    )


def tell_mix(work: Work, values: pd.Series, key: pd.Series, units: Units) -> Work:
    if values.nunique() > MOST_GROUPS:
        raise UserError(f"{values.name} has too many values to compare. Ask about one, such as {values.iloc[0]}.")
    counts, size = cross_counts(key, values), units.size(key.index)
    link, test = mix_test(values, key, units.clusters(key.index), work.seed)
    differs = f"mix of {values.name} differs by {key.name}{work.scope}"
    finding = f"The {differs}" if link.clear else f"There is no clear evidence that the {differs}"
    measure = f"{link.value:.2f} out of 1 (Cramér's V, {link.interval(lambda end: f'{end:.2f}')})"
    measure = f"The link is {strength(link.value)}: {measure}."
    if link.clear:
        work = work.lead(f"{finding}: {standing_out(counts)}.")
        work = work.note(f"{verdict(link.p, size, clear=True)} {on_cause(key)}", measure)
    else:
        work = work.lead(f"{finding}.").remark(measure)
        work = work.note(f"{verdict(link.p, size, clear=False)} That does not show the groups are alike.")
    return (
        work.note(small_groups(key, units))
        .remark(by_test(test))
        .used(f"The mix of {values.name} was compared by {key.name} ({test}, {size}).")
        .tell(value=link.value, metrics=link.metrics("strength"))
        .show(shares_chart(key, values, finding, f"{p_value(link.p)}, {size}"))
        .show(counts_listing(counts))
    )
