"""A change that each site made on a date of its own. Its rows come later, so a trend could pass for its effect."""

from dataclasses import replace

import pandas as pd

from engine.analyses.statistics.clock import clock_of, series_of
from engine.analyses.statistics.comparison.outcome import Outcome
from engine.analyses.statistics.units import FEWEST_CLUSTERS
from engine.core.grain import Entity

MOST_PERIODS = 100
MOST_SERIES = 150
FEWEST_DATES = 4
SERIES = " series"


def allowing_for_rollout(outcome: Outcome, groups: pd.Series) -> tuple[Outcome, list[pd.Series]]:
    """What to hold equal if series pass from one group to another for good: the date, and the series itself.

    That is a difference in differences, and the outcome then has each series as one cluster.
    """
    table = outcome.units.table
    clock = clock_of(table, [])
    series = None if clock is None else series_of(table, str(clock.name))
    if clock is None or series is None or clock[groups.index].hasnans or clock.nunique() < FEWEST_DATES:
        return outcome, []
    dates, series = clock[groups.index], series[groups.index]
    in_order = groups.cat.codes[dates.sort_values(kind="stable").index]
    switches = in_order.groupby(series).diff().fillna(0).ne(0).groupby(series).sum()
    if switches.max() != 1:
        return outcome, []
    places = dates.rank(method="dense").astype(int) - 1
    periods = places * min(dates.nunique(), MOST_PERIODS) // dates.nunique()
    held = [periods.astype(str).astype("category").rename("the trend and season that all share")]
    if len(switches) <= MOST_SERIES:
        held.append(series.astype(str).astype("category").rename("each series' own level"))
    if len(switches) < FEWEST_CLUSTERS:
        return outcome, held
    table = replace(table, frame=table.frame.assign(**{SERIES: series}))
    entity = outcome.units.entity or Entity(key=SERIES, count=len(switches), noun="site")
    return replace(outcome, units=replace(outcome.units, table=table, entity=entity)), held
