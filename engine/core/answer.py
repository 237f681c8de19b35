"""What running a sentence finds, before it is written out as a report."""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd
from pydantic import BaseModel, JsonValue

from engine.core.chart import Chart
from engine.core.report import Fit, Suggestion

TableFormat = Literal["csv", "xlsx"]
ROWS_IN_CHAT = 15
ROWS_PREVIEWED = 10
COLUMNS_IN_CHAT = 8
MOST_VALUES = 10_000
"""A result with more groups or items has no `value`: part of one would pass for the whole."""


@dataclass(frozen=True, eq=False)
class Listing:
    """A table of results, as raw values. Chat shows a short one whole, and the top of a long one beside its file."""

    title: str
    frame: pd.DataFrame
    fractions: tuple[str, ...] = ()
    """The columns to show as percentages."""
    file: TableFormat | None = None
    """Set to attach it as a file however short it is."""
    in_chat: bool = True
    about: tuple[str, ...] = ()
    """How it was made, for a second sheet of its workbook."""


@dataclass(frozen=True)
class Attachment:
    """A file that is neither a table nor a chart, such as a model."""

    title: str
    suffix: str
    content: bytes = field(repr=False)


@dataclass(frozen=True)
class Answer:
    headline: str = ""
    notes: tuple[str, ...] = ()
    """What was found, most important first."""
    remarks: tuple[str, ...] = ()
    """What was done on the way: rows dropped, gaps filled, samples taken. Shown after the notes."""
    listings: tuple[Listing, ...] = ()
    charts: tuple[Chart, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    suggestions: tuple[Suggestion, ...] = ()
    value: JsonValue = None
    table: pd.DataFrame | None = field(default=None, compare=False)
    """The main result, where that is not the first listing."""
    metrics: dict[str, float] = field(default_factory=dict)
    importances: dict[str, float] = field(default_factory=dict)
    methods: tuple[str, ...] = ()
    """Each technique that was used, as a sentence for a paper. Shown only when asked for."""
    fit: Fit | None = None
    fewest_people: int | None = None
    """The fewest people behind any figure shown, or rows where no key tells people apart. A value that is one row's,
    such as a maximum or a quotation, has 1. A shared thread is asked before a figure about very few is posted."""


class Question(BaseModel, frozen=True):
    """What a step must ask before it can go on. The reply becomes its named argument."""

    text: str
    argument: str
    choices: dict[str, str]
    """Each choice's label, and the argument's value for it as DAW text, such as `"fill"` with its quotes."""
    recommended: tuple[str, ...] = ()
    """The labels that are safe to take unasked: at most one, unless `several`. Empty where none is safe."""
    several: bool = False
    """Whether any number may be ticked; the argument is then the list of them."""


class Pause(Exception):
    """Raised by a step that needs a person's decision. The job ends, and starts afresh once they have replied."""

    def __init__(self, question: Question) -> None:
        super().__init__(question)
        self.question = question
