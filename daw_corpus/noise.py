"""The slips that people make when they type into a chat."""

import re
from random import Random

SLIPS = 0.012
DROPPED_ARTICLES = 0.12


def carelessly(text: str, random: Random, *, whole: bool) -> str:
    """The text with now and then a typo, and, unless it must stay whole, without some articles and apostrophes."""

    def typed(match: re.Match[str]) -> str:
        word = match[0]
        if not whole and random.random() < DROPPED_ARTICLES:
            return "" if word in ("the", "a") else word.replace("'", "")
        if word == "vs":
            return random.choice(["vs", "vs", "vs", "v/s", "v", "versus"])
        if len(word) < 5 or random.random() > SLIPS:
            return word
        at = random.randrange(1, len(word) - 1)
        return word[:at] + random.choice(["", word[at] * 2, random.choice("aeiou")]) + word[at + 1 :]

    return re.sub(r"[A-Za-z']+", typed, text)
