"""Builds the conditions that say which values a row has: "women", "not in Sales", "with a garden"."""

from dataclasses import replace

from engine.core.errors import UserError, closest, unknown
from engine.core.schema import ColumnFacts, Kind
from engine.core.wording import label, listing
from engine.daw.syntax import Name, Node
from nlu.translator.building.attempt import Attempt
from nlu.translator.building.comparisons import among, call, joined
from nlu.translator.building.mentions import Clause, Mention
from nlu.translator.linking.links import CERTAIN, Link
from nlu.translator.linking.targets import Target, values_of


def is_ordered(target: Target) -> bool:
    return target.value is None and isinstance(target.node, Name) and target.facts.kind in (Kind.NUMBER, Kind.DATE)


def names_column(attempt: Attempt, mention: Mention) -> bool:
    links = attempt.find([mention], lambda target: True)
    return bool(links) and links[0].target.value is None


def membership(attempt: Attempt, clause: Clause) -> Node:
    """A clause of values, with or without their column, or of something that a row has or lacks."""
    negated = any(each.relation == "not" for each in clause)
    if len(clause) == 1 and clause[0].text.lower().removesuffix("s") in ("weekend", "the weekend", "weekday"):
        for facts in attempt.linker.targets.dates[:1]:
            weekdays = "weekday" in clause[0].text.lower()
            return among(call("weekday", Name(facts.name)), ["Saturday", "Sunday"], negated=negated != weekdays)
    whole = attempt.find(clause, lambda target: True) if len(clause) > 1 else []
    if whole and whole[0].score > 0.85 and whole[0].said > 0.85:
        return _one(attempt, attempt.take(whole), clause, negated)
    columns = [each for each in clause if len(clause) > 1 and names_column(attempt, each)]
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
    if others and others[0].said >= CERTAIN and (not links or others[0].score > links[0].score + 0.15):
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
        return flag(link, not negated)
    if facts.kind is Kind.NUMBER and facts.low == 0:
        attempt.doubtful |= facts.distinct is None or facts.distinct > 100 or link.score < 0.75
        return call("=" if negated != link.opposite else ">", target.node, 0)
    if facts.missing and (negated or facts.kind is not Kind.NUMBER):
        attempt.doubtful = True
        return call("missing", target.node) if negated else call("not", call("missing", target.node))
    said = " ".join(each.text for each in clause)
    example = f"is {label(facts.values[0])}" if facts.values else f"over {label(facts.low)[:10]}"
    raise UserError(
        f'I can\'t tell which values of {facts.name} count as "{said}". Say which, as in "{facts.name} {example}".'
    )


def flag(link: Link, wanted: bool) -> Node:
    facts = link.target.facts
    if wanted != link.opposite:
        return call("=", link.target.node, facts.yes)
    no = next((value for value in facts.values if value != facts.yes), None)
    return call("!=", link.target.node, facts.yes) if no is None else call("=", link.target.node, no)
