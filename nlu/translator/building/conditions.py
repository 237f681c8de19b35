"""Builds a condition from clauses such as "women", "over 50" and "not in Sales"."""

from collections.abc import Sequence
from dataclasses import replace

from engine.daw.syntax import Call, Name, Node
from engine.errors import UserError, closest, unknown
from engine.tables.schema import ColumnFacts, Kind
from engine.wording import label, listing
from nlu.translator.building.attempt import Attempt, Misfit
from nlu.translator.building.comparisons import SIGNS, among, call, comparison, equality, is_operand, joined
from nlu.translator.building.mentions import Clause, Mention
from nlu.translator.linking.links import CERTAIN, Link
from nlu.translator.linking.targets import Target, values_of

AGAINST_ITSELF = {
    "high": (">", "mean"),
    "low": ("<", "mean"),
    "over median": (">", "median"),
    "under median": ("<", "median"),
    "large": (">", "median"),
    "small": ("<", "median"),
    "highest": ("=", "max"),
    "lowest": ("=", "min"),
}
VAGUE = ("large", "small")
TRUTHS = {"yes": True, "true": True, "y": True, "1": True, "no": False, "false": False, "n": False, "0": False}


def condition(attempt: Attempt, clauses: Sequence[Clause]) -> Node:
    """All the clauses together. An "or" binds tighter than the "and" that is only implied between clauses."""
    parts: list[Node] = []
    subject = None
    for clause in _rejoined(attempt, clauses):
        built = clause_condition(attempt, clause, subject)
        subject = built.operands[0] if isinstance(built, Call) else None
        if parts and clause[0].join == "or":
            built = _either(parts.pop(), built)
        for part in conjuncts(built):
            # Nothing is in two groups at once, so "Sales and Legal" means either.
            same = [each for each in parts if _one_subject(each, part)]
            parts = [each for each in parts if each not in same] + [_either(same[0], part) if same else part]
    return joined("and", list(dict.fromkeys(parts)))


def _rejoined(attempt: Attempt, clauses: Sequence[Clause]) -> list[Clause]:
    """The clauses, with one that only names a column joined to its neighbour, and both ends of a range together."""
    whole: list[Clause] = []
    for clause in clauses:
        before = whole[-1] if whole and clause[0].join != "or" else []
        ends = [each.relation for each in before + clause if is_operand(each)] == ["between"] * 2
        if before and (ends or _completes(attempt, before, clause) or _completes(attempt, clause, before)):
            before += clause
        else:
            whole.append(list(clause))
    return whole


def _completes(attempt: Attempt, bare: Clause, other: Clause) -> bool:
    if any(is_operand(each) or each.relation != "is" for each in bare):
        return False
    links = attempt.find(bare, lambda target: True)
    if not links or links[0].target.value is not None or links[0].target.facts.kind is Kind.YES_NO:
        return False
    if all(map(is_operand, other)):
        return is_ordered(links[0].target)
    values = attempt.find(other, lambda target: target.value is not None and target.node == links[0].target.node)
    return bool(values) and values[0].said >= CERTAIN


def conjuncts(whole: Node) -> list[Node]:
    if isinstance(whole, Call) and whole.function == "and":
        return [part for operand in whole.operands for part in conjuncts(operand)]
    return [whole]


def _one_subject(left: Node, right: Node) -> bool:
    one, other = equality(left), equality(right)
    return bool(one and other and one[0] == other[0])


def _either(left: Node, right: Node) -> Node:
    one, other = equality(left), equality(right)
    if one and other and one[0] == other[0]:
        return among(one[0], list(dict.fromkeys(one[1] + other[1])))
    return Call("or", (left, right))


