"""Whom the rows belong to: the keys that new rows are nested in, such as orders within customers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.core.grain import Entity, units
from engine.core.key_names import describes_a_person
from engine.core.keys import CODE
from engine.core.rare import FEWEST_PEOPLE_LEARNT
from engine.core.schema import Kind
from engine.core.table import Table

HANDLERS = {"account", "agent", "seller", "driver", "teacher", "instructor", "professor", "doctor", "physician"}
HANDLERS |= {"nurse", "therapist", "rater", "author", "reviewer"}
"""A handful of these is a way to sort the rows, which are about something else: tickets, sales or ledger lines."""
FEWEST_HOUSEHOLDS = 50
"""With fewer of what people are grouped in, it is learnt as one more fact about a person."""


@dataclass(frozen=True, eq=False)
class Owners:
    entities: tuple[Entity, ...]
    """Coarsest first. The first is who counts as a person in every guard."""
    ids: pd.DataFrame
    """For each row, by its position, a number for each entity that it belongs to. The columns are their depths."""

    @property
    def people(self) -> pd.Series:
        return self.ids[0]


def owners_of(table: Table) -> Owners | None:
    """None where each row stands alone."""
    known = (*table.grain.entities, *(each for each in table.grain.possible if each.person))
    keys = {each.key: each for each in known if _owns_rows(each, table)}
    if not keys:
        return None
    chain = [next((each for each in keys.values() if each.person), next(iter(keys.values())))]
    while (coarser := keys.get(chain[0].within or "")) and (coarser.count >= FEWEST_HOUSEHOLDS or not chain[0].person):
        chain.insert(0, coarser)
    while finer := [each for each in keys.values() if each.within == chain[-1].key]:
        chain.append(finer[-1])
    return Owners(tuple(chain), _ids(table.frame[[each.key for each in chain]].reset_index(drop=True)))


def _owns_rows(entity: Entity, table: Table) -> bool:
    """Countries or products that have names of their own are kept as categories."""
    many = entity.count >= FEWEST_PEOPLE_LEARNT
    if entity.person:
        return many or entity.noun not in HANDLERS or any(map(describes_a_person, entity.constant))
    cells = table.frame[entity.key].dropna().head(200).astype(str)
    coded = table.kinds[entity.key] is not Kind.CATEGORY or cells.str.fullmatch(rf"\d+|{CODE}").mean() > 0.9
    return many and bool(coded)


def _ids(keys: pd.DataFrame) -> pd.DataFrame:
    """An order with no customer is a customer of its own, and so is a line with neither."""
    finer = np.arange(len(keys))
    codes: list[np.ndarray] = []
    for name in reversed(list(keys)):
        finer = np.where(keys[name].isna(), -1 - finer, units(keys[name]))
        finer = pd.factorize(finer)[0]
        codes.insert(0, finer)
    parts = pd.DataFrame(dict(enumerate(codes)))
    return pd.DataFrame({depth: parts.groupby(list(range(depth + 1))).ngroup() for depth in range(len(codes))})


def one_each(frame: pd.DataFrame, people: pd.Series | None, seed: int) -> pd.DataFrame:
    """A row of each person, by chance. Tests that take rows to be independent hold on these."""
    if people is None:
        return frame
    shuffled = frame.sample(frac=1, random_state=seed)
    return shuffled[~people.loc[shuffled.index].duplicated()]
