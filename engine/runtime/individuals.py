"""Whether an answer tells of single people, so that a shared thread is asked before it is posted."""

from dataclasses import replace

import pandas as pd

from engine.core.answer import Answer
from engine.core.names import is_birth_name, words_of
from engine.core.personal import ENDINGS, Personal, find_personal
from engine.core.schema import Kind
from engine.core.table import Table
from engine.daw.checker import Checked

ROWS_LOOKED_AT = 2_000
NAMING = {*ENDINGS, Personal.NAME} - {Personal.CODE}
POSTAL = {"zip", "zipcode", "postcode", "postalcode"}
TRAITS = {"age", "gender", "sex", "marital", "married", "race", "ethnicity", "religion", "nationality", "disability"}
TRAITS |= {"salary", "income", "wage", "pay", "diagnosis", "disease", "pregnant", "pregnancies", "smoker", "smoking"}
TRAITS |= {"bmi", "medication", "citizenship", "orientation", "dependents", "dependants"}
"""Two of these make a table one of people, whom a colleague could recognise without a name."""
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
)
SHOWING_NO_VALUE = ("preparation", "featureSelection", "tableChange", "distinct", "missingReport", "reading")


def warm() -> None:
    find_personal(Table(pd.DataFrame({"who": ["Ann Lee"]}), {"who": Kind.IDENTIFIER}))


def personal_in(answer: Answer, checked: Checked, table: Table) -> tuple[str, ...]:
    """The table's personal columns, if the answer is about single rows or names people. Otherwise none."""
    if any(each.symbol.is_a("synthesis") for each in checked.steps):
        return ()
    names = set(table.names())
    has_rows = any(each.symbol.is_a(*OF_ROWS) for each in checked.steps) or any(
        len(names.intersection(each.frame)) > max(len(names) / 2, 1) and _holds_cells(each.frame, table)
        for each in answer.listings
    )
    if has_rows:
        traits = [name for name in table.names() if TRAITS & set(words_of(name)) or is_birth_name(name)]
        naming = _naming(table, table.names())
        return tuple(dict.fromkeys([*naming, *traits])) if naming or len(traits) > 1 else ()
    used = [name for each in checked.steps if not each.symbol.is_a(*SHOWING_NO_VALUE) for name in each.step.columns]
    used += [name for each in answer.listings for name in each.frame]
    return tuple(_naming(table, [name for name in dict.fromkeys(used) if name in names]))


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
