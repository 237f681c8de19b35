"""Expands the templates into questions about the invented tables, each with its sketch and its marked mentions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from random import Random

from daw_corpus.files import FOLDER, sections
from daw_corpus.mentions import Speaker, Unsayable
from daw_corpus.noise import carelessly
from daw_corpus.tables import InventedTable, tables

CHOICE = re.compile(r"\(([^()\[\]]*)\)|\[([^()\[\]]*)\]")
PHRASE = re.compile(r"<([a-z_]+)>")
MARKUP = re.compile(r"(\^\w+|\{[^{}]*\})")
SLOT = re.compile(r"\{(?:(\w+):)?(\w*)(?:=([^~]*))?(?:~([\w/. ,]+))?\}")
OWNED = re.compile(r"\{(x|by|colour):(num|measure|cat|key)\}(?= |$)")
OWNERS = ["*", "* of {rows}", "{row} *", "* of the {rows}", "the {rows}' *"]
"""A column is often named with the rows that it belongs to."""
BRACKETS = str.maketrans("«»", "()")


@dataclass(frozen=True)
class Template:
    sketch: str
    text: str
    weight: float


@dataclass(frozen=True)
class Mark:
    """A stretch of a question that plays a part in its sentence."""

    start: int
    end: int
    role: str
    join: str
    """"new" opens a clause, "same" goes on with it, and "or" opens an alternative to it."""
    relation: str


@dataclass(frozen=True)
class Example:
    question: str
    sketches: tuple[str, ...]
    """Any of these gives its sentence. There are none where that is not known."""
    marks: tuple[Mark, ...]
    table: InventedTable
    openings: tuple[int, ...] = ()
    """Where further requests begin."""


@cache
def phrases() -> dict[str, list[str]]:
    return dict(sections(FOLDER / "phrases.txt"))


@cache
def templates() -> list[Template]:
    found = []
    for path in sorted((FOLDER / "questions").glob("*.txt")):
        for heading, lines in sections(path):
            sketch, _, weight = heading.partition(" @")
            # A sketch with one or two wordings still needs enough examples to be learned.
            found += [Template(sketch, line, max(float(weight or 1), 2.5 / len(lines))) for line in lines]
    return found


@cache
def sketches() -> list[str]:
    """Every sketch that a heading stands for, whether or not a template is written under it."""
    found = set()
    for path in (FOLDER / "questions").glob("*.txt"):
        for heading, _ in sections(path):
            pieces = re.split(r"\$(\w+)", heading.partition(" @")[0])
            choices = [_meanings(piece) if place % 2 else [piece] for place, piece in enumerate(pieces)]
            found |= {" ".join("".join(chosen).split()) for chosen in product(*choices)}
    return sorted(found)


def _meanings(name: str) -> list[str]:
    lines = [line for heading, lines in phrases().items() if heading.split("_")[0] == name for line in lines]
    return sorted({daw for line in lines if (daw := line.partition(" => ")[2])})


def examples(each: int, seed: int) -> Iterator[Example]:
    """So many examples of each template, times its weight. Editing one template leaves the others' as they were."""
    for template in templates():
        for number in range(round(each * template.weight)):
            yield _example(template, Random(f"{seed} {number} {template.text}"))


def _example(template: Template, random: Random) -> Example:
    for _ in range(500):
        padded = ("<opening> " * (random.random() < 0.15)) + template.text + (" <closing>" * (random.random() < 0.1))
        text, sketch = _expanded(padded, template.sketch, random)
        table = random.choice(tables())
        try:
            question, marks = _spoken(text, Speaker(table, random.choice(tables()), random), random)
        except Unsayable:
            continue
        return Example(question, (sketch,), marks, table)
    raise ValueError(f"No table has the columns for: {template.text}")


def phrase(name: str, table: InventedTable, random: Random) -> str:
    """One wording of a phrase that has no mentions."""
    text = _expanded(f"<{name}>", "", random)[0]
    return " ".join(re.sub(r"\{rows?\}", table.nouns[0][1], text).split())


def _expanded(text: str, sketch: str, random: Random) -> tuple[str, str]:
    """One wording, and the sketch with each `$name` replaced by the DAW of the phrase that was chosen for it."""
    bound: dict[str, str] = {}

    def chosen(match: re.Match[str]) -> str:
        wording, _, daw = random.choice(phrases()[match[1]]).partition(" => ")
        bound[match[1].split("_")[0]] = daw
        return wording

    def choice(match: re.Match[str]) -> str:
        if match[1] is None and random.random() < 0.5:
            return ""
        return random.choice((match[1] or match[2]).split("|"))

    while CHOICE.search(text) or PHRASE.search(text):
        text = CHOICE.sub(choice, text) if CHOICE.search(text) else PHRASE.sub(chosen, text)
    text = OWNED.sub(lambda match: random.choices(OWNERS, [40, 2, 1, 1, 1])[0].replace("*", match[0]), text)
    sketch = re.sub(r"\$(\w+)", lambda match: bound.get(match[1], ""), sketch)
    return text, " ".join(sketch.split())


def _spoken(text: str, speaker: Speaker, random: Random) -> tuple[str, tuple[Mark, ...]]:
    question, marks, role, join = "", [], "", "new"
    for piece in MARKUP.split(text):
        if piece.startswith("^"):
            role, join = (role, "or") if piece == "^or" else (role if piece == "^and" else piece[1:], "new")
            continue
        slot = SLOT.fullmatch(piece)
        if slot and slot[1]:
            role, join = slot[1], "new"
        said = (slot[3] or speaker.say(slot[2], join == "same")) if slot else piece
        said = re.sub(" +", " ", carelessly(said, random, whole=bool(slot))).translate(BRACKETS)
        said = said.lstrip() if question[-1:] in ("", " ") else said
        if slot and slot[2] not in ("row", "rows", "unit") and role != "aside":
            marks.append(Mark(len(question), len(question) + len(said), role, join, slot[4] or "is"))
            join = "same"
        question += said
    question = question.rstrip() + random.choice(["", "", "", "?", "?", "."])
    return (question[0].upper() + question[1:] if random.random() < 0.3 else question), tuple(marks)
