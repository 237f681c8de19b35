"""The share still without the event at chosen times, read from survival curves."""

from collections.abc import Mapping, Sequence
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.estimates import HIGH, LOW
from engine.core.wording import listing, number, percent
from engine.daw.work import Work

ALL = "all rows"
MOST_BANDED_CURVES = 3
MOST_TICKS = 300
SHARE = "share without"
Times = tuple[Annotated[float, Field(gt=0)], ...]
Curves = Mapping[str, pd.DataFrame]


def moment(value: float, unit: str = "") -> str:
    return "not reached" if np.isnan(value) else number(round(value, 1) if value >= 1 else value, unit)


def share_at(curve: pd.DataFrame, time: float) -> pd.Series:
    """With its interval. After the last row has left, it is unknown, unless it had fallen to nothing."""
    if time < curve.index[0]:
        return pd.Series(1.0, ["free", LOW, HIGH])
    found = curve.loc[:time, ["free", LOW, HIGH]].iloc[-1]
    return found * np.nan if time > curve.index[-1] and found["free"] > 0 else found


def shares_in_words(curves: Curves, time: float, *, intervals: bool = True) -> str:
    def share(curve: pd.DataFrame) -> str:
        free, low, high = share_at(curve, time)
        if np.isnan(free):
            return "unknown (nobody was followed that long)"
        return percent(free) + (
            f" (95% interval {percent(low)} to {percent(high)})" if intervals and 0 < free < 1 else ""
        )

    return listing(share(curve) + (f" for {name}" if name != ALL else "") for name, curve in curves.items())


def tell_shares(work: Work, curves: Curves, times: Sequence[float], subject: str, unit: str, clock: str) -> Work:
    """Leads with the `subject`, such as "The share still alive", at each time. `clock` names times with no unit."""
    named = {time: moment(time, unit) if unit else f"{clock} {moment(time)}" for time in times}
    said = (
        f"{shares_in_words(curves, time, intervals=len(times) * len(curves) < 4)} at {named[time]}" for time in times
    )
    work = work.lead(f"{subject} is {listing(said) if len(curves) == 1 else '; '.join(said)}.")
    rows = [(name, time, *share_at(curve, time)) for name, curve in curves.items() for time in times]
    frame = pd.DataFrame(rows, columns=["group", unit or "time", SHARE, LOW, HIGH])
    values = {}
    for name, shares in frame.groupby("group", sort=False)[SHARE]:
        known = [None if np.isnan(share) else share for share in shares]
        values[name] = known[0] if len(times) == 1 else dict(zip((f"{time:g}" for time in times), known, strict=True))
    work = work.tell(value=values.get(ALL, values))
    frame = frame.drop(columns="group") if ALL in curves else frame
    return work.show(Listing(subject, frame, (SHARE, LOW, HIGH))) if len(frame) > 1 else work


def curves_chart(curves: Curves, key: str | None, title: str, subtitle: str, across: str, up: str) -> Chart:
    """A curve's `censored` times are ticked, unless there are so many that the ticks would hide it."""
    start = pd.DataFrame(1.0, [0.0], ["free", LOW, HIGH])
    data = pd.concat({name: pd.concat([start, curve]) for name, curve in curves.items()}, names=["group", "time"])
    data["censored"] = data["censored"].eq(True) if "censored" in data else False
    banded, ticked = len(curves) <= MOST_BANDED_CURVES, 0 < data["censored"].sum() <= MOST_TICKS * len(curves)
    return Chart(
        "line",
        title,
        data.reset_index().rename(columns={"free": SHARE, "time": "elapsed time", "group": key or "group"}),
        "elapsed time",
        SHARE,
        colour=key,
        low=LOW if banded else None,
        high=HIGH if banded else None,
        ticked="censored" if ticked else None,
        subtitle=subtitle + "; bands are 95% intervals" * banded + "; ticks mark censored times" * bool(ticked),
        x_axis=Axis(across, low=0),
        y_axis=Axis(up, fractions=True, low=0, high=1),
        steps=True,
    )
