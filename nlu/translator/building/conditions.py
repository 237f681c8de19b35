"""Builds a condition from clauses such as "women", "over 50" and "not in Sales"."""

from collections.abc import Sequence

from engine.core.schema import Kind
from engine.daw.syntax import Call, Name, Node, conjuncts
from nlu.translator.building.attempt import Attempt, Misfit
from nlu.translator.building.comparisons import SIGNS, among, call, comparison, equality, is_operand, joined
from nlu.translator.building.memberships import flag, is_ordered, membership, names_column
from nlu.translator.building.mentions import Clause, Mention
from nlu.translator.linking.links import CERTAIN
from nlu.translator.linking.targets import Target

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
BLANK = {"missing", "blank", "empty", "recorded", "unknown", "null", "filled", "entered", "value", "gaps", "data"}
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
        ends = all([each.relation for each in side if is_operand(each)] == ["between"] for side in (before, clause))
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
            return flag(attempt.take(flags), TRUTHS[clause[-1].text.lower()] == (clause[-1].relation == "is"))
    operands = [each for each in clause if is_operand(each) and not _is_value(attempt, each)]
    names = [each for each in clause if each not in operands]
    if operands:
        values = [each for each in names if _is_value(attempt, each) and not names_column(attempt, each)]
        compared = comparison(attempt, [each for each in names if each not in values], operands, earlier)
        return joined("and", [membership(attempt, values), compared]) if values else compared
    relation = next((each.relation for each in clause if each.relation not in ("is", "not", "base")), None)
    if relation is None:
        return membership(attempt, clause)
    if relation in ("missing", "present"):
        target = attempt.link(clause, lambda target: target.value is None).target
        if target.facts.low == 0 and not target.facts.missing and BLANK.isdisjoint(attempt.linker.words):
            # Those with "no calls" have zero of them.
            return call("=" if relation == "missing" else ">", target.node, 0)
        gap = call("missing", target.node)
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


def _is_value(attempt: Attempt, mention: Mention) -> bool:
    if mention.relation not in ("is", "not", "base"):
        return False
    links = attempt.linker.matches(mention.places, lambda target: target.value is not None)
    return bool(links) and links[0].score > (0.9 if is_operand(mention) else 0.65)


def _contains(attempt: Attempt, quoted: Mention, names: Clause) -> Node:
    if names:
        return call("contains", attempt.link(names, lambda target: target.value is None).target.node, quoted.text)
    return call("contains", Name(attempt.guess(attempt.scene.schema.names(Kind.TEXT))), quoted.text)
