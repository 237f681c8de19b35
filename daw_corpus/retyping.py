"""Types a written-out question again as someone else might, and joins two requests into one message."""

import re
from collections.abc import Callable
from dataclasses import replace
from random import Random

from daw_corpus.generator import Example, phrase
from daw_corpus.noise import carelessly

WHOLE_NUMBER = re.compile(r"[1-9]\d{0,2}")
PADDED = 0.1


def retyped(example: Example, random: Random) -> Example:
    """The same request with slips, other numbers, and now and then an opening or a closing."""
    bare = random.random() < 0.25

    def again(text: str, marked: bool) -> str:
        if marked and WHOLE_NUMBER.fullmatch(text) and text != "1":
            return str(random.randint(2, 10 ** len(text) - 1))
        text = carelessly(text, random, whole=marked)
        return re.sub(r"[,?]", "", text.lower()) if bare and not marked else text

    example = _rewritten(example, again)
    if random.random() < PADDED:
        return _after(phrase("opening", example.table, random) + " ", example)
    if random.random() < PADDED:
        return replace(example, question=f"{example.question.rstrip('?.')} {phrase('closing', example.table, random)}")
    return example


def paired(first: Example, second: Example, joiner: str) -> Example:
    """One message of two requests. It has no one sketch."""
    moved = _after(f"{first.question.rstrip()}{joiner}", second)
    return Example(moved.question, (), first.marks + moved.marks, first.table, (*first.openings, len(first.question)))


def joined(first: Example, second: Example, random: Random) -> Example:
    further = phrase("further", first.table, random).strip()
    stop = "" if first.question[-1] in "?.!" else random.choice([".", "?", ",", ";", *[""] * 2 * bool(further)])
    return paired(replace(first, question=first.question + stop), second, f" {further} " if further else " ")


def interrupted(example: Example, random: Random) -> Example:
    """The request after an "undo that" or a "stop", which is a request of its own."""
    said = phrase("interruption", example.table, random) + random.choice([",", ".", " and", " -"])
    return paired(Example(said, (), (), example.table), example, " ")


def _after(text: str, example: Example) -> Example:
    marks = (replace(each, start=each.start + len(text), end=each.end + len(text)) for each in example.marks)
    return replace(example, question=text + example.question, marks=tuple(marks))


def _rewritten(example: Example, rewrite: Callable[[str, bool], str]) -> Example:
    question, marks, at = "", [], 0
    for mark in example.marks:
        question += rewrite(example.question[at : mark.start], False)
        said, at = rewrite(example.question[mark.start : mark.end], True), mark.end
        marks.append(replace(mark, start=len(question), end=len(question) + len(said)))
        question += said
    return replace(example, question=question + rewrite(example.question[at:], False), marks=tuple(marks))
