"""What the network is told of each word: its pieces, its shape, and what it matches."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

import numpy as np

from engine.core.schema import Kind
from engine.daw.syntax import Name
from nlu.encoder import embed, tokenizer
from nlu.translator.linking.targets import Target, Targets, is_year, likeness
from nlu.translator.words import SLIGHT, Word

FEW = 15
"""A column of numbers with no more distinct values than this can serve as groups."""
SHAPES = [re.compile(shape) for shape in (r"-?[\d.,]*\d\w*", r"(19|20)\d\d", r"\d+[-/]\d.*", r".+\.[a-z]{3,7}")]
SORTS = [*(kind for kind in Kind if kind is not Kind.SEVERAL), "few", "year", "date part"]
"""Those that the network was trained on."""
MATCH = 4
SHAPE_CLUES = len(SHAPES) + 3
CLUES = 2 * MATCH + len(SORTS) + SHAPE_CLUES
MOST_PIECES = 6
"""Of one word. More only come from codes and gibberish."""


@lru_cache(maxsize=50_000)
def meaning(text: str) -> np.ndarray:
    return embed([text])[0]


@lru_cache(maxsize=50_000)
def _pieces_of(word: str) -> list[int]:
    found = tokenizer().encode(word, add_special_tokens=False).ids
    return found[:MOST_PIECES] or [tokenizer().token_to_id("[UNK]")]


def pieces(words: Sequence[Word]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The ids of the words' pieces, a matrix that gives each piece its word's row, and each word's first piece."""
    start, end = tokenizer().encode("").ids
    each = [_pieces_of(word.text) for word in words]
    counts = [*map(len, each)]
    owners = np.pad(np.eye(len(words), dtype=np.float32).repeat(counts, axis=0), ((1, 1), (0, 0)))
    return np.array([start, *(piece for own in each for piece in own), end], np.int64), owners, owners.argmax(axis=0)


def clues(question: str, words: Sequence[Word], targets: Targets) -> np.ndarray:
    """For each word, its best match among columns and among values, that column's sort, and the word's shape."""
    found = np.zeros((len(words), CLUES), np.float32)
    texts = [word.text for word in words]
    asked = targets.asked(texts)
    for target in targets.touched(asked):
        _note_matches(found, texts, asked, target)
    for place, word in enumerate(words):
        found[place, -SHAPE_CLUES:] = [
            *(bool(shape.fullmatch(word.text)) for shape in SHAPES),
            len(re.findall('["“”]', question[: word.start])) % 2,
            place > 0 and question[word.start].isupper(),
            place > 0 and " " not in question[words[place - 1].end : word.start],
        ]
    return found


def _note_matches(found: np.ndarray, texts: list[str], asked: list[dict[str, float]], target: Target) -> None:
    every_key = set().union(*target.keys)
    hit = [not every_key.isdisjoint(keys) for keys in asked]
    start = 0 if target.value is None else MATCH
    for _, stretch in groupby(range(len(texts)), lambda place: hit[place] or texts[place] in SLIGHT):
        run = [
            place for place in stretch if hit[place] and (texts[place] not in SLIGHT or texts[place] in target.words)
        ]
        if not run:
            continue
        alike = [[abs(likeness(asked[place], keys)) for keys in target.keys] for place in run]
        covered = sum(map(max, zip(*alike, strict=True))) / len(target.keys)
        for place, row in zip(run, alike, strict=True):
            strength = max(row) * (1 + covered) / 2 + 0.02 * (len(run) - 1)
            if strength > found[place, start]:
                found[place, start : start + MATCH] = strength, covered, place > run[0], place < run[-1]
                if target.value is None:
                    found[place, 2 * MATCH : 2 * MATCH + len(SORTS)] = [sort == _sort(target) for sort in SORTS]


def _sort(target: Target) -> str:
    facts = target.facts
    if not isinstance(target.node, Name):
        return "date part"
    if facts.kind is not Kind.NUMBER:
        return Kind.CATEGORY if facts.kind is Kind.SEVERAL else facts.kind
    return "year" if is_year(facts) else "few" if (facts.distinct or FEW + 1) <= FEW else facts.kind
