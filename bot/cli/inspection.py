"""`inspect`: what the reader makes of a file."""

import sys
from pathlib import Path

from rich.console import Console

from bot.channels.terminal import grid_table, plain
from engine.core import overview
from engine.core.characteristics import characteristics
from engine.core.report import Grid
from engine.core.wording import listing, sentence
from engine.files.options import ReadOptions
from engine.files.reader import read_file

SETTLED_BY = {"day_first": "--day-first or --month-first", "decimal": "--decimal"}


def inspect_file(file: Path, options: ReadOptions, *, as_csv: bool) -> None:
    reading = read_file(file, file.name, options)
    notes = [sentence("; ".join(reading.notes))] if reading.notes else []
    if reading.sheets:
        notes.append(f"This is {reading.sheet}, of {listing(reading.sheets)}. Choose with --sheet.")
    notes += [
        f"{doubt.question} I took: {next(iter(doubt.choices))}. "
        f"Settle it with {SETTLED_BY.get(doubt.option, 'the buttons in a conversation')}."
        for doubt in reading.doubts
    ]
    console = Console(stderr=as_csv, highlight=False)
    if as_csv:
        as_in_the_file = reading.table.frame.drop(columns=list(reading.table.derived))
        as_in_the_file.to_csv(sys.stdout.buffer, index=False, lineterminator="\n", float_format="%.15g")
    else:
        schema = reading.table.schema
        rows = tuple((each.name, each.kind, overview.contents(each), f"{each.missing:,}") for each in schema.columns)
        header = ("Column", "Kind", "Values", "Missing")
        console.print(grid_table(Grid(title=f"{file.name}: {overview.size(schema)}", header=header, rows=rows)))
        notes = [overview.belonging(schema), *notes] if schema.grain.entities else notes
        notes.append(f"Characteristics: {', '.join(sorted(characteristics(reading.table))) or 'none'}.")
    for note in notes:
        console.print(plain(note), soft_wrap=True)
