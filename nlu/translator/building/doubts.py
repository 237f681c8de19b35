"""Notices the words that matter and did not go into the sentence."""

import re

from engine.daw.syntax import Sentence
from engine.tables.schema import Kind
from nlu.translator.building.attempt import Attempt
from nlu.translator.linking.amounts import amount
from nlu.translator.linking.links import GENERIC
from nlu.translator.linking.targets import Target
from nlu.translator.words import SLIGHT, stem

NEGATION = re.compile(
    r"not|no|non|never|neither|without|except|excluding|\w+n'?t(?<=n't)|(do|did|is|are|have|has|was)nt"
)
NEGATED = re.compile(r'!=|not |[<>]|missing|= (?:"(?i:no|n|f|false)"|0\b|false)|ignore')
STOPS = {".", ",", "?", ":", ";", "!", "-"}
IDLE_NUMBERS = {"one", "first", "second", "half", "once"}


def leaves_out(attempt: Attempt, sentence: Sentence) -> bool:
    """Whether a number, a negation, or one of the table's values or columns was said and not used."""
    words, daw = attempt.linker.words, str(sentence)
    for place, word in enumerate(words):
        if place in attempt.used or word in SLIGHT:
            continue
        if word not in IDLE_NUMBERS and amount([word]) is not None and not re.search(rf"\b{re.escape(word)}\b", daw):
            return True
        if NEGATION.fullmatch(word) and _reaches_a_mention(attempt, place) and not NEGATED.search(daw):
            return True
        if stem(word) not in GENERIC and _names_more(attempt, place, sentence):
            return True
    return False


def _reaches_a_mention(attempt: Attempt, place: int) -> bool:
    for later in range(place + 1, min(place + 5, len(attempt.linker.words))):
        if attempt.linker.words[later] in STOPS:
            break
        if later in attempt.used:
            return "vs" not in attempt.linker.words[max(place - 1, 0) : place]
    return False


def _names_more(attempt: Attempt, place: int, sentence: Sentence) -> bool:
    linker = attempt.linker
    links = linker.links([place], lambda target: True, linker.targets.touched([linker.asked[place]]))
    if not links or any(
        link.target.facts.name in sentence.columns and _is_spent(link.target, sentence) for link in links
    ):
        return False
    target = links[0].target
    if target.value is not None:
        return links[0].score > 0.7 and len(linker.words[place]) > 2
    return links[0].score > 0.85 and target.facts.kind not in (Kind.IDENTIFIER, Kind.DATE, Kind.TEXT)


def _is_spent(target: Target, sentence: Sentence) -> bool:
    return target.value is None or str(target.value) in str(sentence)
