"""Gathers the network's word-by-word tags into mentions: stretches of a question that play a part."""

from dataclasses import dataclass

import numpy as np

from nlu.translator.network import INSIDE, NO_ROLE, Heard, labels
from nlu.translator.words import SLIGHT, Word

PLAIN = "is"
FAINT = 0.04
"""A word with even this chance of a role is kept, in case a sketch needs it."""


@dataclass(frozen=True, eq=False)
class Mention:
    places: range
    text: str
    words: tuple[str, ...]
    roles: dict[str, float]
    join: str
    relations: dict[str, float]
    relation: str = PLAIN
    """The one of `relations` that an attempt has settled on."""
    is_name: bool = False
    """Whether its several words are a column's name, as "second half" may be, and so no number."""


Clause = list[Mention]


def mentions(question: str, words: list[Word], heard: Heard) -> list[Mention]:
    names = labels()
    marked = 1 - heard.role[:, names["role"].index(NO_ROLE)]
    inside = heard.join[:, names["join"].index(INSIDE)]
    runs: list[list[int]] = []
    for place in range(len(words)):
        if runs and runs[-1][-1] == place - 1 and _continues(heard, marked, inside, place):
            runs[-1].append(place)
        elif marked[place] >= FAINT:
            runs.append([place])
    found = []
    for run in runs:
        if _is_empty(question, words, heard, run):
            continue
        weights = marked[run] / marked[run].sum()
        joins = dict(zip(names["join"], heard.join[run[0]], strict=True)) | {INSIDE: 0}
        found.append(
            Mention(
                range(run[0], run[-1] + 1),
                question[words[run[0]].start : words[run[-1]].end],
                tuple(words[place].text for place in run),
                dict(zip(names["role"], (weights @ heard.role[run]).tolist(), strict=True)),
                max(joins, key=joins.__getitem__),
                dict(zip(names["relation"], (weights @ heard.relation[run]).tolist(), strict=True)),
                is_name=len(run) > 1 and bool((heard.clues[run, 0] > 0.85).all() and heard.clues[run[1:], 2].all()),
            )
        )
    return found


def _is_empty(question: str, words: list[Word], heard: Heard, run: list[int]) -> bool:
    """Whether it is only such as "has the" or "me", which names nothing unless it is written as a name, like ME."""
    if question[words[run[0]].start].isupper() or labels()["role"][heard.role[run[0]].argmax()].endswith("Unit"):
        return False
    return all(words[at].text in SLIGHT or words[at].text == "me" or not words[at].text[-1].isalnum() for at in run)


def _continues(heard: Heard, marked: np.ndarray, inside: np.ndarray, place: int) -> bool:
    if heard.within_name[place] and marked[place] >= FAINT:
        return True
    return marked[place] >= FAINT and inside[place] > 0.5 and (marked[place] > 0.4) == (marked[place - 1] > 0.4)
