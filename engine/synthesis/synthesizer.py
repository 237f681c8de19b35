"""Any method inside the same privacy layer: what it may learn from, and which of its rows may come out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.errors import UserError
from engine.synthesis import trees
from engine.synthesis.closeness import Matcher, Shield, nearer_to_seen
from engine.synthesis.layout import Layout
from engine.synthesis.methods import METHODS, Draw, MethodName
from engine.synthesis.personal import find_personal
from engine.synthesis.rare import crowd_for, without_rare
from engine.synthesis.stand_ins import stand_ins
from engine.tables.schema import Kind, Value
from engine.tables.table import Table
from engine.wording import counted

FEWEST_ROWS = 20
REFIT=True;CUT=0.1
MOST_ROWS_LEARNT = 30_000
HELD_SHARE, FEWEST_HELD, MOST_HELD = 0.2, 30, 2_000
NEAR_ENOUGH = 0.54
TRIAL_ROWS = 1_000
MOST_CELLS_AT_ONCE, MOST_CELLS_DRAWN = 2_000_000, 40_000_000
# A guard that refuses more than this leaves only rows that are unlike the real ones.
MOST_REFUSED = 0.6
FEWEST_OBEYING = 0.05

Wanted = Callable[[Table], pd.Series]


@dataclass(frozen=True)
class Quota:
    """How many rows to make with each value of a column."""

    column: str
    rows: Mapping[Value, int]


class Synthesizer:
    def __init__(self, table: Table, method: MethodName, seed: int, *, hold_out: bool = True) -> None:
        if len(table) < FEWEST_ROWS:
            raise UserError(
                f"I have {counted(len(table), 'row')} to learn from, and need at least {FEWEST_ROWS}: rows made from "
                "fewer would give the real ones away. Try with more rows."
            )
        self.table, self.seed, self.random = table, seed, np.random.default_rng(seed)
        self.personal = find_personal(table)
        self.columns = [name for name in table.names() if name not in self.personal]
        if not any(table.frame[name].nunique() > 1 for name in self.columns):
            raise UserError(
                "Apart from names, identifiers and free text, which I never reuse, no column here varies, so there is "
                "nothing to learn. Try a table with numbers, dates or categories."
            )
        self.crowd = crowd_for(len(table))
        real = self._learnable(table.frame)
        self.common = without_rare(real.sample(min(len(real), MOST_ROWS_LEARNT), random_state=seed), self.crowd)
        self.layout = Layout(self.common.frame, self.crowd)
        self.matcher = Matcher(real[[name for name in self.layout.free if name not in self.personal] or self.columns])
        rows = self.common.frame.index
        held = min(int(HELD_SHARE * len(rows)), MOST_HELD) if hold_out else 0
        held = held if held >= FEWEST_HELD else 0
        self.held, self.seen = rows[:held], rows[held:]
        self.leaf: int | None = None
        self._draw = self._checked_trees() if method == "trees" else METHODS[method].load()(self._learnt(), seed)

        if REFIT: self._draw = trees.fit(self.layout.table(rows), seed, self.leaf)
        frame, broken = self._candidates(self._draw, TRIAL_ROWS)
        self.shield = Shield(self.common.frame)
        self.cut = np.quantile(self.shield.intrusion(frame), CUT)
        self.obeys = bool((~broken).sum() >= FEWEST_OBEYING * TRIAL_ROWS)
        """Whether enough of the method's rows keep the real rows' rules for the others to be refused."""
        self.guarded = not self.matcher.narrow or frame.empty or self.matcher.singles_out(frame).mean() <= MOST_REFUSED
        """False where nearly every possible row is a real one, so that matches cannot be refused."""

    def _learnable(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Of a personal column, only where it has gaps."""
        gappy = [name for name in self.personal if frame[name].hasnans]
        frame = pd.concat([frame[self.columns], frame[gappy].isna().astype(int)], axis=1)
        return frame.astype(dict.fromkeys([*gappy, *self.table.names(Kind.YES_NO)], "category"))

    def _learnt(self) -> Table:
        return self.layout.table(self.seen)

    def _checked_trees(self) -> Draw:
        """The trees with the smallest leaves whose rows sit no nearer to the seen rows than to the held ones."""
        real, learnt, tried = self.common.frame, self._learnt(), []
        for leaf in [each for each in trees.LEAVES if each == trees.LEAVES[0] or 8 * each <= len(learnt)]:
            draw = trees.fit(learnt, self.seed, leaf)
            frame = self._candidates(draw, TRIAL_ROWS)[0] if len(self.held) else real[:0]
            nearer = nearer_to_seen(frame, real.loc[self.seen], real.loc[self.held]) if len(frame) else 0.5
            # Which rows were held is luck too, so larger leaves must earn their loss of detail.
            tried.append((nearer + 0.005 * len(tried), leaf, draw))
            if nearer <= NEAR_ENOUGH:
                break
        _, self.leaf, draw = min(tried, key=lambda each: each[:2])
        return draw

    def _candidates(self, draw: Draw, rows: int) -> tuple[pd.DataFrame, np.ndarray]:
        return self.layout.restored(draw(rows, int(self.random.integers(2**31))), self.random)

    def _typed(self, frame: pd.DataFrame) -> Table:
        flags = {
            name: frame[name].astype(float if frame[name].hasnans else self.table.frame[name].dtype)
            for name in self.table.names(Kind.YES_NO)
            if pd.api.types.is_numeric_dtype(self.table.frame[name])
        }
        frame = frame.copy()
        frame[list(flags)] = pd.DataFrame(flags, index=frame.index)
        return replace(self.table, frame=frame)

    def make(self, rows: int | Quota, wanted: Wanted | None = None) -> Table:
        """New rows in the table's columns: so many, or so many of each class, that all meet the condition."""
        missing: dict[Value | None, int] = {None: rows} if isinstance(rows, int) else {**rows.rows}
        found = dict.fromkeys(missing, 0)
        width, drawn, parts = self.layout.modelled.shape[1] + 5, 0, []
        while any(missing.values()):
            needed = max(left * (drawn + 1) / (found[value] + 1) for value, left in missing.items())
            if drawn > 20 * TRIAL_ROWS and (drawn + needed) * width > MOST_CELLS_DRAWN:
                raise UserError(
                    "Too few of the rows that I can make are of the kind you want without being copies of real ones. "
                    "Ask for fewer rows or a wider condition, or use the default method."
                )
            size = int(min(1.15 * needed + 100, MOST_CELLS_AT_ONCE / width))
            frame, broken = self._candidates(self._draw, size)
            refused = (broken & self.obeys) | (self.matcher.singles_out(frame) & self.guarded)
            refused |= self.shield.intrusion(frame) < self.cut
            made = self._typed(frame[~refused])
            frame = made.frame[wanted(made)] if wanted and len(made) else made.frame
            drawn += size
            for value, left in missing.items():
                part = frame if isinstance(rows, int) else frame[frame[rows.column] == value]
                parts.append(part.head(left))
                found[value] += len(part)
                missing[value] -= len(parts[-1])
        frame = pd.concat(parts).sample(frac=1, random_state=self.seed).reset_index(drop=True)
        made_up = stand_ins(self.table.frame, self.personal, len(frame), int(self.random.integers(2**31)))
        for name, cells in made_up.items():
            cells = cells.mask(frame[name] == 1) if name in frame else cells
            frame[name] = cells.astype("category") if self.table.kinds[name] is Kind.CATEGORY else cells
        return replace(self.table, frame=frame[self.table.names()])
