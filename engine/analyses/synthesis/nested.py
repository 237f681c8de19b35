"""Makes whole people: first what is constant in each, then their rows in the light of that, level by level."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.synthesis import trees
from engine.analyses.synthesis.guards import Matcher
from engine.analyses.synthesis.layout import Layout
from engine.analyses.synthesis.levels import Level, hidden, levels_of
from engine.analyses.synthesis.maker import MOST_REFUSED, PROBE_ROWS, Maker, Quota, Wanted, gathered
from engine.analyses.synthesis.methods import Fit

TRIES = (1, 4, 12)
"""How many times a row that is still unfilled is drawn, in each round."""
MOST_ROWS_A_PERSON_IN_A_LEAF = 10
MOST_ROWS_LEARNT = 30_000
PARENT = hidden("parent")


def id_column(depth: int) -> str:
    """In new rows, the column that says which unit of this level each belongs to."""
    return hidden("id", depth)


@dataclass(frozen=True, eq=False)
class Stage:
    """Some of a level's columns, which are drawn together, given all that came before."""

    layout: Layout
    people: pd.Series
    columns: list[str]
    unrepeated: list[str]
    rising: bool


class Nesting:
    """What is learnt once, whichever people a method is then fitted to."""

    def __init__(self, frame: pd.DataFrame, ids: pd.DataFrame, crowd: int) -> None:
        self.columns, self.levels = list(frame), levels_of(frame, ids)
        self.rows_each = len(frame) / len(self.levels[0].frame)
        self.top = Layout(self.levels[0].frame, crowd)
        self.constant = [name for name in self.levels[0].frame if name in self.columns]
        self.stages: list[list[Stage]] = []
        known = self.levels[0].frame
        for depth, level in enumerate(self.levels[1:], 1):
            above = known.loc[level.parents].set_axis(level.frame.index)
            known = _placed(above, level.parents, level, depth)
            sample = known.sample(min(len(known), MOST_ROWS_LEARNT), random_state=0).index
            people, stages = level.people.loc[sample], []
            others = [name for name in level.frame if name not in (*level.rising, *level.counters)]
            for names in filter(None, (level.rising, others)):
                given, known = list(known), known.join(level.frame[names])
                unrepeated = [name for name in names if name in level.unrepeated]
                layout = Layout(known.loc[sample], crowd, people, given)
                stages.append(Stage(layout, people, names, unrepeated, rising=names is level.rising))
            self.stages.append(stages)

    def avoid_dates(self, real: pd.DataFrame, crowd: int, people: pd.Series | None) -> None:
        starts = {hidden("first", name): real[name] for level in self.levels for name in level.rising}
        for layout in (self.top, *(stage.layout for stages in self.stages for stage in stages)):
            layout.avoid_dates(real.assign(**starts), crowd, people)


def _placed(rows: pd.DataFrame, parents: pd.Series, level: Level, depth: int) -> pd.DataFrame:
    """The rows with the place of each among its parent's."""
    places = parents.groupby(parents).cumcount()
    progress = places / (rows[hidden("count", depth - 1)] - 1).clip(lower=1)
    added = {hidden("place", depth): places, hidden("progress", depth): progress}
    for name in level.rising:
        # How far it would have risen at a steady pace. Trees would need many splits to multiply.
        span = rows[hidden("last", name)] - rows[hidden("first", name)]
        added[hidden("due", name)] = progress * (span / pd.Timedelta(days=1) if span.dtype.kind == "m" else span)
    return rows.assign(**added, **{name: places + start for name, start in level.counters.items()})


