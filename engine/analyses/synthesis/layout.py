"""From a table's columns to those that a method models, and back again with their kinds and relations."""

from collections.abc import Mapping, Sequence
from graphlib import TopologicalSorter

import numpy as np
import pandas as pd

from engine.analyses.synthesis.formulas import Formula, find_formulas
from engine.analyses.synthesis.levels import HIDDEN
from engine.analyses.synthesis.lookups import Lookup, find_lookups
from engine.analyses.synthesis.numbers import DAY, MOST_DECIMALS, Calendar, Grid, Numbers, inner_range
from engine.analyses.synthesis.rare_dates import RareDates
from engine.analyses.synthesis.rules import EXPECTED, Exclusions, find_orders
from engine.core.schema import Kind
from engine.core.table import Table

WEEK = 7
MANY = 50


class Layout:
    """Learnt from a frame of numbers, dates and categories."""

    def __init__(
        self, frame: pd.DataFrame, crowd: int, people: pd.Series | None = None, given: Sequence[str] = ()
    ) -> None:
        """`people` is each row's person. The `given` columns are known before the others are drawn."""
        self.dtypes, self.given = frame.dtypes, list(given)
        self.no_rows = frame.iloc[:0]
        self.calendars = {name: Calendar.of(frame[name]) for name in frame.select_dtypes("datetime")}
        self.numeric = [name for name in frame if not isinstance(self.dtypes[name], pd.CategoricalDtype)]
        plain = self.counted(frame)
        self.ranges = {name: inner_range(plain[name], crowd, people) for name in self.numeric if name not in given}

        formulas = find_formulas(plain[self.numeric], given)
        needed = {*given, *(name for each in formulas for name in each.sources)}
        lookups = find_lookups(plain.drop(columns=[each.target for each in formulas]), needed, people)
        self.relations: list[Formula | Lookup] = [*formulas, *lookups]
        # A formula's target that has gaps of its own is modelled too, for the sake of those gaps.
        self.derived = {each.target for each in lookups} | {
            each.target
            for each in formulas
            if plain[each.target].isna().equals(plain[list(each.sources)].isna().any(axis=1))
        }
        self.free = [name for name in frame if name not in self.derived]

        self.exclusions = Exclusions(frame, given)
        self.orders = find_orders(frame[list(self.calendars)], by_nature=True)
        self.orders += find_orders(plain[[n for n in self.numeric if n not in self.calendars]], by_nature=False)
        self.orders = [each for each in self.orders if not {each.first, each.second} <= set(given)]
        dates = {name: calendar for name, calendar in self.calendars.items() if name not in given}
        self.weekdays = {
            name: frame[name].dt.day_of_week.dropna().unique()
            for name in dates
            if frame[name].dt.normalize().nunique() >= WEEK * EXPECTED // 2
        }
        self.rare_dates: dict[str, RareDates] = {}
        self.anchors = self._anchors(plain)
        self.grids = {name: Grid.of(plain[name].to_numpy()) for name in self.anchors}
        self.clocks = {
            name: _unused(f"{name} time", frame)
            for name, calendar in dates.items()
            if calendar.unit == "s" and name in self.free and name not in self.anchors
        }
        modelled = plain[self.free].copy()
        for name, anchor in self.anchors.items():
            modelled[name] = (plain[name] - plain[anchor]).round(MOST_DECIMALS)
        for name, clock in self.clocks.items():
            modelled[name], modelled[clock] = divmod(plain[name], DAY)
        self.numbers = {
            name: Numbers(cells, crowd, people)
            for name, cells in modelled.select_dtypes("number").items()
            if name not in given
        }
        for name, numbers in self.numbers.items():
            modelled[name] = numbers.clipped(modelled[name].to_numpy())
        self.modelled = modelled

    def avoid_dates(self, real: pd.DataFrame, crowd: int, people: pd.Series | None) -> None:
        """Keeps out the dates that few people share, among all the real rows, learnt from or not."""
        for name, calendar in self.calendars.items():
            if name in real and name not in self.given:
                counts = pd.Series(calendar.counted(real[name]), real.index)
                self.rare_dates[name] = RareDates(counts, calendar, self.weekdays.get(name), crowd, people)

    def counted(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Any of the table's columns, with floats for numbers and dates."""
        dates = {name: each.counted(frame[name]) for name, each in self.calendars.items() if name in frame}
        return frame.assign(**dates).astype({name: float for name in self.numeric if name in frame})

    def _anchors(self, plain: pd.DataFrame) -> Mapping[str, str]:
        """For a date that always follows others, the closest of them: the time between the two is what is modelled.

        So too for a number that is never below another and often equals it.
        """
        settled = {each.target for each in self.relations}
        waits = {
            (each.second, each.first): (plain[each.second] - plain[each.first]).std()
            for each in self.orders
            if (each.first in self.calendars or _often_equal(plain[each.first], plain[each.second]))
            and not settled & {each.first, each.second}
            and each.second not in self.given
            and self.calendars.get(each.first) == self.calendars.get(each.second)
            and not (plain[each.first].isna() & plain[each.second].notna()).any()
        }
        anchors = {
            later: earlier
            for (later, earlier), spread in sorted(waits.items(), key=lambda item: -item[1])
            if 0 < spread < plain[later].std()
        }
        order = TopologicalSorter({later: [earlier] for later, earlier in anchors.items()}).static_order()
        return {name: anchors[name] for name in order if name in anchors}

    def table(self, rows: pd.Index, last: str = "") -> Table:
        """These rows as a method learns them."""
        names = sorted(self.modelled, key=lambda name: name == last)
        kinds = {name: Kind.NUMBER if name in self.numeric or name in self.numbers else Kind.CATEGORY for name in names}
        return Table(self.modelled.loc[rows, names].reset_index(drop=True), kinds)

    def restored(self, drawn: pd.DataFrame, random: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
        """A method's rows in the table's own columns, and which of them break a rule. Impossible rows are dropped."""
        index, drawn = drawn.index, drawn.reset_index(drop=True)
        plain = pd.DataFrame(
            {
                name: self.numbers[name].settled(drawn[name].to_numpy(float, na_value=np.nan), random)
                if name in self.numbers
                else _as(drawn[name], float if name in self.numeric else self.dtypes[name])
                for name in self.modelled
            }
        )
        possible = ~plain.loc[:, self.modelled.notna().all()].isna().any(axis=1)
        for name, clock in self.clocks.items():
            plain[name] = plain[name] * DAY + plain[clock]
        for name, rare in self.rare_dates.items():
            if name in self.free and name not in self.anchors:
                plain[name] = rare.avoided(plain[name].to_numpy(), random)
        for name, anchor in self.anchors.items():
            plain[name] = self.grids[name].rounded((plain[name] + plain[anchor]).to_numpy())
            if name.startswith(HIDDEN):
                # Refusing those who run past the table's last day would leave too few of the latest people.
                plain[name] = plain[name].clip(upper=self.ranges[name][1])
            elif name in self.rare_dates:
                plain[name] = self.rare_dates[name].avoided(plain[name].to_numpy(), random)
                waits = plain[name] - plain[anchor]
                possible &= waits.between(self.numbers[name].low, self.numbers[name].high) | waits.isna()
        for each in self.relations:
            values = _as(
                pd.Series(each.values(plain)), float if each.target in self.numeric else self.dtypes[each.target]
            )
            own = plain.get(each.target)
            plain[each.target] = values if own is None else own.mask(own.notna() & values.notna(), values)
            if each.target in self.rare_dates and not self.given:
                # Moving it would break its formula. A schedule from a made-up first day is left whole.
                dates = plain[each.target].to_numpy()
                possible &= (self.rare_dates[each.target].avoided(dates, random) == dates) | np.isnan(dates)
        for name in {*self.anchors, *self.clocks, *(each.target for each in self.relations)} & set(self.numeric):
            known = plain[name].between(*self.ranges[name])
            possible &= known if self.dtypes[name].kind == "i" else known | plain[name].isna()

        frame = plain.loc[possible, list(self.dtypes.index)].set_axis(index[possible.to_numpy()])
        frame = frame.assign(**{name: each.dated(frame[name].to_numpy()) for name, each in self.calendars.items()})
        frame = frame.astype(self.dtypes.to_dict())
        broken = self.exclusions.broken(frame)
        for order in self.orders:
            broken = broken | order.broken(frame)
        for name, days in self.weekdays.items():
            broken = broken | (frame[name].notna() & ~frame[name].dt.day_of_week.isin(days)).to_numpy()
        return frame, broken


def _often_equal(first: pd.Series, second: pd.Series) -> bool:
    equal = first[first == second]
    return len(equal) >= len(first) / 10 and equal.nunique() >= MANY


def _as(cells: pd.Series, dtype: object) -> pd.Series:
    if not isinstance(dtype, pd.CategoricalDtype):
        return cells.astype(dtype)
    return pd.Series(pd.Categorical.from_codes(dtype.categories.get_indexer(cells), dtype=dtype))


def _unused(name: str, frame: pd.DataFrame) -> str:
    return _unused(f"{name}_", frame) if name in frame else name
