"""Numbers as people write them: with thousands marks, either decimal mark, signs, units and footnote marks."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.files.grid import flags, matching, normalized

CODES = "USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|RUB|TRY|SGD|HKD|AED|KRW"
CURRENCY = rf"(?:[A-Z]{{1,2}}\$|[$€£¥₹₩₽₺₪₫₱₦฿元円]|{CODES}|Rs\.?|Rp|kr\.?|zł|Kč|Ft|Fr\.|руб\.?)"
MEASURES = (
    "%|‰|°[CF]?|[mck]?m[23]?|[mkμ]?g|[mM]?[lL]|lbs?|oz|ft|in|mi|miles?|mph|km/h|kph|[kMG]?Wh?|[KMGT]B|[kMG]?Hz|hp|bhp|cc"
    "|kcal|ms|s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|days?|weeks?|months?|yrs?|years?|pcs|units?|sq ?ft|ha|t"
    "|Kg|KG"
)
SCALES = {"k": 1e3, "K": 1e3, "M": 1e6, "mn": 1e6, "million": 1e6, "B": 1e9, "bn": 1e9, "billion": 1e9}
FLAGS = "[bcdefinprsuz]{1,3}|[EPR]"
"""The letters by which statistics offices mark a figure as estimated, provisional and so on."""
FOOTNOTE = rf"\*+|†|‡|\[\w{{1,8}}(?: \d+)?\]|\([A-Za-z]{{1,3}}\)| (?:{FLAGS})"
NUMBER = (
    rf"(?P<sign>[-+(]?) ?(?P<before>{CURRENCY}|%)? ?(?P<inner>[-+(]?) ?"
    r"(?P<digits>\d(?:[\d.,' ]*\d)?\.?|[.,]\d+)(?P<power>[eE][-+]?\d{1,3})?"
    rf"(?: ?(?P<scale>{'|'.join(SCALES)}))??(?P<close>\)?) ?(?P<after>{CURRENCY}|{MEASURES})?"
    rf" ?(?P<end>\)|-|CR|DR|Cr|Dr)?(?: ?(?:{FOOTNOTE}))?"
)
WITH_POINT = r"(?:\d+|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?|\.\d+|\d+(?:,\d{3,})+\.\d+"
WITH_COMMA = r"(?:\d+|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?|,\d+"


@dataclass(frozen=True)
class Numbers:
    """An entry for each text, NaN where it is no number. The two readings differ only for the likes of 1,234."""

    with_point: np.ndarray
    with_comma: np.ndarray
    digits: pa.Array
    proven_mark: str | None
    """The decimal mark that the other texts show."""
    units: list[str]
    scaled: np.ndarray
    """Which texts end in the likes of k or M."""

    @property
    def found(self) -> np.ndarray:
        return ~np.isnan(self.with_point)

    @property
    def unsure(self) -> np.ndarray:
        return self.found & (self.with_point != self.with_comma)

    def values(self, mark: str | None) -> np.ndarray:
        return self.with_comma if mark == "," else self.with_point


def numbers_in(texts: pa.Array) -> Numbers:
    parts = pc.extract_regex(_in_plain_signs(texts), f"^{NUMBER}$")
    part = {entry.name: column for entry, column in zip(parts.type, parts.flatten(), strict=True)}
    digits = part["digits"]
    point, comma = _read(part, WITH_POINT, ","), _read(part, WITH_COMMA, ".")
    only_point, only_comma = (
        np.count_nonzero(np.isnan(other) & ~np.isnan(one)) for one, other in ((point, comma), (comma, point))
    )
    opened = matching(part["sign"], r"\(") | matching(part["inner"], r"\(")
    closed = matching(part["close"], r"\)") | matching(part["end"], r"\)")
    negative = opened | matching(part["sign"], "-") | matching(part["inner"], "-") | matching(part["end"], "-|D[Rr]")
    scale = pc.take(pa.array(list(SCALES.values())), pc.index_in(part["scale"], pa.array(list(SCALES))))
    factor = np.where(negative, -1, 1) * np.where(opened == closed, scale.fill_null(1).to_numpy(), np.nan)
    either = ~np.isnan(point) | ~np.isnan(comma)
    units = pc.binary_join_element_wise(part["before"], part["after"], "").filter(either).unique().to_pylist()
    return Numbers(
        with_point=np.where(np.isnan(point), comma, point) * factor + 0.0,
        with_comma=np.where(np.isnan(comma), point, comma) * factor + 0.0,
        digits=digits,
        proven_mark=None if only_point == only_comma else "." if only_point > only_comma else ",",
        units=[
            unit for unit in units if unit and not (re.fullmatch(FLAGS, unit) and _is_one_flag_of_many(texts, unit))
        ],
        scaled=flags(scale.is_valid()),
    )


def _is_one_flag_of_many(texts: pa.Array, unit: str) -> bool:
    """Among 12 p and 14 e, the s of 13 s is no second."""
    return bool((matching(texts, f".* (?:{FLAGS})") & ~matching(texts, f".* {unit}")).any())


def _in_plain_signs(texts: pa.Array) -> pa.Array:
    if pc.string_is_ascii(texts).false_count:
        # Raised digits after a number are footnotes, and would otherwise join it.
        texts = pc.replace_substring_regex(texts, r"([\d%)]) ?[¹²³⁰-⁹]+$", r"\1")
        texts = normalized(texts, "NFKC", among="[！-￮²³µ℃-℉㎀-㏟]")
        texts = pc.replace_substring(pc.replace_substring_regex(texts, "[−–‐]", "-"), "’", "'")
    # Accounting formats show zero as a dash; 12,- is a price without cents; a leading ' keeps Excel from converting.
    texts = pc.replace_substring_regex(texts, f"^(?:({CURRENCY}) *-+|- *({CURRENCY}))$", r"\1\20")
    return pc.replace_substring_regex(pc.replace_substring_regex(texts, r"^'|[.,]-+$", ""), "  +", " ")


def _read(part: dict[str, pa.Array], pattern: str, thousands: str) -> np.ndarray:
    digits = pc.if_else(matching(part["digits"], pattern), part["digits"], pa.scalar(None, pa.string()))
    for mark in (thousands, "'", " "):
        digits = pc.replace_substring(digits, mark, "")
    plain = pc.binary_join_element_wise(pc.replace_substring(digits, ",", "."), part["power"], "")
    values = plain.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(np.isinf(values), np.nan, values)
