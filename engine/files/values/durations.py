"""Lengths of time, as hours: 1:30:00, 1h 30m, 2 days 03:00:00 or PT1H30M."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_AMOUNT = r"\d+(?:\.\d+)?"
CLOCK_FORM = r"(?P<sign>-?)(?:(?P<d>\d+)(?: days?,? |d |\.))?(?P<h>\d+):(?P<m>[0-5]\d)(?::(?P<s>[0-5]\d(?:\.\d+)?))?"
SPELT_FORM = (
    rf"(?P<sign>-?)p?(?:(?P<d>{_AMOUNT}) ?d(?:ays?)?,? ?)?t?(?:(?P<h>{_AMOUNT}) ?h(?:ours?|rs?)?,? ?)?"
    rf"(?:(?P<m>{_AMOUNT}) ?m(?:in(?:ute)?s?)?,? ?)?(?:(?P<s>{_AMOUNT}) ?s(?:ec(?:ond)?s?)?)?"
)
# With one unit alone, as in 30 min, it is an ordinary number.
SURELY_SPELT = r"-?(?:pt\d.*|p\d+dt.*|\d[\d.]* ?[dhm][a-z]*,? ?\d.*)"
HOURS_IN = {"d": 24, "h": 1, "m": 1 / 60, "s": 1 / 3600}


def hours_in(texts: pa.Array, minutes_first: bool = False) -> np.ndarray:
    """NaN for any other text. With `minutes_first`, 1:30 is a minute and a half."""
    texts, hours = pc.utf8_lower(texts), np.full(len(texts), np.nan)
    for form in (SPELT_FORM, CLOCK_FORM):
        parts = pc.extract_regex(texts, f"^{form}$")
        part = {entry.name: column.fill_null("") for entry, column in zip(parts.type, parts.flatten(), strict=True)}
        given = {unit: pc.not_equal(part[unit], "").to_numpy(zero_copy_only=False) for unit in HOURS_IN}
        total = sum(
            pc.utf8_lpad(part[unit], 1, "0").cast(pa.float64()).to_numpy() * size for unit, size in HOURS_IN.items()
        )
        if form == CLOCK_FORM and minutes_first:
            total = np.where(given["s"], total, total / 60)
        signs = np.where(pc.equal(part["sign"], "-").to_numpy(zero_copy_only=False), -1, 1)
        hours = np.where(np.any(list(given.values()), axis=0), total * signs, hours)
    return hours
