"""What a person can tell us about how a file is to be read, and what we may need to ask or tell them."""

from typing import Literal

from pydantic import BaseModel

from engine.core.schema import Kind

Bounds = Literal["missing", "zero", "half", "limit"]
Times = Literal["h:mm", "m:ss", "time of day"]


class ReadOptions(BaseModel, frozen=True):
    sheet: int | str | None = None
    """Which sheet, archive member or table of several: its name, or its place from 1."""
    header_row: int | None = None
    """The header's row as the person sees it in the file, from 1; 0 when there is no header."""
    day_first: bool | None = None
    decimal: Literal[".", ","] | None = None
    kinds: dict[str, Kind] = {}
    stand_ins: dict[str, Literal["missing", "real"]] = {}
    """What the likes of -999 are in a column."""
    bounds: Bounds | None = None
    """What the likes of <5 count as."""
    total_rows: Literal["skip", "keep"] | None = None
    blank_labels: Literal["repeat", "missing"] | None = None
    """Whether a blank under a label stands for that label."""
    times: dict[str, Times] = {}
    """What the likes of 1:30 are in a column."""


class Doubt(BaseModel, frozen=True):
    """A reading that the file itself cannot settle. The table holds the first choice until the person picks one."""

    columns: tuple[str, ...]
    question: str
    option: Literal["day_first", "decimal", "stand_ins", "bounds", "total_rows", "blank_labels", "times"]
    choices: dict[str, bool | str]
    """A button's label, and the value that it gives the option."""
    harmless_with: str | None = None
    """A column that keeps the rows in doubt apart from the others, in any answer that names it."""

    @property
    def of_one_column(self) -> bool:
        return self.option in ("stand_ins", "times")

    @property
    def of_a_few_cells(self) -> bool:
        """Whether it can wait until a question names its column. Until then a caveat tells what was done."""
        return self.option in ("stand_ins", "bounds", "times")


class Caveat(BaseModel, frozen=True):
    """What every answer that rests on these columns must say."""

    columns: tuple[str, ...]
    text: str
