"""The ways in which people write that a value is missing."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.strings import bytes_of
from engine.files.grid import flags, matching


def _in_any_case(*words: str) -> set[str]:
    return {spelling for word in words for spelling in (word, word.upper(), word.title(), word.capitalize())}


ERRORS = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#NV", "#WERT!"}
# "Nan" and "Null" are also people's names, and "Na" is sodium.
ALWAYS = {"", "nan", "NaN", "NAN", "NaT", "null", "NULL", "<NA>", "\\N", "?", ".", "..", "...", "…", "--", "---"}
ALWAYS |= ERRORS | _in_any_case("n/a", "n.a.", "n.a", "(null)", "<null>", "[null]", "(blank)", "undefined")
DASHES = {"-", "–", "—"}
# Among words these can be answers; among numbers or dates they cannot.
AMONG_FIGURES = ALWAYS | DASHES | {":", "/", "_"}
AMONG_FIGURES |= _in_any_case("na", "nan", "null", "none", "nil", "missing", "unknown", "blank", "empty", "nd", "n.d.")
AMONG_FIGURES |= _in_any_case("not available", "not applicable", "no data", "n/d", "k.a.", "tbd", "tba", "tbc")
FLAGGED_GAP = r"(?::|\.\.) ?(?:[a-z]{1,3}|@[A-Z])"
"""A missing figure with letters that give the reason, such as ": c" for confidential."""
REGIONS = {"EU", "EMEA", "APAC", "LATAM", "AF", "OC", "EUW", "EUNE", "ROW", "MEA", "ANZ"}

_AMONG_FIGURES = pa.array(sorted(AMONG_FIGURES))


def blanked(texts: pa.Array, markers: set[str] | None = None) -> pa.Array:
    """The texts with null for these markers, or else for all that can stand among figures."""
    content, offsets = bytes_of(texts)
    # No marker ends in a digit, which spares a long column of figures the look-up.
    last = content.take(offsets[1:] - 1) if len(content) else np.zeros(len(texts), np.uint8)
    possible = np.flatnonzero((last - ord("0") > 9) | (offsets[1:] == offsets[:-1]))
    chosen = texts.take(possible)
    found = flags(pc.is_in(chosen, _AMONG_FIGURES if markers is None else pa.array(sorted(markers))))
    if markers is None:
        found = found | matching(chosen, FLAGGED_GAP)
    if not found.any():
        return texts
    present = np.ones(texts.offset + len(texts), bool)
    present[texts.offset + possible[found]] = False
    buffers = [pa.array(present).buffers()[1], *texts.buffers()[1:]]
    return pa.Array.from_buffers(pa.string(), len(texts), buffers, offset=texts.offset)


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
