"""The phrases of a text column that a model may use: those that many people share, and that name nobody."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from engine.analyses.models.codebook import TOKENS, Feature
from engine.core.personal import first_names

FEWEST_WRITERS = 10
LONGEST_PHRASE = 3
NEGATIONS = {"no", "not", "never", "cannot", "nothing", "without", "too"}
# scikit-learn's list has some words that say a good deal in a note.
FILLERS = ENGLISH_STOP_WORDS - {
    "bill",
    "call",
    "fire",
    "interest",
    "serious",
    "system",
    "empty",
    "full",
    "move",
    "back",
}
TITLES = {"mr", "mrs", "ms", "miss", "mx", "dr", "prof"}
ALSO_WORDS = {"art", "bill", "chance", "chase", "faith", "grant", "hope", "joy", "mark", "max", "miles", "rose", "will"}


@dataclass(frozen=True, eq=False)
class Vocabulary:
    features: list[Feature]
    presence: sparse.csr_array
    """A row for each text and a column for each feature, with 1 where the text holds it."""


def vocabulary_of(cells: pd.Series, people: np.ndarray, *, options: bool) -> Vocabulary:
    """The outcome plays no part in this. With `options`, each of a cell's several values stands whole."""
    found = [TOKENS["option" if options else "phrase"].findall(text) for text in cells.astype("string").fillna("")]
    rows = np.repeat(np.arange(len(found)), [len(tokens) for tokens in found])
    spelt, spellings = pd.factorize(np.array(list(chain.from_iterable(found)), object))
    if options:
        codes, words, usable = spelt, list(spellings), np.ones(len(spellings), bool)
    else:
        lowered, distinct = pd.factorize(np.array([each.lower() for each in spellings], object))
        codes, words = lowered[spelt], list(distinct)
        capitals = np.array([each.istitle() for each in spellings], bool)[spelt]
        usable = _are_plain_words(words) & ~_are_names(words, codes, rows, capitals)
    wordings: list[str] = []
    matrices = []
    # Each run of words is numbered from the run one shorter and its last word, and only common runs grow.
    starts, runs = np.flatnonzero(usable[codes]), np.zeros(len(codes), int)
    for length in range(1, (1 if options else LONGEST_PHRASE) + 1):
        starts = starts[starts + length <= len(codes)]
        ends = starts + length - 1
        starts = starts[(rows[ends] == rows[starts]) & usable[codes[ends]]]
        numbers = pd.factorize(runs[starts] * len(words) + codes[starts + length - 1])[0]
        writers = pd.DataFrame({"run": numbers, "person": people[rows[starts]]}).drop_duplicates()
        common = np.bincount(writers["run"], minlength=len(numbers))[numbers] >= FEWEST_WRITERS
        starts, numbers = starts[common], pd.factorize(numbers[common])[0]
        runs[starts] = numbers
        firsts = starts[np.unique(numbers, return_index=True)[1]]
        wordings += [" ".join(words[code] for code in codes[first : first + length]) for first in firsts]
        matrices.append(sparse.csr_array((np.ones(len(starts)), (rows[starts], numbers)), (len(found), len(firsts))))
    kept = [at for at, wording in enumerate(wordings) if options or _reads_well(wording.split())]
    features = [Feature(str(cells.name), "option" if options else "phrase", wording=wordings[at]) for at in kept]
    return Vocabulary(features, (sparse.hstack(matrices, format="csr")[:, kept] > 0).astype(float))


def _are_plain_words(words: list[str]) -> np.ndarray:
    """Not punctuation, numbers, codes or addresses."""
    return np.array([word.replace("'", "").replace("’", "").isalpha() for word in words], bool)


def _are_names(words: list[str], codes: np.ndarray, rows: np.ndarray, capitals: np.ndarray) -> np.ndarray:
    """Known first names, what mostly follows one or a title, and what is mostly capitalised within a sentence."""
    from faker.providers.person.en_US import Provider

    def mostly(marked: np.ndarray, among: np.ndarray) -> np.ndarray:
        return 2 * np.bincount(codes[marked & among], minlength=len(words)) > np.bincount(
            codes[among], minlength=len(words)
        )

    def after(marked: np.ndarray) -> np.ndarray:
        return np.roll(marked, 1) & (np.roll(rows, 1) == rows)

    stems = pd.Series(words, dtype=object).str.replace("['’]s$", "", regex=True)
    first = stems.isin(first_names() - ALSO_WORDS - FILLERS).to_numpy()
    titles, stops = stems.isin(TITLES).to_numpy()[codes], stems.isin([".", "!", "?", ":"]).to_numpy()[codes]
    everywhere, inside = np.ones(len(codes), bool), after(~stops)
    surnames = stems.isin({name.lower() for name in Provider.last_names}).to_numpy()
    names = mostly(after(titles | (stops & after(titles))), everywhere)
    names |= surnames & (mostly(capitals, everywhere) | mostly(after(first[codes]), everywhere))
    # In Headings Like This, a capital says nothing.
    if 2 * capitals[inside].sum() < inside.sum():
        names |= mostly(capitals, inside)
    return first | names


def _reads_well(words: list[str]) -> bool:
    """Whether it starts and ends with a word that says something, as "wants to cancel" and "not happy" do."""
    return words[-1] not in FILLERS and len(words[-1]) > 1 and (words[0] not in FILLERS or words[0] in NEGATIONS)
