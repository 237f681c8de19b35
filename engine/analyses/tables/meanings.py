"""What a person knows of a column and the file does not say: its codes' names, and its unit."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from engine.core import overview
from engine.core.codes import codes_after, renaming, with_codes
from engine.core.errors import UserError
from engine.core.schema import ColumnFacts, Kind, Value
from engine.core.wording import counted, label, listing
from engine.daw.arguments import Column
from engine.daw.registry import family, operation
from engine.daw.work import NewVersion, Scene, Work

Words = Annotated[str, Field(pattern=r"\S", max_length=60)]
PERCENT = ("percent", "per cent", "percentage", "percentages", "pct")


def _before_analysis(scene: Scene, **_: object) -> None:
    if scene.made - {NewVersion}:
        raise UserError("Tell me what a column means at the start of the sentence, before any filter or analysis.")


family(
    "meaning",
    parent="reading",
    yields=[NewVersion],
    check=_before_analysis,
    explanation='Remembered for the rest of the thread. Your file stays as it is, and "undo" takes it back.',
)


def _check_codable(facts: ColumnFacts, codes: tuple[Value, ...], names: tuple[str, ...]) -> None:
    if not codes or len(codes) != len(names):
        raise UserError("Give one name for each code.")
    if facts.kind not in (Kind.NUMBER, Kind.CATEGORY, Kind.YES_NO) or (facts.distinct or 0) > len(facts.values):
        raise UserError(
            f"{facts.name} has too many different values to be a column of codes. If it is one, tell me first that "
            "it is a category."
        )


def _check_codes(scene: Scene, column: str, codes: tuple[Value, ...], names: tuple[str, ...]) -> Scene:
    facts = scene.schema[column]
    _check_codable(facts, codes, names)
    # Of a column that the sentence has yet to make, only the codes that are named are known.
    after = codes_after(facts if facts.values else facts.model_copy(update={"values": codes}), codes, names)
    values = tuple(dict.fromkeys(renaming(facts, after).values()))
    flag = facts.kind is Kind.YES_NO
    named = ColumnFacts(
        name=column,
        kind=Kind.YES_NO if flag else Kind.CATEGORY,
        missing=facts.missing,
        distinct=facts.distinct and len(values),
        values=values,
        yes=values[-1] if flag else None,
        codes=after,
    )
    return replace(scene, schema=scene.schema.plus(named))


@operation(
    parent="meaning",
    description="read {codes} in {column} as {names}",
    explanation="Puts names in the place of a column's codes, in every later answer, chart and filter. Where only one "
    'of two codes is named, the other is "not" that name. "Undo" brings the codes back.',
    illustration="A survey stores 1 and 2 where it means renting and owning.",
    example='nameCodes(churned, codes: ["yes", "no"], names: ["left", "stayed"])',
    check=_check_codes,
)
def name_codes(work: Work, column: Column, codes: tuple[Value, ...], names: tuple[Words, ...]) -> Work:
    facts = work.table.facts(column)
    _check_codable(facts, codes, names)
    after = codes_after(facts, codes, names)
    table = with_codes(work.table, column, after)
    rows = table.frame[column].value_counts()
    said = (f"{label(code)} is {name} ({counted(rows[name], 'row')})" for code, name in after if name != label(code))
    return work.having(table).put(NewVersion(table)).lead(f"Noted: in {column}, {listing(said) or 'nothing changes'}.")


def _unit(said: str) -> str:
    unit = " ".join(said.split()).removeprefix("in ")
    return "%" if unit.casefold() in PERCENT else unit


def _check_unit(scene: Scene, column: str, unit: str) -> Scene:
    facts = scene.schema[column]
    if facts.kind is not Kind.NUMBER:
        raise UserError(f"{column} is a {facts.kind} column, so it has no unit. Name a column of numbers.")
    return replace(scene, schema=scene.schema.plus(facts.model_copy(update={"unit": _unit(unit)})))


@operation(
    parent="meaning",
    description="read {column} as being in {unit}",
    explanation="Says what a column's numbers are measured in, for answers and axes. The numbers stay as they are.",
    illustration="A column of sales holds 1,250 where it means 1.25 million, because it is in thousands.",
    example='setUnit(income, "euros")',
    check=_check_unit,
)
def set_unit(work: Work, column: Column, unit: Words) -> Work:
    table = replace(work.table, units={**work.table.units, column: _unit(unit)})
    facts = table.facts(column)
    span = f", so it runs from {overview.contents(facts)}" if facts.distinct else ""
    return work.having(table).put(NewVersion(table)).lead(f"Noted: {column} is in {facts.unit}{span}.")
