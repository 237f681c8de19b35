"""Mixes what the network is taught from: written-out questions, templates, and messages of two requests."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from daw_corpus import generator
from daw_corpus.generator import Example
from daw_corpus.retyping import interrupted, joined, paired, retyped
from daw_corpus.threads import Written
from nlu.translator.marking import marking

PAIRED, INTERRUPTED = 0.035, 0.005
SHORT = 70
"""The most letters in a request that is joined to another."""


def taught(questions: Sequence[Written]) -> list[Example]:
    """Each question with the sketches that give its DAW, then the messages that hold two of them."""
    found = {id(each): Example(each.question, marking(each).sketches, each.marks, each.table) for each in questions}
    both = [
        paired(found[id(each.before)], found[id(each)], " " * each.question[0].isalnum())
        for each in questions
        if each.same_message
    ]
    return [*found.values(), *both]


def one_round(written: Sequence[Example], per_template: int, seed: int) -> Iterator[Example]:
    """Every written-out question once, and fresh examples of every template."""
    random = Random(seed)
    short: dict[int, list[Example]] = defaultdict(list)
    for each in written:
        if each.sketches and each.sketches != ("nothing",) and len(each.question) <= SHORT:
            short[id(each.table)].append(each)
    for each in written:
        yield each if each.openings or seed == 0 else retyped(each, random)
        if each in (others := short[id(each.table)]):
            if random.random() < PAIRED:
                yield joined(each, random.choice(others), random)
            if random.random() < INTERRUPTED:
                yield interrupted(each, random)
    yield from generator.examples(per_template, seed)
