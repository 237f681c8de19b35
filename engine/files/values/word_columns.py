"""A column of words: its spellings of missing, and categories that differ only in case or spacing."""

import unicodedata
from collections import defaultdict

import numpy as np
import pandas as pd

from engine.core.table import yes_value
from engine.files.grid import Cells, cells_of, sample_of
from engine.files.kinds import STRINGS
from engine.files.remarks import Remarks
from engine.files.values.missing import blanked, markers_among_words
from engine.files.values.scales import in_order

YES = {"yes", "y", "true", "t"}
NO = {"no", "n", "false", "f"}
MOST_CATEGORIES_TIDIED = 20_000


def words(name: str, cells: Cells, remarks: Remarks) -> pd.Series:
    """The column as a Categorical where its words repeat, and as strings where they do not."""
    sample = sample_of(cells.texts)
    if cells.codes is None and len(sample.unique()) < len(sample):
        cells = cells_of(cells.texts)
    repeats = cells.codes is not None and len(cells.texts) <= MOST_CATEGORIES_TIDIED
    seen = set((cells.texts if repeats else sample).to_pylist())
    are_categories = repeats and len(seen) <= max(20, len(cells) / 2)
    texts = blanked(cells.texts, markers_among_words(name, seen, are_categories))
    if not are_categories:
        return pd.Series(pd.array(texts if cells.codes is None else texts.take(cells.codes), dtype=STRINGS))
    spellings = texts.to_pylist()
    usual = _usual_spellings({word: count for word, count in zip(spellings, cells.counts, strict=True) if word})
    if any(word != chosen for word, chosen in usual.items()):
        remarks.note("merged spellings that differ only in case or form in", name)
    categories = sorted(set(usual.values()))
    scale = in_order(categories)
    categories = scale or categories
    places = {category: place for place, category in enumerate(categories)}
    codes = np.array([places[usual[word]] if word else -1 for word in spellings], np.min_scalar_type(-len(places) - 1))
    return pd.Series(
        pd.Categorical.from_codes(cells.spread(codes), pd.Index(categories, dtype=STRINGS), bool(scale), validate=False)
    )


def _usual_spellings(counts: dict[str, int]) -> dict[str, str]:
    """For each word, the commonest of the spellings that mean the same."""
    keys = {word: " ".join(unicodedata.normalize("NFKC", word).casefold().split()) for word in counts}
    answers = set(keys.values())
    yes_no = answers <= YES | NO and bool(answers & YES) and bool(answers & NO)
    alike = defaultdict(list)
    for word, key in keys.items():
        alike[str(key in YES) if yes_no else key].append(word)
    usual = {}
    for spellings in alike.values():
        spellings.sort(key=lambda word: (-counts[word], not word.istitle(), word))
        for word in spellings:
            same = yes_no or _case_is_accidental(word, spellings[0], counts, answers)
            usual[word] = spellings[0] if same else word
    if yes_no:
        return _as_a_pair(usual)
    return usual


def _as_a_pair(usual: dict[str, str]) -> dict[str, str]:
    """Where the commonest yes and no are of different styles, such as Y and false, plain Yes and No."""
    if yes_value(usual.values()) is not None:
        return usual
    return {word: "Yes" if word.casefold() in YES else "No" for word in usual}


def _case_is_accidental(word: str, commonest: str, counts: dict[str, int], answers: set[str]) -> bool:
    """In short codes case can carry the meaning, as in the genotypes Aa and aa, or in mW and MW."""
    if len(word) > 4 or unicodedata.normalize("NFKC", word) == commonest:
        return True
    if len(word) > 2:
        return all(spelling in (word.lower(), word.upper(), word.title()) for spelling in (word, commonest))
    return counts[commonest] >= 4 * counts[word] or answers <= {"m", "f"} or word.casefold() in ("no", "ok")
