"""The trained part of the classifier, and the settings that config.yml gives it."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from nlu.intents.entities import Entity, Extractor
from nlu.intents.features import features
from nlu.project import project_file

FILE = Path(__file__).with_name("head.npz")
FALLBACK = "nlu_fallback"


def settings(component: str) -> dict[str, Any]:
    """A component's entry in the pipeline, by the name of its class."""
    return next(entry for entry in project_file("config.yml")["pipeline"] if entry["name"].endswith(component))


@dataclass(frozen=True)
class Parsed:
    """What the pipeline makes of a message, here or in Rasa, before any check."""

    intent: str
    probability: float
    entities: tuple[Entity, ...] = ()


@dataclass(frozen=True)
class Head:
    intents: np.ndarray
    weights: np.ndarray
    biases: np.ndarray
    vocabularies: np.ndarray
    """For each intent, the marked words of its examples, joined by spaces."""
    lexicon: np.ndarray
    """The entity extractor, as JSON."""
    source: np.ndarray
    """The digest of the examples and settings that it was trained from."""

    def read(self, text: str) -> tuple[str, float]:
        """The intent and its probability, as Rasa gives them: `FALLBACK` where no intent is clearly ahead."""
        scores = self.weights @ features(text, settings("ReplyFeaturizer")) + self.biases
        odds = np.exp(scores - scores.max())
        second, best = np.sort(odds / odds.sum())[-2:]
        fallback = settings("FallbackClassifier")
        clear = best >= fallback["threshold"] and best - second >= fallback["ambiguity_threshold"]
        return str(self.intents[scores.argmax()]) if clear else FALLBACK, float(best)

    @cached_property
    def extractor(self) -> Extractor:
        return Extractor(**json.loads(self.lexicon.item()))

    def parse(self, text: str) -> Parsed:
        return Parsed(*self.read(text), tuple(self.extractor.extract(text)))

    def vocabulary(self, intent: str) -> set[str]:
        return set(self.vocabularies[self.intents == intent].item().split())


@cache
def shipped() -> Head:
    with np.load(FILE) as arrays:
        return Head(**arrays)