def clause_condition(attempt: Attempt, clause: Clause, earlier: Node | None = None) -> Node:
    if quoted := [each for each in clause if each.relation == "contains"]:
        return _contains(attempt, quoted[0], [each for each in clause if each not in quoted])
    if len(clause) > 1 and clause[-1].text.lower() in TRUTHS:
        flags = attempt.find(clause[:-1], lambda target: target.facts.kind is Kind.YES_NO)
        if flags and flags[0].said >= CERTAIN and clause[-1].relation in ("is", "not"):
            return _flag(attempt.take(flags), TRUTHS[clause[-1].text.lower()] == (clause[-1].relation == "is"))
    operands = [each for each in clause if is_operand(each) and not _is_value(attempt, each)]
    names = [each for each in clause if each not in operands]
    if operands:
        values = [each for each in names if _is_value(attempt, each) and not _is_column(attempt, each)]
        compared = comparison(attempt, [each for each in names if each not in values], operands, earlier)
        return joined("and", [_memberships(attempt, values), compared]) if values else compared
    relation = next((each.relation for each in clause if each.relation not in ("is", "not", "base")), None)
    if relation is None:
        return _memberships(attempt, clause)
    if relation in ("missing", "present"):
        gap = call("missing", attempt.link(clause, lambda target: target.value is None).target.node)
        return gap if relation == "missing" else call("not", gap)
    if relation in AGAINST_ITSELF:
        attempt.doubtful |= relation in VAGUE
        sign, figure = AGAINST_ITSELF[relation]
        subject = attempt.link(clause, is_quantity).target.node
        return call(sign, subject, call(figure, subject))
    if relation in SIGNS and len(clause) > 1:
        left = attempt.link(clause[:-1], is_ordered).target
        right = attempt.link(clause[-1:], lambda target: is_ordered(target) and target.node != left.node).target
        return call(SIGNS[relation], left.node, right.node)
    raise Misfit


def is_quantity(target: Target) -> bool:
    return target.value is None and target.facts.kind in (Kind.NUMBER, Kind.YES_NO)


def is_ordered(target: Target) -> bool:
    return target.value is None and isinstance(target.node, Name) and target.facts.kind in (Kind.NUMBER, Kind.DATE)


def _is_value(attempt: Attempt, mention: Mention) -> bool:
    if mention.relation not in ("is", "not", "base"):
        return False
    touched = attempt.linker.targets.touched([attempt.linker.asked[place] for place in mention.places])
    links = attempt.linker.links(mention.places, lambda target: target.value is not None, touched)
    return bool(links) and links[0].score > (0.9 if is_operand(mention) else 0.65)


def _is_column(attempt: Attempt, mention: Mention) -> bool:
    links = attempt.find([mention], lambda target: True)
    return bool(links) and links[0].target.value is None


def _contains(attempt: Attempt, quoted: Mention, names: Clause) -> Node:
    if names:
        return call("contains", attempt.link(names, lambda target: target.value is None).target.node, quoted.text)
    return call("contains", Name(attempt.guess(attempt.scene.schema.names(Kind.TEXT))), quoted.text)


def _memberships(attempt: Attempt, clause: Clause) -> Node:
    """A clause of values, with or without their column, or of something that a row has or lacks."""
    negated = any(each.relation == "not" for each in clause)
    if len(clause) == 1 and clause[0].text.lower().removesuffix("s") in ("weekend", "the weekend", "weekday"):
        for facts in attempt.linker.targets.dates[:1]:
            weekdays = "weekday" in clause[0].text.lower()
            return among(call("weekday", Name(facts.name)), ["Saturday", "Sunday"], negated=negated != weekdays)
    whole = attempt.find(clause, lambda target: True) if len(clause) > 1 else []
    if whole and whole[0].score > 0.85 and whole[0].said > 0.85:
        return _one(attempt, attempt.take(whole), clause, negated)
    columns = [each for each in clause if len(clause) > 1 and _is_column(attempt, each)]
    rest = [each for each in clause if each not in columns]
    if len(columns) == 1 and rest:
        named = attempt.link(columns, lambda target: target.value is None).target
        elsewhere = [links[0] for each in rest if (links := attempt.find([each], lambda target: True))]
        foreign = any(link.score > 0.9 and link.target.node != named.node for link in elsewhere)
        held = all(attempt.linker.links(each.places, lambda target: True, values_of(named.facts)) for each in rest)
        if named.facts.kind in (Kind.CATEGORY, Kind.IDENTIFIER, Kind.TEXT) and (held or not foreign):
            return among(named.node, [_value_in(attempt, named.facts, each) for each in rest], negated=negated)
    if len(columns) == 2 and not rest and not negated:
        numbers = [attempt.find([each], lambda target: True)[0].target for each in columns]
        if all(map(is_ordered, numbers)) and numbers[0].node != numbers[1].node:
            attempt.doubtful |= not {"equals", "equal", "same", "matches", "="} & set(attempt.linker.words)
            return call("=", *(each.node for each in numbers))
    clause = [part for each in clause for part in _parts(attempt, each)]
    links = [_named(attempt, each) for each in clause]
    if all(link.target.value is not None and link.target.node == links[0].target.node for link in links):
        values = list(dict.fromkeys(link.target.value for link in links))
        return among(links[0].target.node, values, negated=negated != all(link.opposite for link in links))
    return joined(
        "and", [_one(attempt, link, [each], each.relation == "not") for link, each in zip(links, clause, strict=True)]
    )


