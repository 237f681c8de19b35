"""Judges sentences against the table, and against what the question holds."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from engine.daw.checker import check
from engine.daw.enrichment import supplied
from engine.daw.planning import make_plan
from engine.daw.registry import symbol
from engine.daw.syntax import Sentence
from engine.daw.work import Scene
from nlu.parsers.interface import Context
from nlu.verify.case import Case, Doubt
from nlu.verify.names import swapped_columns, swapped_values, unused_values
from nlu.verify.negations import unused_negations
from nlu.verify.numbers import unused_numbers, unused_periods

CHECKS = (swapped_values, swapped_columns, unused_numbers, unused_periods, unused_values, unused_negations)
OWN_WORDS = ("talk", "reading", "invention", "pictureStep")
"""The families whose requests speak of the thread, the file or a table to come, and not of this table's rows."""


def require_runnable(sentences: Sequence[Sentence], scene: Scene) -> None:
    """Raises the checker's `UserError` unless each can run, on the table as those before it leave it."""
    for sentence in sentences:
        families = [symbol(each.name) for each in sentence.steps]
        if families[0].is_a("talk", "reading"):
            after = check(supplied(sentence), scene).scene
        else:
            after = make_plan(sentence, scene, frozenset()).asked.scene
        if any(each.is_a("tableChange", "meaning") for each in families):
            scene = scene.having(after.schema)
        if after.label and after.label in scene.schema:
            scene = replace(scene, label=after.label)


def doubts_about(
    sentences: Sequence[Sentence], question: str, context: Context, ordinary: Collection[str] = ()
) -> list[Doubt]:
    """What the sentences, taken together, leave out or alter. A doubt on an `ordinary` word falls if it is arguable."""
    case = Case(question, tuple(step for each in sentences for step in each.steps), context)
    if all(symbol(each.steps[-1].name).is_a(*OWN_WORDS) for each in sentences):
        return []
    excused = {word.casefold() for word in ordinary}
    doubts = []
    for doubt in dict.fromkeys(doubt for find in CHECKS for doubt in find(case)):
        if case.is_background(doubt.said):
            if not case.is_exact:
                continue
            doubt = replace(doubt, arguable=True)
        if not (doubt.arguable and doubt.said.casefold() in excused):
            doubts.append(doubt)
    return doubts
