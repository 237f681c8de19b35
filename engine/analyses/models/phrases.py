"""Free text as inputs: each fold takes the phrases that go with the outcome in its own training rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse, special, stats

from engine.analyses.models.codebook import Feature, encode
from engine.analyses.models.problem import Problem
from engine.analyses.models.vocabulary import Vocabulary, vocabulary_of
from engine.analyses.preparation.recipe import Recipe
from engine.core.schema import Kind

FALSE_DISCOVERIES = 0.01
MOST_CHARACTERS = 5_000_000
MOST_CANDIDATES = 400
MOST_PHRASES, FEWEST_PHRASES, MOST_CELLS = 60, 10, 6_000_000
OVERLAP = 0.9
"""A phrase adds nothing if this share of its rows has a stronger one that points the same way."""


def with_phrases(problem: Problem, columns: Sequence[str], recipe: Recipe) -> Problem:
    """The problem with a 0/1 feature for each phrase that any fold chose, the most telling first."""
    splits, room = problem.splits(recipe), int(np.clip(MOST_CELLS // len(problem.y), FEWEST_PHRASES, MOST_PHRASES))
    chosen: dict[int, set[Feature]] = {int(split.test[0]): set() for split in splits}
    features: list[Feature] = []
    for column in columns:
        cells = problem.table.frame[column]
        rows = np.random.default_rng(problem.seed).permutation(len(cells))
        rows = rows[cells.iloc[rows].str.len().fillna(0).cumsum().to_numpy() <= MOST_CHARACTERS]
        options = problem.table.kinds[column] is Kind.SEVERAL
        vocabulary = vocabulary_of(cells.iloc[rows], problem.people[rows], options=options)
        if not vocabulary.features:
            continue
        strengths: Counter[Feature] = Counter()
        for split in splits:
            own = _telling(problem, vocabulary, rows, np.isin(rows, split.train), room)
            if not own and not problem.features:
                # A fold needs some input, if only to show that there is no signal.
                own = {vocabulary.features[int(vocabulary.presence.sum(axis=0).argmax())]: 1}
            chosen[int(split.test[0])] |= own.keys()
            strengths.update(own)
        features += [feature for feature, _ in strengths.most_common()]
    x = np.hstack([problem.x, encode(features, problem.table.frame)])
    return replace(problem, features=(*problem.features, *features), x=x, phrases=chosen)


def _telling(
    problem: Problem, vocabulary: Vocabulary, rows: np.ndarray, learning: np.ndarray, room: int
) -> dict[Feature, int]:
    """The phrases that go with the outcome beyond what luck gives among so many, each with its chi-squared."""
    if learning.sum() < 2:
        return {}
    presence, rows = vocabulary.presence[learning], rows[learning]
    scores = _scores(problem, presence, rows)
    sizes = np.abs(scores).max(axis=1).round(6)
    expected_by_luck = stats.chi2.sf(sizes**2, 1) * scores.size
    possible = expected_by_luck < FALSE_DISCOVERIES * room
    # Of phrases that always come together, the longest says most.
    lengths = [len(feature.wording) for feature in vocabulary.features]
    candidates = [at for at in np.lexsort((lengths, sizes))[::-1] if possible[at]][:MOST_CANDIDATES]
    shared = (presence[:, candidates].T @ presence[:, candidates]).toarray()
    same_way = scores[candidates] @ scores[candidates].T > 0
    covered = (shared >= OVERLAP * shared.diagonal()[:, None]) & same_way
    kept: list[int] = []
    for place in range(len(candidates)):
        if len(kept) < room and not covered[place, kept].any():
            kept.append(place)
    # Benjamini and Hochberg's rule, once one finding's several wordings count as one.
    while kept and expected_by_luck[candidates[kept[-1]]] > FALSE_DISCOVERIES * len(kept):
        kept.pop()
    return {vocabulary.features[candidates[place]]: round(sizes[candidates[place]] ** 2) for place in kept}


def _scores(problem: Problem, presence: sparse.csr_array, rows: np.ndarray) -> np.ndarray:
    """A z-score by phrase and class, or one column for an amount's ranks. It allows for rows that belong together."""
    count, holding = len(rows), presence.sum(axis=0)[:, None]
    if problem.classes:
        truth = problem.truth[rows][:, 1 if len(problem.classes) == 2 else 0 :]
        hits, cases = presence.T @ truth, truth.sum(axis=0)
        # The likelihood ratio keeps its meaning for a rare phrase and a rare class, where a correlation does not.
        seen = (hits, holding - hits, cases - hits, count - holding - cases + hits)
        margins = [(a, b) for a in (holding, count - holding) for b in (cases, count - cases)]
        ratio = 2 * sum(special.rel_entr(cell, a * b / count) for cell, (a, b) in zip(seen, margins, strict=True))
        scores = np.sign(hits - holding * cases / count) * np.sqrt(np.maximum(ratio, 0))
    else:
        truth = stats.rankdata(problem.y[rows])[:, None]
        spread = truth.std() * np.sqrt(holding * (count - holding) / count)
        scores = presence.T @ (truth - truth.mean()) / np.where(spread, spread, np.inf)
    groups = pd.factorize(problem.groups[rows])[0]
    if groups.max() + 1 == count:
        return scores
    for at, residuals in enumerate((truth - truth.mean(axis=0)).T):
        by_group = sparse.csr_array((residuals, (groups, np.arange(count)))) @ presence
        alone = presence.T @ residuals**2
        scores[:, at] /= np.sqrt(np.maximum((by_group**2).sum(axis=0) / np.where(alone, alone, np.inf), 1))
    return scores
