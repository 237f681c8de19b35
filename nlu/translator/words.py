"""Cuts a question, or a column's name, into words."""

import re
from dataclasses import dataclass
from functools import lru_cache

WORD = re.compile(
    r"""
    (?i:[\w-]+\.(?:csv|tsv|xlsx?|ods|json|parquet|txt)\b)
    | (?i:\bv/s\b) | \d{4}-\d\d(?:-\d\d)?(?!\d) | \d{1,2}/\d{1,2}/\d{2,4}
    | (?:(?<![\w%)-])-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?<![\w.])(?=\.\d))(?:\.\d+)?(?:(?i:k|m|bn|st|nd|rd|th|'?s)\b)?
    | [A-Z]{2,}s\b | [A-Z]+(?=[A-Z][a-z]{2})
    | (?:[A-Z]?[^\W\d_A-Z]+|[A-Z]+)(?:'(?i:t|s|re|ve|ll|d|m)\b)?
    | [<>!=]= | (?<![^\W\d])[.&-] | [.&-](?![^\W\d]) | [^\w\s.&*`-] | (?<!\S)\*(?!\S) | (?<=\w)\*(?=\w)
    """,
    re.VERBOSE,
)
STRAIGHT = str.maketrans("‘’“”–—", "''\"\"--")
SLIGHT = frozenset(
    {"a", "an", "the", "of", "in", "on", "at", "to", "for", "per", "by", "is", "are", "was", "were", "has", "have"}
    | {"had", "with", "and", "or", "their", "our", "my", "they", "be", "been", "get", "got", "from", "as", "it", "up"}
)
"""Words that say nothing about which column is meant."""


@dataclass(frozen=True)
class Word:
    text: str
    """In lower case."""
    start: int
    end: int


def split(text: str) -> list[Word]:
    """The words and signs, with CamelCase and snake_case taken apart and numbers, dates and file names whole."""
    return [Word(match[0].lower(), *match.span()) for match in WORD.finditer(text.translate(STRAIGHT))]


@lru_cache(maxsize=50_000)
def spelt(text: str) -> tuple[str, ...]:
    """Only the words, without signs."""
    return tuple(word.text for word in split(text) if word.text[-1].isalnum())


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """The word without its inflection: "cancelled" and "cancels" have one stem."""
    word = word.removesuffix("'s")
    if len(word) < 4 or not word.isalpha():
        return word
    word = re.sub(r"(?<=..)ie[sd]$", "y", word)
    word = re.sub(r"(?<![su])s$", "", word)
    word = re.sub(r"(?<=...)(ing|(?<!e)ed|e)$", "", word)
    return re.sub(r"(?<=..)(.)\1$", r"\1", word)


def root(word: str) -> str:
    """The stem without what makes one kind of word from another: "promotion" and "promoted" have one root."""
    return re.sub(r"(?<=....)(ation|ion|ment|i?er|i?est|ly|al|ity|iv|at|anc|enc|y|or)$", "", stem(word))
