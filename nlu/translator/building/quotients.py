"""Figures that the network takes for plain averages: totals, rates and weighted averages."""

from dataclasses import replace

from engine.core.schema import Kind
from engine.daw.syntax import Name, Node, Step
from nlu.translator.building.attempt import Attempt
from nlu.translator.building.defaults import usual
from nlu.translator.building.steps import has, is_a

AVERAGING = {"average", "avg", "mean", "typical", "typically", "usually", "per", "each", "median"}


def divided(attempt: Attempt, steps: list[Step]) -> list[Step]:
    """As "price weighted by units" and "desks per pupil", where the second column is neither a figure nor a key."""
    words = attempt.linker.words
    figures = [each for each in steps if is_a(each, "sum", "mean") and isinstance(each.arguments[0], Name)]
    for place, word in enumerate(words):
        weighted = words[place : place + 2] == ["weighted", "by"]
        if not (figures and (weighted or word == "per") and place not in attempt.used):
            continue
        by = _number_at(attempt, place + 1 + weighted)
        if by is None or by == figures[0].arguments[0]:
            continue
        if weighted or [each.arguments[0] for each in figures[1:]] == [by]:
            rest = [_without_key(each, by) for each in steps if each not in figures]
            return [*filter(None, rest), Step("weightedMean" if weighted else "rate", (figures[0].arguments[0], by))]
    return steps


def _number_at(attempt: Attempt, start: int) -> Node | None:
    places = [place for place in range(start, start + 3) if attempt.used.get(place, ("",))[0] in ("x", "by")]
    numbers = attempt.scene.schema.names(Kind.NUMBER)
    links = attempt.linker.matches(places[:1], lambda target: target.facts.name in attempt.linked) if places else []
    return next((link.target.node for link in links[:1] if link.target.facts.name in numbers), None)


def _without_key(step: Step, column: Node) -> Step | None:
    if step.name != "groupBy":
        return step
    keys = tuple(key for key in step.arguments if column not in (key, *getattr(key, "operands", ())))
    return replace(step, arguments=keys) if keys else None


def totalled(attempt: Attempt, steps: list[Step]) -> list[Step]:
    """The county with "the most pupils" has the highest total, and so "how many pupils" is a total too."""
    words, means = attempt.linker.words, [each for each in steps if each.name == "mean"]
    counted = [
        (words[place - 1], words[place])
        for place, (role, _) in attempt.used.items()
        if role == "x" and place and words[place - 1] in ("many", "most", "fewest") and words[place].endswith("s")
    ]
    if len(means) != 1 or len(counted) != 1 or not AVERAGING.isdisjoint(words):
        return steps
    total, (cue, thing) = replace(means[0], name="sum"), counted[0]
    if not (attempt.means_rows(thing) or usual(attempt, means[0].arguments[0]) == total):
        total = attempt.guess([means[0], total]) if cue != "many" and has(steps, "ranking") else means[0]
    return [total if each is means[0] else each for each in steps]
