"""A message as the numbers that the classifier reads. Rasa loads this module too, so it runs on Python 3.10."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any
from zlib import crc32

import numpy as np

from nlu.encoder import embed
from nlu.intents.grammar import marked

LONG = 8
"""Messages of this many words and more count as equally long."""


def _hashed(terms: Sequence[str], buckets: int) -> np.ndarray:
    vector = np.zeros(buckets, np.float32)
    vector[[crc32(term.encode()) % buckets for term in terms]] = 1
    return vector / max(1.0, float(np.linalg.norm(vector)))


def features(text: str, settings: Mapping[str, Any]) -> np.ndarray:
    """The encoder's vector, then the words, which tell negation apart, and their letters, which survive typos."""
    words = marked(text)
    pairs = [f"{first} {second}" for first, second in pairwise(["<", *words, ">"])]
    shape = [f"{min(len(words), LONG)} words", f"asks {'?' in text}"]
    letters = [f"#{f'<{word}>'[start : start + 3]}" for word in words for start in range(len(word))]
    wording = settings["wording"] * _hashed(words + pairs + shape, settings["buckets"])
    spelling = settings["spelling"] * _hashed(letters, settings["buckets"])
    return np.concatenate([settings["meaning"] * embed([text])[0], wording + spelling])
