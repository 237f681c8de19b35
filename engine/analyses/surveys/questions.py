"""Which of a survey's questions are meant, and what to call them in a sentence."""

import os
import re
from collections.abc import Sequence

from engine.core.errors import UserError
from engine.core.table import Table
from engine.core.wording import listing

LONGEST = 60
NUMBERING = r"^(?:Q\w{0,3}\d\w*|\d+)[.:) _-]+(?=\w.* )"
INSTRUCTION = r"\s*\([^)]*\)\s*$|\s*(?:please )?(?:select|tick|check|choose) all that apply\.?\s*$"
STEM = r".*(?:[?:] | - |\[)"
"""What a grid of questions has in front of each, such as "How far do you agree? - "."""


def short_names(table: Table, names: Sequence[str]) -> dict[str, str]:
    """Each question without its number, its instructions or the stem that all share. Unchanged if two clash."""
    texts = [re.sub(NUMBERING, "", table.descriptions.get(name) or name) for name in names]
    stem = re.match(STEM, os.path.commonprefix(texts)) if len(texts) > 1 else None  # noqa: RUF071
    short = []
    for text in texts:
        rest = text[stem.end() :].removesuffix("]") if stem else text
        rest = re.sub(INSTRUCTION, "", rest, flags=re.IGNORECASE).strip() or text
        short.append(rest if len(rest) <= LONGEST else rest[:LONGEST].rsplit(" ", 1)[0] + "…")
    return dict(zip(names, short if len(set(short)) == len(short) else names, strict=True))


def quoted(text: str) -> str:
    return f"“{text}”"


def the_one(candidates: Sequence[str], what: str) -> str:
    if not candidates:
        raise UserError(f"I found no column of {what}. Name the one to use.")
    if len(candidates) > 1:
        raise UserError(f"Several columns could be the {what}. Name one: {listing(candidates, 'or', most=4)}.")
    return candidates[0]
