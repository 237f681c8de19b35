"""Numbers and lists as a person would write them."""

import math
import re
from collections.abc import Iterable
from datetime import datetime, time

CURRENCIES = "$€£¥₹₩₽"
MULTIPLES = {"trillion": 1e12, "billion": 1e9, "million": 1e6, "thousand": 1e3}
MULTIPLE = re.compile(rf"([{CURRENCIES}]?) ?({'|'.join(MULTIPLES)})s?\b(?: of\b)? ?(.*)", re.IGNORECASE)

AUC = "AUC is how well a model ranks the rows: 0.5 is guessing, and 1 is perfect."


def magnitude(unit: str) -> tuple[float, str]:
    """What a unit multiplies by, and the rest of it: "thousands of tonnes" is 1,000 and "tonnes"."""
    match = MULTIPLE.fullmatch(unit)
    return (MULTIPLES[match[2].lower()], match[1] or match[3]) if match else (1, unit)


def number(value: float, unit: str = "") -> str:
    """Whole numbers in full; others to two decimals, or three significant digits when small."""
    if unit == "hours" and 0 < abs(value) < 1:
        return number(round(value * 60, 9), "minutes")
    factor, unit = magnitude(unit)
    size = abs(value) if factor == 1 else float(f"{abs(value) * factor:.12g}")
    if not math.isfinite(size):
        return "n/a"
    if factor > 1 and size >= MULTIPLES["million"]:
        word = next(word for word, multiple in MULTIPLES.items() if size >= multiple)
        digits = f"{number(round(size / MULTIPLES[word], 2))} {word}"
    elif size == round(size) or size >= 10_000:
        digits = f"{size:,.0f}"
    elif size >= 1:
        digits = f"{size:,.2f}" if unit and unit in CURRENCIES else f"{size:,.2f}".rstrip("0").rstrip(".")
    else:
        digits = f"{size:.3g}"
    sign = "-" if value < 0 else ""
    if unit and unit[-1] in CURRENCIES:
        return f"{sign}{unit}{digits}"
    return f"{sign}{digits}{unit}" if unit in ("", "%") else f"{sign}{digits} {unit}"


def percent(fraction: float) -> str:
    """A fraction as a percentage, never rounded to a false 0% or 100%."""
    if not math.isfinite(fraction):
        return "n/a"
    if 0 < fraction < 0.0005:
        return "under 0.1%"
    if 0.9995 <= fraction < 1:
        return "over 99.9%"
    return f"{fraction * 100:,.1f}".removesuffix(".0") + "%"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def on_chance(evidence: str, *, clear: bool) -> str:
    """A test's verdict, without its full stop."""
    return f"{'That is unlikely to be chance' if clear else 'Chance alone could give this'} ({evidence})"


def counted(count: int, noun: str, plural: str = "") -> str:
    """Such as "1 row" or "1,470 rows"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listing(items: Iterable[object], joiner: str = "and", most: int = 8) -> str:
    """Such as "a, b and c", or "a, b and 12 more"."""
    words = [str(item) for item in items]
    if len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return f" {joiner} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def label(value: object) -> str:
    """A cell as the table spells it, to name a group or a class: 1.0 is "1", and a date has no midnight."""
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(sep=" ")
    if isinstance(value, float):
        return f"{value:.15g}"
    return str(value)


def having(name: object, value: object) -> str:
    """Such as "plan is Basic". A value that repeats its column's name is put in quotes."""
    said = label(value)
    return f'{name} is "{said}"' if said.casefold() == str(name).casefold() else f"{name} is {said}"


def upper_first(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def sentence(clause: str) -> str:
    """A clause that starts with our own word, as a sentence."""
    return upper_first(clause) + ("" if clause.endswith((".", "?")) else ".")
