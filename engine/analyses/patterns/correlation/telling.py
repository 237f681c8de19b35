"""Correlations in words."""

import pandas as pd

from engine.analyses.statistics.correlation import strength
from engine.analyses.statistics.pairs import Pair
from engine.analyses.statistics.reversal import Reversal, find_reversal
from engine.analyses.statistics.telling import rate_name
from engine.analyses.statistics.units import Units
from engine.analyses.statistics.variables import complete, group_name
from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import having, listing
from engine.daw.syntax import Name, step
from engine.daw.work import Work

CAUTION = "Going together does not show that one causes the other."
LINED_UP = 0.3


def decimals(value: float) -> str:
    return f"{value:z.2f}"


def finding(pair: Pair, table: Table, *, opening: bool = False) -> str:
    """What the pair shows, as a clause without figures: the `opening` one of a sentence, or a later one."""
    first, second = pair.first, pair.second
    if pair.beyond_drift and abs(pair.estimate.value) >= LINED_UP and not pair.estimate.clear:
        return f"{first} and {second} line up over time, but there is no clear evidence of a link beyond that"
    if pair.beyond_drift and pair.estimate.clear and pair.beyond_drift.value * pair.estimate.value < 0:
        way = "together" if pair.beyond_drift.value > 0 else "in opposite directions"
        return f"{first} and {second} move {way} from one date to the next, though their drift over time hides it"
    if not pair.estimate.clear:
        return f"There is no clear evidence that {first} and {second} go together"
    if not pair.signed:
        return f"{first} and {second} are related"
    rises, the = pair.estimate.value > 0, "The" if opening else "the"
    if table.kinds[first] is not Kind.YES_NO:
        first, second = (second, first) if table.kinds[second] is Kind.YES_NO else (first, second)
    if table.kinds[first] is not Kind.YES_NO:
        return f"{second} tends to {'rise' if rises else 'fall'} as {first} rises"
    if table.kinds[second] is Kind.YES_NO:
        where = having(first, table.schema[first].yes)
        return f"{the} {rate_name(second, table)} is {'higher' if rises else 'lower'} where {where}"
    return f"{the} {rate_name(first, table)} {'rises' if rises else 'falls'} as {second} rises"


def coefficient(pair: Pair) -> str:
    return f"{pair.measure} = {decimals(pair.estimate.value)}"


def figures(pair: Pair, size: str) -> str:
    """Such as "a weak link, r = -0.24 (95% interval -0.33 to -0.13, 342 rows)"."""
    if pair.beyond_drift:
        # Two drifting series amount to so few independent periods that this interval would say nothing.
        return f"{coefficient(pair)} ({size})"
    word = f"a {strength(pair.estimate.value)} link, " if pair.estimate.clear else ""
    return f"{word}{coefficient(pair)} ({pair.estimate.interval(decimals)}, {size})"


def reversal_of(x: pd.Series, y: pd.Series, among: list[pd.Series], ranked: bool, units: Units) -> Reversal | None:
    (x, y), _ = complete(x, y)
    x, y = (x.rank(), y.rank()) if ranked else (x, y)
    return find_reversal(x, y, among, (str(x.name), str(y.name)), units.clusters(x.index))


def with_reversal(work: Work, pair: Pair, reversal: Reversal) -> Work:
    """Warns that the sign turns round within some groups, and offers the chart that shows it."""
    each = listing(f"{group_name(reversal.column, g)} {decimals(r)}" for g, r in reversal.groups["r"].items())
    doubt = "" if reversal.clear else ", though by no more than chance could give"
    work = work.note(
        f"Careful: the link between {pair.first} and {pair.second} reverses {reversal.where}{doubt} ({each}). "
        f"The overall figure {'reflects' if reversal.clear else 'may reflect'} how the {reversal.column} groups differ "
        "from each other, not what happens inside them."
    )
    if any(work.table.kinds[name] is not Kind.NUMBER for name in (pair.first, pair.second)):
        return work
    plot = step("scatterplot", Name(pair.first), Name(pair.second), colour=Name(reversal.column), trend=True)
    return work.suggest(f"Show it by {reversal.column}", plot)


def on_drift(pair: Pair) -> str:
    """For two dated series that drift, as such series often line up by coincidence: what is left of their link."""
    if not (left := pair.beyond_drift):
        return ""
    return (
        f"{pair.first} and {pair.second} both drift over time. With the trend, the season and slow wandering taken "
        f"out, their ups and downs have r = {decimals(left.value)} ({left.interval(decimals)})."
    )
