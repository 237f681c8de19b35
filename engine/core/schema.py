"""What is known of a table without its rows: enough to understand a question and to check a sentence."""

from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property

from pydantic import BaseModel

from engine.core.errors import unknown
from engine.core.grain import Grain

Value = bool | int | float | str
Codes = tuple[tuple[Value, str], ...]


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    YES_NO = "yes/no"
    DATE = "date"
    IDENTIFIER = "identifier"
    TEXT = "free text"
    SEVERAL = "several values"
    """Any number of values in a cell, as `engine.core.several` joins them. Its facts are those of the single values."""


class EmptyDates(BaseModel, frozen=True):
    """What a person has said of the dates with no rows, or of those within a stretch."""

    recorded: bool
    since: str | None = None
    until: str | None = None


class StatedCalendar(BaseModel, frozen=True):
    empty: tuple[EmptyDates, ...] = ()
    """A later one overrides an earlier."""
    series: tuple[str, ...] | None = None


class ColumnFacts(BaseModel, frozen=True):
    name: str
    kind: Kind
    numeric: bool = False
    """Whether the cells are stored as numbers, as a 0/1 yes/no column's and some identifiers' are."""
    missing: int = 0
    distinct: int | None = None
    """None where it is not known: in a column that a sentence has yet to make."""
    values: tuple[Value, ...] = ()
    """The commonest values first: up to 1,000 of a column of words, and all of a numeric one that has at most 20."""
    yes: Value | None = None
    """The value that means yes, in a yes/no column."""
    yeses: int | None = None
    """How many rows hold it."""
    low: float | str | None = None
    high: float | str | None = None
    """The range: numbers, or ISO dates."""
    unit: str = ""
    codes: Codes = ()
    """Once a person has named any of the file's codes: each of them, with what the column now holds in its place."""
    order: tuple[str, ...] = ()
    """An ordered category's levels from the lowest up. Answers such as "Don't know" have no place among them."""
    description: str = ""
    """What the file says of the column, such as the survey question that it answers."""
    derived: bool = False
    """Whether it was worked out from the file's other columns, so that new rows will come without it."""
    calendar: StatedCalendar | None = None
    """How a person has corrected a date column's calendar."""

    @property
    def ordered(self) -> bool:
        return bool(self.order)

    @property
    def lists_all_values(self) -> bool:
        return self.distinct == len(self.values)


class Schema(BaseModel, frozen=True):
    rows: int
    columns: tuple[ColumnFacts, ...]
    pictures: bool = False
    """Whether each row is a picture."""
    grain: Grain = Grain()

    @cached_property
    def _by_name(self) -> dict[str, ColumnFacts]:
        return {column.name: column for column in self.columns}

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> ColumnFacts:
        if name not in self:
            raise unknown("a column", name, self._by_name)
        return self._by_name[name]

    def names(self, *kinds: Kind) -> list[str]:
        """The columns of these kinds, or all of them."""
        return [column.name for column in self.columns if not kinds or column.kind in kinds]

    def plus(self, *added: ColumnFacts) -> "Schema":
        """This schema with more columns; one of the same name is replaced in its place."""
        return self._having((self._by_name | {new.name: new for new in added}).values())

    def minus(self, *names: str) -> "Schema":
        return self._having(column for column in self.columns if column.name not in names)

    def _having(self, columns: Iterable[ColumnFacts]) -> "Schema":
        kept = tuple(columns)
        grain = self.grain.among({column.name for column in kept})
        return Schema(rows=self.rows, columns=kept, pictures=self.pictures, grain=grain)
