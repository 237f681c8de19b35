"""Lets a person say what the rows belong to, where the table's own keys were misread."""

from dataclasses import replace

from engine.core import overview
from engine.core.errors import UserError
from engine.core.grain import Grain
from engine.core.keys import entities_of
from engine.core.report import Suggestion
from engine.core.schema import Schema
from engine.core.wording import listing
from engine.daw.arguments import Column
from engine.daw.registry import operation
from engine.daw.syntax import Name, step
from engine.daw.work import NewVersion, Scene, Work


def _check_keys(scene: Scene, columns: tuple[str, ...]) -> None:
    if not columns:
        raise UserError("Name the column that says whose each row is, such as a patient's or a customer's number.")


def _stating(work: Work, grain: Grain) -> Work:
    table = replace(work.table, known_grain=grain)
    return work.having(table).put(NewVersion(table))


@operation(
    parent="meaning",
    description="take rows with the same {columns} as belonging together",
    explanation="Names the keys that repeat, such as a patient's or an order's number, in the place of those that I "
    'found. Tests allow for such rows being alike, and models keep them together. "Undo" takes it back.',
    illustration="A clinic's file has a row for each visit, and a column called ref says whose visit it was.",
    example="rowsBelongTo(region)",
    check=_check_keys,
)
def rows_belong_to(work: Work, *columns: Column) -> Work:
    table = work.table
    for name in columns:
        if not table.frame[name].dropna().duplicated().any():
            raise UserError(f"No two rows have the same {name}. Name a column whose values repeat.")
    entities = entities_of(table.frame, table.names(), list(dict.fromkeys(columns)), most_distinct=1)
    work = _stating(work, Grain(entities=entities, stated=True))
    return work.lead(f"Noted. {overview.belonging(work.table.schema)}")


@operation(
    parent="meaning",
    description="take each row as independent of the others",
    explanation="Says that no column ties rows to one person or thing, whatever its name suggests. Tests and models "
    'then count every row in full. "Undo" takes it back.',
    illustration="A column called subject holds school subjects, not the people in a study.",
    example="rowsAreIndependent",
)
def rows_are_independent(work: Work) -> Work:
    return _stating(work, Grain(stated=True)).lead("Noted: each row stands alone, in tests and in models.")


def corrections(schema: Schema) -> list[Suggestion]:
    """The button for someone who finds the reading of the rows wrong."""
    if keys := listing(entity.key for entity in schema.grain.entities):
        return [Suggestion(question=f"Don't group rows by {keys}", daw="rowsAreIndependent")]
    return [
        Suggestion(question=f"Rows with one {each.key} belong together", daw=str(step("rowsBelongTo", Name(each.key))))
        for each in schema.grain.possible
    ]
