"""The words for what a figure is of: its measure, its rows, its period and its groups."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import pandas as pd

from engine.core.grain import MADE_OF_LINES, Entity
from engine.core.key_names import key_name
from engine.core.names import words_of
from engine.core.schema import Kind, Schema
from engine.core.table import Table
from engine.core.wording import label, listing, upper_first
from engine.daw.expressions import ISO_DATE, period_of, words
from engine.daw.syntax import Call, Constant, Items, Name, Node, conjuncts
from engine.query.result import Figures, Key, Measure

RATES = {"churn", "attrition", "conversion", "return", "default", "fraud", "click", "response", "retention", "death"}
RATES |= {"mortality", "survival", "success", "failure", "readmission", "cancellation", "refund", "renewal", "win"}
"""A yes/no column of one of these names gives "the churn rate"."""
LONGEST_NAME = 40


def statement(condition: Node) -> str:
    """A condition in words; a bare yes/no column reads "churned is yes"."""
    if not isinstance(condition, Name):
        return words(condition)
    name = condition.name
    return name.removeprefix("whether ") if name.startswith("whether ") else f"{name} is yes"


def plural(noun: str) -> str:
    return Entity(key="", count=0, noun=noun).plural


def noun_of(column: str) -> str | None:
    """What the column's values are, if its name says: "order" for "Order ID"."""
    name = key_name(column)
    return name.noun if (name.known or name.marked or name.ordinary) and not name.bare else None


def row_nouns(whole: Table) -> tuple[str, str]:
    """What one of the table's rows is, and several: "customer", "order line", or just "row"."""
    if whole.shaping.nouns:
        return whole.shaping.nouns
    noun, entities = "row", (whole.known_grain or whole.grain).entities
    if entities and entities[0].noun in MADE_OF_LINES:
        noun = f"{entities[0].noun} line"
    elif not entities and not whole.known_grain:
        unique = (name for name in whole.names(Kind.IDENTIFIER) if whole.schema[name].distinct == len(whole))
        noun = next((key_name(name).noun for name in unique if key_name(name).known), noun)
    return noun, plural(noun)


def key_noun(key: Key, table: Table) -> str:
    """What one of the key's groups is, such as "month" or "customer"; empty if its name does not say."""
    if period := period_of(key.node, table):
        return period
    return "date" if key.dated else "year" if key.name.lower() == "year" else noun_of(key.name) or ""


def group_nouns(keys: tuple[Key, ...], table: Table) -> tuple[str, str]:
    """What one group is called, and several."""
    noun = (len(keys) == 1 and key_noun(keys[0], table)) or "group"
    return noun, plural(noun)


def shortened(text: str, names: list[str]) -> str:
    """The text with any long column name, such as a survey's question, cut to its start and put in quotes."""
    for name in sorted((each for each in names if each in text and _is_a_clause(each)), key=len, reverse=True):
        short = re.sub(r"\s*\([^)]*\)\s*$", "", name).rstrip("?: ")
        short = short if len(short) <= LONGEST_NAME else short[:LONGEST_NAME].rsplit(" ", 1)[0] + "…"
        text = text.replace(f"“{name}”", name).replace(name, f"“{short}”")
    return text


def _is_a_clause(name: str) -> bool:
    return name[:1].isupper() and (len(name) > LONGEST_NAME or name.count(" ") >= 3 or name.endswith("?"))


def on_the_calendar(period: object) -> str:
    """Such as "March 2026", "Q1 2026" or "3 March 2026"."""
    written = label(period)
    if not ISO_DATE.fullmatch(written) or len(written) == 4:
        return written
    if "Q" in written:
        return f"{written[4:]} {written[:4]}"
    try:
        day = datetime.fromisoformat(written if len(written) > 7 else f"{written}-01")
    except ValueError:
        return written
    return f"{day:%B %Y}" if len(written) == 7 else f"{day.day} {day:%B %Y}{written[10:]}"


def during(period: str) -> str:
    return f"{'on' if re.match(r'[0-9][0-9]? ', period) else 'in'} {period}"


def _when(condition: Node, table: Table | Schema) -> str | None:
    """Such as "in 2026", for a condition on the table's only date."""
    dates = [Name(name) for name in table.names(Kind.DATE)]
    if len(dates) != 1 or not isinstance(condition, Call) or len(condition.operands) < 2:
        return None
    subject, *rest = condition.operands
    given = [item for each in rest for item in (each.items if isinstance(each, Items) else (each,))]
    about_it = (dates[0], *(Call(part, (dates[0],)) for part in ("year", "quarter", "month")))
    if subject not in about_it or not given or not all(isinstance(each, Constant) for each in given):
        return None
    said = [on_the_calendar(each.value) for each in given if isinstance(each, Constant)]
    forms = {
        "<": "before {}",
        "<=": "up to the end of {}",
        ">": "after {}",
        ">=": "from {} on",
        "between": "from {} to {}",
    }
    if condition.function in ("=", "in"):
        return during(listing(said))
    return forms[condition.function].format(*said) if condition.function in forms else None


def scope_of(conditions: Sequence[tuple[Node, tuple[Node, ...]]], table: Table | Schema) -> str:
    """Filters, each with its `within`, as a clause to append: " in 2026 where region is West"."""
    times, groups, others = [], [], []
    for condition, within in conditions:
        if within:
            groups.append(f"for {listing(map(_groups_of, within))} where {words(condition)}")
            continue
        for part in conjuncts(condition):
            if when := _when(part, table):
                times.append(when)
            else:
                others.append(part)
    said = [f"({statement(each)})" if len(others) > 1 and _is_either(each) else statement(each) for each in others]
    where = [f"where {' and '.join(said)}"] if said else []
    return shortened("".join(f" {each}" for each in [" and ".join(times), *where, *groups] if each), table.names())


