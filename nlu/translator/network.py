"""Runs the trained heads: two bidirectional LSTM layers over the frozen encoder's vectors, in numpy."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from nlu.encoder import WEIGHTS
from nlu.translator.features import MATCH, clues, in_context, meaning, plain
from nlu.translator.linking.targets import Targets
from nlu.translator.words import Word

HEADS = WEIGHTS / "translator.npz"
TAGS = ("role", "join", "relation")
NO_ROLE, INSIDE = "none", "inside"


@dataclass(frozen=True)
class Heard:
    """Probabilities, in the order of `labels()`: of each sketch, and for each word of each tag."""

    sketch: np.ndarray
    role: np.ndarray
    join: np.ndarray
    relation: np.ndarray
    clues: np.ndarray

    @property
    def within_name(self) -> np.ndarray:
        """Whether each word goes on with a column's or a value's exact name."""
        return np.any([(self.clues[:, at] > 0.97) & (self.clues[:, at + 2] > 0) for at in (0, MATCH)], axis=0)


@cache
def weights() -> dict[str, np.ndarray]:
    with np.load(HEADS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored if name != "labels"}


@cache
def labels() -> dict[str, list[str]]:
    """The names of the sketches, of each tag's classes, and of the words that the network knows by sight."""
    with np.load(HEADS) as stored:
        return json.loads(stored["labels"].tobytes())


@cache
def _known_words() -> dict[str, int]:
    return {word: place for place, word in enumerate(labels()["word"])}


def hear(question: str, words: Sequence[Word], targets: Targets) -> Heard:
    held = weights()
    alone = np.stack([meaning(plain(word)) for word in words])
    found = clues(question, words, targets)
    context = in_context(words)
    gist, sighted = context.mean(axis=0), [_known_words().get(plain(word), 0) for word in words]
    inputs = np.maximum(
        _linear("context", context - gist)
        + _linear("alone", (alone - held["centre"]) / held["spread"])
        + _linear("clues", found)
        + held["sight.weight"][sighted],
        0,
    )
    states = np.hstack([inputs, found])
    for layer in ("l0", "l1"):
        states = np.hstack([_lstm(layer, states), _lstm(f"{layer}_reverse", states[::-1])[::-1]])
    pooled = [states.max(axis=0), _softmax(_linear("attention", states).T)[0] @ states, inputs.max(axis=0), gist]
    summary = _linear("summary", np.concatenate(pooled)) + held["bag.weight"][sighted].sum(axis=0)
    sketch = _softmax(_linear("sketch", np.maximum(summary, 0)))
    return Heard(sketch=sketch, clues=found, **{tag: _softmax(_linear(tag, states)) for tag in TAGS})


def _linear(name: str, inputs: np.ndarray) -> np.ndarray:
    return inputs @ weights()[f"{name}.weight"].T + weights()[f"{name}.bias"]


def _softmax(scores: np.ndarray) -> np.ndarray:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)


def _lstm(layer: str, inputs: np.ndarray) -> np.ndarray:
    into, across, *biases = (
        weights()[f"lstm.{part}_{layer}"] for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    state = cell = np.zeros(across.shape[1], np.float32)
    states = []
    for given in inputs @ into.T + sum(biases):
        gates = (given + across @ state).reshape(4, -1)
        admit, keep, _, emit = (1 + np.tanh(gates / 2)) / 2
        cell = keep * cell + admit * np.tanh(gates[2])
        state = emit * np.tanh(cell)
        states.append(state)
    return np.stack(states)
