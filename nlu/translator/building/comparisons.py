"""Builds the conditions that set a column against a number or a date."""

from collections.abc import Callable, Sequence
from functools import reduce

from engine.core.errors import UserError
from engine.core.schema import ColumnFacts, Kind
from engine.daw.syntax import Call, Constant, Items, Name, Node, node
from nlu.translator.building.attempt import Attempt, Misfit
from nlu.translator.building.mentions import Mention
from nlu.translator.linking import dates
from nlu.translator.linking.amounts import UNITS, amount, in_unit_of, unit_of
from nlu.translator.linking.links import CERTAIN, Linker
from nlu.translator.linking.targets import Target, is_year
from nlu.translator.words import spelt

SIGNS = {"is": "=", "not": "!=", "gt": ">", "ge": ">=", "lt": "<", "le": "<="}
MOST_CODES = 8
SIGNED = {"negative": "<", "positive": ">"}


def call(function: str, *operands: object) -> Call:
    return Call(function, tuple(map(node, operands)))


def among(subject: Node, values: Sequence[object], *, negated: bool = False) -> Node:
    if len(values) == 1:
        return call("!=" if negated else "=", subject, values[0])
    inside = call("in", subject, list(values))
    return call("not", inside) if negated else inside


def is_operand(mention: Mention) -> bool:
    """Whether it is a number or a time, rather than a name."""
    words = mention.words
    if mention.is_name:
        return False
    return amount(words) is not None or words[0] in SIGNED or bool(dates.span(words, "2000-01-01"))


def column_called(attempt: Attempt, name: str, fits: Callable[[Target], bool]) -> list[Target]:
    """The columns that this word of ours would be linked to."""
    words = name.split()
    links = Linker(words, attempt.linker.targets).matches(
        range(len(words)), lambda each: each.value is None and fits(each)
    )
    return [link.target for link in links if link.said >= CERTAIN and link.score > links[0].score - 0.1]


def time_columns(attempt: Attempt) -> list[ColumnFacts]:
    return attempt.linker.targets.dates or [facts for facts in attempt.scene.schema.columns if is_year(facts)]


def time_column(attempt: Attempt) -> ColumnFacts:
    """The column that says when a row happened: the first, unless the question speaks of another."""
    if not (found := time_columns(attempt)):
        raise UserError("This table has no dates, so I can't tell when anything happened. Ask without the time.")
    return attempt.choose([(facts, 0.2**place) for place, facts in enumerate(found[:3])])


def comparison(attempt: Attempt, names: Sequence[Mention], operands: Sequence[Mention], earlier: Node | None) -> Node:
    """`earlier` is the subject of the clause before, which one without a name may go on about."""
    timely = all(dates.span(each.words, "2000-01-01") for each in operands)
    if all(each.text in UNITS for each in names) and (coded := _coded(attempt, operands)):
        facts = attempt.guess(coded)
        subject: Node = Name(facts.name)
    elif names:
        dated = timely and any(amount(each.words) is None and not dates.decade(each.words) for each in operands)
        link = attempt.link(names, lambda each: each.value is None and _holds(each, operands, dated, timely))
        subject, facts = link.target.node, link.target.facts
        # In "10k a month" the unit alone does not say which column is meant.
        attempt.doubtful |= not timely and link.score < 0.9 and " ".join(each.text for each in names) in UNITS
    else:
        facts = _unnamed(attempt, operands, timely, earlier)
        subject = Name(facts.name)
    if isinstance(subject, Name) and (facts.kind is Kind.DATE or (timely and is_year(facts))):
        return _related(subject, operands, [_span(each, facts) for each in operands])
    if operands[0].words[0] in SIGNED:
        return call(SIGNED[operands[0].words[0]], subject, 0)
    if (relation := operands[0].relation) in ("top", "bottom") and (part := amount(operands[0].words)):
        if facts.kind is Kind.IDENTIFIER:
            # "The richest 10% of stores" are not those with the highest numbers.
            attempt.doubtful = True
            subject = Name(attempt.guess(_amounts(attempt)))
        rank = 100 - part if relation == "top" else part
        return call(">=" if relation == "top" else "<=", subject, call("percentile", subject, rank))
    return _related(subject, operands, [_range(attempt, each, operands[-1], facts) for each in operands])


