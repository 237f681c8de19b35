"""Hands results, or the table itself, over as files."""

from dataclasses import replace

from engine.core.answer import Listing, TableFormat
from engine.core.wording import counted, listing
from engine.daw.registry import operation
from engine.daw.syntax import Sentence
from engine.daw.work import NewVersion, Work
from engine.query.rows import Excerpt

FORMATS = {"csv": "a CSV file", "xlsx": "an Excel file"}


def _about(work: Work) -> tuple[str, ...]:
    answer = work.answer
    steps = f"The steps, in dawbot's language: {Sentence(work.so_far)}"
    return (answer.headline, *answer.notes, *answer.methods, *answer.remarks, steps)


def _size(sent: Listing) -> str:
    return f"{counted(len(sent.frame), 'row')} and {counted(sent.frame.shape[1], 'column')}"


def _columns(sent: Listing) -> str:
    return listing(sent.frame.columns, most=5)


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
    results = [each for each in listings if each not in excerpts]
    # Where the result is the rows themselves, as with clusters, its small tables only sum them up.
    sent = [each for each in results if not each.in_chat] or results
    about = _about(work)
    work = work.tell(
        listings=tuple(replace(each, file=format_, about=about) if each in sent else each for each in listings)
    )
    if work.answer.fit and sent:
        return work.note(*(f"The file has {_size(each)}: {_columns(each)}." for each in sent[:1]))
    if listings and not excerpts and not work.find(NewVersion):
        return work
    wanted = work.table.names()
    frame = work.table.frame[wanted]
    work = work.tell(suggestions=tuple(each for each in work.answer.suggestions if "export(" not in each.daw))
    work = work.show(Listing(f"Rows{work.scope}" if work.scope else "Table", frame, file=format_, in_chat=False))
    rows = f"{counted(len(frame), 'row')}{work.scope}"
    holds = f"Here is {FORMATS[format_]} of the {rows}, with {counted(len(wanted), 'column')}."
    return work.note(holds) if work.answer.headline else work.lead(holds)
