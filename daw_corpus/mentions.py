"""Chooses the words for a template's slots: a column, a value, a number or a date."""

import calendar
import re
from collections.abc import Callable
from random import Random

from daw_corpus.tables import InventedColumn, InventedTable

NAMES = {
    "num": ("num",) * 7 + ("level",),
    "measure": ("num",),
    "cat": ("cat", "cat", "cat", "level"),
    "kind": ("cat",),
    "key": ("cat", "cat", "cat", "cat", "level", "level", "flag"),
    "col": ("num", "num", "cat", "level", "flag"),
    "outcome": ("num", "flag", "flag", "cat"),
    **{sort: (sort,) for sort in ("level", "year", "flag", "date", "id", "text")},
}
"""The slots that name a column, with the sorts of column that fit. Any other slot is a form of tables.txt."""
COUNTS = ["two", "three", "four", "five", "six", "seven", "eight", "ten", "twelve", "twenty", "fifty", "a dozen"]
FOREIGN = 0.06
"""How often a slot is filled from another table, so that the network also marks what this table lacks."""


class Unsayable(Exception):
    """The table has no column for the slot."""


class Speaker:
    """Speaks of one table, for one question."""

    def __init__(self, table: InventedTable, other: InventedTable, random: Random) -> None:
        self.table, self.other, self.random = table, other, random
        self.used: list[InventedColumn] = []

    def say(self, form: str, same_clause: bool) -> str:
        pick = self.random.choice
        if form in ("row", "rows"):
            nouns = pick([self.table.nouns] * 5 + [self.other.nouns, [["row", "rows"], ["record", "records"]]])
            return pick(nouns)[form == "rows"]
        if form in ("N", "K", "Y", "D"):
            return {"N": self._amount, "K": self._count, "Y": self._year, "D": self._date}[form]()
        if form in NAMES:
            sort = pick(NAMES[form])
            return self._name(self._column(lambda column: column.sort == sort, same_clause and sort == "cat"))
        wanted = "val" if form == "sibling" else form
        column = self._column(
            lambda column: wanted in column.forms, form == "sibling" or (same_clause and form == "val")
        )
        said = pick(pick(column.forms[wanted]).split("="))
        return pick([said, said.lower(), said.lower().replace("_", " ")])

    def _column(self, fits: Callable[[InventedColumn], bool], again: bool) -> InventedColumn:
        if again and self.used and fits(self.used[-1]):
            return self.used[-1]
        table = self.other if self.random.random() < FOREIGN else self.table
        fitting = [column for column in table.columns if fits(column) and column not in self.used]
        if not fitting:
            raise Unsayable
        self.used.append(self.random.choice(fitting))
        return self.used[-1]

    def _name(self, column: InventedColumn) -> str:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.]", " ", column.name).lower()
        other = self.random.choice(column.forms.get("say", [spaced]))
        plural = spaced + "s" * (column.sort in ("cat", "year", "num") and not spaced.endswith("s"))
        counted = f"number of {spaced}" if column.sort == "level" else spaced
        return self.random.choice(
            [column.name, column.name, spaced, spaced.title(), plural, counted, other, other, other]
        )

    def _count(self) -> str:
        pick = self.random.choice
        return pick(
            [str(self.random.randint(2, 12))] * 2 + [pick(["3", "5", "10", "15", "20", "50", "100"]), pick(COUNTS)]
        )

    def _amount(self) -> str:
        small = self.random.randint(1, 99)
        common = [small, small, small, small % 10, small % 10, small * 10, small * 100, small / 10, small / 100]
        rare = [f"{small}k", f"{small},000", f"${small}", f"{small}%", f"{small / 10} million", -small, "zero", "one"]
        return str(self.random.choice([*common, *common, *rare, self._count(), f"£{small}k"]))

    def _year(self) -> str:
        return str(self.random.randint(1965, 2029))

    def _date(self) -> str:
        year, month, day = self._year(), self.random.randint(1, 12), self.random.randint(1, 28)
        name = self.random.choice(
            [calendar.month_name[month], calendar.month_name[month].lower(), calendar.month_abbr[month]]
        )
        days = [f"{year}-{month:02}-{day:02}", f"{day} {name} {year}", f"{name} {day}, {year}", f"{day}/{month}/{year}"]
        spans = [f"{name} {year}", f"{name} {year}", f"Q{month % 4 + 1} {year}", f"{year}-{month:02}", name]
        return self.random.choice([year] * 6 + days + spans)
