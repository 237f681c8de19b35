"""Checks that each number of a question is in its sentence, with all its digits."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from engine.core.schema import Kind
from engine.core.wording import magnitude
from engine.daw.expressions import ISO_DATE
from engine.daw.syntax import Call, Constant, Name
from engine.files.periods_across import periods_across
from nlu.translator.linking.amounts import NAMED, SCALES, UNITS, amount
from nlu.verify.case import Case, Doubt, constants_in
from nlu.verify.mentions import Mention, is_everyday, name_words, words_in

DIGITS = r"\d{1,3}(?:[ \u00a0\u202f']\d{3})+(?!\d)|\d+(?:[.,]\d+)*|(?<!\.)\.\d+"
NUMERAL = re.compile(rf"(?<![A-Za-z\d_])(?P<digits>{DIGITS})(?=\s?-?(?P<unit>%|[^\W\d]*))")
CARDINALS = [word for word, value in NAMED.items() if value > 1 and not word.endswith(("th", "nd", "rd", "ce"))]
SPELT = re.compile(
    rf"\b(?P<words>(?:{'|'.join(CARDINALS)})(?:[ -](?:{'|'.join([*CARDINALS, 'one', *SCALES])}))*)\b"
    r"(?=\s?-?(?P<unit>%|[^\W\d]*))",
    re.IGNORECASE,
)
CALENDAR_WORD = re.compile(rf"\b({'|'.join(calendar.month_abbr[1:])}|week|quarter|half)", re.IGNORECASE)
YEARS = range(1900, 2101)
POWERS_OF_TEN = [Decimal(10) ** power for power in (2, 3, 4, 5, 6, 7, 8, 9, 12)]
CONVERSION_ERROR = Decimal("0.02")
"""A month may be taken for 30 days, and a mile for 1.6 km."""
PAIRING = ("combine", "review", "compare", "test", "experiment", "relation", "plot", "projection")

UNDERSTOOD: dict[str, tuple[float, ...]] = {
    "median": (50,),
    "pareto": (20, 80),
    "nps": (0, 6, 7, 8, 9, 10),
    "agreement": (4, 5),
    "movingAverage": (3,),
    **dict.fromkeys(["compare", "test", "experiment", "regress", "forecast"], (95, 5, 0.05)),
}
"""The numbers that are part of what a step means."""
PART_OF_YEAR = re.compile(
    rf"\b(?:Q[1-4]|H[12]|{'|'.join(calendar.month_name[1:])})\b(?<!may)(?<!march)|(?-i:\bMarch\b)", re.IGNORECASE
)


@dataclass(frozen=True)
class Number:
    mention: Mention
    values: frozenset[Decimal]
    """All that its digits may mean: 1.500 is one and a half in London, and fifteen hundred in Berlin."""
    unit: str
    """The word or sign that follows."""
    spelt: bool = False


def unused_numbers(case: Case) -> Iterator[Doubt]:
    numbers = list(_numbers_in(case.question))
    if not numbers:
        return
    asked = {value for each in numbers for value in each.values}
    written = _written(case) | _implied(case, asked)
    named = {Decimal(digits) for digits in re.findall(r"\d+(?:\.\d+)?", case.wording)}
    names = [mention for mention, _ in (*case.named_columns, *case.named_values) if not mention.said.isdigit()]
    for each in numbers:
        # "2 million" is not 2.
        is_scaled = each.unit in SCALES and each.unit not in UNITS
        if any(each.mention.lies_in(name) for name in names) or (each.values & (written | named) and not is_scaled):
            continue
        if not (_is_converted(each, written, case) or _is_in_a_date(each, case)):
            said = each.mention.said
            yield Doubt(
                said,
                f"The question has the number {said}, and the sentence does not.",
                arguable=each.spelt or not case.is_exact,
            )


def unused_periods(case: Case) -> Iterator[Doubt]:
    """A quarter or a month, where the sentence has nothing finer than a year."""
    if not case.is_exact or any(map(periods_across, case.schemas)):
        return
    constants = [*case.constants, *constants_in(case.dropped)]
    if any(ISO_DATE.fullmatch(str(each)) and len(str(each)) > 4 for each in constants):
        return
    if any(set(name_words(facts.name)) & {"month", "quarter", "period"} for facts in case.used):
        return
    said = [found[0] for found in PART_OF_YEAR.finditer(case.question)]
    names = {word[:3] for word in words_in(f"{case.wording} {constants}")}
    by_month = any(each.function == "monthName" for each in case.calls)
    if said and not by_month and not any(each.casefold()[:3] in names for each in said):
        yield Doubt(said[0], f'The question says "{said[0]}", and the sentence has no such period.', arguable=True)


def _numbers_in(text: str) -> Iterator[Number]:
    for found in NUMERAL.finditer(text):
        mention = Mention(found["digits"], *found.span("digits"))
        yield Number(mention, frozenset(_meanings(found["digits"])), found["unit"].casefold())
    for found in SPELT.finditer(text):
        if value := amount(re.split("[ -]", found["words"].casefold())):
            mention = Mention(found["words"], *found.span("words"))
            yield Number(mention, frozenset([Decimal(str(value))]), found["unit"].casefold(), spelt=True)


def _meanings(digits: str) -> Iterator[Decimal]:
    for grouping, point in (",.", ".,"):
        if re.fullmatch(rf"(\d*|\d{{1,3}}([{grouping}\s']\d{{2,3}})*[{grouping}\s']\d{{3}})([{point}]\d+)?", digits):
            yield Decimal(re.sub(rf"[{grouping}\s']", "", digits).replace(point, "."))
    # A list with no spaces, or a date with dots.
    if len(parts := re.split("[.,]", digits)) > 2 or re.fullmatch(r"\d+,(\d\d?|\d{4})", digits):
        yield from map(Decimal, filter(str.isdecimal, parts))


def _written(case: Case) -> set[Decimal]:
    constants = [*case.constants, *constants_in(case.dropped)]
    return {abs(Decimal(str(each))) for each in constants if not isinstance(each, str | bool)}


def _implied(case: Case, asked: set[Decimal]) -> set[Decimal]:
    """The numbers that a sentence says without writing them."""
    counts = (case.context.scene.schema.rows, len(case.used), len(case.constants))
    implied: set[float] = {count for count in counts if count}
    # "At least 1 order" and "the number 1 product" need no 1.
    implied |= {1} | ({2} if case.has(*PAIRING) else set())
    implied.update(number for family, numbers in UNDERSTOOD.items() if case.has(family) for number in numbers)
    implied.update(_calendar(case))
    if any(each.function in ("not", "missing") for each in case.calls) or case.has("missingFrom"):
        implied.add(0)
    for facts in case.used:
        implied.add(facts.distinct or 1)
        ends = [end for end in (facts.low, facts.high) if isinstance(end, int | float)]
        if all(Decimal(str(end)) in asked for end in ends):
            implied.update(ends)
    for call in case.calls:
        implied.update(_within_reach(call, case))
    return {Decimal(str(each)) for each in implied}


def _calendar(case: Case) -> Iterator[int]:
    """The year of a table that has only one, and how many periods its columns are."""
    for schema in case.schemas:
        spans = [
            {str(each.low)[:4], str(each.high)[:4]} for each in schema.columns if each.kind is Kind.DATE and each.low
        ]
        if across := periods_across(schema):
            spans.append({str(start.year) for start in across.starts})
            yield len(across.starts)
        yield from (int(min(years)) for years in spans if len(years) == 1)


def _within_reach(call: Call, case: Case) -> Iterator[float]:
    """`> 2` says "at least 3", and on a short scale `>= 4` says "4 or 5"."""
    match call:
        case Call(">" | "<=" | ">=" | "<" as relation, (subject, Constant(int(limit)))):
            yield limit + 1 if relation in (">", "<=") else limit - 1
            facts = case.columns.get(subject.name) if isinstance(subject, Name) else None
            scale = [each for each in facts.values if not isinstance(each, str)] if facts else []
            yield from (each for each in scale if (each > limit if ">" in relation else each < limit))


def _is_converted(number: Number, written: set[Decimal], case: Case) -> bool:
    """As a fraction, with its "million" multiplied out, or in another unit."""
    for value in number.values:
        fraction = value / 100
        if {fraction, 1 - fraction, 1 + fraction} & written or (
            number.unit in ("%", "percent") and 100 - value in written
        ):
            return True
        # The word for a thousand or a million may be in any language.
        scales = [Decimal(1)] if is_everyday(number.unit) else [Decimal(1), *POWERS_OF_TEN]
        scales = [Decimal(str(SCALES[number.unit]))] if number.unit in SCALES else scales
        if {value * scale / multiple for scale in scales for multiple in _multiples(case)} & written:
            return True
        if number.unit in ("pm", "am") and (value % 12 + 12 * (number.unit == "pm")) in written:
            return True
        if number.unit in UNITS:
            measure, size = UNITS[number.unit]
            sizes = {other for kind, other in UNITS.values() if kind == measure and other != size}
            for converted in (value * Decimal(size / other) for other in sizes):
                if any(abs(each - converted) <= converted * CONVERSION_ERROR for each in written):
                    return True
    return False


def _multiples(case: Case) -> set[Decimal]:
    """What the columns may count in, by their units and by names such as budget_k."""
    by_unit = {magnitude(facts.unit)[0] for facts in case.used}
    by_name = {SCALES.get(word.rstrip("s"), 1) for facts in case.used for word in name_words(facts.name)}
    return {Decimal(str(each)) for each in (1, *by_unit, *by_name)}


def _is_in_a_date(number: Number, case: Case) -> bool:
    """A day or a count of periods may be anywhere in a span of dates. A year must be named, or lie at a span's edge."""
    texts = [str(each) for each in case.constants if ISO_DATE.fullmatch(str(each))]
    years = {int(text[:4]) for text in texts if int(text[:4]) in YEARS}
    periods = ("review", "window", "combine", "forecast", "behaviour")
    for value in number.values:
        if value in YEARS:
            if case.has("forecast"):
                return True
            spans = any(each.function in ("<", "<=", ">", ">=", "between") for each in case.calls)
            # A period is compared with the one before, unless another is named.
            if (spans and {value - 1, value + 1} & years) or (case.has(*periods) and value + 1 in years):
                return True
            if years and min(years) < value < max(years):
                return True
        elif years and value < 100 and (2000 + value in years or 1900 + value in years):
            return True
        elif UNITS.get(number.unit, ("",))[0] == "time" or number.unit.startswith("quarter"):
            if years or (case.has(*periods) and value in (7, 12)):
                return True
        elif any(len(text) > 4 for text in texts) and _may_be_a_day(number, case):
            return True
    return False


def _may_be_a_day(number: Number, case: Case) -> bool:
    """Whether it is a part of a date or a time as people write them, or counts periods in another language."""
    question = case.question
    before, after = question[: number.mention.start].casefold(), question[number.mention.end :].casefold()
    beside = " ".join([*before.split()[-1:], *after.split()[:2]])
    joined = before.endswith(("/", ":")) or after.startswith(("/", ":", "st", "nd", "rd", "th"))
    return joined or bool(CALENDAR_WORD.search(beside)) or not _is_english(case)


def _is_english(case: Case) -> bool:
    words = [word for word in words_in(case.question) if not word.isdigit() and word not in words_in(case.wording)]
    return sum(map(is_everyday, words)) >= len(words) / 2