class NestedMaker:
    """The chosen method makes the people. Their rows come from decision trees, which can be told whose they are."""

    def __init__(
        self, nesting: Nesting, fit: Fit, leaf: int, real: pd.DataFrame, people: pd.Series, last: str, seed: int
    ) -> None:
        """It learns from the people of the `real` rows, and repeats none of those rows."""
        self.nesting, self.random, self.people_made = nesting, np.random.default_rng(seed), 0
        everybody = nesting.levels[0].frame
        learnt = everybody[everybody.index.isin(people.loc[real.index])]
        draw = fit(nesting.top.table(learnt.index, last), seed)
        self.top = Maker(nesting.top, draw, learnt[nesting.constant or list(learnt)], learnt, seed)
        self.draws = {}
        for stage in (each for stages in nesting.stages for each in stages):
            if set(stage.layout.modelled) - set(stage.layout.given):
                rows = stage.people.index[stage.people.isin(learnt.index)]
                # A leaf is to hold the rows of several people, not several rows of one.
                rows_each = min(round(len(rows) / len(learnt)), MOST_ROWS_A_PERSON_IN_A_LEAF)
                table = stage.layout.table(rows, last)
                self.draws[stage] = trees.fit_given(table, stage.layout.given, seed, leaf * max(rows_each, 1))

        counters = {name for level in nesting.levels for name in level.counters}
        self.guarded = False
        probe = self.people(max(round(PROBE_ROWS / nesting.rows_each), 20), 0)
        self.matcher = Matcher(real[[name for name in real if name not in counters] or list(real)], probe, people)
        self.guarded = not self.matcher.narrow or probe.empty or self.matcher.singles_out(probe).mean() <= MOST_REFUSED

    def widen(self, real: pd.DataFrame, people: pd.Series | None) -> None:
        """Guards all the real rows, learnt from or not."""
        self.matcher = self.matcher.widened(real, people)
        if self.nesting.constant:
            self.top.widen(real, people)

    def make(self, rows: int | Quota, shunned: float, wanted: Wanted | None = None) -> pd.DataFrame:
        """So many rows, each person's together and in order. The last person's may be cut short."""

        def candidates(size: int) -> pd.DataFrame:
            return self.people(int(size / self.nesting.rows_each) + 1, shunned)

        made = gathered(candidates, rows, wanted, len(self.nesting.columns))
        order = [id_column(depth) for depth in range(len(self.nesting.levels))]
        return made.sort_values(order).reset_index(drop=True)

    def people(self, count: int, shunned: float) -> pd.DataFrame:
        """All the rows of so many new people."""
        rows = self.top.make(count, shunned)
        rows[id_column(0)] = self.people_made + np.arange(count)
        self.people_made += count
        for depth, stages in enumerate(self.nesting.stages, 1):
            parents = rows.index.repeat(rows[hidden("count", depth - 1)].clip(lower=1))
            rows = rows.loc[parents].assign(**{PARENT: parents}).reset_index(drop=True)
            level = self.nesting.levels[depth]
            rows = _placed(rows, rows[PARENT], level, depth)
            for stage in stages:
                final = self.guarded and depth == len(self.nesting.stages) and stage is stages[-1]
                rows = self._filled(rows, stage, self._copies if final else None)
                rows = _placed(rows, rows[PARENT], level, depth)
            rows[id_column(depth)] = rows[hidden("place", depth)]
        rows = rows[~self._copies(rows)] if self.guarded else rows
        ids = [id_column(depth) for depth in range(len(self.nesting.levels))]
        return self._finished(rows)[[*self.nesting.columns, *ids]]

    def _finished(self, rows: pd.DataFrame) -> pd.DataFrame:
        flags = {name: hidden("gap", name) for name in self.nesting.columns}
        return rows.assign(**{name: rows[name].mask(rows[flag] == 1) for name, flag in flags.items() if flag in rows})

    def _copies(self, rows: pd.DataFrame) -> np.ndarray:
        return self.matcher.singles_out(self._finished(rows))

    def _filled(
        self, rows: pd.DataFrame, stage: Stage, refused: Callable[[pd.DataFrame], np.ndarray] | None
    ) -> pd.DataFrame:
        """The rows with the stage's columns. One that breaks a rule is drawn again, and in the end left out."""
        kept = stage.layout.no_rows[stage.columns]
        for tries in TRIES:
            waiting = rows[~rows.index.isin(kept.index)]
            if waiting.empty:
                break
            slots = waiting.index.repeat(tries)
            waiting = waiting.loc[slots].reset_index(drop=True)
            given = stage.layout.counted(waiting[stage.layout.given])
            drawn = self.draws[stage](given, int(self.random.integers(2**31))) if stage in self.draws else given
            found, broken = stage.layout.restored(drawn, self.random)
            found = found.loc[~broken, stage.columns]
            if refused and len(found):
                found = found[~refused(found.join(waiting))]
            kept = pd.concat([kept, found.set_axis(slots[found.index])])
            for name in stage.unrepeated:
                pairs = kept[[name]].assign(**{PARENT: rows.loc[kept.index, PARENT].to_numpy()})
                kept = kept[~pairs.duplicated() | kept[name].isna()]
            kept = kept[~kept.index.duplicated()]
        rows = rows.join(kept, how="inner").sort_index().reset_index(drop=True)
        for name in stage.columns if stage.rising else ():
            rows[name] = rows.sort_values([PARENT, name])[name].to_numpy()
        return rows
