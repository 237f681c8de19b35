"""Cuts a message that holds several requests."""

import re
from collections.abc import Callable
from itertools import pairwise

from engine.core.schema import Schema
from nlu.translator.linking.targets import Targets, targets_of
from nlu.translator.network import hear, labels
from nlu.translator.translate import MOST_WORDS
from nlu.translator.words import split

OPENS = 0.7
IDLE = 0.4
MOST_REQUESTS = 4
NEAR = 8
"""Two cuts within so many letters are one."""
FURTHER = re.compile(
    r"\?\s+(?=(and|also) (what|how) about\b)|,\s+(?=and (also )?(send|export)\b)"
    r"|\s(?=and (the|a) (code|script) (so|to)\b)",
    re.IGNORECASE,
)
STATEMENTS = ("define", "nameCodes", "setUnit")


def requests_in(text: str, schema: Schema, is_command: Callable[[str], bool]) -> list[str]:
    """A part that asks for nothing, and is no command to the dialogue either, stays with its neighbour."""
    words, targets = split(text), targets_of(schema)
    if not 2 < len(words) <= MOST_WORDS:
        return [text]
    opening = hear(text, targets).request[:, 1] > OPENS
    cuts = [words[place].start for place in range(1, len(words)) if opening[place] and not opening[place - 1]]
    # What is told, or taken back, ends with its sentence even where the network hears no break.
    sentences = pairwise([0, *(found.end() for found in re.finditer(r"[.;!]\s+(?=\w)", text))])
    ends = [end for start, end in sentences if _tells(text[start:end], targets) or is_command(text[start:end])]
    ends += [found.end() for found in FURTHER.finditer(text)]
    cuts = sorted({*ends, *(cut for cut in cuts if all(abs(cut - end) > NEAR for end in ends))})

    def asks(part: str) -> bool:
        if not split(part := _trimmed(part)):
            return False
        return is_command(part) or hear(part, targets).sketch[labels()["sketch"].index("nothing")] < IDLE

    kept = [0]
    for cut, end in pairwise([*cuts[: MOST_REQUESTS - 1], len(text)]):
        if asks(text[kept[-1] : cut]) and asks(text[cut:end]):
            kept.append(cut)
    return [_trimmed(text[start:end]) for start, end in pairwise([*kept, len(text)])] if kept[1:] else [text]


def _tells(part: str, targets: Targets) -> bool:
    chances = zip(labels()["sketch"], hear(part, targets).sketch, strict=True) if split(part) else ()
    return sum(chance for name, chance in chances if name.startswith(STATEMENTS)) > OPENS


def _trimmed(part: str) -> str:
    return re.sub(r"[\s,;&+–—-]+$", "", part)
