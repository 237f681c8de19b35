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
from engine.analyses.synthesis.nested import NestedMaker, Nesting, id_column
from engine.analyses.synthesis.owners import one_each, owners_of
from engine.analyses.synthesis.stand_ins import stand_ins
from engine.core.errors import UserError
from engine.core.personal import Personal, find_personal
from engine.core.rare import FEWEST_PEOPLE_LEARNT, crowd_for, head_count, is_rare, pooled, without_rare
from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import counted
from engine.files.kinds import STRINGS

MOST_ROWS_LEARNT, MOST_CELLS_LEARNT = 30_000, 2_000_000
HELD_SHARE, FEWEST_HELD, MOST_HELD = 0.2, 30, 2_000
# From here on, the rows that are held out are not missed.
PLENTY = 8_000
# With more columns than this, a fit for each part in turn would take minutes, so one part is held out.
WIDE = 200
# Half of a table shorter than this would be remembered much better than the whole is.
SHORT = 1_000
FEWEST_TRIED, MOST_TRIED = 600, 3_000
FEWEST_PEOPLE_SAMPLED, MOST_ROWS_TRIED = 100, 4_000
NEAR_ENOUGH = 0.545


@dataclass(frozen=True)
class Care:
    leaf: int
    """The fewest real people in a tree's leaf."""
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
    thinned: "Trial | None" = None
    """Where a person has several rows: the same, with one row of each."""

    @property
    def independent(self) -> "Trial":
        return self.thinned or self


