"""Turns examples into tensors, in batches of one length so that nothing is padded."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from random import Random

import numpy as np
import torch

from daw_corpus.generator import Example, sketches
from nlu.translator.features import clues, pieces
from nlu.translator.linking.targets import targets_of
from nlu.translator.network import INSIDE, NO_ROLE
from nlu.translator.words import split

UNTAUGHT = -100
BATCH = 32
Batch = dict[str, torch.Tensor]
Labels = dict[str, list[str]]


def labels_of(examples: Sequence[Example]) -> Labels:
    marks = {(mark.role, mark.join, mark.relation) for each in examples for mark in each.marks}
    roles, joins, relations = (sorted(set(names)) for names in zip(*marks, strict=True))
    return {"sketch": sketches(), "role": [NO_ROLE, *roles], "join": [INSIDE, *joins], "relation": relations}


def lesson(example: Example, labels: Labels) -> dict[str, np.ndarray]:
    """A word's tags go on its first piece."""
    words = split(example.question)
    ids, owners, firsts = pieces(words)
    tags = {name: np.full(len(ids), UNTAUGHT) for name in ("role", "join", "relation", "request")}
    tags["role"][firsts] = tags["request"][firsts] = 0
    for mark in example.marks:
        at = [firsts[place] for place, word in enumerate(words) if word.start < mark.end and word.end > mark.start]
        tags["join"][at] = 0
        for name, places in (("role", at), ("relation", at), ("join", at[:1])):
            tags[name][places] = labels[name].index(getattr(mark, name))
    for opening in example.openings:
        after = [place for place, word in enumerate(words) if word.start >= opening and word.text[-1].isalnum()]
        tags["request"][firsts[after[:1]]] = 1
    right = np.zeros(len(labels["sketch"]), bool)
    right[[labels["sketch"].index(each) for each in example.sketches] or slice(None)] = True
    found = clues(example.question, words, targets_of(example.table.schema))
    return {"ids": ids, "clues": owners @ found, "sketch": right, **tags}


def batches(examples: Iterable[Example], labels: Labels, random: Random) -> Iterator[Batch]:
    by_length = defaultdict(list)
    # A table at a time, since indexing one takes longer than reading a question about it.
    for each in sorted(examples, key=lambda each: each.table.schema.names()):
        taught = lesson(each, labels)
        by_length[len(taught["ids"])].append(taught)
    chosen = []
    for lessons in by_length.values():
        random.shuffle(lessons)
        count = -(-len(lessons) // BATCH)
        chosen += [lessons[start::count] for start in range(count)]
    random.shuffle(chosen)
    return ({name: torch.from_numpy(np.stack([row[name] for row in rows])) for name in rows[0]} for rows in chosen)
