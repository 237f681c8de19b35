"""An answer as it is stored and shown: words, small grids of text, and files."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, JsonValue

from engine.core.digests import Digest


class Grid(BaseModel, frozen=True):
    """A small table with every cell already written as text."""

    title: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


class ResultTable(BaseModel, frozen=True):
    """The start of the main result, unrounded, for programs. A longer one is whole among the files."""

    columns: tuple[str, ...]
    rows: tuple[tuple[JsonValue, ...], ...]


class SavedFile(BaseModel, frozen=True):
    path: Path
    title: str
    """For a chart, its finding; it serves as the alternative text too."""


class Suggestion(BaseModel, frozen=True):
    """A question worth asking next, with the sentence that answers it."""

    question: str
    daw: str


class Fit(BaseModel, frozen=True):
    """What an answer fitted, so that a later one of the same kind can say what has changed."""

    kind: Literal["model", "cox", "forecast", "clusters"]
    subject: str
    """What was predicted or forecast, with its unit. Only fits of one subject can be compared."""
    rows: int
    inputs: tuple[str, ...] = ()
    figures: dict[str, float] = {}
    """A model's scores, each comparison's hazard ratio, each period's estimate by its date, or the clusters' sizes."""
    unit: str = ""
    ranking: tuple[int, ...] = ()
    """The numbers of the rows that were ranked by the model, in order."""


class Report(BaseModel, frozen=True):
    headline: str
    notes: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    """Those of the notes that tell of method and housekeeping. A report from before 0.3.0 marks none."""
    grids: tuple[Grid, ...] = ()
    files: tuple[SavedFile, ...] = ()
    suggestions: tuple[Suggestion, ...] = ()
    value: JsonValue = None
    table: ResultTable | None = None
    metrics: dict[str, float] = {}
    importances: dict[str, float] = {}
    digests: tuple[Digest, ...] | None = None
    """Of each whole table and chart, to compare runs by. None in a report from before 0.3.0."""
    methods: tuple[str, ...] = ()
    fit: Fit | None = None
    personal: tuple[str, ...] = ()
    """In a shared conversation, if the answer tells of fewer than five people: the table's personal columns."""

    def moved(self, place: Callable[[Path], Path]) -> "Report":
        """The same report with each file's path changed."""
        files = tuple(SavedFile(path=place(file.path), title=file.title) for file in self.files)
        return self.model_copy(update={"files": files})
