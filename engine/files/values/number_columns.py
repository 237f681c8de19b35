"""Whether a column holds numbers, and which, given that some of its cells may be codes, words or ambiguous."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.names import is_code_name, words_of
from engine.core.table import NO_ANSWER
from engine.files.grid import flags, matching, sample_of
from engine.files.options import Doubt
from engine.files.remarks import counted, quoted
from engine.files.values.bounds import bounded_values, limits_in
from engine.files.values.context import Context
from engine.files.values.numbers import Numbers, numbers_in

WHOLE = r"-?\d+(?:\.0+)?"
PADDED_CODE = r"0\d+|0x\w+|\+\d{9,}"
PADDED_MEASURES = {"month", "day", "hour", "minute", "second", "week", "hh", "mm", "dd", "age", "amount", "quantity"}
EXCUSE = (
    f"(?i){NO_ANSWER}|absent"
    "|closed|pending|suppressed|withheld|confidential|redacted|not (?:stated|recorded|reported|known)|error|-?inf"
    r"|\[\w{1,3}\]|\([a-z]{1,2}\)"
)
LARGEST_EXACT = 2**53
FEW = 25
FEWEST_MEASURED = 6


def plain_numbers(name: str, texts: pa.Array) -> np.ndarray | None:
    """The values of a column that a program wrote, by a quick way; None if any text needs a closer look."""
    sample = sample_of(texts)
    for kind in (pa.int64(), pa.float64()):
        try:
            sample.cast(kind)
            values = texts.cast(kind).to_numpy(zero_copy_only=False)
        except pa.ArrowInvalid:
            continue
        if kind == pa.float64():
            could_be_thousands = matching(sample, r"-?\d+|-?[1-9]\d{0,2}\.\d{3}").all()
            dotted_codes = is_code_name(name) and not matching(sample, WHOLE).all()
            if could_be_thousands or dotted_codes or np.count_nonzero(~np.isfinite(values)) > texts.null_count:
                return None
        return None if _are_codes(name, texts if kind == pa.int64() else sample, values) else values
    return None


def _are_codes(name: str, texts: pa.Array, values: np.ndarray) -> bool:
    """Whether these digits would lose something as numbers: zeros in front, or their last places."""
    if values.dtype.kind == "f" and np.fmax.reduce(np.abs(values), initial=0) > LARGEST_EXACT:
        return bool(matching(sample_of(texts), r"\d+").all())
    led = texts.filter(pc.or_(pc.starts_with(texts, "0"), pc.starts_with(texts, "+")))
    padded = np.count_nonzero(matching(led, PADDED_CODE)) if len(led) else 0
    if not padded:
        return False
    slip = padded <= 2 and (values[~np.isnan(values)] % 1).any()
    return is_code_name(name) or not (slip or (values < 0).any() or PADDED_MEASURES & set(words_of(name)))


def written_numbers(
    name: str, texts: pa.Array, counts: np.ndarray, context: Context, insist: bool
) -> tuple[np.ndarray, str] | None:
    """The values and their unit, or None where the column is better left as words. Stray words become missing."""
    numbers = numbers_in(texts)
    strays = flags(texts.is_valid()) & ~numbers.found
    written = texts.filter(numbers.found)
    if not len(written):
        return None
    bounded = strays & ~np.isnan(limits_in(texts, None)) if strays.any() else strays
    # Beside a few whole numbers, as in 1, 2, 3 and ">3", a bound is one more level.
    values = np.unique(numbers.with_point[numbers.found]) if bounded.any() else np.zeros(0)
    measured = len(values) > FEWEST_MEASURED or (values % 1).any() or values.max(initial=0) > 2 * FEWEST_MEASURED
    if not insist and (
        _only_look_like_numbers(name, written, numbers, context)
        or not _are_strays(name, texts, counts, numbers, strays & ~bounded if measured else strays)
    ):
        return None
    if len(numbers.units) > 1 and not insist:
        units = " and ".join(numbers.units[:3])
        context.remarks.note("kept", name, f"as words, since it mixes {units}")
        return None
    mark = numbers.proven_mark or (_decimal_mark(name, numbers, context) if numbers.unsure.any() else None)
    if mark == "," and matching(numbers.digits, ".*,.*").any():
        context.remarks.note("read decimal commas in", name)
    elif not matching(written, r"[-+]?\d*\.?\d*(?:[eE][-+]?\d+)?").all() or (mark == "," and numbers.unsure.any()):
        context.remarks.note("turned", name, "into plain numbers")
    note_strays(name, texts, counts, strays & ~bounded, context)
    values = numbers.values(mark)
    if bounded.any():
        bounds = texts.filter(bounded)
        values[bounded] = bounded_values(name, bounds, counts[bounded], limits_in(bounds, mark), context)
    return values, numbers.units[0] if len(numbers.units) == 1 else ""


def note_strays(name: str, texts: pa.Array, counts: np.ndarray, strays: np.ndarray, context: Context) -> None:
    if strays.any():
        example = quoted(texts[int(strays.argmax())].as_py())
        context.remarks.note(f"treated {counted(int(counts[strays].sum()), 'cell')} like {example} as missing in", name)
        if (figured := strays & matching(texts, r"(?s).*\d.*")).any():
            cells = (
                f"{counted(int(counts[figured].sum()), 'value')} like {quoted(texts[int(figured.argmax())].as_py())}"
            )
            context.remarks.caveat(f"This leaves out {cells} in {name}, which I couldn't read.", name)


def _only_look_like_numbers(name: str, written: pa.Array, numbers: Numbers, context: Context) -> bool:
    if _are_codes(name, written, numbers.with_point[numbers.found]):
        return True
    if is_code_name(name) and not matching(written, WHOLE).all():
        return True
    # 12B is a seat and 5K a race, but $5K and 1.2M are amounts.
    if numbers.scaled.any() and not numbers.units and matching(numbers.digits.filter(numbers.scaled), r"\d+").all():
        return True
    open_ranges = matching(written, r"\d+-").all()
    ticked = numbers.proven_mark == "," and context.could_be_ticks(written) and context.decimal_marks == {"."}
    return bool(open_ranges or ticked)


def _are_strays(name: str, texts: pa.Array, counts: np.ndarray, numbers: Numbers, strays: np.ndarray) -> bool:
    """Whether the cells that are no numbers are slips and excuses, which the column can do without."""
    worded = strays & matching(texts, r"(?s).*[\pL\pN].*") & ~matching(texts, EXCUSE)
    if not worded.any():
        return True
    words, values = texts.filter(worded).unique(), np.unique(numbers.with_point[numbers.found])
    rows, stray_rows = counts[numbers.found].sum(), counts[worded].sum()
    share = rows / (rows + stray_rows)
    if matching(texts.filter(numbers.found), r"\d+").all():
        codes = np.count_nonzero(matching(words, r"[\w/-]*\d[\w/-]*|[A-Z][A-Z./\d]* \d+"))
        if is_code_name(name) or codes >= 3 or (codes and share < 0.95 and len(words) > 1):
            return False
    # The likes of 1, 2, 3, "4+", or the school years K, 1, 2.
    levels = len(values) <= FEW and rows >= 2 * len(values)
    if levels and matching(words, r".*\d.*|[A-Z]{1,2}").any() and (stray_rows > 1 or share < 0.95):
        return False
    few_words = len(words) <= 3 and not matching(words, r"[^<>≤≥]*\d.*").any() and not levels
    lone_slip = stray_rows == 1 and share > 0.6 and (values % 1).any()
    return bool(share >= 0.8 or lone_slip or (few_words and len(values) >= (2 if share > 0.5 else 8)))


def _decimal_mark(name: str, numbers: Numbers, context: Context) -> str:
    """The decimal mark of a column whose only marked numbers are like 1,234 or 1.234."""
    if context.options.decimal:
        return context.options.decimal
    unsure = numbers.digits.filter(numbers.unsure)
    example = unsure[0].as_py()
    as_decimal, as_thousands = (",", ".") if "," in example else (".", ",")
    if as_decimal == "," and set(numbers.units) & set("$£¥₹"):
        return as_thousands
    if len(marks := context.decimal_marks) == 1:
        return next(iter(marks))
    # Whoever writes three decimals writes them for every number, so 527 beside 1.234 points to thousands.
    grouped = bool(matching(numbers.digits, r"[1-9]\d{0,2}").any())
    if context.delimiter == ";":
        likelier = as_thousands if grouped or "€" in numbers.units else as_decimal
    elif as_decimal == ",":
        if "," not in marks and (grouped or context.delimiter == ","):
            return as_thousands
        likelier = as_thousands
    elif "€" in numbers.units or (grouped and (len(unsure) >= 5 or matching(unsure, ".*0").any())):
        likelier = as_thousands
    elif "," in marks:
        likelier = as_decimal
    else:
        return as_decimal
    first = str(context.remarks.assumed("decimal") or likelier)
    whole, fraction = example.split(as_decimal)
    labels = {as_thousands: f"{whole}{fraction} (thousands)", as_decimal: f"{whole}.{fraction} (decimals)"}
    context.remarks.doubt(
        Doubt(
            columns=(name,),
            question=f"In {name}, is {example} in the thousands, or a number with three decimals?",
            option="decimal",
            choices={labels[mark]: mark for mark in sorted(labels, key=first.__ne__)},
        )
    )
    return first
