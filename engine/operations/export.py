"""Hands results, or the table itself, over as files."""

from dataclasses import replace

from engine.answer import Listing, TableFormat
from engine.daw.registry import operation
from engine.daw.work import NewVersion, Work
from engine.operations.figures.rows import Excerpt
from engine.wording import counted

FORMATS = {"csv": "a CSV file", "xlsx": "an Excel file"}


@operation(
    parent="finish",
    description="send the result as a file ({format})",
    explanation="Attaches the result's tables as CSV or Excel files, or else the table itself, with any filter or "
    "change applied. No cell becomes a formula: in a CSV, text that looks like one starts with an apostrophe.",
    illustration="Get the list of lapsed customers as a spreadsheet, to pass on to the sales team.",
    example='filter(churned = "yes") export("xlsx")',
)
def export(work: Work, format_: TableFormat = "csv") -> Work:
    listings = work.answer.listings
    excerpts = [each for each in listings if isinstance(each, Excerpt)]
    work = work.tell(listings=tuple(each if each in excerpts else replace(each, file=format_) for each in listings))
    if listings and not excerpts and not work.find(NewVersion):
        return work
    wanted = next((list(each.columns) for each in excerpts if each.columns), work.table.names())
    frame = work.table.frame[wanted]
    work = work.tell(suggestions=tuple(each for each in work.answer.suggestions if "export(" not in each.daw))
    work = work.show(Listing(f"Rows{work.scope}" if work.scope else "Table", frame, file=format_, in_chat=False))
    rows = f"{counted(len(frame), 'row')}{work.scope}"
    holds = f"Here is {FORMATS[format_]} of the {rows}, with {counted(len(wanted), 'column')}."
    return work.note(holds) if work.answer.headline else work.lead(holds)
