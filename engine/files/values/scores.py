"""Scores such as 8 / 10."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.names import is_code_name, is_date_name, words_of
from engine.files.grid import flags, matching, sample_of
from engine.files.values.context import Context
from engine.files.values.number_columns import note_strays
from engine.files.values.shapes import SCORE

SCORE_WORDS = {"score", "scores", "rating", "mark", "marks", "grade", "points", "result", "stars", "quiz", "test"}
USUAL_SCALES = {5, 10, 20, 100}


def written_scores(name: str, texts: pa.Array, counts: np.ndarray, context: Context) -> tuple[np.ndarray, str] | None:
    """The scores and their unit. Those out of different totals are percentages."""
    sample = sample_of(texts)
    if matching(sample, SCORE).mean() < 0.8 or is_code_name(name) or is_date_name(name):
        return None
    parts = pc.replace_substring(texts, ",", ".")
    scored, out_of = (
        each.cast(pa.float64()).to_numpy(zero_copy_only=False)
        for each in pc.extract_regex(parts, f"^{SCORE}$").flatten()
    )
    found = ~np.isnan(scored)
    totals, named = np.unique(out_of[found]), bool(SCORE_WORDS.intersection(words_of(name)))
    # 120/80 is a blood pressure, 03/24 a month and 3/4 a size.
    plain = len(totals) == 1 and (matching(sample, ".* .*").all() or totals[0] in USUAL_SCALES)
    if (scored > out_of).sum() > 0.1 * found.sum() * named or not totals[0] or not (named or plain):
        return None
    if not named and matching(sample, r"0\d.*").any():
        return None
    note_strays(name, texts, counts, flags(texts.is_valid()) & ~found, context)
    if len(totals) > 1:
        context.remarks.note("read the scores in", name, "as percentages, since they are out of different totals")
        return 100 * scored / out_of, "%"
    context.remarks.note(f"read the scores out of {totals[0]:g} in", name, "as numbers")
    return scored, ""
