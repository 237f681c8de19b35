"""A change as a few parts that add up to it."""

from dataclasses import dataclass, field

import numpy as np

from engine.analyses.business.dimensions import FEW_LEVELS, Dimension
from engine.analyses.business.why.ledger import Ledger, divided
from engine.analyses.business.why.mix import Mix
from engine.analyses.business.why.search import Mover
from engine.core.wording import listing

REST = "Everything else"
MOST_LEVELS = 6


@dataclass(frozen=True)
class Part:
    name: str
    effect: float
    """What it added to the whole figure."""
    before: float = np.nan
    after: float = np.nan
    """Its own figure."""
    columns: str = ""
    unusual: bool = False
    rows: np.ndarray | None = field(default=None, compare=False)


def parts_of(ledger: Ledger, adjusted: Ledger, movers: list[Mover], mix: Mix | None) -> list[Part]:
    """The mix, the segments that moved and the rest; failing those, the levels of one dimension.

    `adjusted` is the ledger without the mix.
    """

    def part(name: str, rows: np.ndarray, columns: str, unusual: bool = False) -> Part:
        before, after = adjusted.taken(rows).figures()
        effect = after - before
        if ledger.base is not None:
            effect *= divided(ledger.totals(ledger.base * rows), ledger.totals(ledger.base)).mean()
        return Part(name, float(np.nan_to_num(effect)), *ledger.taken(rows).figures(), columns, unusual, rows)

    parts = [Part(f"Mix of {mix.dimension.name}", mix.effect, columns=mix.dimension.name)] if mix else []
    left = np.ones(len(ledger.amount), bool)
    for mover in movers:
        name = mover.segment.name + (f" (apart from {listing(mover.overlaps)})" if mover.overlaps else "")
        parts.append(part(name, mover.rows, " / ".join(mover.segment.levels), unusual=True))
        left &= ~mover.rows
    if not parts and (dimension := _main_dimension(ledger)):
        levels = [
            (part(dimension.said(code), dimension.codes == code, dimension.name), code)
            for code in np.unique(dimension.codes)
        ]
        for each, code in sorted(levels, key=lambda level: -abs(level[0].effect))[:MOST_LEVELS]:
            parts.append(each)
            left &= dimension.codes != code
    before, after = ledger.figures()
    remainder = after - before - sum(each.effect for each in parts)
    if mix and not movers:
        return [*parts, Part(f"Within each {mix.dimension.name}", remainder, columns=mix.dimension.name)]
    if left.any():
        return [*parts, Part(REST if parts else "All rows", remainder, *ledger.taken(left).figures(), rows=left)]
    return parts if ledger.base is None else [*parts, Part("Shifts between them", remainder)]


def _main_dimension(ledger: Ledger) -> Dimension | None:
    """The first with a handful of levels."""
    few = [each for each in ledger.dimensions.values() if len(each) <= FEW_LEVELS]
    return min(few, key=lambda each: not 2 < len(each) <= MOST_LEVELS, default=None)
