"""Which of a table's columns may be described, by their labels and ranges, to a language model."""

from dataclasses import replace

from engine.core.names import words_of
from engine.core.personal import ENDINGS, PEOPLE, Personal, find_personal
from engine.core.schema import Kind
from engine.runtime.store.database import Store
from engine.runtime.store.datasets import load

ROWS_LOOKED_AT = 50_000
FOR_BEING_RARE = (Personal.CODE, Personal.TEXT, Personal.CITY, Personal.COMPANY)
LONGEST_LIST = 60


def impersonal_columns(store: Store, dataset_id: str) -> list[str]:
    table = load(store, dataset_id)
    some = replace(table, frame=table.frame.iloc[:: 1 + len(table) // ROWS_LOOKED_AT])
    personal = find_personal(some)
    people = {entity.key for entity in table.grain.entities if entity.person}
    about_people = people or any(held not in FOR_BEING_RARE for held in personal.values())

    def is_short_list(name: str) -> bool:
        """A budget has each account once. That makes the labels rare, but they are nobody's."""
        cells = table.frame[name].dropna()
        is_words = table.schema[name].kind is Kind.CATEGORY and not cells.astype(str).str.contains(r"\d{4}").any()
        is_someones = not (ENDINGS[Personal.CODE] | PEOPLE).isdisjoint(words_of(name))
        return is_words and not (about_people or is_someones) and cells.nunique() <= LONGEST_LIST

    return [name for name in table.names() if name not in people and (name not in personal or is_short_list(name))]
