"""A fitted method behind its guards: which of its rows may come out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.synthesis.guards import Matcher, Shield
from engine.analyses.synthesis.layout import Layout
from engine.analyses.synthesis.methods import Draw
from engine.core.errors import UserError
from engine.core.schema import Value

PROBE_ROWS = 600
MOST_CELLS_AT_ONCE, MOST_CELLS_DRAWN = 2_000_000, 40_000_000
# A guard that refuses more than this leaves only rows that are unlike the real ones.
MOST_REFUSED = 0.6
FEWEST_OBEYING = 0.05

Wanted = Callable[[pd.DataFrame], pd.Series]


@dataclass(frozen=True)
class Quota:
    """How many rows to make with each value of a column."""

    column: str
    rows: Mapping[Value, int]


class Maker:
    def __init__(self, layout: Layout, draw: Draw, real: pd.DataFrame, learnt: pd.DataFrame, seed: int) -> None:
        """No `real` row is repeated, and no `learnt` one is crowded."""
        self.layout, self.draw, self.random = layout, draw, np.random.default_rng(seed)
        probe, broken = self._candidates(PROBE_ROWS)
        self.matcher = Matcher(real[[name for name in layout.free if name in real] or list(real)], probe)
        self.shield = Shield(learnt)
        self.intrusions = self.shield.intrusion(probe)
        self.obeys = bool((~broken).sum() >= FEWEST_OBEYING * PROBE_ROWS)
        """Whether enough of the method's rows keep the real rows' rules for the others to be refused."""
        self.guarded = not self.matcher.narrow or probe.empty or self.matcher.singles_out(probe).mean() <= MOST_REFUSED
        """False where nearly every possible row is a real one, so that matches cannot be refused."""

    def _candidates(self, rows: int) -> tuple[pd.DataFrame, np.ndarray]:
        return self.layout.restored(self.draw(rows, int(self.random.integers(2**31))), self.random)

    def widen(self, real: pd.DataFrame, people: pd.Series | None) -> None:
        """Guards all the real rows, learnt from or not."""
        self.matcher = self.matcher.widened(real, people)

    def make(self, rows: int | Quota, shunned: float, wanted: Wanted | None = None) -> pd.DataFrame:
        """So many rows, or so many of each class. The `shunned` share that comes closest to real rows is refused."""
        closest = np.quantile(self.intrusions, shunned, method="lower") if len(self.intrusions) else 0

        def candidates(size: int) -> pd.DataFrame:
            frame, broken = self._candidates(size)
            return frame[~(broken & self.obeys)]

        def safe(frame: pd.DataFrame) -> pd.DataFrame:
            frame = frame[~(self.matcher.singles_out(frame) & self.guarded)]
            return frame[self.shield.intrusion(frame) >= closest]

        made = gathered(candidates, rows, wanted, self.layout.modelled.shape[1], safe)
        return made.sample(frac=1, random_state=self.random).reset_index(drop=True)


def gathered(
    candidates: Callable[[int], pd.DataFrame],
    rows: int | Quota,
    wanted: Wanted | None,
    columns: int,
    safe: Callable[[pd.DataFrame], pd.DataFrame] | None = None,
) -> pd.DataFrame:
    """Asks for candidates until there are enough of each kind. `safe` is slow, and sees only those that are wanted."""
    missing: dict[Value | None, int] = {None: rows} if isinstance(rows, int) else dict(rows.rows.items())
    found = dict.fromkeys(missing, 0)
    width, drawn, parts = columns + 5, 0, []
    while any(missing.values()):
        needed = max(left * (drawn + 1) / (found[value] + 1) for value, left in missing.items())
        if drawn > 30 * PROBE_ROWS and (drawn + needed) * width > MOST_CELLS_DRAWN:
            raise UserError(
                "Too few of the rows that I can make are of the kind you want without being copies of real ones. "
                "Ask for fewer rows or a wider condition, or use the default method."
            )
        # The first draw is used whole, since its values are dealt out evenly and a part of it would add luck.
        size = int(min(1.3 * needed + 50 if drawn else needed, MOST_CELLS_AT_ONCE / width))
        frame = candidates(size)
        frame = frame[wanted(frame)] if wanted and len(frame) else frame
        drawn += size
        for value, left in missing.items():
            part = frame if isinstance(rows, int) else frame[frame[rows.column] == value]
            if left and len(part):
                part = safe(part) if safe else part
                parts.append(part.head(left))
                found[value] += len(part)
                missing[value] -= len(parts[-1])
    return pd.concat(parts)
