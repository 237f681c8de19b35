"""What a row is: the patients, customers or orders that several rows belong to."""

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from pydantic import BaseModel

from engine.core.wording import counted

if TYPE_CHECKING:
    from engine.core.table import Table

MANY_CLUSTERS = 30
"""With this many, little precision is lost by clustering at a coarser level than the comparison needs."""
MADE_OF_LINES = {"order", "invoice", "receipt", "basket", "purchase", "transaction", "bill"}
IRREGULAR = {"person": "people", "child": "children", "mouse": "mice", "woman": "women", "man": "men"}


class Entity(BaseModel, frozen=True):
    """Something that several rows belong to."""

    key: str
    """The column that says which one a row belongs to."""
    count: int
    noun: str
    """In the singular, such as "customer"."""
    constant: tuple[str, ...] = ()
    """The other columns that never differ within one, gaps aside."""
    within: str | None = None
    """The key of the next coarser entity, if each of these lies in one of those."""
    person: bool = False

    @property
    def plural(self) -> str:
        if self.noun in IRREGULAR:
            return IRREGULAR[self.noun]
        if self.noun.endswith("y") and self.noun[-2:-1] not in "aeiou":
            return self.noun[:-1] + "ies"
        return self.noun + ("es" if self.noun.endswith(("s", "x", "ch", "sh")) else "s")

    def counted(self, count: int | None = None) -> str:
        """Such as "666 customers": all of them, or this many."""
        return counted(self.count if count is None else count, self.noun, self.plural)


class Grain(BaseModel, frozen=True):
    entities: tuple[Entity, ...] = ()
    """Finest first. Empty when the rows are independent."""
    possible: tuple[Entity, ...] = ()
    """What may be an entity or an ordinary category. Only a person can say."""
    stated: bool = False
    """Whether a person named the keys, or said that there are none."""

    @property
    def person(self) -> Entity | None:
        """The finest entity that is people: a patient, not their doctor."""
        return next((entity for entity in self.entities if entity.person), None)

    def unit(self, *columns: str) -> Entity | None:
        """The entity within which rows are not independent, for an analysis of these columns.

        It is the coarsest that costs little or is needed: pupils are clustered by their dozen schools to compare kinds
        of school, but not to compare girls with boys. What is itself being compared is never the unit.
        """
        compared = [entity for entity in self.entities if entity.key in columns]
        others = [
            entity
            for entity in self.entities
            if entity not in compared and not any(_nests(each, entity) for each in compared)
        ]
        if not others:
            return None
        unit = next((entity for entity in others if entity.person), others[0])
        for coarser in others[others.index(unit) + 1 :]:
            needed = any(column in coarser.constant for column in columns)
            if _nests(unit, coarser) and (needed or coarser.count >= MANY_CLUSTERS):
                unit = coarser
        return unit

    def among(self, columns: Collection[str]) -> "Grain":
        """What is left once the table has only these columns."""

        def kept(entities: tuple[Entity, ...]) -> tuple[Entity, ...]:
            return tuple(
                entity.model_copy(
                    update={
                        "constant": tuple(name for name in entity.constant if name in columns),
                        "within": entity.within if entity.within in columns else None,
                    }
                )
                for entity in entities
                if entity.key in columns
            )

        return Grain(entities=kept(self.entities), possible=kept(self.possible), stated=self.stated)

    def renamed(self, old: str, new: str) -> "Grain":
        """The same keys once a column has another name, for a table to count again."""
        entities = (each.model_copy(update={"key": new}) if each.key == old else each for each in self.entities)
        return Grain(entities=tuple(entities), stated=self.stated)

    def words(self, rows: int) -> str:
        """Such as "11,826 lines of 6,980 orders from 666 customers"."""
        lines = bool(self.entities) and self.entities[0].noun in MADE_OF_LINES
        said = counted(rows, "line" if lines else "row")
        for place, entity in enumerate(self.entities):
            if place == 0:
                link = "of" if lines else "from"
            elif self.entities[place - 1].within != entity.key:
                link = "and"
            else:
                link = "from" if entity.person else "in"
            said += f" {link} {entity.counted()}"
        return said


def _nests(finer: Entity, coarser: Entity) -> bool:
    return coarser.key in finer.constant


def units(keys: pd.Series) -> pd.Series:
    """The keys as codes from 0, with none skipped. A row with no key is a unit of its own."""
    codes, seen = pd.factorize(keys)
    absent = codes < 0
    codes[absent] = len(seen) + np.arange(absent.sum())
    return pd.Series(codes, index=keys.index, name=keys.name)


def clusters(table: "Table", *columns: str) -> pd.Series | None:
    """Each row's unit for an analysis of these columns, named after its key. None if the rows are independent."""
    unit = table.grain.unit(*columns)
    return units(table.frame[unit.key]) if unit else None


def people(table: "Table") -> pd.Series | None:
    """Each row's person, named after their key. None unless a person has several rows."""
    person = table.grain.person
    return units(table.frame[person.key]) if person else None
