"""One table's rows below another's."""

from dataclasses import replace

import pandas as pd

from engine.core.codes import in_names
from engine.core.errors import UserError
from engine.core.schema import ColumnFacts, Kind, Schema, Value
from engine.core.spelling import spelt
from engine.core.table import YES_AND_NO, Table
from engine.core.wording import listing
from engine.files.limits import MAX_ROWS
from engine.query.joins.matching import namesakes


def _together(ours: ColumnFacts, theirs: ColumnFacts) -> ColumnFacts:
    """What a column is once both files' cells are in it. Where they disagree, it is words, so that nothing is lost."""
    if ours.distinct == 0 or theirs.distinct == 0:
        return (ours if theirs.distinct == 0 else theirs).model_copy(update={"name": ours.name})
    if ours.kind is theirs.kind is Kind.YES_NO:
        return ours
    numeric = ours.numeric and theirs.numeric
    if numeric:
        kind = Kind.IDENTIFIER if ours.kind is Kind.IDENTIFIER else Kind.NUMBER
    elif ours.kind is Kind.YES_NO and not ours.numeric and _spellings(theirs) <= _spellings(ours):
        return ours
    else:
        kind = ours.kind if ours.kind is theirs.kind or ours.kind in (Kind.IDENTIFIER, Kind.TEXT) else Kind.CATEGORY
        kind = Kind.SEVERAL if Kind.SEVERAL in (ours.kind, theirs.kind) else kind
    listed = ours.lists_all_values and theirs.lists_all_values and ours.numeric == theirs.numeric
    values = tuple(dict.fromkeys(ours.values + theirs.values)) if listed else ()
    unit = ours.unit or theirs.unit if numeric else ""
    return ColumnFacts(
        name=ours.name,
        kind=kind,
        numeric=numeric,
        distinct=len(values) or None,
        values=values,
        unit=unit,
        missing=ours.missing + theirs.missing,
    )


def _spellings(facts: ColumnFacts) -> set[object]:
    return set(facts.values) if facts.lists_all_values else {None}


def stacked_schema(ours: Schema, theirs: Schema, file: str) -> tuple[Schema, dict[str, str]]:
    """The schema after appending, and their name for each column that both have."""
    shared = namesakes(ours.names(), theirs.names())
    if not shared:
        raise UserError(f"{file} has none of this table's columns, so its rows don't fit. Did you mean to join it?")
    if ours.rows + theirs.rows > MAX_ROWS:
        raise UserError(
            f"That would make {ours.rows + theirs.rows:,} rows, and I can hold {MAX_ROWS:,}. Drop some first."
        )
    for name, other in shared.items():
        if len({ours[name].unit, theirs[other].unit} - {""}) > 1:
            raise UserError(
                f"{name} is in {ours[name].unit} here and in {theirs[other].unit} in {file}. Convert one of them first."
            )
    both = (_together(ours[name], theirs[other]) for name, other in shared.items())
    schema = ours.plus(*both, *theirs.minus(*shared.values()).columns)
    return Schema(rows=ours.rows + theirs.rows, columns=schema.columns), shared


def stacked(table: Table, other: Table, file: str) -> tuple[Table, list[str]]:
    """The rows of both, and notes on where the two did not fit."""
    other = _named_alike(table, other)
    schema, shared = stacked_schema(table.schema, other.schema, file)
    theirs = {name: name for name in other.names() if name not in shared.values()} | shared
    columns = {
        facts.name: _column(facts, (table, facts.name), (other, theirs.get(facts.name))) for facts in schema.columns
    }
    frame = pd.DataFrame(columns)
    both = Table(
        frame, {each.name: each.kind for each in schema.columns}, {each.name: each.unit for each in schema.columns}
    )
    old, new = table.schema.minus(*shared).names(), other.schema.minus(*shared.values()).names()
    turned = [
        name for name in shared if table.kinds[name] in (Kind.NUMBER, Kind.DATE) and both.kinds[name] is Kind.CATEGORY
    ]
    copies = int(frame.duplicated().iloc[len(table) :].sum())
    return both, [
        f"{file} has no {listing(old, 'or')}: its rows are blank there." if old else "",
        f"Only {file} has {listing(new)}: the earlier rows are blank there." if new else "",
        f"The files hold different kinds of value in {listing(turned)}, so I now read it as words." if turned else "",
        f"{copies:,} of the added rows repeat an earlier row exactly. I can drop the duplicates." if copies else "",
    ]


def _named_alike(table: Table, other: Table) -> Table:
    """The other file, with the names that this one's codes have been given."""
    coded = namesakes(list(table.codes), other.names())
    cells = {theirs: in_names(other.frame[theirs], table.codes[name]) for name, theirs in coded.items()}
    flags = {theirs for name, theirs in coded.items() if table.kinds[name] is other.kinds[theirs] is Kind.YES_NO}
    kinds = {name: Kind.CATEGORY for name in cells if name not in flags or len(cells[name].cat.categories) > 2}
    return replace(other, frame=other.frame.assign(**cells), kinds={**other.kinds, **kinds}) if coded else other


def _column(facts: ColumnFacts, *sides: tuple[Table, str | None]) -> pd.Series:
    """Both sides' cells, one after the other, in the form that the column's kind calls for."""
    dtype = "datetime64[us]" if facts.kind is Kind.DATE else float if facts.numeric else "string"
    parts: list[pd.Series] = []
    for table, name in sides:
        if name is None or name not in table.kinds or not table.frame[name].count():
            parts.append(pd.Series(None, range(len(table)), dtype))
            continue
        cells = table.frame[name]
        if facts.kind is table.kinds[name] is Kind.YES_NO and (yes := table.yes(name)) != facts.yes:
            no, ours = _no_and_yes(facts)
            cells = (cells == yes).map({True: ours, False: no}).mask(cells.isna())
        parts.append(spelt(cells) if dtype == "string" else cells)
    cells = pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)
    if facts.numeric or facts.kind not in (Kind.CATEGORY, Kind.YES_NO):
        return cells
    return cells.astype(pd.CategoricalDtype(_no_and_yes(facts) if facts.kind is Kind.YES_NO else None))


def _no_and_yes(facts: ColumnFacts) -> list[Value | None]:
    """A yes/no column's two spellings, even if its rows hold only one of them."""
    usual = 0 if facts.numeric else YES_AND_NO.get(str(facts.yes).lower(), f"not {facts.yes}")
    return [next((each for each in facts.values if each != facts.yes), usual), facts.yes]
