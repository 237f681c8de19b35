"""Builds what people tell the bot about their table: what a code means, a column's unit, a word of their own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from engine.core.errors import UserError
from engine.core.schema import ColumnFacts, Kind, Schema
from engine.daw.expressions import types_of
from engine.daw.functions import Type
from engine.daw.syntax import Call, Constant, Items, Name, Node, Sentence, Step, step
from nlu.translator.building.attempt import Attempt, Misfit
from nlu.translator.building.comparisons import column_called
from nlu.translator.building.mentions import Mention
from nlu.translator.building.steps import is_a
from nlu.translator.features import meaning
from nlu.translator.linking.amounts import amount

MOST_CODES = 12


def named_codes(
    attempt: Attempt, columns: Sequence[Mention], codes: Sequence[Mention], names: Sequence[Mention]
) -> list[Step]:
    """A step for each column whose codes are named. A code belongs to the column last mentioned before it."""
    if not codes or len(codes) != len(names):
        raise Misfit
    by_column: dict[Mention | None, dict[object, str]] = {}
    for code, name in zip(codes, names, strict=True):
        before = [each for each in columns if each.places[0] < code.places[0]]
        after = columns[0] if columns and columns[0].places[0] > codes[-1].places[0] else None
        number = amount(code.words)
        by_column.setdefault(before[-1] if before else after, {})[code.text if number is None else number] = name.text
    steps = []
    for mention, named in by_column.items():
        facts = (
            attempt.link([mention], lambda each: isinstance(each.node, Name)).target.facts
            if mention
            else _coded_column(attempt, named)
        )
        steps.append(step("nameCodes", Name(facts.name), codes=list(named), names=list(named.values())))
    return steps


def named_units(attempt: Attempt, columns: Sequence[tuple[Mention, Node]], units: Sequence[Mention]) -> list[Step]:
    """A column takes the next unit that is said. A unit said before any column is that of the one under discussion."""
    if not units:
        raise Misfit
    found = {
        column: next((unit for unit in units if unit.places[0] > mention.places[0]), units[-1])
        for mention, column in columns
    }
    if units[0] not in found.values():
        numbers = attempt.scene.schema.names(Kind.NUMBER)
        discussed = [name for one in attempt.before[-1:] for name in one.columns if name in numbers]
        found = {Name(attempt.guess(discussed)): units[0]} | found
    return [step("setUnit", column, attempt.quoted(unit)) for column, unit in found.items()]


def _coded_column(attempt: Attempt, named: Mapping[object, str]) -> ColumnFacts:
    """The column that holds these codes: the one just asked about, or else the one that their names suggest."""
    holding = [
        facts
        for facts in attempt.scene.schema.columns
        if len(facts.values) <= MOST_CODES and set(named) <= {*facts.values, *dict(facts.codes)}
    ]
    if not holding:
        raise UserError('No column holds those codes. Name the column too, as in "in status, 2 means closed".')
    asked = attempt.last.columns if attempt.last else []
    said = meaning(" ".join(named.values()))
    called = {each.facts.name for name in named.values() for each in column_called(attempt, name, lambda each: True)}

    def fitness(facts: ColumnFacts) -> float:
        alike = float(said @ meaning(facts.name))
        return alike + 0.3 * (facts.name in called) + 0.3 * (facts.name in asked) + 0.2 * (len(facts.values) <= 2)

    best, *others = sorted(holding, key=fitness, reverse=True)
    return attempt.guess([best, *(each for each in others if fitness(each) > fitness(best) - 0.15)])


def last_subject(attempt: Attempt) -> Node:
    """What "call that ..." points at: the quantity last measured, or else the rows last picked."""
    steps = attempt.last.steps if attempt.last else ()
    for family in ("figure", "filter"):
        if found := [each.arguments[0] for each in steps if is_a(each, family) and each.arguments]:
            return found[0]
    raise UserError('Tell me what the word stands for, as in "by margin I mean price minus cost".')


def with_definitions(schema: Schema, definitions: Mapping[str, Node]) -> Schema:
    """The schema with a column for each word, so that it is linked like any name."""
    return schema.plus(*(_as_column(word, meant, schema) for word, meant in definitions.items()))


def usable(schema: Schema, definitions: Mapping[str, Node]) -> dict[str, Node]:
    """The definitions that make sense of this table and hide none of its columns."""
    found: dict[str, Node] = {}
    for word, meant in definitions.items():
        try:
            types_of(meant, schema)
        except UserError:
            continue
        found |= {} if word in schema else {word: meant}
    return found


def _as_column(word: str, meant: Node, schema: Schema) -> ColumnFacts:
    if isinstance(meant, Name):
        return schema[meant.name].model_copy(update={"name": word})
    match types_of(meant, schema)[0]:
        case Type.TRUTH:
            return ColumnFacts(name=word, kind=Kind.YES_NO, distinct=2, values=(False, True), yes=True)
        case Type.NUMBER:
            return ColumnFacts(name=word, kind=Kind.NUMBER, numeric=True)
        case other:
            return ColumnFacts(name=word, kind=Kind.DATE if other is Type.DATE else Kind.CATEGORY)


def spelt_out(sentence: Sentence, definitions: Mapping[str, Node]) -> Sentence:
    """The sentence with each defined word replaced by what it stands for."""

    def spelt(part: Node) -> Node:
        match part:
            case Call("=", (Name(word), Constant(bool(wanted)))) if isinstance(definitions.get(word), Call):
                return definitions[word] if wanted else Call("not", (definitions[word],))
            case Name(word):
                return definitions.get(word, part)
            case Call(function, operands):
                return Call(function, tuple(map(spelt, operands)))
            case Items(items):
                return Items(tuple(map(spelt, items)))
        return part

    return Sentence(
        tuple(
            replace(
                each,
                arguments=tuple(map(spelt, each.arguments)),
                options=tuple((name, spelt(given)) for name, given in each.options),
            )
            for each in sentence.steps
        )
    )
