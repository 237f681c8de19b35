"""The part of the planner's prompt that changes: the tables, the thread and the question. It never holds a row."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from engine.core.schema import ColumnFacts, Kind, Schema
from engine.daw.registry import symbol
from engine.daw.syntax import Sentence, Step
from engine.files.periods_across import periods_across
from nlu.parsers.hosted.masking import Mask
from nlu.parsers.hosted.prompt import instructions, is_written
from nlu.parsers.interface import Context, Earlier

Showable = Mapping[str, Collection[str]]
"""For each table, the columns whose labels and ranges may be sent."""

MOST_TABLES, MOST_COLUMNS, MOST_TURNS = 12, 300, 8
MOST_LABELS, LABELS_IN_ALL = 60, 1_500
LONGEST_LABEL, LONGEST_DESCRIPTION = 80, 200
FEWEST_FOR_RANGE = 5
"""The ends of fewer values than this would all but give the cells."""
FOR_REPLAY = ("found", "replies")


@dataclass(frozen=True)
class Request:
    content: dict[str, Any]
    mask: Mask

    def text(self, today: date | None = None) -> str:
        """The question comes last, so that a thread's requests share as long a start as they can."""
        content = {"tables": None} | ({"today": today.isoformat()} if today else {}) | self.content
        return json.dumps(content, ensure_ascii=False)


def request_for(question: str, context: Context, showable: Showable) -> Request:
    scene = context.scene
    others = {name: schema for name, schema in scene.files.items() if name and not schema.pictures}
    tables = {context.file: scene.schema} | {name: each for name, each in others.items() if name != context.file}
    sent = dict(list(tables.items())[:MOST_TABLES])
    labels = _labels(sent, showable)
    shown = (each for listed in labels.values() for each in listed if isinstance(each, str))
    mask = Mask(tables, shown, _keywords())
    turns = context.earlier[-MOST_TURNS:]
    meanings = Sentence(tuple(Step("filter", (meant,)) for meant in context.definitions.values()))
    for sentence in (meanings, *(each.sentence for each in turns if each.sentence)):
        mask.learn(sentence)
    content = {
        "tables": [_table(name, schema, showable.get(name, ()), labels, context) for name, schema in sent.items()],
        "sheets not read until the person names them": list(context.unread),
        "outside services": sorted(scene.services()),
        "outcome under discussion": scene.label,
        "definitions": {mask.text(word): str(mask.node(meant)) for word, meant in context.definitions.items()},
        "thread": [_turn(each, context.file, mask) for each in turns],
    }
    asked = mask.text(question)
    content |= {"hidden": dict(mask.legend), "question": asked}
    return Request({key: value for key, value in content.items() if value}, mask)


def _keywords() -> set[str]:
    """The values that arguments choose among, and the units of time."""
    steps = instructions().partition("\n# Functions")[2].partition("\n# Examples")[0]
    choices = re.findall(r'"([^"|]+)"(?=\|)|(?<=\|)"([^"|]+)"', steps)
    units = ("seconds", "minutes", "hours", "days", "weeks", "months", "quarters", "years", "previous", "lastYear")
    return {*(one or other for one, other in choices), *units}


def _labels(tables: Mapping[str, Schema], showable: Showable) -> dict[tuple[str, str], list[Any]]:
    """The commonest of each column, in an order that says nothing of the rows. Short lists get their room first."""
    kinds = (Kind.CATEGORY, Kind.YES_NO, Kind.SEVERAL, Kind.NUMBER)
    columns = [
        (name, facts)
        for name, schema in tables.items()
        for facts in schema.columns[:MOST_COLUMNS]
        if facts.name in showable.get(name, ()) and facts.kind in kinds
        if facts.kind is not Kind.NUMBER or schema.rows >= FEWEST_FOR_RANGE * len(facts.values)
    ]
    labels, room = {}, LABELS_IN_ALL
    for name, facts in sorted(columns, key=lambda each: len(each[1].values)):
        listed = [each for each in facts.values[: min(MOST_LABELS, room)] if len(str(each)) <= LONGEST_LABEL]
        labels[name, facts.name] = sorted(listed, key=lambda each: (isinstance(each, str), each))
        room -= len(listed)
    return labels


def _table(
    name: str, schema: Schema, showable: Collection[str], labels: Mapping[tuple[str, str], list[Any]], context: Context
) -> dict[str, Any]:
    across = periods_across(schema)
    table = {
        "name": name,
        "sheet": context.sheet_of.get(name),
        "rows": schema.rows if showable else None,
        "a row": _what_a_row_is(schema),
        "unpivot gives": across and [each for each in across.schema(schema).names() if each not in across.kept],
        "columns": {
            facts.name: _column(facts, schema, facts.name in showable, labels.get((name, facts.name), []))
            for facts in schema.columns[:MOST_COLUMNS]
        },
        "columns not shown": max(0, len(schema.columns) - MOST_COLUMNS),
    }
    return {key: value for key, value in table.items() if value}


def _what_a_row_is(schema: Schema) -> str:
    said = []
    for each in schema.grain.entities:
        constant = f", which has one {' and one '.join(each.constant[:12])}" if each.constant else ""
        said.append(f"Several rows can belong to one {each.key}{constant}.")
    return " ".join(said)


def _column(facts: ColumnFacts, schema: Schema, showable: bool, labels: list[Any]) -> str:
    parts = [f"{facts.kind} in {facts.unit}" if facts.unit else str(facts.kind)]
    if facts.kind in (Kind.IDENTIFIER, Kind.CATEGORY) and facts.distinct == schema.rows:
        parts.append("different in every row")
    if facts.numeric and facts.kind is not Kind.NUMBER:
        parts.append("held as numbers")
    if facts.missing:
        parts.append("some missing")
    if facts.ordered:
        scale = [each for each in facts.order if each in labels]
        parts.append(f"a scale that < and > compare: {' < '.join(scale)}" if scale else "a scale that < and > compare")
    if labels and set(labels) != set(facts.order):
        more = "" if facts.distinct == len(labels) else " and others"
        parts.append(", ".join(map(str, labels)) + more if facts.numeric else " | ".join(map(str, labels)) + more)
        if facts.yes is not None:
            parts.append(f"yes is {facts.yes}")
    elif not labels and showable and facts.low is not None and schema.rows - facts.missing >= FEWEST_FOR_RANGE:
        parts.append(f"from {facts.low} to {facts.high}".replace("T00:00:00", ""))
    if facts.description:
        parts.append(f"described as: {facts.description[:LONGEST_DESCRIPTION]}")
    return "; ".join(parts)


def _turn(earlier: Earlier, file: str, mask: Mask) -> dict[str, str]:
    sentence = earlier.sentence
    # A sentence that was typed as DAW is its own question.
    typed = sentence is not None and "(" in earlier.question and earlier.question in str(sentence)
    turn = {
        "table": earlier.file if earlier.file != file else "",
        "question": "" if typed else mask.text(earlier.question),
        "daw": str(mask.sentence(_as_planned(sentence))) if sentence else "",
        "reply": mask.text(earlier.reply),
    }
    return {key: value for key, value in turn.items() if value}


def _as_planned(sentence: Sentence) -> Sentence:
    """Without what enrichment and the run have added, which is long and may differ from one run to the next."""
    steps = (each for each in sentence.steps if is_written(symbol(each.name)))
    return Sentence(
        tuple(
            replace(each, options=tuple(pair for pair in each.options if pair[0] not in FOR_REPLAY)) for each in steps
        )
    )
