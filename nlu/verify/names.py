"""Checks that the values and columns that a question names are the ones that its sentence has."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache

from rapidfuzz import fuzz

from engine.core.personal import first_names
from engine.core.schema import Kind
from nlu.translator.words import root, stem
from nlu.verify.case import Case, Doubt, compared, constants_in
from nlu.verify.mentions import WORD, Mention, Words, is_everyday, mentions, name_words, stems_in, words_in
from nlu.verify.negations import NEGATION

ALIKE = 70
SHORTEST_NAME = 4
ADJECTIVE_ENDINGS = ("n", "an", "ian", "ern", "ish", "ese", "i", "en", "ic")


def unused_values(case: Case) -> Iterator[Doubt]:
    accounted = stems_in(case.wording) | stems_in(constants_in(case.dropped))
    used = {facts.name: facts for facts in case.used}
    times = Counter(column for _, holders in case.named_values for column in holders)
    negated = NEGATION.search(case.question) is not None
    for mention, holders in case.named_values:
        if (
            not _is_meant_as_value(mention, holders, case)
            or {stem(word) for word in words_in(mention.said)} <= accounted
        ):
            continue
        # "North against South" may be read as all regions, and "not paid" as the other values.
        whole = (name for name in holders if name in used)
        if any(times[name] > 1 or negated or used[name].kind is Kind.YES_NO or used[name].ordered for name in whole):
            continue
        reason = f'"{mention.said}" is a value of {next(iter(holders))}, and the sentence does not use it.'
        yield Doubt(mention.said, reason, arguable=True)


def _is_meant_as_value(mention: Mention, holders: dict[str, str], case: Case) -> bool:
    if not any(map(str.isalpha, mention.said)) or any(mention.lies_in(other) for other, _ in case.named_columns):
        return False
    spelt_as_a_name = mention.start > 0 and mention.said in holders.values() and not mention.said.islower()
    return (spelt_as_a_name and mention.said != "I") or not is_everyday(mention.said)


def swapped_values(case: Case) -> Iterator[Doubt]:
    """A name that the table lacks, read as another that looks like it. A slip of the keys is no name."""
    for column, value in compared(case.steps):
        if not isinstance(value, str) or column not in case.columns:
            continue
        held = {words_in(each) for each in case.columns[column].values}
        for said in _other_names(case.question, value):
            if words_in(said) not in held:
                yield Doubt(said, f'The question says "{said}", which is not a value of {column}. Do not use another.')


def _other_names(question: str, value: str) -> Iterator[str]:
    meant = words_in(value)
    if len(value) < SHORTEST_NAME:
        return
    places = [mention.said for mention, _ in mentions(question, dict.fromkeys([meant, *_places()]))]
    if meant in map(words_in, places):
        # "South Sudan" and "New Mexico" start as other places do.
        openings = {place[0] for place in _places() if place[1:]}
        longer_names = re.findall(rf"(?<=\s)[A-Z]\w+ (?i:{re.escape(value)})\b", question) if meant in _places() else []
        yield from (said for said in longer_names if words_in(said)[0] in openings)
        return
    for said in places if meant in _places() else ():
        if set(meant) < set(words_in(said)) or fuzz.ratio(said.casefold(), value.casefold()) >= ALIKE:
            yield said
    name = value.casefold()
    for said in WORD.findall(question):
        word = said.casefold()
        if root(word) == root(name) or word.removeprefix(name) in ADJECTIVE_ENDINGS:
            continue
        longer = said.istitle() and word.startswith(name)
        if longer or (fuzz.ratio(word, name) >= ALIKE and {word, name} <= first_names()):
            yield said


@cache
def _places() -> frozenset[Words]:
    from faker.providers.address.en_US import Provider

    return frozenset(words_in(name.partition("(")[0]) for name in (*Provider.countries, *Provider.states))


def swapped_columns(case: Case) -> Iterator[Doubt]:
    """A column typed in full and left out, while one of its kind with a like name, which nobody typed, is used."""
    typed = {name for _, name in case.named_columns}
    earlier = {name for each in case.dropped for name in each.columns}
    kept = case.context.last.columns if case.context.last else []
    for mention, name in case.named_columns:
        facts = case.columns[name]
        if facts in case.used or name in earlier:
            continue
        elsewhere = stems_in(f"{case.question[: mention.start]} {case.question[mention.end :]}")
        for other in case.used:
            own_words = {stem(word) for word in name_words(other.name)} - stems_in(name)
            if other.name in typed or other.name in kept or other.kind is not facts.kind or own_words & elsewhere:
                continue
            alike = fuzz.token_set_ratio(" ".join(name_words(name)), " ".join(name_words(other.name))) >= ALIKE
            # Nobody writes net_sales or NetSales and means the everyday words.
            as_code = len(name_words(name)) > 1 and " " not in name and mention.said == name
            if as_code or (alike and facts.kind is Kind.NUMBER):
                reason = f"The question names the column {name}, and the sentence uses {other.name} instead."
                yield Doubt(mention.said, reason, arguable=not as_code)
