"""What the steps that look back over a series share."""

from dataclasses import dataclass, replace

import pandas as pd

from engine.analyses.series.history import History
from engine.analyses.series.measuring import Measure, check_series
from engine.core.calendar_words import date_name, stretch_name
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.wording import counted, percent
from engine.daw.registry import family
from engine.daw.work import Work

ARGUMENTS = (
    "With no column, it counts rows. `over` is the date column, `every` the period, and `combine` how a period's rows "
    "become one figure; each is worked out if left out."
)

BACKDROP, PLAIN, ALERT = "#b4b4b4", "#0072b2", "#d55e00"
ALERTING = ("unusual", "expected without the change")

family("pastSeries", check=check_series)


@dataclass(frozen=True, eq=False)
class Past:
    measure: Measure
    history: History
    values: pd.Series
    """By the day on which each period starts. A total is as if its period were of average length."""
    lengths: pd.Series
    """What each was divided by for that."""
    rows: pd.Series | None
    """How many rows are behind each, if it is an average."""

    @property
    def actual(self) -> pd.Series:
        return self.values * self.lengths

    @property
    def span(self) -> str:
        return self.stretch(self.values.index[0], self.values.index[-1])

    @property
    def size(self) -> str:
        return counted(len(self.values), self.measure.every)

    def name(self, start: pd.Timestamp) -> str:
        return date_name(start, self.measure.every)

    def stretch(self, first: pd.Timestamp, last: pd.Timestamp) -> str:
        if self.measure.every == "week":
            return stretch_name(first, last + pd.Timedelta(days=6))
        return stretch_name(first, last, self.measure.every)

    def chart(self, title: str, lines: dict[str, pd.Series], subtitle: str = "") -> Chart:
        """The series itself under these lines, with a break at each gap. One called "actual" is drawn in its place."""
        frame = pd.DataFrame({"actual": self.actual} | lines).reindex(self.history.values.index.start_time)
        frame = frame.loc[frame["actual"].first_valid_index() : frame["actual"].last_valid_index()]
        data = frame.rename_axis("date").reset_index().melt("date", var_name=" ", value_name="figure")
        chart = Chart(
            "line", title, data, "date", "figure", subtitle=subtitle, x_axis=Axis(""), y_axis=self.measure.axis
        )
        colours = (BACKDROP, *(ALERT if name in ALERTING else PLAIN for name in frame.columns[1:]))
        return replace(chart, colour=" ", colours=colours) if lines else chart


def past_of(work: Work, measure: Measure, job: str, fewest: int, latest: int) -> tuple[Work, Past]:
    history = measure.history(latest)
    known = history.values.notna().to_numpy()
    if known.sum() < fewest:
        raise UserError(
            f"I need at least {counted(fewest, measure.every)} to {job}, and there are {known.sum()}. "
            "Try a shorter period, or a longer history."
        )
    lengths = pd.Series(history.lengths(history.values.index)[known], history.dated.index)
    rows = history.rows[known].set_axis(lengths.index) if measure.combine == "mean" else None
    evened = f"I allowed for the number of days in each {measure.every}." if lengths.std() > 0.01 else ""
    return work.remark(*history.remarks, evened), Past(measure, history, history.dated / lengths, lengths, rows)


def signed_percent(fraction: float) -> str:
    return ("+" if fraction > 0 else "") + rough_percent(fraction)


def rough_percent(fraction: float) -> str:
    return percent(round(fraction, 2 if abs(fraction) >= 0.095 else 3))
