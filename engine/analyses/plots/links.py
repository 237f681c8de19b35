"""What a cloud of dots shows, in words that its rows bear out."""

import numpy as np
import pandas as pd

from engine.analyses.patterns.correlation.telling import decimals
from engine.analyses.statistics.correlation import FEWEST_ROWS, chance, clustered_correlation, coefficients, strength
from engine.analyses.statistics.reversal import find_reversal, groupings
from engine.analyses.statistics.units import Units
from engine.analyses.statistics.variables import numbers_of
from engine.core.chart import Chart
from engine.core.estimates import ALPHA
from engine.core.table import Table
from engine.core.wording import listing, sentence
from engine.daw.syntax import Name, Node, columns_in, step
from engine.daw.work import Work

ROWS_RANKED = 50_000
NOTABLE_GAP = 0.3
MOST_GROUPS = 6


def link(work: Work, chart: Chart, x: Node, y: Node) -> tuple[Work, str, str]:
    """The work with any warning, the finding, and the figure that supports it."""
    across, up = (numbers_of(node, work.table).loc[chart.data.index] for node in (x, y))
    r = coefficients(across.to_frame(), up.to_frame())[0].item()
    if len(across) < FEWEST_ROWS:
        return work, f"There are too few rows to tell how {up.name} goes with {across.name}", ""
    if np.isnan(r):
        return work, f"{across.name if across.nunique() == 1 else up.name} is the same in every row", ""
    dated = pd.api.types.is_datetime64_any_dtype(chart.data[chart.x])
    along = f"as {across.name} {'gets later' if dated else 'rises'}"
    clusters = _clusters(work.table, columns_in(x, y), across.index)
    finding = _trend(across, up, r, along, clusters)
    shown = [chart.data[name] for name in (chart.colour, chart.facet) if name]
    reversal = find_reversal(across, up, shown or groupings(work.table), (str(across.name), str(up.name)), clusters)
    if reversal and reversal.clear:
        inside = f"{reversal.where}, {up.name} tends to {'fall' if r > 0 else 'rise'} {along}"
        if shown:
            finding = f"{sentence(inside)[:-1]}, though over all the rows it does not"
            within = listing(f"{group} {decimals(own)}" for group, own in reversal.groups["r"].items())
            work = work.note(
                f"Within the groups, r is: {within}.",
                f"The {reversal.column} groups sit in different places: those with a higher {across.name} tend to have "
                f"a {'higher' if r > 0 else 'lower'} {up.name}. Pooled, that gap between the groups outweighs the "
                "slope inside them.",
            )
        else:
            by_group = step("scatterplot", x, y, colour=Name(reversal.column), trend=True)
            work = work.note(f"Careful: {inside}.").suggest(f"Show it by {reversal.column}", by_group)
    elif shown:
        finding += ", taking the groups together"
        work = work.note(_by_group(across, up, shown[0]))
    return work, finding, f"r = {decimals(r)}"


def _clusters(table: Table, columns: list[str], rows: pd.Index) -> np.ndarray | None:
    return Units(table, entity=table.grain.unit(*columns)).clusters(rows)


def _by_group(x: pd.Series, y: pd.Series, groups: pd.Series) -> str:
    if groups.nunique() > MOST_GROUPS:
        return ""
    rows = groups.groupby(groups, observed=True).groups
    found = {name: coefficients(x[at].to_frame(), y[at].to_frame())[0].item() for name, at in rows.items()}
    said = [f"{name} {decimals(r)}" for name, r in found.items() if len(rows[name]) >= FEWEST_ROWS and not np.isnan(r)]
    return f"Within the groups, r is: {listing(said)}." if len(said) > 1 else ""


def _trend(x: pd.Series, y: pd.Series, r: float, along: str, clusters: np.ndarray | None, tried: int = 1) -> str:
    # The ranks only guard against a slope that a few far-out rows have made, so some of the rows will do.
    every = len(x) // ROWS_RANKED + 1
    by_rank = coefficients(*(each.iloc[::every].rank().to_frame() for each in (x, y)))[0].item()
    if abs(by_rank - r) > NOTABLE_GAP:
        return f"How {y.name} goes with {x.name} depends on a curve or on a few far-out rows"
    p = chance(r, len(x)) if clusters is None else clustered_correlation(x.to_numpy(), y.to_numpy(), clusters).p
    if p * tried >= ALPHA:
        return f"There is no clear straight-line link between {x.name} and {y.name}"
    return f"{y.name} tends to {'rise' if r > 0 else 'fall'} {along}: a {strength(r)} link"


def strongest_link(columns: pd.DataFrame, table: Table) -> tuple[str, str]:
    """The finding about the pair of these columns that goes together most closely, and its figure."""
    matrix, _ = coefficients(columns, columns)
    firsts, seconds = np.triu_indices(len(matrix), 1)
    each = matrix[firsts, seconds]
    if np.isnan(each).all():
        return "There are too few different values to tell which columns go together", ""
    best = np.nanargmax(np.abs(each))
    x, y = (cells for _, cells in columns.iloc[:, [firsts[best], seconds[best]]].dropna().items())
    clusters = _clusters(table, [str(x.name), str(y.name)], x.index)
    finding = _trend(x, y, each[best], f"as {x.name} rises", clusters, tried=len(each))
    return finding, f"r = {decimals(each[best])} for this, the closest pair"
