"""Whether a column of the likes of 1:30:00 holds lengths of time or times of day."""

import numpy as np
import pyarrow as pa

from engine.core.names import words_of
from engine.files.grid import flags, matching, sample_of
from engine.files.options import Doubt
from engine.files.values.context import Context
from engine.files.values.durations import CLOCK_FORM, SURELY_SPELT, hours_in
from engine.files.values.number_columns import note_strays

LENGTHS = {"duration", "elapsed", "spent", "length", "worked", "logged", "tracked", "billable", "overtime", "runtime"}
LENGTHS |= {"wait", "waiting", "talk", "hold", "handle", "handling", "response", "resolution", "taken", "downtime"}
LENGTHS |= {"total", "avg", "average", "mean", "estimate", "delay", "dauer", "durée", "duración", "moving", "chip"}
IN_HOURS = {"hours", "hrs", "worked", "logged", "tracked", "billable", "overtime", "shift", "sleep", "hh"}
IN_MINUTES = {"pace", "lap", "split", "song", "track", "ss"}
CLOCKS = {"start", "started", "end", "ended", "begin", "opens", "closes", "open", "close", "at", "clock", "in", "out"}
CLOCKS |= {"arrival", "departure", "arr", "dep", "from", "until", "sunrise", "sunset", "hour", "slot", "scheduled"}
READINGS = {"h:mm": "Hours and minutes", "m:ss": "Minutes and seconds", "time of day": "A time of day"}


def written_durations(name: str, texts: pa.Array, counts: np.ndarray, context: Context) -> np.ndarray | None:
    """The hours, or None where the column holds something else."""
    sample = sample_of(texts)
    on_a_clock = matching(sample, CLOCK_FORM)
    if not (on_a_clock | matching(sample, f"(?i){SURELY_SPELT}")).any() or np.isnan(hours_in(sample)).mean() > 0.2:
        return None
    reading = context.options.times.get(name) or (_reading(name, texts, context) if on_a_clock.any() else "h:mm")
    if reading == "time of day":
        return None
    hours = hours_in(texts, minutes_first=reading == "m:ss")
    hours[matching(texts, "0")] = 0
    context.remarks.note("read the lengths of time in", name, "as hours")
    note_strays(name, texts, counts, flags(texts.is_valid()) & np.isnan(hours), context)
    return hours


def _reading(name: str, texts: pa.Array, context: Context) -> str:
    words, hours = set(words_of(name)), hours_in(texts)
    short = matching(texts, r"-?\d+:\d\d")
    with_seconds = matching(texts, r".*:\d\d:.*").any()
    past_the_clock = np.nanmax(hours) > 24 or np.nanmin(hours) < 0
    is_length = bool(words & (LENGTHS | IN_HOURS | IN_MINUTES)) or " on " in name.lower()
    if not is_length and not past_the_clock:
        if words & CLOCKS or not with_seconds or (context.has_dates and np.nanmedian(hours) > 5):
            return "time of day"
        is_length = np.nanmax(hours) < 4
    elif not is_length and words & CLOCKS:
        return "time of day"  # Timetables run on to 25:10.
    if not short.any():
        possible = ["h:mm"] if is_length or past_the_clock else ["h:mm", "time of day"]
    elif with_seconds or words & IN_MINUTES:
        possible = ["m:ss"]
    else:
        # Nobody's calls or songs all end on a round five seconds.
        rounded = matching(texts.filter(short), ".*[05]").all() and short.sum() >= 5
        possible = ["h:mm"] if words & IN_HOURS or rounded else ["h:mm", "m:ss"]
    if len(possible) > 1:
        example = texts.filter(~np.isnan(hours))[0].as_py()
        question = f"In {name}, is {example} {READINGS[possible[0]].lower()} or {READINGS[possible[1]].lower()}?"
        choices: dict[str, bool | str] = {READINGS[each]: each for each in possible}
        context.remarks.doubt(Doubt(columns=(name,), question=question, option="times", choices=choices))
        context.remarks.caveat(f"I took {example} in {name} as hours and minutes.", name)
    return possible[0]
