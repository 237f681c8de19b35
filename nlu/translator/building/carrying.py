"""What a question that is whole in form still takes over from the thread."""

import re
from collections.abc import Iterator
from dataclasses import replace

from engine.daw.syntax import Constant, Name, Sentence, Step, columns_in, conjuncts
from nlu.translator.building.attempt import Attempt
from nlu.translator.building.defaults import FINAL, outcomes_by_name, usual
from nlu.translator.building.merit import verdicts
from nlu.translator.building.steps import has, is_a, latest, narrowed

WIDENING = {"overall", "all", "everyone", "everybody", "altogether", "whole", "total", "other", "others", "rest"}
ELLIPTICAL = 6
UNLIKELY = 0.1
COUNTING = {"many", "count", "counts", "number", "numbers", "most", "fewest", "headcount", "frequency", "volume", "n"}
THOSE = re.compile(
    r"^(\w+ ){0,4}(those|these|them)\b"
    r"(?! (who|whose|that|which|with|without|in|on|at|from|over|under|aged|two|three)\b)"
    r"|^(\w+ ){0,3}(is|are|me|what's|and|about|show|list) their\b|\bhow many (\w+ )?(is|was) that\b"
)
"""The rows of the last answer, where nothing earlier in the message could be meant."""


def carried(attempt: Attempt, steps: list[Step]) -> list[Step]:
    if attempt.last and has(steps, "figure"):
        _doubt_if_elliptical(attempt, attempt.last, steps)
    steps = [_with_measure(attempt, _with_event(attempt, _with_gaps(attempt, each))) for each in steps]
    return _judged_by(attempt, _within_last_rows(attempt, steps))


def _doubt_if_elliptical(attempt: Attempt, last: Sentence, steps: list[Step]) -> None:
    """A bare "region by region" names no figure, and "instead" says that something else stays."""
    words = attempt.linker.words
    if Step("count") in steps and has(last.steps, "figure") and len(words) < ELLIPTICAL and COUNTING.isdisjoint(words):
        attempt.chance *= UNLIKELY
    if "instead" in words and (has(last.steps, "filter", "groupBy") or not has(last.steps, "figure")):
        attempt.chance *= UNLIKELY
        attempt.doubtful = True


def _with_measure(attempt: Attempt, step: Step) -> Step:
    """In "where is that heading?", what is forecast is what was last measured."""
    last = latest(attempt.before[-1:], "sum", "mean", "forecast")
    if step.name != "forecast" or step.arguments or last is None or not COUNTING.isdisjoint(attempt.linker.words):
        return step
    combine = dict(last.options).get("combine") if last.name == "forecast" else Constant(last.name)
    return replace(step, arguments=last.arguments).having(**({"combine": combine} if combine else {}))


def _with_event(attempt: Attempt, step: Step) -> Step:
    """Which code means the event is asked only once, and "and at 5 years?" keeps the curves' groups."""
    before = latest(attempt.before, "survival") if is_a(step, "survival") else None
    if before is None or before.arguments[1:2] != step.arguments[1:2]:
        return step
    goes_on = _goes_on(attempt) or ("at" in dict(step.options) and before in attempt.before[-1].steps)
    kept = {"event", "by"} if step.name == before.name and goes_on else {"event"}
    return step.having(**{name: given for name, given in before.options if name in kept - dict(step.options).keys()})


def _points_back(attempt: Attempt) -> bool:
    return bool(THOSE.search(" ".join(attempt.linker.words)))


def _goes_on(attempt: Attempt) -> bool:
    words = attempt.linker.words
    return _points_back(attempt) or (words[0] == "and" and WIDENING.isdisjoint(words))


def _with_gaps(attempt: Attempt, step: Step) -> Step:
    """In "just drop them", the gaps are those that were last filled."""
    filled = latest(attempt.before[-1:], "fillGaps")
    if filled and step == Step("dropGaps") and {"them", "those", "these"} & set(attempt.linker.words):
        return replace(step, arguments=filled.arguments)
    return step


def _within_last_rows(attempt: Attempt, steps: list[Step]) -> list[Step]:
    """As "and how many left?": it goes on about the same rows."""
    old = latest(attempt.before[-1:], "filter")
    if not (old and _goes_on(attempt) and has(steps, "figure", "survival", "showRows", "plot", "compare")):
        return steps
    named = set(Sentence(tuple(steps)).columns)
    if not (kept := [part for part in conjuncts(old.arguments[0]) if not named & set(columns_in(part))]):
        return steps
    unrelated = len(kept) == len(conjuncts(old.arguments[0])) and not _points_back(attempt)
    # A condition on another column, or a question of full length, may just as well start afresh.
    if unrelated and (has(steps, "filter") or len(attempt.linker.words) > ELLIPTICAL) and attempt.guess([False, True]):
        return steps
    return narrowed(steps, first=kept)


def _judged_by(attempt: Attempt, steps: list[Step]) -> list[Step]:
    """As "worst region?", which names no measure: it is the one under discussion, not the number of rows."""
    words = attempt.linker.words
    if not verdicts(attempt) or Step("count") not in steps or has(steps, "filter") or "for" in words:
        return steps
    keys = [name for each in steps if each.name == "groupBy" for name in each.columns]
    if (measure := next((each for each in _measures(attempt) if not set(each.columns) & set(keys)), None)) is None:
        return steps
    return [measure if each == Step("count") else each for each in steps]


def _measures(attempt: Attempt) -> Iterator[Step]:
    """Those of the last few answers, the latest first. A count of leavers stands for their share."""
    outcomes = [name for name in outcomes_by_name(attempt, *FINAL) if attempt.scene.schema[name].yes is not None]
    for sentence in [each for each in attempt.before if not has(each.steps, "overview")][:-4:-1]:
        yield from (usual(attempt, Name(name)) for name in outcomes if name in sentence.columns)
        yield from (each for each in sentence.steps if is_a(each, "figure") and each.arguments)