def _amounts(attempt: Attempt) -> list[str]:
    """The columns of numbers, nearest first to the words that went into nothing."""
    spare = [place for place in range(len(attempt.linker.words)) if place not in attempt.used]
    links = (
        attempt.linker.links(spare, lambda each: each.value is None and each.facts.kind is Kind.NUMBER) if spare else []
    )
    return list(dict.fromkeys([*(each.target.facts.name for each in links), *attempt.scene.schema.names(Kind.NUMBER)]))


def _holds(target: Target, operands: Sequence[Mention], dated: bool, timely: bool) -> bool:
    facts = target.facts
    if facts.kind is Kind.DATE:
        # In "over 12 months" the unit is no part of a date.
        part = isinstance(target.node, Call) and all(0 < (amount(each.words) or 0) < 1000 for each in operands)
        return (timely and not part) or str(target.node).startswith("hour(")
    if dated:
        return is_year(facts)
    return facts.numeric or all(each.relation in ("is", "not") for each in operands)


def _unnamed(attempt: Attempt, operands: Sequence[Mention], timely: bool, earlier: Node | None) -> ColumnFacts:
    schema, number = attempt.scene.schema, amount(operands[0].words) or dates.decade(operands[0].words) or 0
    before = attempt.linker.words[max(operands[0].places[0] - 1, 0)]
    if isinstance(earlier, Name):
        facts = schema[earlier.name]
        if _within(facts, number) or (timely and facts.kind is Kind.DATE):
            return facts
    if timely and not (0 < number < 100 and (before in ("their", "over", "under") or not time_columns(attempt))):
        return time_column(attempt)
    unit = unit_after(attempt, operands[-1])
    ages = column_called(attempt, "age", lambda each: each.facts.kind is Kind.NUMBER)
    if unit is None:
        ages = [each for each in ages if not isinstance(each.facts.low, float) or number >= each.facts.low / 2]
    if ages and unit in (None, "years", "year") and number <= 120:
        age, end = attempt.guess(ages).facts, operands[-1].places[-1] + 1
        # In "more than 2 falls" the number counts something that the table lacks.
        counts = end not in attempt.used and unit is None and before == "than"
        following = "".join(attempt.linker.words[end : end + 1])
        attempt.doubtful |= counts and not _within(age, number)
        attempt.doubtful |= before in ("than", "least") and following.endswith("s") and attempt.means_rows(following)
        return age
    numbers = [facts for facts in schema.columns if facts.kind is Kind.NUMBER]
    if unit in UNITS:
        alike = [facts for facts in numbers if (own := unit_of(facts)) and UNITS[own][0] == UNITS[unit][0]]
        if alike := [facts for facts in alike if _within(facts, in_unit_of(facts, number, unit))]:
            return attempt.guess(alike)
    attempt.doubtful = True
    fitting = sorted(
        (facts for facts in numbers if _within(facts, number)), key=lambda facts: facts.name not in attempt.linked
    )
    if not fitting:
        raise UserError(f"I can't tell which column {operands[0].text} is about. Name the column too.")
    return attempt.guess(fitting)


def _coded(attempt: Attempt, operands: Sequence[Mention]) -> list[ColumnFacts]:
    """The columns of words with a value that a number and its unit name, as "36 month" does term_36."""
    number, unit = str(amount(operands[0].words)), unit_after(attempt, operands[-1])
    if unit not in UNITS or any(each.relation not in ("is", "not", "base") for each in operands):
        return []

    def fits(facts: ColumnFacts) -> bool:
        values = [spelt(str(value)) for value in facts.values]
        units = {UNITS[word] for value in values for word in value if word in UNITS}
        numbered = all(any(map(str.isdigit, value)) for value in values)
        return numbered and units <= {UNITS[unit]} and sum(number in value for value in values) == 1

    few = (each for each in attempt.scene.schema.columns if not each.numeric and len(each.values) <= MOST_CODES)
    return list(filter(fits, few))


