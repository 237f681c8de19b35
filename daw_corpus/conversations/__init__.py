"""Model-written questions on invented tables, each with its whole sentence: the corpus for a learned parser.

README.md gives the format. `python -m daw_corpus.conversations [FILE...]` checks every line.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from daw_corpus.files import sections
from daw_corpus.tables import invented
from engine.core.errors import UserError
from engine.core.grain import Entity, Grain
from engine.core.key_names import PEOPLE, key_name
from engine.core.schema import Schema
from engine.daw.parser import parse
from engine.daw.planning import make_plan
from engine.daw.work import Scene

FILES = sorted(Path(__file__).parent.glob("*.txt"))
NO_SENTENCE = ("CANNOT", "TALK")


@dataclass(frozen=True)
class Line:
    question: str
    meaning: str
    """A DAW sentence, or one of `NO_SENTENCE`."""
    scene: Scene
    before: "Line | None"
    """The line that this one follows up."""

    def fault(self) -> str | None:
        """Why the sentence cannot run on its table, if it cannot."""
        if self.meaning in NO_SENTENCE:
            return None
        try:
            make_plan(parse(self.meaning), self.scene, frozenset())
        except UserError as error:
            return str(error)
        return None


def _schema(lines: list[str]) -> Schema:
    table = invented("", lines)
    nouns = {each.name: key_name(each.name).noun for each in table.columns if each.sort == "key"}
    entities = (
        Entity(key=name, count=table.schema[name].distinct or 0, noun=noun, person=noun in PEOPLE)
        for name, noun in nouns.items()
    )
    return Schema(rows=table.schema.rows, columns=table.schema.columns, grain=Grain(entities=tuple(entities)))


def lines_of(path: Path) -> Iterator[Line]:
    tables: dict[str, Schema] = {}
    for heading, body in sections(path):
        if heading != "questions":
            tables[heading] = _schema(body)
            continue
        scene, last = Scene(next(iter(tables.values())), files=tables), None
        for written in body:
            question, _, meaning = written.removeprefix("+ ").rpartition(" => ")
            last = Line(question, meaning, scene, last if written.startswith("+ ") else None)
            yield last
        tables = {}
