"""A total that rests on a few customers or products."""

from collections.abc import Iterator

import numpy as np

from engine.analyses.business.dimensions import ROWS_A_LEVEL, Dimension
from engine.analyses.business.pareto import concentration_curve
from engine.analyses.business.standout.finding import Finding
from engine.analyses.business.voice import plural_of
from engine.core.table import Table
from engine.core.wording import percent
from engine.daw.syntax import Name, step

FEWEST_LEVELS = 20
A_FEW = 5
OF_GIANTS, OF_A_FEW, OF_A_FIFTH = 0.3, 0.5, 0.85
"""The shares that are worth telling. Customers always differ in size, and a fifth often bring two thirds or more."""
DEFAULT_VALUE = 0.7
"""A value on more of the rows than this is a default, such as "walk-in", and not a customer."""
TOWERING = 2
"""The smallest of the giants is this many times the next."""
CAPPING, BEYOND_CHANCE = 0.1, 0.15


def concentration(table: Table, amount: str, dimensions: dict[str, Dimension]) -> Iterator[Finding]:
    """It must hold with the largest rows capped, and far exceed what dealing the rows out at random gives."""
    values = table.frame[amount].fillna(0).to_numpy(float)
    if (values < 0).mean() > 0.05:
        return
    capped = np.clip(values, 0, np.quantile(values[values > 0], 0.98))
    for name, dimension in dimensions.items():
        rows = (values != 0) & dimension.levels.notna()[dimension.codes]
        codes = np.unique(dimension.codes[rows], return_inverse=True)[1]
        count = codes.max(initial=-1) + 1
        if count < FEWEST_LEVELS or len(codes) < ROWS_A_LEVEL * count:
            continue
        if np.bincount(codes).max() > DEFAULT_VALUE * len(codes):
            continue
        dealt = np.random.default_rng(0).integers(0, count, len(codes))
        told, tested, chance = (
            _running(np.bincount(groups, each[rows], count))
            for groups, each in ((codes, values), (codes, capped), (dealt, capped))
        )
        bars = _bars(np.diff(told, prepend=0))
        clear = [
            few
            for few, bar in bars.items()
            if told[few - 1] >= bar and tested[few - 1] >= max(bar - CAPPING, chance[few - 1] + BEYOND_CHANCE)
        ]
        if not clear:
            continue
        few, groups = clear[0], plural_of(table, name)
        verb = "makes" if few == 1 else "make"
        title = f"{few:,} of the {count:,} {groups} {verb} up {percent(told[few - 1])} of {amount}"
        steps = (step("groupBy", Name(name)), step("sum", Name(amount)), step("pareto"))
        yield Finding(
            "concentration",
            f"{title}.",
            0.6 + 0.25 * told[few - 1] * (1 - few / count),
            (amount, name),
            chart=concentration_curve(title, told, groups, amount),
            follow_up=(f"Which {groups} are they?", steps),
        )


def _bars(shares: np.ndarray) -> dict[int, float]:
    """Numbers of the largest, each with the share that they must hold; the one that reads best first."""
    tenth = len(shares) // 10
    giants = np.flatnonzero(shares[:tenth] >= TOWERING * shares[1 : tenth + 1])[::-1] + 1
    bars = dict.fromkeys(giants.tolist(), OF_GIANTS)
    bars.setdefault(min(A_FEW, tenth), OF_A_FEW)
    bars.setdefault(len(shares) // 5, OF_A_FIFTH)
    return bars


def _running(totals: np.ndarray) -> np.ndarray:
    return np.sort(totals)[::-1].cumsum() / totals.sum()