def _groups_of(key: Node) -> str:
    noun = noun_of(key.name) if isinstance(key, Name) else None
    return plural(noun) if noun else f"groups of {words(key)}"


def _is_either(node: Node) -> bool:
    return isinstance(node, Call) and node.function == "or"


def _flag(condition: Node | None, table: Table) -> str | None:
    """The yes/no column, if the condition is that it is yes."""
    match condition:
        case Name(name):
            return name
        case Call("=", (Name(name), Constant(value))) if table.kinds.get(name) is Kind.YES_NO:
            numeric = pd.api.types.is_numeric_dtype(table.frame[name])
            return name if str(value).casefold() == str(1 if numeric else table.yes(name)).casefold() else None
    return None


def _phrase(measure: Measure, table: Table, nouns: tuple[str, str]) -> str:
    flag = _flag(measure.condition, table) if measure.of_rows else None
    said = " ".join(words_of(flag or ""))
    match measure.aggregate, measure.subject:
        case _ if said.removeprefix("is ") in RATES:
            return f"{said.removeprefix('is ')} rate"
        case _ if re.fullmatch(r"(is )?[a-z]{3,}ed", said):
            return f"share {said.removeprefix('is ')}"
        case "sum", Name(name) if "total" in words_of(name) and name not in table.shaping.phrases:
            return name
        case "distinct", Name(name) if noun := noun_of(name):
            return f"number of {plural(noun)}"
        case "count" | "countWhere" | "shareOfTotal", None:
            return re.sub(r"\brows\b", nouns[1], measure.name, count=1)
        case "mean" | "median" | "min" | "max", Name(name) if name in table.shaping.phrases:
            inner = table.shaping.phrases[name].removeprefix("total ")
            return f"{measure.name.removesuffix(name)}{inner} per {nouns[0]}"
        case "rate", subject if subject is not None and measure.divisor is not None:
            relation = "as a share of" if measure.fraction else "per"
            return _in_phrases(f"{words(subject)} {relation} {words(measure.divisor)}", table)
    return _in_phrases(measure.name.replace(" from rows ", f" from {nouns[1]} "), table)


def _in_phrases(said: str, result: Table) -> str:
    """With a result's columns called by their plain words."""
    for name in sorted(result.shaping.phrases, key=len, reverse=True):
        said = said.replace(name, result.shaping.phrases[name])
    return said.replace("total total ", "total ")


def _nouns_of_rows(keys: tuple[Key, ...], table: Table, whole: Table) -> tuple[str, str]:
    """In a result by region and customer that is grouped again by region, the rows are customers."""
    left = [noun for name, noun in table.shaping.key_nouns.items() if Name(name) not in [key.node for key in keys]]
    if len(left) == 1 and left[0]:
        return left[0], plural(left[0])
    return table.shaping.nouns or row_nouns(whole)


def in_plain_words(figures: Figures, table: Table, whole: Table) -> Figures:
    """The figures, knowing what to call their rows and measures. `whole` is the table before any filter."""
    nouns = _nouns_of_rows(figures.keys, table, whole)

    def phrased(measure: Measure) -> Measure:
        if measure.phrase:
            return measure
        plain = measure.name.removesuffix(where_clause(measure.where))
        phrase = _phrase(replace(measure, name=plain), table, nouns)
        among = scope_of([(measure.where, ())], table) if measure.where is not None else ""
        return replace(measure, phrase=shortened(phrase, table.names()) + among)

    return replace(
        figures,
        nouns=nouns,
        key_nouns=tuple(key_noun(key, table) for key in figures.keys),
        group_nouns=group_nouns(figures.keys, table),
        measures=tuple(map(phrased, figures.measures)),
    )


def whose(condition: Node, result: Table) -> str:
    """A condition on a result's groups, as a clause: "whose number of orders is over 20"."""
    said = _in_phrases(statement(condition), result)
    return f"{'whose' if said.startswith(tuple(result.shaping.phrases.values())) else 'where'} {said}"


def where_clause(condition: Node | None) -> str:
    return "" if condition is None else f" where {statement(condition)}"


def group_called(key: Key, value: object) -> str:
    """A group in a sentence. One whose value says little by itself, such as 4 or Yes, has its column's name too."""
    written = label(value)
    if key.dated:
        return ("the week of " if getattr(key.node, "function", "") == "week" else "") + on_the_calendar(value)
    if key.kind is Kind.IDENTIFIER and (noun := noun_of(key.name)):
        return f"{noun} {written}"
    if key.kind is Kind.YES_NO:
        return f"“{written}” for {shortened(key.name, [key.name])}"
    is_year = re.fullmatch(r"(18|19|20|21)\d\d", written) and "year" in key.name.lower()
    if not is_year and (re.fullmatch(r"(under )?-?[\d.]+( to .*| and over)?", written) or len(written) == 1):
        return f"{shortened(key.name, [key.name]).removesuffix(' band')} {written}"
    return written


def called(figures: Figures, place: int, keys: tuple[Key, ...] | None = None) -> str:
    return " / ".join(group_called(key, figures.frame.at[place, key.name]) for key in keys or figures.keys)


def capital(clause: str) -> str:
    """A first word that holds a digit or a capital already is someone's spelling, and stays as it is."""
    first = clause.split(" ", 1)[0]
    return upper_first(clause) if first.isalpha() and first.islower() else clause