def _within(facts: ColumnFacts, number: float) -> bool:
    return isinstance(facts.low, float) and isinstance(facts.high, float) and facts.low <= number <= facts.high


def unit_after(attempt: Attempt, mention: Mention) -> str | None:
    """The unit that follows the number, unless it only opens a column's name, as in "200 day minutes"."""
    words, end = attempt.linker.words, mention.places[-1] + 1
    end += words[end : end + 1] == ["+"]
    opens_name = end in attempt.used and attempt.used.get(end + 1) == attempt.used[end]
    opens_name |= sum(word in UNITS for word in words[end : end + 2]) == 2
    nearby = words[mention.places[0] + 1 : end + (not opens_name)]
    return next((word for word in nearby if word in UNITS or word in ("%", "percent")), None)


def _span(mention: Mention, facts: ColumnFacts) -> tuple[object, object]:
    century = 1900 if isinstance(facts.high, float) and facts.high < 100 else 0
    latest = facts.high if isinstance(facts.high, str) else f"{century + (facts.high or 2000):.0f}-12-31"
    if not (found := dates.span(mention.words, latest)):
        raise UserError(f'I can\'t read "{mention.text}" as a date. Write it like 2025-03-31, March 2025 or 2025.')
    if facts.kind is Kind.DATE:
        return found
    if not all(map(str.isdigit, found)):
        raise UserError(f"{facts.name} holds only years, so I can't pick out {mention.text}. Ask about whole years.")
    return int(found[0]) - century, int(found[1]) - century


def _range(attempt: Attempt, mention: Mention, last: Mention, facts: ColumnFacts) -> tuple[object, object]:
    if (start := dates.decade(mention.words)) is not None:
        return start, start + (9 if mention.relation not in ("gt", "le") else 0)
    if (number := amount(mention.words)) is None:
        raise Misfit
    if not facts.numeric and facts.kind is not Kind.DATE:
        held = [value for value in facts.values if number in (amount([word]) for word in spelt(str(value)))]
        return (attempt.guess(held) if held else mention.text,) * 2
    if mention.words[0] == "half" and facts.low == 0 and isinstance(facts.high, float) and 50 < facts.high <= 100:
        # Half, in a column of percentages.
        number = attempt.guess([50, number])
    value = in_unit_of(facts, number, unit_after(attempt, mention) or unit_after(attempt, last))
    # A limit far outside the column's range suggests another column, or another unit.
    if isinstance(facts.low, float) and isinstance(facts.high, float) and value:
        attempt.doubtful |= abs(value) > 20 * max(-facts.low, facts.high) or 0 < value < facts.low / 20
    return value, value


def _related(subject: Node, operands: Sequence[Mention], ends: list[tuple[object, object]]) -> Node:
    relations = [each.relation for each in operands]
    if len(ends) == 2 and {"between", "outside"} & set(relations):
        low, high = sorted(
            [ends[0][0], ends[1][1]], key=lambda end: (0, end) if isinstance(end, int | float) else (1, str(end))
        )
        inside: Node = call("between", subject, low, high)
        return call("not", inside) if "outside" in relations else inside
    if not set(relations) <= {*SIGNS, "base"}:
        raise Misfit
    if set(relations) <= {"is", "not", "base"}:
        if all(low == high for low, high in ends):
            return among(subject, [low for low, _ in ends], negated="not" in relations)
        inside = joined("or", [call("between", subject, *each) for each in ends])
        return call("not", inside) if "not" in relations else inside
    if {"is", "not", "base"} & set(relations):
        raise Misfit
    limits = zip(relations, ends, strict=True)
    return joined(
        "and", [call(SIGNS[how], subject, high if how in ("gt", "le") else low) for how, (low, high) in limits]
    )


def joined(joiner: str, parts: Sequence[Node]) -> Node:
    return reduce(lambda left, right: Call(joiner, (left, right)), parts)


def equality(condition: Node) -> tuple[Node, list[Node]] | None:
    """The subject and the values of a condition that says "is one of these"."""
    match condition:
        case Call("=", (subject, Constant() as value)):
            return subject, [value]
        case Call("in", (subject, Items(values))):
            return subject, list(values)
    return None
