"""Finds steps by their family, and puts them in the order in which they run."""

from collections.abc import Iterable

from engine.daw.registry import symbol, symbols
from engine.daw.syntax import Sentence, Step

LEARNING = ("prediction", "featureSelection", "clustering", "projection", "outliersDetection", "relation")
"""The families that work from many columns at once, so that "without age" means something to them."""
FIRST = ("label", "filter", "ignore", "userFeatureSelection", "groupBy")
LAST = ("ranking", "combine", "plot", "finish")


def is_a(step: Step, *families: str) -> bool:
    return step.name in symbols() and symbol(step.name).is_a(*families)


def has(steps: Iterable[Step], *families: str) -> bool:
    return any(is_a(each, *families) for each in steps)


def arranged(steps: Iterable[Step]) -> Sentence:
    def place(step: Step) -> int:
        order = (*FIRST, None, *LAST)
        return next((at for at, family in enumerate(order) if family and is_a(step, family)), len(FIRST))

    return Sentence(tuple(sorted(steps, key=place)))
