"""Which columns to offer, and in which order, however wide the table is."""

from collections import Counter
from functools import lru_cache

from engine.analyses.suggestions import outcome_of
from engine.core.characteristics import uninformative
from engine.core.schema import Kind, Schema
from nlu.intents.slots import family_of

MOST_CLASSES = 20
LARGE_FAMILY = 10


@lru_cache(maxsize=16)
def inputs(schema: Schema) -> tuple[str, ...]:
    """The columns that describe rows and vary."""
    naming = set(uninformative(schema))
    return tuple(each.name for each in schema.columns if each.name not in naming and each.distinct not in (0, 1))


@lru_cache(maxsize=16)
def families(schema: Schema) -> dict[str, list[str]]:
    """The long runs of numbered columns, such as gene1 to gene900."""
    sizes = Counter(map(family_of, schema.names()))
    found: dict[str, list[str]] = {}
    for name in schema.names():
        if sizes[family_of(name)] >= LARGE_FAMILY:
            found.setdefault(family_of(name), []).append(name)
    return found


def distinctive_first(schema: Schema, names: list[str]) -> list[str]:
    """A column with a name or a kind of its own is likelier to be wanted than one of hundreds alike."""
    numbered, kinds = families(schema), Counter(each.kind for each in schema.columns)
    return sorted(names, key=lambda name: (family_of(name) in numbered, kinds[schema[name].kind] > MOST_CLASSES))


@lru_cache(maxsize=16)
def outcomes(schema: Schema) -> tuple[str, ...]:
    """The columns that a model could predict, the likeliest first. People put an outcome last, or else first."""
    usable = [name for name in inputs(schema) if schema[name].kind is not Kind.DATE]
    likeliest = outcome_of(schema)
    ends = [name for name in [likeliest and likeliest.name, *usable[-1:], *usable[:1]] if name and name in usable]
    ordered = distinctive_first(schema, list(dict.fromkeys([*ends, *usable[::-1]])))
    many_classes = {name for name in schema.names(Kind.CATEGORY) if (schema[name].distinct or 0) > MOST_CLASSES}
    return tuple(sorted(ordered, key=many_classes.__contains__))
