"""Finds the earlier answer that a follow-up points back to: "the first version", "the chart by region"."""

from collections.abc import Sequence

from engine.core.errors import UserError
from engine.daw.syntax import Sentence, Step, columns_in
from nlu.translator.building.attempt import Attempt
from nlu.translator.building.mentions import Mention
from nlu.translator.building.steps import has, is_a
from nlu.translator.words import spelt, stem

PICTURES = {"chart", "graph", "plot", "figure", "picture", "curve", "curves"}
PLACES = ("first", "second", "third")
ACCESSORIES = ("scope", "groupBy", "finish", "ranking", "preparation", "backtest", "hazardsCheck", "privacyCheck")


def recalled(attempt: Attempt, mentions: Sequence[Mention]) -> Sentence:
    answers = [each for each in attempt.earlier if not has(each.steps, "tableChange", "reading", "talk")]
    answers = [each for each in answers if _draws(each) or not PICTURES & set(attempt.linker.words)]
    for mention in mentions:
        if mention.relation not in (*PLACES, "previous"):
            answers = _described(attempt, mention, answers)
    relations = {each.relation for each in mentions}
    if "previous" in relations:
        answers = [each for each in answers if each != attempt.last]
    place = next((PLACES.index(each) for each in PLACES if each in relations), -1)
    if place >= 0 and "version" in attempt.linker.words:
        answers = [each for each in answers if _subject(each) == _subject(answers[-1])]
    if len(answers) <= max(place, 0):
        raise UserError("I can't find that answer in this thread. Ask the whole question again.")
    return answers[place]


def _draws(sentence: Sentence) -> bool:
    return has(sentence.steps, "groupBy", "plot") or not has(sentence.steps, "figure", "showRows", "overview")


def _subject(sentence: Sentence) -> list[str]:
    return [each.name for each in sentence.steps if not is_a(each, *ACCESSORIES)][:1]


def _described(attempt: Attempt, mention: Mention, answers: list[Sentence]) -> list[Sentence]:
    """Those with a step of that name; else those split by that column; else those that use it."""
    said = {stem(word) for word in mention.words if word not in PICTURES}
    named = [each for each in answers if any(said & _called(step) for step in each.steps)]
    links = attempt.find([mention], lambda target: True)
    if named or not links:
        return named
    column = links[0].target.facts.name
    split = [each for each in answers if any(column in _keys(step) for step in each.steps)]
    return split or [each for each in answers if column in each.columns]


def _called(step: Step) -> set[str]:
    return {stem(word) for name in (step.name, step.name.removesuffix("plot")) for word in spelt(name)}


def _keys(step: Step) -> list[str]:
    options = [given for name, given in step.options if name in ("by", "colour", "facet")]
    return step.columns if step.name == "groupBy" else columns_in(*options)
