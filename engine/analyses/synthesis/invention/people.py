"""Made-up people, whose name, gender, e-mail address and user name agree."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from faker import Faker

from engine.analyses.synthesis.invention.catalogue import entry_of, roles
from engine.analyses.synthesis.invention.columns import Column
from engine.analyses.synthesis.invention.meaning import singular

WOMEN = {"female", "f", "woman", "women", "girl", "w"}
MEN = {"male", "m", "man", "men", "boy"}
NAMING = ("name", "first name", "last name")
ROWS_FOR_EACH_RECURRING, MOST_RECURRING = 12, 40


class Fakers:
    """A seeded Faker for the country of each row."""

    def __init__(self, countries: Sequence[str], random: np.random.Generator) -> None:
        by_country = {}
        for country in dict.fromkeys(countries):
            by_country[country] = Faker(entry_of("countries", country), use_weighting=False)
            by_country[country].seed_instance(int(random.integers(2**32)))
        self.of_row = [by_country[country] for country in countries]

    def each(self, make: Callable[[Faker], str]) -> list[str]:
        return [make(fake) for fake in self.of_row]


class _People:
    def __init__(self, fakers: Sequence[Faker], genders: np.ndarray) -> None:
        self.fakers, self.genders = fakers, genders

    @cached_property
    def names(self) -> list[tuple[str, str]]:
        return [
            (_first_name(fake, each), fake.last_name()) for fake, each in zip(self.fakers, self.genders, strict=True)
        ]

    def cells(self, key: str) -> Sequence[str]:
        if key == "gender":
            return self.genders.tolist()
        if key == "salutation":
            return ["Ms" if each.lower() in WOMEN else "Mr" if each.lower() in MEN else "Mx" for each in self.genders]
        if key in NAMING:
            part = {"name": slice(2), "first name": slice(1), "last name": slice(1, 2)}[key]
            return [" ".join(name[part]) for name in self.names]
        logins = pd.Series([f"{_plain(first)}.{_plain(last)}" for first, last in self.names], dtype=object)
        repeats = logins.groupby(logins).cumcount()
        logins = logins.where(repeats == 0, logins + (repeats + 1).astype(str))
        # Mail to example.com reaches nobody.
        return (logins + "@example.com" if key == "email" else logins).tolist()


def _first_name(fake: Faker, gender: str) -> str:
    if gender.lower() in WOMEN:
        return fake.first_name_female()
    return fake.first_name_male() if gender.lower() in MEN else fake.first_name()


def _plain(name: str) -> str:
    return re.sub("[^a-z]", "", unicodedata.normalize("NFKD", name.casefold()))


def draw(columns: list[Column], fakers: Fakers, subject: str, random: np.random.Generator) -> dict[str, np.ndarray]:
    """Columns with the same role in their names, such as "manager" and "manager email", are about the same person."""
    rows = len(fakers.of_row)
    made: dict = {}
    whose = {each.name: _role(each, subject) for each in columns}
    named = [whose[each.name] for each in columns if each.meaning.key in NAMING]
    # Beside a customer and no other name, a plain "email" is the customer's.
    main = "" if "" in named else next((role for role in named if not _recurs(role)), "")
    for role in dict.fromkeys(each or main for each in whose.values()):
        own = [each for each in columns if (whose[each.name] or main) == role]
        count = int(np.clip(rows // ROWS_FOR_EACH_RECURRING, min(rows, 3), MOST_RECURRING)) if _recurs(role) else rows
        places = random.integers(count, size=rows) if _recurs(role) else np.arange(rows)
        asked = next((each.asked for each in own if each.meaning.key == "gender" and each.asked.options), None)
        genders = random.choice(
            asked.options if asked else ["Female", "Male"], count, p=asked.weights if asked else None
        )
        people = _People(fakers.of_row[:count], genders)
        made |= {each.name: np.array(people.cells(each.meaning.key), object)[places] for each in own}
    return made


def _role(column: Column, subject: str) -> str:
    words = [singular(word) for word in column.words]
    if words[-1] in ("by", "to") or {"middle", "maiden"} & set(words):
        return " ".join(words)
    role = next((word for word in words if word in roles() and column.meaning.key != "username"), "")
    return "" if role == subject else role


def _recurs(role: str) -> bool:
    return role in roles("recurring") or role.endswith((" by", " to"))
