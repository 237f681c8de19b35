"""The columns of a table that is to be made up: each as it was asked for, with what it is taken to hold."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.analyses.synthesis.invention import hints
from engine.analyses.synthesis.invention.catalogue import Meaning, Sort, entry_of, meanings, names_in
from engine.analyses.synthesis.invention.meaning import meaning_of, subject_of
from engine.core.errors import UserError
from engine.core.names import words_of

MOST_COLUMNS = 50
OF_TIME = re.compile(r"\b(in|during|since|after|before|until)\s+\d{4}\b", re.I)
YEAR = re.compile(r"\d{4}")
FORMAT = re.compile(r"d{1,2}|m{1,3}|y{2,4}|hh", re.I)
LINKED = {"price": ("product", "product price"), "rating": ("opinion", "rating")}
"""Numbers that follow a record, if the table has another of its fields."""


@dataclass(frozen=True)
class Column:
    asked: hints.Asked
    meaning: Meaning

    @property
    def name(self) -> str:
        return self.asked.name

    @property
    def words(self) -> list[str]:
        return words_of(self.name)

    @property
    def is_hinted(self) -> bool:
        return self.asked != hints.Asked(self.name)

    def holds(self, sort: Sort, *keys: str) -> bool:
        return self.meaning.sort is sort and (not keys or self.meaning.key in keys)


def columns_for(texts: Sequence[str], about: str) -> list[Column]:
    """Raises `UserError` if such a table cannot be made."""
    subject = subject_of(about)
    if not texts:
        usual = entry_of("subjects", subject or "person")
        if usual is None:
            raise UserError(
                f'I don\'t know which columns a table of {about[:60]} has. Name them, like "with name, city and price".'
            )
        texts = names_in(usual)
    if len(texts) > MOST_COLUMNS:
        raise UserError(f"I can make up at most {MOST_COLUMNS} columns. List fewer.")
    columns = [_column(" ".join(text.split()), subject) for text in dict.fromkeys(texts)]
    name, count = Counter(each.name.casefold() for each in columns).most_common(1)[0]
    if count > 1:
        raise UserError(f'Two columns are called "{name}". Give each a name of its own.')
    return [_in_company(each, columns) for each in columns]


def _column(text: str, subject: str) -> Column:
    asked = hints.read(text)
    meaning = meaning_of(asked.name, subject)
    if _is_part_of_the_name(text, asked, meaning):
        return Column(hints.Asked(text), meaning)
    if asked.share is not None and meaning.key in ("rate", "percent", "interest rate", "attendance"):
        return Column(hints.Asked(asked.name, centre=f"{100 * asked.share:g}"), meaning)
    if asked.share is not None:
        return Column(asked, Meaning(Sort.FLAG, "", asked.share))
    if not asked.ends:
        return Column(asked, meaning)
    dated = meaning.sort is Sort.DATE or (meaning.key == "year" and all(map(YEAR.fullmatch, asked.ends)))
    if dated or any(re.fullmatch(r"\d{4}-\d\d-\d\d", end) for end in asked.ends):
        ends = [hints.span(end).start_time for end in asked.ends[:1]] + [hints.span(asked.ends[-1]).end_time]
        meaning = meaning if dated else meanings()["date"]
    else:
        ends = [hints.amount(end) for end in asked.ends]
        meaning = meaning if meaning.sort is Sort.NUMBER else Meaning(Sort.NUMBER, meaning.key, (0, 50, 100, 0))
    if ends[0] > ends[-1]:
        raise UserError(f"The range of {asked.name} runs backwards. Put {asked.high} before {asked.low}.")
    return Column(asked, meaning)


def _is_part_of_the_name(text: str, asked: hints.Asked, meaning: Meaning) -> bool:
    """As in "sales in 2024", "is over 18", "speed (km/h)" and "date (dd/mm/yyyy)"."""
    if asked.options:
        unit = meaning.sort is Sort.NUMBER and re.search(r"\([^\W\d]+/[^\W\d]+\)$", text) and "yes/" not in text.lower()
        return bool(unit) or (meaning.sort is Sort.DATE and all(map(FORMAT.fullmatch, asked.options)))
    timeless = meaning.sort not in (Sort.DATE, Sort.PERIOD) and OF_TIME.search(text)
    return bool(asked.ends and (timeless or re.match(r"(is|has|was)\b", text, re.I)))


def _in_company(column: Column, columns: list[Column]) -> Column:
    """What the other columns settle: beside a product, a category and a price are that product's."""
    records = {each.meaning.detail for each in columns if each.holds(Sort.RECORD) and each is not column}
    record, field = LINKED.get(column.meaning.key, (None, ""))
    if column.holds(Sort.NUMBER) and record in records and not column.is_hinted and "cost" not in column.words:
        return replace(column, meaning=Meaning(Sort.RECORD, field, record))
    if "arrival" in column.words and any("departure" in each.words for each in columns[: columns.index(column)]):
        # A guest arrives and then departs; a flight does the reverse, and is listed so.
        return replace(column, meaning=Meaning(Sort.DATE, "arrival", (4, 0, 1))) if column.holds(Sort.DATE) else column
    if column.holds(Sort.LABEL, "category") and "product" in records:
        return replace(column, meaning=meanings()["product category"])
    if (
        column.holds(Sort.LABEL, "name")
        and column.words == ["name"]
        and any(each.holds(Sort.PERSON) for each in columns)
    ):
        return replace(column, meaning=meanings()["name"])
    return column
