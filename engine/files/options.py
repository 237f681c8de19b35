"""What a person can tell us about how a file is to be read, and what we may need to ask."""

from typing import Literal

from pydantic import BaseModel

from engine.core.schema import Kind


class ReadOptions(BaseModel, frozen=True):
    sheet: int | str | None = None
    """Which sheet, archive member or table of several: its name, or its place from 1."""
    header_row: int | None = None
    """The header's row as the person sees it in the file, from 1; 0 when there is no header."""
    day_first: bool | None = None
    decimal: Literal[".", ","] | None = None
    kinds: dict[str, Kind] = {}


class Doubt(BaseModel, frozen=True):
    """A reading that the file itself cannot settle. The table holds the first choice until the person picks one."""

    columns: tuple[str, ...]
    question: str
    option: Literal["day_first", "decimal"]
    choices: dict[str, bool | str]
    """A button's label, and the value that it gives the option."""
