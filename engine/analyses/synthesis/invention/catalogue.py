"""Reads `catalogue.yml`: what a column holds, by each of the names that people give it."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
import yaml


class Sort(StrEnum):
    """The catalogue's sections, and `LABEL` for what none of them has."""

    PERSON = "people"
    TEXT = "texts"
    PERIOD = "periods"
    NUMBER = "numbers"
    CHOICE = "choices"
    FLAG = "flags"
    DATE = "dates"
    RECORD = "records"
    LABEL = "labels"


@dataclass(frozen=True)
class Meaning:
    sort: Sort
    key: str
    detail: Any = None
    """The catalogue's entry; for a field of a record, the record's name."""


def names_in(key: str) -> list[str]:
    return key.split(", ")


@cache
def section(name: str) -> Any:
    return _catalogue()[name]


@cache
def _catalogue() -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_suffix(".yml").read_text(encoding="utf-8"))


def entries() -> list[tuple[str, Meaning]]:
    found = [(key, Sort.RECORD, name) for name, record in section(Sort.RECORD).items() for key in record["fields"]]
    for sort in (Sort.PERSON, Sort.TEXT, Sort.PERIOD):
        found += [(key, sort, None) for key in section(sort)]
    for sort in (Sort.NUMBER, Sort.CHOICE, Sort.FLAG, Sort.DATE):
        found += [(key, sort, detail) for key, detail in section(sort).items()]
    return [(name, Meaning(sort, names_in(key)[0], detail)) for key, sort, detail in found for name in names_in(key)]


@cache
def meanings() -> dict[str, Meaning]:
    """A name that is also a record's field has its own meaning, for when the record's other fields are absent."""
    return dict(entries())


@cache
def lines_of(record: str) -> pd.DataFrame:
    entry = section(Sort.RECORD)[record]
    lines = [line.split(" | ") for line in entry["lines"].splitlines()]
    return pd.DataFrame(lines, columns=[names_in(key)[0] for key in entry["fields"]], dtype=object)


@cache
def first_names(name: str) -> dict[str, str]:
    """For each name in the section's keys, in lower case, the first of its key."""
    return {other.lower(): names_in(key)[0] for key in section(name) for other in names_in(key)}


def entry_of(name: str, first: str) -> Any:
    return next((detail for key, detail in section(name).items() if names_in(key)[0] == first), None)


@cache
def roles(*kinds: str) -> frozenset[str]:
    return frozenset(role for kind in kinds or section("roles") for role in names_in(section("roles")[kind]))
