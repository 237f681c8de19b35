"""Runs the trained network, which scores a message's sketches and tags its words."""

import json
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from nlu.encoder import session
from nlu.translator.features import MATCH, clues, pieces
from nlu.translator.linking.targets import Targets
from nlu.translator.words import split

FILE = "translator.onnx"
HEADS = ("sketch", "role", "join", "relation", "request")
NO_ROLE, INSIDE = "none", "inside"


@dataclass(frozen=True)
class Heard:
    """Probabilities, in the order of `labels()`: of each sketch, and for each word of each tag."""

    sketch: np.ndarray
    role: np.ndarray
    join: np.ndarray
    relation: np.ndarray
    request: np.ndarray
    """For each word, that it goes on with a request and that it opens a further one."""
    clues: np.ndarray

    @property
    def within_name(self) -> np.ndarray:
        """Whether each word goes on with a column's or a value's exact name."""
        return np.any([(self.clues[:, at] > 0.97) & (self.clues[:, at + 2] > 0) for at in (0, MATCH)], axis=0)


@cache
def labels() -> dict[str, list[str]]:
    """The names of the sketches, and of each tag's classes."""
    return json.loads(session(FILE).get_modelmeta().custom_metadata_map["labels"])


@lru_cache(maxsize=8)
def hear(question: str, targets: Targets) -> Heard:
    words = split(question)
    found = clues(question, words, targets)
    ids, owners, firsts = pieces(words)
    sketch, *tags = session(FILE).run(HEADS, {"ids": ids[None], "clues": (owners @ found)[None]})
    role, join, relation, request = (_softmax(scores[0, firsts]) for scores in tags)
    return Heard(_softmax(sketch[0]), role, join, relation, request, found)


def _softmax(scores: np.ndarray) -> np.ndarray:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)
