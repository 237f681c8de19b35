"""Charts and tables that several statistical answers share."""

import pandas as pd

from engine.analyses.statistics.correlation import cross_counts
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart

SHARE = "share of rows"


def counts_listing(counts: pd.DataFrame) -> Listing:
    """A table of counts from `cross_counts`."""
    frame = counts.set_axis(list(counts.columns), axis=1).reset_index(allow_duplicates=True)
    return Listing(f"Rows by {counts.index.name} and {counts.columns.name}", frame)


def shares_chart(bars: pd.Series, parts: pd.Series, title: str, subtitle: str) -> Chart:
    """A bar for each group of the first variable, split by the groups of the second."""
    counts = cross_counts(bars, parts)
    data = counts.div(counts.sum(axis=1), axis=0).melt(value_name=SHARE, ignore_index=False).reset_index()
    axis = Axis(fractions=True, high=1)
    return Chart(
        "bar", title, data, str(bars.name), SHARE, colour=str(parts.name), subtitle=subtitle, y_axis=axis, stacked=True
    )
