"""How alike two words are, by spelling and by the corpus's groups of words with one meaning.

Each word of a name is filed under a few keys: its stem, ~root, #meaning, +neighbours run together and @initials. Each
word of a question asks for keys, each with a strength.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from daw_corpus.files import meanings
from nlu.encoder import tokenizer
from nlu.translator.words import SLIGHT, root, spelt, stem

SAME, DERIVED, SLIP, SYNONYM, SHORTENED, INSIDE = 1.0, 0.9, 0.88, 0.8, 0.75, 0.78
OPPOSITE = -0.78
"""Negative: "stayed" points at a column called Churn, and at its no."""
LONGEST_PHRASE = 4
NO_INITIALS = SLIGHT | {"we", "me", "us", "he", "do", "so", "no", "if", "go", "ok", "hi", "am", "vs"}


@cache
def _senses() -> dict[tuple[str, ...], list[tuple[int, int]]]:
    senses: dict[tuple[str, ...], list[tuple[int, int]]] = {}
    for group, sides in enumerate(meanings()):
        for side, phrases in enumerate(sides):
            for phrase in phrases:
                senses.setdefault(tuple(map(stem, spelt(phrase))), []).append((group, side))
    return senses


def _phrases(words: Sequence[str]) -> Iterator[tuple[range, Sequence[str]]]:
    for start in range(len(words)):
        for end in range(start + 1, min(start + LONGEST_PHRASE, len(words)) + 1):
            yield range(start, end), words[start:end]


def is_english(word: str) -> bool:
    return any(tokenizer().token_to_id(form) is not None for form in (word, word.removesuffix("s")))


def filed_under(words: Sequence[str]) -> list[set[str]]:
    """The keys of each word of a name."""
    keys = [{stem(word), f"~{root(word)}"} for word in words]
    for places, phrase in _phrases(words):
        shared = {f"#{group}.{side}" for group, side in _senses().get(tuple(map(stem, phrase)), ())}
        if len(phrase) > 1 and "".join(phrase).isalpha():
            shared.add("+" + stem("".join(phrase)))
        for place in places:
            keys[place] |= shared
    if len(words) > 1:
        whole = {"+" + stem("".join(words)), "@" + "".join(word[0] for word in words)}
        keys = [each | whole for each in keys]
    return keys


def asked_for(words: Sequence[str]) -> list[dict[str, float]]:
    """The keys that each word of a question asks for, slips and abbreviations apart."""
    asked = [{stem(word): SAME, f"+{stem(word)}": SAME, f"~{root(word)}": DERIVED} for word in words]
    for places, phrase in _phrases(words):
        shared: dict[str, float] = {}
        for group, side in _senses().get(tuple(map(stem, phrase)), ()):
            shared = {f"#{group}.{1 - side}": OPPOSITE} | shared | {f"#{group}.{side}": SYNONYM}
        if len(phrase) == 1 and phrase[0] not in NO_INITIALS and (len(phrase[0]) == 2 or not is_english(phrase[0])):
            shared[f"@{phrase[0]}"] = SYNONYM
        if len(phrase) > 1 and "".join(phrase).isalpha():
            shared[stem("".join(phrase))] = SAME
            if len(phrase) > 2 and not {phrase[0], phrase[-1]} & SLIGHT:
                initials = "".join(word[0] for word in phrase)
                shared |= {} if is_english(initials) else {initials: SHORTENED}
        for place in places:
            asked[place] = shared | asked[place]
    return asked


def near_spellings(word: str, known: Collection[str]) -> dict[str, float]:
    """The known stems that the word misspells, abbreviates, spells out or is a part of."""
    if not word.isalpha() or len(word) < 3 or word in SLIGHT:
        return {}
    own, near = stem(word), {}
    for other in known:
        if other[0] == own[0] and (_abbreviates(other, word) or _abbreviates(word, other)):
            near[other] = SHORTENED
        elif len(word) > 3 and own in other and len(other) > len(own) + 2 and _is_glued(other):
            near[other] = INSIDE
    if len(word) > 3 and not is_english(word):
        for form in {own, word}:
            slips = process.extract(form, known, scorer=OSA.distance, score_cutoff=1 + (len(form) > 7))
            near |= {other: SLIP for other, _, _ in slips if len(other) > 2}
    return near


@cache
def _is_glued(stemmed: str) -> bool:
    """Whether a name's word is no English one, as where several were run together."""
    return not any(is_english(stemmed + ending) for ending in ("", "e", "ed", "ing", stemmed[-1]))


def _abbreviates(short: str, long: str) -> bool:
    if not 3 <= len(short) <= len(long) - 2:
        return False
    if long.startswith(short):
        if len(rest := long.removeprefix(short)) > 3 and is_english(short) and is_english(rest):
            return False  # Northeast is another word than north.
        return len(short) > 4 or not any(map(is_english, (short, short + "e")))
    letters = iter(long)
    return not set(short[1:]) & set("aeiouy") and all(letter in letters for letter in short)
