"""Whether an answer tells of single people or of very few, so that a shared thread is asked before it is posted."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from engine.analyses.models.using.subject import Subject
from engine.core.answer import Answer
from engine.core.grain import units
from engine.core.key_names import PEOPLE, key_name
from engine.core.names import is_birth_name, words_of
from engine.core.personal import ENDINGS, Personal, find_personal
from engine.core.rare import FEW_PEOPLE
from engine.core.schema import Kind
from engine.core.table import Table
from engine.daw.checker import Checked, CheckedStep
from engine.daw.syntax import Name
from engine.daw.work import Selection, Work

ROWS_LOOKED_AT = 2_000
NAMING = {*ENDINGS, Personal.NAME} - {Personal.CODE}
POSTAL = {"zip", "zipcode", "postcode", "postalcode"}
TRAITS = {"age", "gender", "sex", "marital", "married", "race", "ethnicity", "religion", "nationality", "disability"}
TRAITS |= {"salary", "income", "wage", "pay", "diagnosis", "disease", "pregnant", "pregnancies", "smoker", "smoking"}
TRAITS |= {"bmi", "medication", "citizenship", "orientation", "dependents", "dependants"}
"""Two of these make a table one of people, whom a colleague could recognise without a name."""
CONFIDING = {"patient", "subject", "participant", "respondent", "employee", "student", "pupil", "child", "applicant"}
CONFIDING |= {"candidate", "borrower", "donor", "worker", "resident", "learner", "person", "individual"}
"""A key for one of these is enough. One for customers or visitors, as any ledger has, needs a trait beside it."""
OF_ROWS = (
    "showRows",
    "row",
    "forRow",
    "forId",
    "forTop",
    "forBottom",
    "explainRow",
    "counterfactual",
    "rankRows",
    "mistakes",
    "outliersDetection",
    "remotePredictions",
    "scatterplot",
    "pairPlot",
    "boxPlot",
)
SHOWING_NO_VALUE = ("preparation", "featureSelection", "tableChange", "distinct", "missingReport", "reading")


def warm() -> None:
    find_personal(Table(pd.DataFrame({"who": ["Ann Lee"]}), {"who": Kind.IDENTIFIER}))


def personal_in(work: Work, checked: Checked, table: Table) -> tuple[str, ...]:
    """The table's personal columns, if the finished work is about fewer than five people, or names any. Else none."""
    if any(each.symbol.is_a("synthesis") for each in checked.steps):
        return ()
    # After a join, the personal columns may have come from the other file.
    joined = [work.table] if set(work.table.names()) - set(table.names()) and not work.table.shaping.nouns else []
    tables = [table, *joined]
    if _shows_rows(work.answer, checked, tables[-1]) or any(0 < size < FEW_PEOPLE for size in _sizes(work, checked)):
        return tuple(dict.fromkeys(name for each in tables for name in _personal_columns(each)))
    used = [name for each in checked.steps if not each.symbol.is_a(*SHOWING_NO_VALUE) for name in each.step.columns]
    used += [name for each in work.answer.listings for name in each.frame]
    named = (_naming(each, [name for name in dict.fromkeys(used) if name in each.kinds]) for each in tables)
    return tuple(dict.fromkeys(name for names in named for name in names))


def _personal_columns(table: Table) -> list[str]:
    """Empty unless the table is about people."""
    traits = [name for name in table.names() if TRAITS & set(words_of(name)) or is_birth_name(name)]
    repeating = {each.key for each in table.grain.entities}
    keys = {
        name: key.noun
        for name in table.names()
        if (key := key_name(name)).known
        and key.noun in PEOPLE
        and (key.marked or name in repeating or table.kinds[name] is Kind.IDENTIFIER)
    }
    naming = _naming(table, table.names())
    if naming or len(traits) + bool(keys) > 1 or CONFIDING & set(keys.values()):
        return [*naming, *traits, *keys]
    return []


def _shows_rows(answer: Answer, checked: Checked, table: Table) -> bool:
    names = set(table.names())
    return any(each.symbol.is_a(*OF_ROWS) for each in checked.steps) or any(
        len(names.intersection(each.frame)) > max(len(names) / 2, 1) and _holds_cells(each.frame, table)
        for each in answer.listings
    )


def _sizes(work: Work, checked: Checked) -> Iterator[int]:
    """How many people are behind each part of the answer. A step that knows better says so in `fewest_people`."""
    answer, table = work.answer, work.table
    if answer.fewest_people is not None:
        yield answer.fewest_people
    if table.shaping.nouns:
        return
    selection = work.find(Selection)
    person = (selection.whole if selection else table).grain.person
    people = units(table.frame[person.key]) if person and person.key in table.kinds else table.frame.index.to_series()
    yield people.nunique()
    if (subject := work.find(Subject)) and any(each.symbol.is_a("among") for each in checked.steps):
        yield people.reindex(subject.frame.index).nunique()
    for each in checked.steps if answer.fewest_people is None else ():
        yield from _step_sizes(each, table, people)
    for chart in answer.charts:
        keys = [chart.data[name] for name in (chart.colour, chart.facet) if name]
        if chart.kind in ("histogram", "violin") and keys:
            yield people.reindex(chart.data.index).groupby(keys, observed=True).nunique().min()
    for frame in (listing.frame for listing in answer.listings) if answer.fewest_people is None else ():
        if "rows" in frame and "rows" not in table.kinds and frame["rows"].dtype.kind == "i":
            yield from frame["rows"]


def _step_sizes(step: CheckedStep, table: Table, people: pd.Series) -> Iterator[int]:
    """The smallest group of each category that a step reports on, and who holds each end of a range that it gives."""
    by = step.arguments.arguments.get("by")
    names = [by.name] if isinstance(by, Name) else []
    if step.symbol.is_a("describe", "qualityBy"):
        names = step.step.columns or table.names(Kind.NUMBER)
    for name in names:
        if table.kinds.get(name) in (Kind.CATEGORY, Kind.YES_NO):
            yield people.groupby(table.frame[name], observed=True).nunique().min()
        elif table.kinds.get(name) is Kind.NUMBER and step.symbol.is_a("describe"):
            cells = table.frame[name]
            yield from (people[cells == end].nunique() for end in (cells.min(), cells.max()))


def _holds_cells(listed: pd.DataFrame, table: Table) -> bool:
    """A table of correlations or of clusters' averages has the columns' names too, but not their cells."""
    shared = [name for name in table.names() if name in listed][:5]
    return any(listed[name].head(20).dropna().isin(table.frame[name].dropna()).all() for name in shared)


def _naming(table: Table, names: list[str]) -> list[str]:
    found = find_personal(replace(table, frame=table.frame.head(ROWS_LOOKED_AT)[names]))

    def is_official_number(name: str) -> bool:
        words = words_of(name)
        return bool({"".join(words[-1:]), "".join(words[-2:])} & (ENDINGS[Personal.CODE] - POSTAL))

    return [name for name, held in found.items() if held in NAMING or is_official_number(name)]
