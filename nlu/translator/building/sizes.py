"""A limit on the groups' sizes, as in "only towns with at least 20 shops", which is no condition on a column."""

import re
from dataclasses import dataclass

from engine.core.schema import Kind
from engine.daw.syntax import Step, step
from nlu.translator.building.attempt import Attempt, Misfit
from nlu.translator.building.recasting import keys_of
from nlu.translator.building.steps import has
from nlu.translator.linking.amounts import UNITS
from nlu.translator.words import spelt, stem

LIMIT = re.compile(r"(\S+) (?:with|(?:that )?ha(?:s|ve)|having) (at least|more than|over) (\d+) (\w+s|people)\b")


@dataclass(frozen=True)
class SizeLimit:
    places: range
    groups: str
    rows: str
    """The words for each."""
    least: int


def size_limit(attempt: Attempt) -> SizeLimit | None:
    said = " ".join(attempt.linker.words)
    if not (found := LIMIT.search(said)) or found[4] in UNITS:
        return None
    start, end = said[: found.start(2)].count(" "), said[: found.end()].count(" ")
    counts = attempt.linker.matches([end], lambda target: target.facts.kind is Kind.NUMBER and len(target.words) < 3)
    keys = attempt.linker.matches([said[: found.start()].count(" ")], lambda target: target.value is None)
    if counts or not (keys or found[1] in ("ones", "those", "groups")):
        return None
    if not attempt.means_rows(found[4]) and not attempt.choose([(True, 1), (False, 1)]):
        return None
    return SizeLimit(range(start, end + 1), found[1], found[4], int(found[3]) + (found[2] != "at least"))


def limited(attempt: Attempt, steps: list[Step], limit: SizeLimit) -> list[Step]:
    if len(listed := [each for each in steps if each.name in ("values", "distinct")]) == 1 and not keys_of(steps):
        attempt.doubtful |= listed[0].name == "distinct"
        steps = [*(each for each in steps if each not in listed), Step("groupBy", listed[0].arguments), Step("count")]
    if len(keys_of(steps)) != 1 or not has(steps, "figure"):
        raise Misfit
    # "Those with at least 3 orders" may be rows, and the orders something that the table lacks.
    attempt.doubtful |= stem(limit.groups) not in map(stem, spelt(str(keys_of(steps)[0])))
    attempt.doubtful |= not attempt.means_rows(limit.rows)
    attempt.used |= dict.fromkeys(limit.places, ("size", "ge"))
    return [*(each for each in steps if each.name != "largeGroups"), step("largeGroups", limit.least)]
