"""Adds a second file's rows below the table's own."""

from dataclasses import replace

from engine.analyses.changes.version import changed, size_of
from engine.core.wording import counted
from engine.daw.registry import operation
from engine.daw.work import Scene, Work
from engine.query.joins.matching import schema_of_file
from engine.query.joins.stacking import stacked, stacked_schema


def _check(scene: Scene, file: str) -> Scene:
    return replace(scene, schema=stacked_schema(scene.schema, schema_of_file(scene, file), file)[0])


@operation(
    parent="tableChange",
    description="add the rows of {file} below the table's own",
    explanation="Matches the columns by name, in whatever order they come. A column that only one of the files has is "
    "left blank in the other's rows.",
    illustration="Put February's orders under January's.",
    example='appendFile("more.csv")',
    check=_check,
)
def append_file(work: Work, file: str) -> Work:
    table, other = work.table, work.files.table(file)
    both, notes = stacked(table, other, file)
    added = f"Added the {counted(len(other), 'row')} of {file} below the {len(table):,} here."
    return changed(work, both, f"{added} The table now has {size_of(both)}.", *notes)
