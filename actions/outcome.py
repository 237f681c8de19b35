"""How a question ended, for programs: the fields of the command line's `--json`."""

from typing import Literal

from pydantic import BaseModel, JsonValue

from engine.core.report import ResultTable

Status = Literal["answered", "planned", "asks", "declined", "failed", "unreadable"]


class Outcome(BaseModel, frozen=True):
    status: Status
    goal: str | None = None
    daw: str | None = None
    target: str | None = None
    columns: tuple[str, ...] | None = None
    rows: int | None = None
    chart: dict[str, JsonValue] | None = None
    value: JsonValue = None
    table: ResultTable | None = None
    readings: tuple[str, ...] | None = None
    metrics: dict[str, float] | None = None
    importances: dict[str, float] | None = None
    run: str | None = None
    parser: str | None = None
