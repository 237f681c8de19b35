"""Reads the corpus's text files. In each, `==` opens a section and `#` a comment."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent


def sections(path: Path) -> Iterator[tuple[str, list[str]]]:
    """Each heading with the lines under it."""
    lines = [line for line in path.read_text(encoding="utf-8").splitlines() if line and not line.startswith("# ")]
    for section in ("\n" + "\n".join(lines)).split("\n== ")[1:]:
        heading, *body = section.splitlines()
        yield heading, body


def listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


@cache
def meanings() -> list[list[list[str]]]:
    """Groups of phrases with one meaning, each with the group of its opposites if it has one."""
    return [
        [listed(side) for side in line.split("/")] for _, body in sections(FOLDER / "meanings.txt") for line in body
    ]
