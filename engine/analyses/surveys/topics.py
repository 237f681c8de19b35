"""Finds what comments are about. A theme is a few words, and its comments are those that have any of them.

A word can start a theme only if it keeps company with certain other words more than chance would have it, or often
stands alone. A word that is merely common does not, so comments of random words have no themes.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from engine.analyses.surveys.vocabulary import SAME_SUBJECT, term_of, words_in

MOST_THEMES, MOST_TERMS, MOST_WORDS = 10, 1_000, 5
FEWEST_COMMENTS, SMALLEST_SHARE, LARGEST_SHARE = 3, 0.02, 0.9
BY_CHANCE, MORE_OFTEN, OFTEN_ALONE = 0.01, 1.3, 0.5
ALIKE = 0.5
"""How much the other words around a word must resemble those of a theme, for it to join that theme."""
READ_CLOSELY, USUAL, LONGEST_PHRASE, LONGEST_EXAMPLE = 200, 0.6, 4, 160


@dataclass(frozen=True, eq=False)
class Theme:
    name: str
    words: tuple[str, ...]
    """Those by which its comments are known, as they were most often written."""
    mentioned: np.ndarray
    """For each comment."""
    examples: tuple[str, ...]


def themes_in(comments: pd.Series) -> list[Theme]:
    """The largest first."""
    codes, texts = pd.factorize(comments)
    words = pd.Series([words_in(text) for text in texts], dtype=object).explode().dropna()
    terms = words.map({word: term_of(word) for word in words.unique()})
    words, terms = words[terms != ""], terms[terms != ""]
    if terms.empty:
        return []
    places, names = pd.factorize(terms)
    has = scipy.sparse.csr_array((np.ones(len(places)), (terms.index, places)), (len(texts), len(names)))
    has = (has > 0).astype(float)[codes]
    telling = _telling(has)
    marks = has[:, telling].toarray(order="F").astype(np.float32) if len(telling) else np.zeros((len(codes), 0))
    themes: list[Theme] = []
    for members in _grouped(marks):
        mentioned = marks[:, members].max(axis=1) > 0
        own = words[terms.isin(names[telling[members]])]
        seed = str(names[telling[members[0]]])
        rows = np.flatnonzero(mentioned)
        rows = rows[:: -(-len(rows) // READ_CLOSELY)]
        sample = comments.iloc[rows].tolist()
        name = seed if seed in SAME_SUBJECT else str(words[terms == seed].value_counts().index[0])
        spelt = tuple(own.value_counts().index[:MOST_WORDS])
        phrase = _phrase(sample, seed)
        name = phrase if phrase and phrase not in (each.name for each in themes) else name
        themes.append(Theme(name, spelt, mentioned, _examples(sample, marks[rows])))
    return sorted(themes, key=lambda theme: -theme.mentioned.sum())


def _telling(has: "scipy.sparse.csr_array") -> np.ndarray:
    """The places of the terms that can carry a theme."""
    counts, lengths = has.sum(axis=0), has.sum(axis=1)
    usable = np.flatnonzero((counts >= FEWEST_COMMENTS) & (counts <= LARGEST_SHARE * has.shape[0]))
    usable = usable[np.argsort(-counts[usable], kind="stable")[:MOST_TERMS]]
    marks, counts = has[:, usable], counts[usable]
    together = (marks.T @ marks).toarray()
    # As if the words had been dealt out at random, to comments of the same lengths.
    expected = np.outer(counts, counts) * (lengths * (lengths - 1)).sum() / lengths.sum() ** 2
    often = (together >= FEWEST_COMMENTS) & (together > MORE_OFTEN * expected) & ~np.eye(len(usable), dtype=bool)
    pairs = max(len(usable) * (len(usable) - 1) / 2, 1)
    often[often] = scipy.special.pdtrc(together[often] - 1, expected[often]) < BY_CHANCE / pairs
    alone = marks[lengths == 1].sum(axis=0)
    return usable[often.any(axis=1) | (alone >= np.maximum(OFTEN_ALONE * counts, FEWEST_COMMENTS))]


def _grouped(marks: np.ndarray) -> list[list[int]]:
    """Takes, again and again, the term that is in the most comments with no theme yet."""
    themes: list[list[int]] = []
    left, totals = np.ones(len(marks), np.float32), marks.sum(axis=0)
    waiting = np.ones(marks.shape[1], bool)
    while waiting.any():
        gains = left @ marks * waiting
        term = int(gains.argmax())
        if gains[term] < FEWEST_COMMENTS:
            break
        waiting[term] = False
        new = (left * marks[:, term]) @ marks
        likeness = [_likeness(marks, theme, term, new) for theme in themes]
        if likeness and max(likeness) >= ALIKE:
            themes[int(np.argmax(likeness))].append(term)
        elif gains[term] >= max(SMALLEST_SHARE * len(marks), totals[term] / 3) and len(themes) < MOST_THEMES:
            themes.append([term])
        else:
            continue
        left *= 1 - marks[:, term]
    return themes


def _likeness(marks: np.ndarray, theme: list[int], term: int, new: np.ndarray) -> float:
    """The cosine between the company that a theme's words keep and that of a term's `new` comments."""
    inside = marks[:, theme].max(axis=1)
    usual = marks.mean(axis=0)
    ours, theirs = (np.maximum(each - usual, 0) for each in (inside @ marks / inside.sum(), new / new[term]))
    ours[theme] = 0
    if ours[term] == 0:
        return 0
    # The term itself counts only as far as the theme's own comments have it.
    theirs[term] = ours[term]
    return float(ours @ theirs / (np.linalg.norm(ours) * np.linalg.norm(theirs)))


def _phrase(sample: list[str], term: str) -> str:
    """The longest run of words around the term that most of its comments have, such as "easy to set up"."""
    found: Counter[tuple[str, ...]] = Counter()
    for words in map(words_in, sample):
        for at in [place for place, word in enumerate(words) if term_of(word) == term][:1]:
            for size in range(2, LONGEST_PHRASE + 1):
                starts = range(max(at - size + 1, 0), min(at, len(words) - size) + 1)
                found.update(tuple(words[start : start + size]) for start in starts)
    usual = [run for run, count in found.items() if count >= USUAL * len(sample) and _is_whole(run)]
    return " ".join(max(usual, key=lambda run: (len(run), found[run]), default=()))


def _is_whole(run: tuple[str, ...]) -> bool:
    return bool(term_of(run[0]) and (term_of(run[-1]) or run[-1] in ("up", "out", "off")))


def _examples(sample: list[str], marks: np.ndarray) -> tuple[str, ...]:
    """The most typical short comment, and then the most typical of those that are unlike it."""
    points = marks / np.linalg.norm(marks, axis=1, keepdims=True)
    lengths = np.array([len(text) for text in sample])
    order = np.lexsort((lengths, -(points @ points.mean(axis=0)).round(4), lengths > LONGEST_EXAMPLE))
    unlike = order[points[order] @ points[order[0]] < USUAL]
    chosen = (" ".join(sample[place].split()) for place in (order[0], *unlike[:1]))
    return tuple(text if len(text) <= LONGEST_EXAMPLE else text[: LONGEST_EXAMPLE - 1] + "…" for text in chosen)
