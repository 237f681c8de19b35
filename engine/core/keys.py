"""Finds the keys that repeat in a table, by their names and by how alike the rows that share one are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np
import pandas as pd

from engine.core.grain import Entity, Grain, units
from engine.core.key_names import PEOPLE, KeyName, describes_a_person, is_time_name, key_name
from engine.core.schema import Kind

ROWS_SAMPLED = 30_000
PAIRS_SAMPLED = 2000
MOST_CANDIDATES = 12
MOST_WITNESSES = 40
FEWEST_KEYS, SEVERAL_KEYS, MANY_KEYS = 3, 10, 20
MOST_DISTINCT = 0.98
"""A key that repeats less than this only marks a few duplicates."""
SMALL_GROUP = 50
ALIKE = 0.4
CODE = r"[A-Za-z]{0,8}[-_ #]?\d{2,}[A-Za-z]?|[0-9a-fA-F-]{12,}|\S+@\S+"


class Verdict(Enum):
    KEY = auto()
    POSSIBLE = auto()
    NO = auto()


def find_grain(frame: pd.DataFrame, kinds: Mapping[str, Kind]) -> Grain:
    """Columns that are named like keys are judged first. The others are looked at only if none of those is one."""
    names = [name for name in frame.columns if name in kinds]
    sample = _Sample(frame, kinds)
    named = [name for name in names if _is_named_key(key_name(name))]
    verdicts = sample.verdicts(named)
    if Verdict.KEY not in verdicts.values():
        verdicts |= sample.verdicts([name for name in names if name not in named and not is_time_name(name)])
    keys = [name for name, verdict in verdicts.items() if verdict is Verdict.KEY]
    if keys and keys[0] not in named:
        # The rest are nearly always its attributes, such as a salary that no two people share.
        keys = [max(keys, key=lambda name: (sample.looks_like_codes(name), sample.distinct(name)))]
    if entities := entities_of(frame, names, keys):
        return Grain(entities=entities)
    possible = [name for name, verdict in verdicts.items() if verdict is Verdict.POSSIBLE]
    return Grain(possible=entities_of(frame, names, possible[:1]))


def regrained(grain: Grain, frame: pd.DataFrame, names: Sequence[str]) -> Grain:
    """The grain of a table that was cut from another: the same keys, counted again, where they still repeat."""

    def again(known: tuple[Entity, ...]) -> tuple[Entity, ...]:
        before = {entity.key: entity for entity in known if entity.key in names}
        return tuple(
            entity.model_copy(update={"noun": before[entity.key].noun, "person": before[entity.key].person})
            for entity in entities_of(frame, names, list(before), most_distinct=1)
        )

    return Grain(entities=again(grain.entities), possible=again(grain.possible), stated=grain.stated)


def entities_of(
    frame: pd.DataFrame, names: Sequence[str], keys: Sequence[str], most_distinct: float = MOST_DISTINCT
) -> tuple[Entity, ...]:
    """An entity for each key that repeats, finest first. Of two keys for one thing, the first is kept."""
    found: list[Entity] = []
    for key in keys:
        codes, seen = pd.factorize(frame[key])
        if not len(seen) < most_distinct * np.count_nonzero(codes >= 0):
            continue
        constant = _constant_within(codes, frame, [name for name in names if name != key])
        if not any(entity.count == len(seen) and entity.key in constant for entity in found):
            found.append(_entity(key, len(seen), constant))
    found.sort(key=lambda entity: -entity.count)
    return tuple(
        entity.model_copy(
            update={"within": next((each.key for each in found[place + 1 :] if each.key in entity.constant), None)}
        )
        for place, entity in enumerate(found)
    )


def _entity(key: str, count: int, constant: tuple[str, ...]) -> Entity:
    name = key_name(key)
    if name.known or name.ordinary:
        return Entity(key=key, count=count, noun=name.noun, constant=constant, person=name.noun in PEOPLE)
    if any(map(describes_a_person, constant)):
        return Entity(key=key, count=count, noun="person", constant=constant, person=True)
    # A bare "id" may be anything. Taking it for people is the mistake that harms nobody.
    noun = name.noun if name.marked else f"{key} value"
    return Entity(key=key, count=count, noun=noun, constant=constant, person=name.bare)


def _is_named_key(name: KeyName) -> bool:
    return (name.known or name.marked) and not name.ordinary


def _comparable(cells: pd.Series) -> np.ndarray:
    """Numbers that are equal where the cells are, with NaN for a gap."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells.to_numpy("float64", na_value=np.nan)
    codes = cells.cat.codes.to_numpy() if isinstance(cells.dtype, pd.CategoricalDtype) else pd.factorize(cells)[0]
    return np.where(codes < 0, np.nan, codes)


