"""New rows that are like a table's own."""

from typing import Annotated

from pydantic import Field

from engine.answer import Listing
from engine.daw.arguments import Column, Condition
from engine.daw.registry import operation
from engine.daw.work import Work
from engine.synthesis.methods import MethodName

Rows = Annotated[int, Field(ge=1, le=1_000_000)]


@operation(
    parent="synthesis",
    description="make[ {rows}] synthetic rows like these[ where {where}][, evenly split by {balance}]",
    example="synthesize(rows: 200)",
)
def synthesize(
    work: Work,
    rows: Rows | None = None,
    method: MethodName = "trees",
    where: Condition | None = None,
    balance: Column | None = None,
) -> Work:
    from engine.synthesis.synthesizer import Synthesizer

    made = Synthesizer(work.table, method, work.seed).make(rows or len(work.table))
    return work.show(Listing("Synthetic rows", made.frame, file="csv")).lead("I made the rows.")
