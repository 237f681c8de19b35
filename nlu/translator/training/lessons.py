"""Turns the corpus's examples into arrays, in batches of one length so that nothing is padded."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import torch

from daw_corpus.generator import Example
from nlu.translator.features import clues, in_context, plain
from nlu.translator.linking.targets import targets_of
from nlu.translator.network import INSIDE, NO_ROLE, TAGS
from nlu.translator.words import split

UNTAUGHT = -100
BATCH = 32
Batch = dict[str, torch.Tensor]
COMMON = 8
"""A word seen this often gets a vector of its own."""


@dataclass(frozen=True)
class Lesson:
    words: list[str]
    context: np.ndarray
    clues: np.ndarray
    sketch: str
    tags: list[tuple[str, str | None, str | None]]


def lesson(example: Example) -> Lesson:
    words = split(example.question)
    tags: list[tuple[str, str | None, str | None]] = [(NO_ROLE, None, None)] * len(words)
    for mark in example.marks:
        places = [place for place, word in enumerate(words) if word.start < mark.end and word.end > mark.start]
        for place in places:
            tags[place] = (mark.role, mark.join if place == places[0] else INSIDE, mark.relation)
    found = clues(example.question, words, targets_of(example.table.schema))
    return Lesson([*map(plain, words)], in_context(words).astype(np.float16), found, example.sketch, tags)


def labels_of(lessons: Sequence[Lesson]) -> dict[str, list[str]]:
    counts = Counter(word for each in lessons for word in each.words)
    return {
        "word": ["", *sorted(word for word, count in counts.items() if count >= COMMON)],
        "sketch": sorted({each.sketch for each in lessons}),
        **{
            tag: sorted({name for each in lessons for tags in each.tags if (name := tags[place])})
            for place, tag in enumerate(TAGS)
        },
    }


def tensors(lessons: Iterable[Lesson], labels: dict[str, list[str]], every_word: list[str]) -> list[Batch]:
    """The lessons of each length, stacked."""
    places = {name: {label: place for place, label in enumerate(names)} for name, names in labels.items()}
    word_places = {word: place for place, word in enumerate(every_word)}
    by_length: dict[int, list[dict[str, object]]] = defaultdict(list)
    for each in lessons:
        by_length[len(each.words)].append(
            {
                "context": each.context,
                "clues": each.clues,
                "alone": [word_places[word] for word in each.words],
                "sight": [places["word"].get(word, 0) for word in each.words],
                "sketch": places["sketch"][each.sketch],
                **{tag: [places[tag].get(tags[n] or "", UNTAUGHT) for tags in each.tags] for n, tag in enumerate(TAGS)},
            }
        )
    return [
        {name: torch.from_numpy(np.array([row[name] for row in rows])) for name in rows[0]}
        for rows in by_length.values()
    ]


def batches(stacks: list[Batch], random: Random) -> Iterator[Batch]:
    chosen = [(stack, rows) for stack in stacks for rows in torch.randperm(len(stack["sketch"])).split(BATCH)]
    random.shuffle(chosen)
    return ({name: values[rows] for name, values in stack.items()} for stack, rows in chosen)
