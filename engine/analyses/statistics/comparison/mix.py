"""The answer when the mix of several categories is compared between groups."""

import pandas as pd

from engine.analyses.statistics.charts import counts_listing, shares_chart
from engine.analyses.statistics.comparison.outcome import CAUTION, MOST_GROUPS, small_groups
from engine.analyses.statistics.correlation import cross_counts, independence, strength
from engine.analyses.statistics.variables import group_name
from engine.core.errors import UserError
from engine.core.wording import counted, having, on_chance, p_value, percent
from engine.daw.work import Work


def tell_mix(work: Work, values: pd.Series, key: pd.Series) -> Work:
    if values.nunique() > MOST_GROUPS:
        raise UserError(f"{values.name} has too many values to compare. Ask about one, such as {values.iloc[0]}.")
    counts = cross_counts(key, values)
    link, test = independence(counts.to_numpy(), work.seed)
    differs = f"mix of {values.name} differs by {key.name}{work.scope}"
    finding = f"The {differs}" if link.clear else f"There is no clear evidence that the {differs}"
    size = f"{link.value:.2f} out of 1 (Cramér's V, {link.interval(lambda end: f'{end:.2f}')})"
    evidence = f"{test}, {p_value(link.p)}, {counted(len(key), 'row')}"
    work = work.lead(f"{finding}: the link is {strength(link.value)}, {size}.")
    work = work.used(f"The mix of {values.name} was compared by {key.name} ({test}, n = {len(key):,}).")
    work = work.tell(value=link.value, metrics=link.metrics("strength"))
    if link.clear:
        shares, usual = counts.div(counts.sum(axis=1), axis=0), counts.sum() / len(key)
        group, value = ((shares - usual) / usual**0.5).mul(counts.sum(axis=1) ** 0.5, axis=0).stack().idxmax()
        work = work.note(
            f"What stands out most: {having(values.name, value)} in {percent(shares.at[group, value])} of the rows for "
            f"{group_name(key.name, group)}, against {percent(usual[value])} of all.",
            f"{on_chance(evidence, clear=True)}. {CAUTION}",
        )
    else:
        work = work.note(f"{on_chance(evidence, clear=False)}. That does not show the groups are alike.")
    work = work.note(small_groups(key)).show(
        shares_chart(key, values, finding, f"{p_value(link.p)}, {len(key):,} rows")
    )
    return work.show(counts_listing(counts))
