"""Values that are only known to lie below or above a limit, as laboratories and statistics offices write them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.files.grid import matching
from engine.files.options import Doubt
from engine.files.remarks import counted, quoted
from engine.files.values.context import Context
from engine.files.values.numbers import numbers_in

BELOW = r"(?i:<=?|≤|less than|fewer than|under|below) ?"
ABOVE = r"(?i:>=?|≥|more than|greater than|over|above) ?"
SHARE_OF_LIMIT = {"missing": np.nan, "zero": 0, "half": 0.5, "limit": 1}


def limits_in(texts: pa.Array, mark: str | None) -> np.ndarray:
    """The limit in each text that is a bound, and NaN for the others."""
    limits = np.full(len(texts), np.nan)
    if (bounded := matching(texts, f"(?:{BELOW}|{ABOVE}).+")).any():
        found = numbers_in(pc.replace_substring_regex(texts.filter(bounded), f"^(?:{BELOW}|{ABOVE})", ""))
        limits[bounded] = found.values(mark or found.proven_mark)
    return limits


def bounded_values(name: str, texts: pa.Array, counts: np.ndarray, limits: np.ndarray, context: Context) -> np.ndarray:
    """What these bounds count as. No choice is safe, so they are missing until the person has made one."""
    below = matching(texts, f"{BELOW}.+")
    place = int(below.argmax())
    example, limit = quoted(texts[place].as_py()), limits[place]
    cells, chosen = f"{counted(int(counts.sum()), 'value')} like {example}", context.options.bounds
    if chosen is None:
        lower = {"As 0": "zero", f"As {limit / 2:g}": "half"} if below.any() else {}
        context.remarks.doubt(
            Doubt(
                columns=(name,),
                question=f"{name} has {cells}, where the exact figure isn't given. How should I count {example}?",
                option="bounds",
                choices={"Leave them out": "missing", **lower, f"As {limit:g}": "limit"},
            )
        )
    if chosen in (None, "missing"):
        context.remarks.note(f"treated {cells} as missing in", name)
        context.remarks.caveat(f"This leaves out {cells} in {name}.", name)
        return np.full(len(texts), np.nan)
    values = np.where(below, limits * SHARE_OF_LIMIT[chosen], limits)
    context.remarks.note(f"counted {example} as {values[place]:g} in", name)
    context.remarks.caveat(f"{name} has {cells}, which I counted as {values[place]:g}.", name)
    return values
