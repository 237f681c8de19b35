"""The translator's one entry point."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from engine.core.errors import UserError
from engine.daw.parser import parse
from engine.daw.syntax import Node, Sentence
from engine.daw.work import Scene
from nlu.translator.building.attempt import Attempt, Outcome, Thread
from nlu.translator.building.cues import corrected, with_everyone, with_pointer
from nlu.translator.building.definitions import spelt_out, usable, with_definitions
from nlu.translator.building.doubts import leaves_out, names_no_columns
from nlu.translator.building.mentions import mentions
from nlu.translator.building.merit import verdicts
from nlu.translator.building.signals import signalled
from nlu.translator.building.sketches import ways
from nlu.translator.building.slots import file_named
from nlu.translator.building.steps import has, is_a
from nlu.translator.linking.targets import targets_of
from nlu.translator.network import hear, labels
from nlu.translator.words import split

MOST_WORDS = 90
MOST_READINGS = 3
SURE_SHARE, LIKELY_SHARE = 0.62, 0.5
"""The part of all the readings' chances that one must hold to be acted on: for an exact result, and for any other."""
SURE_CHANCE = 0.09
"""Below this the network itself did not believe the reading, however few rivals it has."""
UNDERSTOOD = 0.002
STATED = 0.01
"""A problem with a reading less likely than this is not the person's problem."""
UNANSWERABLE = 0.15
OUT_OF_TURN = 0.1
"""How much less likely a follow-up is when there is nothing to follow."""
EXACT = ("figure", "showRows", "tableChange", "whatIf")
"""The families whose results are taken as fact, so that no word may be left out."""


@dataclass(frozen=True)
class Translation:
    """With no readings and no problem, the message was not understood, or is not about the data."""

    readings: tuple[Sentence, ...] = ()
    """The likeliest first. Each is as asked, not enriched, and passes the checker."""
    sure: bool = False
    problem: str | None = None
    """Why a question that was understood cannot be answered, with a way forward."""
    file: str | None = None
    """Another of the thread's files, which the question names and the readings are about."""


def translate(
    question: str,
    scene: Scene,
    last: Sentence | None = None,
    sheets: Sequence[str] = (),
    *,
    earlier: Sequence[Sentence] = (),
    definitions: Mapping[str, Node] = {},
) -> Translation:
    """The question as DAW for the scene's table. `last` is the sentence before, which a follow-up changes."""
    words = usable(scene.schema, definitions)
    if words:
        scene = replace(scene, schema=with_definitions(scene.schema, words))
    found = _of_any_file(question, Thread(scene, last, sheets, earlier))
    return replace(found, readings=tuple(dict.fromkeys(spelt_out(each, words) for each in found.readings)))


def _of_any_file(question: str, thread: Thread) -> Translation:
    scene, outcomes = thread.scene, _outcomes(question, thread)
    found = _judged(outcomes)
    likeliest = max(outcomes, key=lambda each: each[0].chance, default=None)
    said = likeliest[0].file if likeliest else None
    if said is None and not found.sure:
        said = next((name for name in scene.files if name in question), None)
    if said is None:
        return found
    try:
        file = file_named(said, scene)
    except UserError as error:
        return Translation(problem=str(error))
    if (schema := scene.files[file]) == scene.schema:
        return found
    other = replace(scene, schema=schema, label=scene.label if scene.label and scene.label in schema else None)
    there = _judged(_outcomes(question.replace(file, "this file"), replace(thread, scene=other)))
    return replace(there, file=file) if there.sure or (likeliest and likeliest[0].file) else found


@cache
def is_for_pictures(sketch: str) -> bool:
    return has(parse(sketch.partition(" | ")[0]).steps, "pictureStep", "network")


def _outcomes(question: str, thread: Thread) -> list[tuple[Attempt, Outcome]]:
    words = split(question)
    if not 0 < len(words) <= MOST_WORDS:
        return []
    heard = hear(question, targets_of(thread.scene.schema))
    names = labels()["sketch"]
    chances = heard.sketch * [1 if thread.last or not name.startswith("again") else OUT_OF_TURN for name in names]
    chances *= [not is_for_pictures(name) for name in names]
    sketches = [(names[place], float(chances[place] / chances.sum())) for place in np.argsort(-chances)[:10]]
    texts = [word.text for word in words]
    if meant := signalled(texts, [*thread.earlier, *filter(None, [thread.last])]):
        sketches = [(meant, 1.0)]
    found = corrected(texts, mentions(question, words, heard))
    return ways(
        question, thread, sketches, with_everyone(texts, with_pointer(texts, found)) if thread.earlier else found
    )


def _judged(outcomes: list[tuple[Attempt, Outcome]]) -> Translation:
    chances: dict[Sentence | str | None, float] = defaultdict(float)
    likeliest: dict[Sentence | str | None, Attempt] = {}
    for attempt, outcome in sorted(outcomes, key=lambda each: -each[0].chance):
        found = str(outcome) if isinstance(outcome, UserError) else outcome
        chances[found] += attempt.chance * _weight(attempt, outcome)
        likeliest.setdefault(found, attempt)
    told = [found for found in chances if not isinstance(found, str) or chances[found] >= STATED]
    ranked = sorted(told, key=lambda found: -chances[found])
    if not ranked or (best := ranked[0]) is None or chances[best] < UNDERSTOOD:
        return Translation()
    if isinstance(best, str):
        return Translation(problem=best)
    readings = [each for each in ranked if isinstance(each, Sentence) and chances[each] > chances[best] / 30]
    attempt = likeliest[best]
    if not (attempt.used or verdicts(attempt)) and chances[best] < SURE_CHANCE:
        # A faint reading that rests on no word of the message is not worth offering.
        return Translation()
    agreeing = sum(chances[each] for each in ranked if isinstance(each, Sentence) and _gist(each) == _gist(best))
    needed = SURE_SHARE if has(best.steps, *EXACT) and not has(best.steps, "plot") else LIKELY_SHARE
    sure = agreeing >= max(needed * sum(chances.values()), SURE_CHANCE) and not attempt.doubtful
    return Translation(tuple(readings[:MOST_READINGS]), sure and not _incomplete(attempt, best))


def _gist(sentence: Sentence) -> object:
    """What readings share when they differ only in how the same figures are drawn, which is not worth asking about."""
    worked_out = {
        (each.name, *sorted(map(str, each.arguments))) if is_a(each, "groupBy", "correlation") else each
        for each in sentence.steps
        if not is_a(each, "plot", "performance")
    }
    return worked_out, set(sentence.columns)


def _is_literal(sentence: Sentence) -> bool:
    """Whether a word left out would make it the answer about other rows."""
    steps = sentence.steps
    return has(steps, *EXACT, "subject", "modelUse", "weakSpots") and not has(steps, "featureImportance")


def _incomplete(attempt: Attempt, sentence: Sentence) -> bool:
    return (_is_literal(sentence) and leaves_out(attempt, sentence)) or names_no_columns(attempt, sentence)


def _weight(attempt: Attempt, outcome: Outcome) -> float:
    """People mostly ask what can be answered, and mean all that they say."""
    if isinstance(outcome, UserError):
        return UNANSWERABLE
    if outcome is None or not (_is_literal(outcome) or has(outcome.steps, "plot")):
        return 1
    return 0.1 if leaves_out(attempt, outcome) else 1