class Synthesizer:
    def __init__(self, table: Table, method: MethodName, seed: int, *, last: str = "", tried: bool = True) -> None:
        """The `last` column is modelled after the rest, as an outcome best is. Unless `tried`, no row is held out."""
        self.owners = owners_of(table)
        self.people = self.owners.people if self.owners else None
        self.table = table = replace(table, frame=table.frame.reset_index(drop=True), known_grain=table.grain)
        self.method, self.seed, self.last = method, seed, last
        heads = head_count(table.frame, self.people)
        if heads < FEWEST_PEOPLE_LEARNT:
            raise UserError(
                f"I have {self.counted(heads)} to learn from, and need at least {FEWEST_PEOPLE_LEARNT}: rows made from "
                "fewer would give the real ones away. Try with more."
            )
        keys = {each.key: Personal.CODE for each in self.owners.entities} if self.owners else {}
        self.personal = keys | find_personal(table, self.people)
        self.columns = [name for name in table.names() if name not in self.personal]
        if not any(table.frame[name].nunique() > 1 for name in self.columns):
            raise UserError(
                "Apart from names, identifiers and free text, which I never reuse, no column here varies, so there is "
                "nothing to learn. Try a table with numbers, dates or categories."
            )
        self.crowd = crowd_for(heads)
        self.real = self._learnable(table.frame)
        sample = self._sample()
        self.sampled = len(sample)
        self.common = without_rare(sample, self.crowd, self.people)
        self.care = CARES[0]
        self.trials: list[Trial] = []
        self.nearer: float | None = None
        """In the trials, the share of new rows that were nearer to a seen row than to a held one."""
        with steadily():
            frame = self.common.frame
            self.layout = Nesting(frame, self.owners.ids, self.crowd) if self.owners else Layout(frame, self.crowd)
            self.layout.avoid_dates(self.real, self.crowd, self.people)
            self.maker = self._fitted(tried)

    def counted(self, heads: int) -> str:
        """Such as "312 patients", or "312 rows" where each row stands alone."""
        return self.owners.entities[0].counted(heads) if self.owners else counted(heads, "row")

    @property
    def comparable(self) -> pd.DataFrame:
        """The real rows for a report, which must name no rare value either."""
        real = self.real[self.columns]
        hidden = [name for name in self.common.hidden if name in real]
        return real.assign(
            **{name: pooled(real[name], is_rare(real[name], self.crowd, self.people)) for name in hidden}
        )

    def _learnable(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Of a personal column, only where it has gaps."""
        gappy = [name for name in self.personal if frame[name].hasnans]
        frame = pd.concat([frame[self.columns], frame[gappy].isna().astype(int)], axis=1)
        chosen = [name for name in self.table.names(Kind.YES_NO, Kind.SEVERAL) if name in self.columns]
        return frame.astype(dict.fromkeys([*gappy, *chosen], "category"))

    def _sample(self) -> pd.DataFrame:
        """The rows to learn from, in a random order. People are taken whole."""
        most = min(len(self.real), MOST_ROWS_LEARNT, max(MOST_CELLS_LEARNT // self.real.shape[1], MOST_HELD))
        if self.people is None:
            return self.real.sample(most, random_state=self.seed)
        sizes = self.people.value_counts().sort_index().sample(frac=1, random_state=self.seed)
        taken = sizes.index[: max((sizes.cumsum() <= most).sum(), FEWEST_PEOPLE_SAMPLED)]
        return self.real[self.people.isin(taken)].sample(frac=1, random_state=self.seed)

    def _splits(self) -> list[tuple[pd.Index, pd.Index]]:
        """The rows to learn from and to hold out. Holding each part in turn cancels the luck of where people fell."""
        rows = self.common.frame.index
        places = np.arange(len(rows))
        if self.people is not None:
            codes = pd.factorize(self.people.loc[rows])[0]
            places = np.random.default_rng(self.seed).permutation(codes.max() + 1)[codes]
        heads = places.max() + 1
        if self.method == "trees" and heads < PLENTY and self.real.shape[1] <= WIDE:
            count = 4 if heads < SHORT and len(rows) < PLENTY else 2
            parts = places % count
            return [(rows[parts != each], rows[parts == each]) for each in range(count) if heads >= 2 * FEWEST_HELD]
        held = min(int(HELD_SHARE * heads), MOST_HELD)
        return [(rows[places >= held], rows[places < held])] if held >= FEWEST_HELD else []

    def _maker(self, rows: pd.Index, leaf: int) -> Maker | NestedMaker:
        fit = partial(trees.fit, leaf=leaf) if self.method == "trees" else METHODS[self.method].load()
        real = self.real.loc[rows, self.columns]
        if isinstance(self.layout, Nesting):
            assert self.people is not None
            return NestedMaker(self.layout, fit, leaf, real, self.people, self.last, self.seed)
        draw = fit(self.layout.table(rows, self.last), self.seed)
        return Maker(self.layout, draw, real, self.common.frame.loc[rows], self.seed)

    def _trial(self, maker: Maker | NestedMaker, seen: pd.Index, held: pd.Index, care: Care) -> Trial:
        real = [self.common.frame.loc[rows] for rows in (seen, held)]
        heads = min(max(head_count(real[0], self.people), FEWEST_TRIED), MOST_TRIED)
        if isinstance(maker, Maker):
            return Trial(maker.make(heads, care.shunned), real[0], real[1])
        heads = min(heads, max(int(MOST_ROWS_TRIED / maker.nesting.rows_each), FEWEST_PEOPLE_SAMPLED))
        made = maker.people(heads, care.shunned)
        made, people = made[list(self.common.frame)], made[id_column(0)]
        seen_once, held_once = (one_each(each, self.people, self.seed) for each in real)
        return Trial(made, real[0], real[1], Trial(one_each(made, people, self.seed), seen_once, held_once))

    def _fitted(self, tried: bool) -> Maker | NestedMaker:
        """Tries more and more care, until new rows sit hardly nearer to the seen rows than to the held ones."""
        splits = self._splits() if tried else []
        makers = cache(lambda leaf: [self._maker(seen, leaf) for seen, _ in splits])
        results = []
        for care in (CARES if self.method == "trees" else CARES[:1]) if splits else ():
            trials = [self._trial(each, *split, care) for each, split in zip(makers(care.leaf), splits, strict=True)]
            thinned = [each.independent for each in trials]
            nearer = float(np.mean([nearer_to_seen(each.made, each.seen, each.held) for each in thinned]))
            results.append((nearer, care, trials))
            if nearer <= NEAR_ENOUGH:
                break
        if results:
            self.nearer, self.care, self.trials = min(results, key=lambda each: each[0])
        elif tried:
            self.care = CARES[1]
        leaf = self.care.leaf
        maker = makers(leaf)[0] if len(splits) == 1 else self._maker(self.common.frame.index, leaf)
        maker.widen(self.real, self.people)
        return maker

    def _typed(self, frame: pd.DataFrame) -> Table:
        flags = {
            name: float if frame[name].hasnans else self.table.frame[name].dtype
            for name in self.table.names(Kind.YES_NO)
            if pd.api.types.is_numeric_dtype(self.table.frame[name])
        }
        several = {name: STRINGS for name in self.table.names(Kind.SEVERAL) if name in self.columns}
        return replace(self.table, frame=frame.astype({**flags, **several}))

    def make(self, rows: int | Quota, wanted: Wanted | None = None) -> Table:
        """New rows in the table's columns: so many, or so many of each class, that all meet the condition."""
        meets = (lambda frame: wanted(self._typed(frame).frame)) if wanted else None
        with steadily():
            frame = self._typed(self.maker.make(rows, self.care.shunned, meets)).frame
        ids = None
        if self.owners:
            columns = [id_column(depth) for depth in self.owners.ids]
            new = {depth: frame.groupby(columns[: depth + 1]).ngroup() for depth in range(len(columns))}
            ids = self.owners.ids, pd.DataFrame(new)
        made_up = stand_ins(self.table.frame, self.personal, len(frame), int(self.maker.random.integers(2**31)), ids)
        for name, cells in made_up.items():
            cells = cells.mask(frame[name] == 1) if name in frame else cells
            frame[name] = cells.astype("category") if self.table.kinds[name] is Kind.CATEGORY else cells
        real = self.table.frame
        in_order = [name for name in self.table.names(Kind.DATE) if real[name].is_monotonic_increasing]
        if self.owners and in_order:
            frame = frame.sort_values(in_order[0], kind="stable", ignore_index=True)
        return replace(self.table, frame=frame[self.table.names()])
