"""The ways in which people write that a value is missing."""

import re

import pyarrow as pa
import pyarrow.compute as pc


def _in_any_case(*words: str) -> set[str]:
    return {spelling for word in words for spelling in (word, word.upper(), word.title(), word.capitalize())}


ERRORS = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#NV", "#WERT!"}
# "Nan" and "Null" are also people's names, and "Na" is sodium.
ALWAYS = {"", "nan", "NaN", "NAN", "NaT", "null", "NULL", "<NA>", "\\N", "?", ".", "..", "...", "…", "--", "---"}
ALWAYS |= ERRORS | _in_any_case("n/a", "n.a.", "n.a", "(null)", "<null>", "[null]", "(blank)", "undefined")
DASHES = {"-", "–", "—"}
# Among words these can be answers; among numbers or dates they cannot.
AMONG_FIGURES = ALWAYS | DASHES | {":", "/", "_", "0000-00-00", "0000-00-00 00:00:00", "00/00/0000"}
AMONG_FIGURES |= _in_any_case("na", "nan", "null", "none", "nil", "missing", "unknown", "blank", "empty", "nd", "n.d.")
AMONG_FIGURES |= _in_any_case("not available", "not applicable", "no data", "n/d", "k.a.", "tbd", "tba", "tbc")
REGIONS = {"EU", "EMEA", "APAC", "LATAM", "AF", "OC", "EUW", "EUNE", "ROW", "MEA", "ANZ"}

_AMONG_FIGURES = pa.array(sorted(AMONG_FIGURES))


def blanked(texts: pa.Array, markers: set[str] | None = None) -> pa.Array:
    """The texts with null for these markers, or else for all that can stand among figures."""
    missing = pc.is_in(texts, _AMONG_FIGURES if markers is None else pa.array(sorted(markers)))
    return pc.if_else(missing, pa.scalar(None, pa.string()), texts) if missing.true_count else texts


def markers_among_words(name: str, words: set[str], are_categories: bool) -> set[str]:
    """What means missing in a column that has these words."""
    others = words - AMONG_FIGURES
    yes_no = bool(others) and {word.lower() for word in others} <= {"yes", "no", "y", "n", "true", "false"}
    markers = set(ALWAYS)
    if not others & {"+", "++"}:
        markers |= DASHES
    if yes_no or not _na_is_a_code(name, others):
        markers |= {"NA", "na"}
    if yes_no or not are_categories:
        markers.add("None")
    return markers


def _na_is_a_code(name: str, others: set[str]) -> bool:
    """Whether NA is Namibia or North America."""
    if re.search("state|province|sex|gender", name, re.I):
        return False
    codes = [word for word in others if re.fullmatch("[A-Z]{2}", word)]
    placed = re.search("country|iso|region|continent|territory|market", name, re.I)
    return bool(others & REGIONS) or (len(codes) >= 0.8 * len(others) and (len(codes) > 1 or bool(placed)))