def _constant_within(codes: np.ndarray, frame: pd.DataFrame, names: Sequence[str]) -> tuple[str, ...]:
    """A few rows rule out most columns. Only the rest are read whole."""
    rows = np.flatnonzero(codes >= 0)
    codes = codes[rows]
    example = np.empty(codes.max() + 1, int)
    example[codes] = rows
    partners = example[codes]
    repeats = np.flatnonzero(partners != rows)
    few = repeats[:: max(1, len(repeats) // 200)]
    trial = frame.take(np.concatenate([rows[few], partners[few]]))

    def is_constant(name: str) -> bool:
        ours, theirs = np.split(_comparable(trial[name]), 2)
        if (np.abs(ours - theirs) > 0).any():
            return False
        values = _comparable(frame[name])[rows]
        present = ~np.isnan(values)
        usual = np.full(len(example), np.nan)
        usual[codes[present]] = values[present]
        if (values[present] != usual[codes[present]]).any():
            return False
        # An amount that only one of a person's rows holds is no attribute of the person.
        gaps = np.count_nonzero(~present & ~np.isnan(usual[codes]))
        return bool(gaps <= present.sum() - np.count_nonzero(~np.isnan(usual)))

    return tuple(filter(is_constant, names))


@dataclass(frozen=True)
class _Sample:
    """Rows drawn at random, so that judging a key costs the same however long the table is."""

    whole: pd.DataFrame
    kinds: Mapping[str, Kind]

    @cached_property
    def _rows(self) -> np.ndarray:
        return np.random.default_rng(0).choice(len(self.whole), min(len(self.whole), ROWS_SAMPLED), replace=False)

    def cells(self, name: str) -> pd.Series:
        return self.whole[name].take(self._rows)

    def distinct(self, name: str) -> int:
        return int(self.cells(name).nunique())

    def looks_like_codes(self, name: str) -> bool:
        if pd.api.types.is_numeric_dtype(self.whole[name]):
            return False
        return bool(self.cells(name).dropna().iloc[:200].astype(str).str.fullmatch(CODE).mean() > 0.9)

    @cached_property
    def _witnesses(self) -> dict[str, np.ndarray]:
        """The columns in which likeness is looked for: numbers as ranks, and others as codes."""
        names = [name for name in self.whole.columns if self.kinds.get(name) not in (None, Kind.TEXT)]
        return {
            name: _comparable(self.cells(name).rank() if self.kinds[name] is Kind.NUMBER else self.cells(name))
            for name in names[:MOST_WITNESSES]
        }

    def verdicts(self, names: Sequence[str]) -> dict[str, Verdict]:
        found: dict[str, Verdict] = {}
        for name in names:
            if len(found) < MOST_CANDIDATES and self._could_be_key(name):
                found[name] = self._verdict(name)
        return found

    def _could_be_key(self, name: str) -> bool:
        if self.kinds[name] not in (Kind.IDENTIFIER, Kind.CATEGORY, Kind.NUMBER):
            return False
        if self.kinds[name] is Kind.NUMBER:
            first = self.whole[name].to_numpy()[self._rows[:200]]
            if (first % 1 > 0).any() or (first < 0).any():
                return False
        cells = self.cells(name)
        fewest = FEWEST_KEYS if _is_named_key(key_name(name)) else SEVERAL_KEYS
        sampled = len(cells) < len(self.whole)
        return fewest <= cells.nunique() < (1 if sampled else MOST_DISTINCT) * cells.count()

    def _verdict(self, key: str) -> Verdict:
        return self._verdict_on_named(key) if _is_named_key(key_name(key)) else self._verdict_on_unnamed(key)

    def _verdict_on_named(self, key: str) -> Verdict:
        name, count = key_name(key), self.distinct(key)
        coded = self.looks_like_codes(key)
        of_people = name.noun in PEOPLE or name.bare
        if (name.marked or coded) and (of_people or count >= MANY_KEYS):
            return Verdict.KEY
        if of_people and count >= MANY_KEYS and self.kinds[key] is not Kind.NUMBER:
            return Verdict.KEY
        if not (self._alike(key, ordered=False) or self._is_followed(key) or self._is_in_runs(key)):
            return Verdict.NO
        # Three stores are compared with each other, and a "subject" that is a word may be Maths.
        numbered = coded or pd.api.types.is_numeric_dtype(self.whole[key])
        if count >= MANY_KEYS or (numbered and (of_people or count >= SEVERAL_KEYS)):
            return Verdict.KEY
        return Verdict.POSSIBLE if of_people or count >= SEVERAL_KEYS else Verdict.NO

    def _verdict_on_unnamed(self, key: str) -> Verdict:
        name, count = key_name(key), self.distinct(key)
        numbers = pd.api.types.is_numeric_dtype(self.whole[key])
        alike = self._alike(key, ordered=numbers)
        if not alike:
            return Verdict.NO
        if self._is_followed(key):
            return Verdict.KEY if count >= MANY_KEYS or not name.ordinary else Verdict.NO
        if name.ordinary or count < MANY_KEYS:
            return Verdict.NO
        if self.looks_like_codes(key):
            return Verdict.KEY
        sizes = self.whole[key].value_counts().loc[lambda each: each > 0]
        if not 2 <= sizes.mean() <= SMALL_GROUP or sizes.iloc[0] > 0.1 * sizes.sum():
            return Verdict.NO
        if self._is_in_runs(key) and (len(alike) > 1 or not numbers):
            return Verdict.KEY
        if len(alike) > 1 and any(map(describes_a_person, alike)):
            return Verdict.KEY
        return Verdict.POSSIBLE if len(alike) > 1 else Verdict.NO

    def _alike(self, key: str, *, ordered: bool) -> list[str]:
        """The columns in which two rows of one key differ much less than any two rows do.

        If the key may be a quantity, they must also differ less than rows of neighbouring keys: rows of one age are
        alike too, but hardly more so than rows a year apart.
        """
        codes = pd.factorize(self.cells(key), sort=True)[0]
        order = np.argsort(codes, kind="stable")[np.count_nonzero(codes < 0) :]
        same = codes[order[1:]] == codes[order[:-1]]
        within, between = np.flatnonzero(same), np.flatnonzero(~same)
        within = within[:: max(1, len(within) // PAIRS_SAMPLED)]
        rows = np.arange(min(len(codes) - 1, PAIRS_SAMPLED))
        found = []
        for name, values in self._witnesses.items():
            number = self.kinds[name] is Kind.NUMBER
            usual, _ = _difference(values[rows], values[rows + 1], number)
            inside, pairs = _difference(values[order[within]], values[order[within + 1]], number)
            across, _ = _difference(values[order[between]], values[order[between + 1]], number)
            needed = max(ALIKE, 4 / np.sqrt(max(pairs, 1))) * usual
            if name != key and usual > 0 and usual - inside > needed and (not ordered or across - inside > needed / 2):
                found.append(name)
        return found

    def _is_followed(self, key: str) -> bool:
        """Whether each key has one row at each of the times that they share, as in a panel."""
        codes = units(self.cells(key)).to_numpy()
        sizes = np.bincount(codes)
        pairs = (sizes * (sizes - 1)).sum() / 2
        for name, values in self._witnesses.items():
            if name != key and (self.kinds[name] is Kind.DATE or is_time_name(name)):
                times = units(pd.Series(values)).to_numpy()
                by_chance = pairs * ((np.bincount(times) / len(times)) ** 2).sum() - pairs / len(times)
                if by_chance >= SEVERAL_KEYS and pd.Series(codes * len(times) + times).is_unique:
                    return True
        return False

    def _is_in_runs(self, key: str) -> bool:
        """Whether each key's rows come together."""
        codes, seen = pd.factorize(self.whole[key].iloc[:ROWS_SAMPLED])
        return int(np.count_nonzero(np.diff(codes))) < 1.1 * len(seen)


def _difference(first: np.ndarray, second: np.ndarray, number: bool) -> tuple[float, int]:
    """How much pairs of cells differ on average, and how many pairs have no gap."""
    apart = first - second
    apart = apart[~np.isnan(apart)]
    if not len(apart):
        return np.nan, 0
    return float(np.mean(apart**2 if number else apart != 0)), len(apart)
