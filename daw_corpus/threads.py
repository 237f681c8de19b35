"""Reads the written-out questions: each about one invented table, with its mentions marked and its DAW."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from daw_corpus.files import FOLDER, sections
from daw_corpus.generator import Mark
from daw_corpus.tables import InventedTable, invented

MENTION = re.compile(r"\{([+|]?)(\w*)(?:~([\w/]+))? ([^{}]+)\}")
JOINS = {"": "new", "+": "same", "|": "or"}
FOLLOWS, SAME_MESSAGE, NO_ANSWER = "+ ", "& ", "? "


@dataclass(frozen=True)
class Written:
    question: str
    marks: tuple[Mark, ...]
    daw: str
    table: InventedTable
    place: str
    answerable: bool
    """If not, the DAW names a column that the table lacks."""
    before: "Written | None"
    """The request that this one may lean on."""
    same_message: bool
    """Whether it was typed in one message with the request before."""


def unmarked(text: str) -> tuple[str, tuple[Mark, ...]]:
    """The question as it was typed, and where its mentions are."""
    question, marks, at, role = "", [], 0, ""
    for found in MENTION.finditer(text):
        question += text[at : found.start()]
        join, role, said, at = JOINS[found[1]], found[2] or role, found[4], found.end()
        marks.append(
            Mark(
                len(question),
                len(question) + len(said),
                role,
                join,
                (found[3] or "is").replace("_", " ", role != "method"),
            )
        )
        question += said
    return question + text[at:], tuple(marks)


def written_in(path: Path) -> Iterator[Written]:
    """A file is tables, each followed by a section of questions about it."""
    table, before = invented("row", []), None
    for heading, lines in sections(path):
        if heading != "questions":
            table, before = invented(heading, lines), None
            continue
        for line in lines:
            leans = line.startswith((FOLLOWS, SAME_MESSAGE))
            text, _, daw = line[2 * leans :].rpartition(" => ")
            before = Written(
                *unmarked(text),
                daw.removeprefix(NO_ANSWER),
                table,
                f"{path.name}: {line}",
                not daw.startswith(NO_ANSWER),
                before if leans else None,
                line.startswith(SAME_MESSAGE),
            )
            yield before


def written(folder: str = "threads") -> list[Written]:
    return [each for path in sorted((FOLDER / folder).glob("*.txt")) for each in written_in(path)]
