"""Puts a table's times onto one clock, so that they can be subtracted, and keeps its local days where it has any."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd

from engine.files.remarks import Remarks

TIMES_COMPARED = 60


def on_one_clock(
    clocks: Mapping[str, pd.Series], offsets: Mapping[str, np.ndarray], remarks: Remarks
) -> dict[str, pd.Series]:
    """The columns that had to change. `offsets` has the minutes ahead of UTC of each time that states its zone.

    Every time of a row takes the offset of the table's first column that is in one zone, or else UTC.
    """
    local = [name for name, ahead in offsets.items() if np.nanmax(np.abs(ahead)) and _is_one_zone(clocks[name], ahead)]
    wanted = offsets[local[0]] if local else np.zeros(1)
    if np.isnan(wanted).any():
        wanted = pd.Series(wanted).ffill().bfill().to_numpy()
    changed = {}
    for name, ahead in offsets.items():
        shift = np.nan_to_num(wanted - ahead)
        if shift.any():
            changed[name] = clocks[name] + shift.astype("timedelta64[m]")
            remarks.note("put the times in", name, f"into the time zone of {local[0]}" if local else "into UTC")
    return changed


def _is_one_zone(clocks: pd.Series, offsets: np.ndarray) -> bool:
    """Whether the offsets are all the same, or are those of one place in summer and winter."""
    if np.nanmin(offsets) == np.nanmax(offsets):
        return True
    if np.nanmax(offsets) - np.nanmin(offsets) > 60:
        return False
    times = pd.DataFrame({"clock": clocks.to_numpy(), "ahead": offsets}).dropna()
    some = times.sample(frac=1, random_state=0).groupby("ahead").head(TIMES_COMPARED)
    stated: list[tuple[datetime, timedelta]] = []
    for clock, minutes in zip(some["clock"], some["ahead"], strict=True):
        if 1900 < clock.year < 2200:
            ahead = timedelta(minutes=minutes)
            stated.append(((clock - ahead).to_pydatetime(warn=False).replace(tzinfo=UTC), ahead))
    return any(
        all(instant.astimezone(zone).utcoffset() == ahead for instant, ahead in stated)
        for zone in map(ZoneInfo, available_timezones())
    )
