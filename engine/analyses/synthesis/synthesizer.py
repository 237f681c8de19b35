"""Any method inside the same privacy layer: what it may learn from, and how it is tried before it is trusted."""

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import pandas as pd

from engine.analyses.models.fitting import steadily
from engine.analyses.synthesis import trees
from engine.analyses.synthesis.closeness import nearer_to_seen
from engine.analyses.synthesis.layout import Layout
from engine.analyses.synthesis.maker import Maker, Quota, Wanted
from engine.analyses.synthesis.methods import METHODS, MethodName
from engine.analyses.synthesis.stand_ins import stand_ins
from engine.core.errors import UserError
from engine.core.personal import find_personal
from engine.core.rare import FEWEST_ROWS, crowd_for, without_rare
from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import counted

MOST_ROWS_LEARNT, MOST_CELLS_LEARNT = 30_000, 2_000_000
HELD_SHARE, FEWEST_HELD, MOST_HELD = 0.2, 30, 2_000
# From here on, the rows that are held out are not missed.
PLENTY = 8_000
# With more columns than this, a fit for each part in turn would take minutes, so one part is held out.
WIDE = 200
MOST_COLUMNS = 500
# Half of a table shorter than this would be remembered much better than the whole is.
SHORT = 1_000
FEWEST_TRIED, MOST_TRIED = 600, 3_000
NEAR_ENOUGH = 0.545


@dataclass(frozen=True)
class Care:
    leaf: int
    """The fewest real rows in a tree's leaf."""
    shunned: float
    """The share of new rows that is refused for coming closest to a real one."""


CARES = (Care(5, 0.02), Care(5, 0.08), Care(5, 0.16), Care(20, 0.25), Care(50, 0.35))
"""From the most faithful to the most private."""


@dataclass(frozen=True, eq=False)
class Trial:
    """Rows that were made from the `seen` ones, and real rows that had no part in them."""

    made: pd.DataFrame
    seen: pd.DataFrame
    held: pd.DataFrame


class Synthesizer:
    def __init__(self, table: Table, method: MethodName, seed: int, *, last: str = "", tried: bool = True) -> None:
        """The `last` column is modelled after the rest, as an outcome best is. Unless `tried`, no row is held out."""
        if len(table) < FEWEST_ROWS:
            raise UserError(
                f"I have {counted(len(table), 'row')} to learn from, and need at least {FEWEST_ROWS}: rows made from "
                "fewer would give the real ones away. Try with more rows."
            )
        if len(table.names()) > MOST_COLUMNS:
            raise UserError(
                f"I can make rows of up to {MOST_COLUMNS} columns, and this table has {len(table.names()):,}. "
                "Keep only the columns that you need, then ask again."
            )
        self.table, self.method, self.seed, self.last = table, method, seed, last
        self.personal = find_personal(table)
        self.columns = [name for name in table.names() if name not in self.personal]
        if not any(table.frame[name].nunique() > 1 for name in self.columns):
            raise UserError(
                "Apart from names, identifiers and free text, which I never reuse, no column here varies, so there is "
                "nothing to learn. Try a table with numbers, dates or categories."
            )
        self.crowd = crowd_for(len(table))
        self.real = self._learnable(table.frame.reset_index(drop=True))
        self.sampled = min(len(table), MOST_ROWS_LEARNT, max(MOST_CELLS_LEARNT // self.real.shape[1], MOST_HELD))
        self.common = without_rare(self.real.sample(self.sampled, random_state=seed), self.crowd)
        self.care = CARES[0]
        self.trials: list[Trial] = []
        self.nearer: float | None = None
        """In the trials, the share of new rows that were nearer to a seen row than to a held one."""
        with steadily():
            self.layout = Layout(self.common.frame, self.crowd)
            self.maker = self._fitted(tried)

    def _learnable(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Of a personal column, only where it has gaps."""
        gappy = [name for name in self.personal if frame[name].hasnans]
        frame = pd.concat([frame[self.columns], frame[gappy].isna().astype(int)], axis=1)
        return frame.astype(dict.fromkeys([*gappy, *self.table.names(Kind.YES_NO)], "category"))

    def _splits(self) -> list[tuple[pd.Index, pd.Index]]:
        """The rows to learn from and to hold out. Holding each part in turn cancels the luck of where rows fell."""
        rows = self.common.frame.index
        if self.method == "trees" and len(rows) < PLENTY and self.real.shape[1] <= WIDE:
            count = 4 if len(rows) < SHORT else 2
            parts = np.arange(len(rows)) % count
            return [(rows[parts != each], rows[parts == each]) for each in range(count) if len(rows) >= 2 * FEWEST_HELD]
        held = min(int(HELD_SHARE * len(rows)), MOST_HELD)
        return [(rows[held:], rows[:held])] if held >= FEWEST_HELD else []

    def _maker(self, rows: pd.Index, leaf: int) -> Maker:
        fit = partial(trees.fit, leaf=leaf) if self.method == "trees" else METHODS[self.method].load()
        draw = fit(self.layout.table(rows, self.last), self.seed)
        return Maker(self.layout, draw, self.real.loc[rows, self.columns], self.common.frame.loc[rows], self.seed)

    def _fitted(self, tried: bool) -> Maker:
        """Tries more and more care, until new rows sit hardly nearer to the seen rows than to the held ones."""
        real, splits = self.common.frame, self._splits() if tried else []
        makers = cache(lambda leaf: [self._maker(seen, leaf) for seen, _ in splits])
        results = []
        for care in (CARES if self.method == "trees" else CARES[:1]) if splits else ():
            trials = [
                Trial(
                    each.make(min(max(len(seen), FEWEST_TRIED), MOST_TRIED), care.shunned),
                    real.loc[seen],
                    real.loc[held],
                )
                for each, (seen, held) in zip(makers(care.leaf), splits, strict=True)
            ]
            nearer = float(np.mean([nearer_to_seen(each.made, each.seen, each.held) for each in trials]))
            results.append((nearer, care, trials))
            if nearer <= NEAR_ENOUGH:
                break
        if results:
            self.nearer, self.care, self.trials = min(results, key=lambda each: each[0])
        elif tried:
            self.care = CARES[1]
        maker = makers(self.care.leaf)[0] if len(splits) == 1 else self._maker(real.index, self.care.leaf)
        maker.matcher = maker.matcher.widened(self.real)
        return maker

    def _typed(self, frame: pd.DataFrame) -> Table:
        flags = {
            name: float if frame[name].hasnans else self.table.frame[name].dtype
            for name in self.table.names(Kind.YES_NO)
            if pd.api.types.is_numeric_dtype(self.table.frame[name])
        }
        return replace(self.table, frame=frame.astype(flags))

    def make(self, rows: int | Quota, wanted: Wanted | None = None) -> Table:
        """New rows in the table's columns: so many, or so many of each class, that all meet the condition."""
        meets = (lambda frame: wanted(self._typed(frame).frame)) if wanted else None
        with steadily():
            frame = self._typed(self.maker.make(rows, self.care.shunned, meets)).frame
        made_up = stand_ins(self.table.frame, self.personal, len(frame), int(self.maker.random.integers(2**31)))
        for name, cells in made_up.items():
            cells = cells.mask(frame[name] == 1) if name in frame else cells
            frame[name] = cells.astype("category") if self.table.kinds[name] is Kind.CATEGORY else cells
        return replace(self.table, frame=frame[self.table.names()])