def _parts(attempt: Attempt, mention: Mention) -> Clause:
    """The mention, or its two halves where each names something of its own, as in "female managers"."""

    def is_whole(part: Mention) -> bool:
        links = attempt.find([part], lambda target: True)
        return bool(links) and links[0].said > 0.75

    if len(mention.places) > 1 and not is_whole(mention):
        for at in range(1, len(mention.places)):
            halves = [replace(mention, places=mention.places[:at]), replace(mention, places=mention.places[at:])]
            if all(map(is_whole, halves)):
                return halves
    return [mention]


def _named(attempt: Attempt, mention: Mention) -> Link:
    def says_yes_or_no(target: Target) -> bool:
        return target.value is not None or target.facts.kind is Kind.YES_NO

    links, others = attempt.find([mention], says_yes_or_no), attempt.find([mention], lambda target: True)
    links = sorted(
        (replace(link, score=link.score + 0.08 * (link.target.value is None)) for link in links),
        key=lambda link: -link.score,
    )
    if others and (not links or others[0].score > links[0].score + 0.15):
        links = others
    if not links:
        known = [target.name for target in attempt.linker.targets.plainest if len(target.name) > 3]
        near = closest(mention.text, known)
        way = (
            f'Did you mean "{near}"?' if near else f"The columns are {listing(attempt.scene.schema.names(), most=12)}."
        )
        raise UserError(f'I can\'t find a column or a value for "{mention.text}". {way}')
    return attempt.take(links)


def _value_in(attempt: Attempt, facts: ColumnFacts, mention: Mention) -> object:
    if exact := [value for value in facts.values if str(value).casefold() == mention.text.casefold()]:
        return exact[0]
    if not facts.lists_all_values:
        return mention.text
    if links := attempt.linker.links(mention.places, lambda target: True, values_of(facts)):
        return attempt.take(links).target.value
    raise unknown(f"a value of {facts.name}", mention.text, map(str, facts.values))


def _one(attempt: Attempt, link: Link, clause: Clause, negated: bool) -> Node:
    target, facts = link.target, link.target.facts
    if target.value is not None:
        return among(target.node, [target.value], negated=negated != link.opposite)
    if facts.kind is Kind.YES_NO:
        return _flag(link, not negated)
    if facts.kind is Kind.NUMBER and facts.low == 0:
        attempt.doubtful |= facts.distinct is None or facts.distinct > 100 or link.score < 0.75
        return call("=" if negated != link.opposite else ">", target.node, 0)
    if facts.missing and facts.kind is not Kind.NUMBER:
        attempt.doubtful = True
        return call("missing", target.node) if negated else call("not", call("missing", target.node))
    said = " ".join(each.text for each in clause)
    example = f"is {label(facts.values[0])}" if facts.values else f"over {label(facts.low)[:10]}"
    raise UserError(
        f'I can\'t tell which values of {facts.name} count as "{said}". Say which, as in "{facts.name} {example}".'
    )


def _flag(link: Link, wanted: bool) -> Node:
    facts = link.target.facts
    if wanted != link.opposite:
        return call("=", link.target.node, facts.yes)
    no = next((value for value in facts.values if value != facts.yes), None)
    return call("!=", link.target.node, facts.yes) if no is None else call("=", link.target.node, no)
