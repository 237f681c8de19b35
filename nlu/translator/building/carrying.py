"""What a question that is whole in form still takes over from the thread."""

from collections.abc import Iterator
from dataclasses import replace

from engine.daw.syntax import Constant, Name, Sentence, Step, columns_in, conjuncts
from nlu.translator.building.attempt import Attempt
from nlu.translator.building.comparisons import joined
from nlu.translator.building.defaults import FINAL, outcomes_by_name, usual
from nlu.translator.building.steps import has, is_a, latest

WIDENING = {"overall", "all", "everyone", "everybody", "altogether", "whole", "total", "other", "others", "rest"}
VERDICTS = {"worst", "best"}
ELLIPTICAL = 6


def carried(attempt: Attempt, steps: list[Step]) -> list[Step]:
    steps = [_with_event(attempt, _with_gaps(attempt, each)) for each in steps]
    return _judged_by(attempt, _within_last_rows(attempt, steps))


def _with_event(attempt: Attempt, step: Step) -> Step:
    """Which code means the event is asked only once, and "and at 5 years?" keeps the curves' groups."""
    before = latest(attempt.before, "survival") if is_a(step, "survival") else None
    if before is None or before.arguments[1:2] != step.arguments[1:2]:
        return step
    kept = {"event", "by"} if step.name == before.name and _goes_on(attempt) else {"event"}
    return step.having(**{name: given for name, given in before.options if name in kept - dict(step.options).keys()})


def _goes_on(attempt: Attempt) -> bool:
    return attempt.linker.words[0] == "and" and not WIDENING & set(attempt.linker.words)


def _with_gaps(attempt: Attempt, step: Step) -> Step:
    """In "just drop them", the gaps are those that were last filled."""
    filled = latest(attempt.before[-1:], "fillGaps")
    if filled and step == Step("dropGaps") and {"them", "those", "these"} & set(attempt.linker.words):
        return replace(step, arguments=filled.arguments)
    return step


def _within_last_rows(attempt: Attempt, steps: list[Step]) -> list[Step]:
    """As "and how many left?": it goes on about the same rows."""
    old = latest(attempt.before[-1:], "filter")
    if not (old and _goes_on(attempt) and has(steps, "figure", "survival")):
        return steps
    named = set(Sentence(tuple(steps)).columns)
    if not (kept := [part for part in conjuncts(old.arguments[0]) if not named & set(columns_in(part))]):
        return steps
    own = [each.arguments[0] for each in steps if each.name == "filter"]
    unrelated = len(kept) == len(conjuncts(old.arguments[0]))
    # A condition on another column, or a question of full length, may just as well start afresh.
    if unrelated and (own or len(attempt.linker.words) > ELLIPTICAL) and attempt.guess([False, True]):
        return steps
    return [*(each for each in steps if each.name != "filter"), Step("filter", (joined("and", [*kept, *own]),))]


def _judged_by(attempt: Attempt, steps: list[Step]) -> list[Step]:
    """As "worst region?", which names no measure: it is the one under discussion, not the number of rows."""
    verdict, ranked = VERDICTS & set(attempt.linker.words), next((s for s in steps if is_a(s, "ranking")), None)
    if not (verdict and ranked and Step("count") in steps) or has(steps, "filter") or "for" in attempt.linker.words:
        return steps
    keys = [name for each in steps if each.name == "groupBy" for name in each.columns]
    if (measure := next((each for each in _measures(attempt) if not set(each.columns) & set(keys)), None)) is None:
        return steps
    if measure.name == "share" and set(measure.columns) <= set(outcomes_by_name(attempt, *FINAL)):
        end = "top" if "worst" in verdict else "bottom"
    else:
        # Nothing in the table says whether more of it is good.
        end = attempt.guess(["top", "bottom"])
    changed = {Step("count"): measure, ranked: Step(end, ranked.arguments or (Constant(1),))}
    return [changed.get(each, each) for each in steps]


def _measures(attempt: Attempt) -> Iterator[Step]:
    """Those of the last few answers, the latest first. A count of leavers stands for their share."""
    outcomes = [name for name in outcomes_by_name(attempt, *FINAL) if attempt.scene.schema[name].yes is not None]
    for sentence in attempt.before[:-4:-1]:
        yield from (usual(attempt, Name(name)) for name in outcomes if name in sentence.columns)
        yield from (each for each in sentence.steps if is_a(each, "figure") and each.arguments)
