"""The share who did each of several things, such as agreeing or ticking an option, overall and in each group."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from engine.analyses.statistics.telling import BORDERLINE
from engine.analyses.surveys.respondents import Respondents
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.estimates import HIGH, LOW, holm, wilson
from engine.core.wording import counted, p_value, percent
from engine.daw.work import Work

MOST_TOLD, MOST_COLOURS, MOST_BARS = 2, 6, 40
FIGURES = ["share", LOW, HIGH, "count", "out of"]


@dataclass(frozen=True, eq=False)
class Shares:
    who: Respondents
    overall: pd.DataFrame
    """A row of `FIGURES` for each `item`, the largest share first."""
    by_group: pd.DataFrame
    """The same for each `item` and `group`."""
    p: pd.Series
    """For each item, that of its share being the same in every group, allowing for the number of items."""
    rows: pd.Index
    fewest_people: int

    @property
    def compared(self) -> bool:
        return self.by_group["group"].nunique() > 1

    def ends(self, item: str) -> str:
        """Such as "71% for Enterprise, against 43% for Starter"."""
        own = self.by_group[self.by_group["item"] == item].sort_values("share", kind="stable")
        low, high = (f"{percent(row.share)} for {self.who.name(row.group)}" for row in own.iloc[[0, -1]].itertuples())
        return f"{high}, against {low}"


def shares_of(marks: dict[str, pd.Series], who: Respondents, seed: int) -> Shares:
    """`marks` is, for each item, 1 or 0 for each row that answered."""
    overall, by_group, tests, fewest = [], [], {}, []
    for item, marked in marks.items():
        groups = who.answering(marked.index)
        overall.append((item, *_figures(marked, who)))
        by_group += [(item, group, *_figures(part, who)) for group, part in marked.groupby(groups, observed=True)]
        tests[item] = who.p(marked, seed)
        fewest.append(who.units.fewest_people(groups))
    ranked = pd.DataFrame(overall, columns=["item", *FIGURES]).sort_values("share", ascending=False, kind="stable")
    parts = pd.DataFrame(by_group, columns=["item", "group", *FIGURES]).set_index("item").loc[ranked["item"]]
    rows = pd.concat(marks.values()).index.unique()
    p = pd.Series(holm(list(tests.values())), list(tests))
    return Shares(who, ranked.reset_index(drop=True), parts.reset_index(), p, rows, min(fewest))


def _figures(marked: pd.Series, who: Respondents) -> tuple[float, float, float, int, int]:
    share = float(marked.mean())
    low, high = wilson(share, who.worth(marked))
    return share, float(low), float(high), int(marked.sum()), len(marked)


def differences(shares: Shares, noun: str) -> list[str]:
    """Sentences on the items in which the groups differ, or one saying that they differ in none."""
    if not shares.compared:
        return []
    column, clearest = shares.who.groups.name, shares.p.sort_values(kind="stable")
    told = [
        f"“{item}” {'differs' if p < BORDERLINE[0] else 'may differ'} by {column}: "
        f"{shares.ends(str(item))} ({p_value(p)})."
        for item, p in clearest[clearest < BORDERLINE[1]].head(MOST_TOLD).items()
    ]
    return told or [f"None of the {counted(len(clearest), noun)} differs by {column} more than chance would give."]


def tabled(work: Work, shares: Shares, noun: str, title: str) -> Work:
    """The work with the shares as its table and its value."""
    if shares.compared:
        frame, keys = shares.by_group, ["item", "group"] if len(shares.overall) > 1 else ["group"]
        work = work.note(shares.who.caution(shares.rows)).tell(metrics={"p": float(shares.p.min())})
        work = work.used("The groups were compared by chi-squared tests, with Holm's correction.")
    else:
        frame, keys = shares.overall, ["item"]
    value = {" / ".join(map(str, row[:-1])): row[-1] for row in frame[[*keys, "share"]].itertuples(index=False)}
    table = frame[[*keys, *FIGURES]].rename(columns={"item": noun, "group": str(shares.who.groups.name)})
    work = work.show(Listing(title, table, ("share", LOW, HIGH))).used("Each share's interval is Wilson's.")
    return work.tell(value=value, fewest_people=shares.fewest_people)


def bars(shares: Shares, title: str, measure: str) -> Chart:
    """A bar for each item or group; for both, a colour for each of a few groups, or else a heat map."""
    axis, size = Axis(measure, fractions=True), shares.who.size(shares.rows)
    fields: dict[str, Any] = {
        "low": LOW,
        "high": HIGH,
        "subtitle": f"With 95% intervals; {size}",
        "x_axis": Axis(""),
        "y_axis": axis,
    }
    if not shares.compared:
        return Chart("bar", title, shares.overall, "item", "share", **fields)
    column = f"{shares.who.groups.name} "
    data = shares.by_group.rename(columns={"group": column})
    if len(shares.overall) == 1:
        return Chart("bar", title, data, column, "share", **fields)
    if data[column].nunique() <= MOST_COLOURS and len(data) <= MOST_BARS:
        return Chart("bar", title, data, "item", "share", colour=column, **fields)
    return Chart("heatmap", title, data, column, "item", "share", subtitle=size, y_axis=Axis(""), value_axis=axis)
