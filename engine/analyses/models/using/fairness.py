"""How a model of classes treats each group: the cases that it catches, its false alarms and how many it flags.

Accuracy would mislead: a group with few cases is nearly always "right" even if every one of them is missed.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from engine.analyses.models.prediction.verdict import FEW_OF_A_CLASS, class_name
from engine.analyses.models.quality import Z_95, share_of
from engine.analyses.models.using.marks import groups_of
from engine.analyses.models.using.subject import Subject
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.estimates import HIGH, LOW
from engine.core.wording import listing, percent
from engine.daw.work import Work

CAUGHT, ALARMS, FLAGGED = MEASURES = ("Caught (recall)", "False alarms", "Flagged")
MOST_GROUPS_DRAWN = 8

Groups = Mapping[str, np.ndarray]
"""Each group's places in the subject."""


def rates(subject: Subject, groups: Groups, case: int) -> pd.DataFrame:
    """A row for each group and measure that has rows to go by."""
    cases, flagged, together = subject.truth == case, subject.decided == case, groups_of(subject)
    records = []
    for name, places in groups.items():
        among = {CAUGHT: places[cases[places]], ALARMS: places[~cases[places]], FLAGGED: places}
        for measure, rows in among.items():
            if len(rows):
                share = share_of(flagged[rows], together[rows])
                records.append((name, measure, share.value, share.low, share.high, len(rows)))
    return pd.DataFrame(records, columns=["Group", "Measure", "Share", "Low", "High", "Rows"])


def _ends(found: pd.DataFrame, measure: str) -> pd.DataFrame:
    """The groups from the highest share to the lowest, without those too small to judge if two others remain."""
    own = found[found["Measure"] == measure].sort_values("Share", ascending=False, kind="stable")
    sizeable = own[own["Rows"] >= FEW_OF_A_CLASS]
    return sizeable if len(sizeable) > 1 else own


def _clarity(ranked: pd.DataFrame) -> float:
    """The gap between the first and the last, over the widest that luck would give among so many (Newcombe)."""
    from scipy.special import ndtri

    if len(ranked) < 2:
        return 0.0
    top, bottom = ranked.iloc[0], ranked.iloc[-1]
    margin = np.hypot(top["Share"] - top["Low"], bottom["High"] - bottom["Share"])
    stretch = -ndtri(0.05 / (len(ranked) * (len(ranked) - 1))) / Z_95
    return float((top["Share"] - bottom["Share"]) / (margin * stretch))


def _contrast(ranked: pd.DataFrame, of_what: str) -> str:
    """The highest group against the lowest, each with its interval."""

    def told(end: pd.Series, whole: str) -> str:
        likely = f"likely {percent(end['Low'])} to {percent(end['High'])}"
        return f"{percent(end['Share'])}{whole} for {end['Group']} ({likely})"

    first = told(ranked.iloc[0], f" of {of_what}")
    if len(ranked) == 1:
        return f"{first}."
    return f"{first}, against {told(ranked.iloc[-1], '')}{'' if _clarity(ranked) > 1 else ', which may be luck'}."


def compare_rates(work: Work, subject: Subject, groups: Groups, by: str, opening: str) -> Work:
    """Of several classes, it tells of the one that was asked about, or else the one caught most unevenly."""
    problem = subject.model.problem
    candidates = [subject.focus]
    if len(problem.classes) > 2 and subject.aim is None:
        candidates = np.unique(subject.truth).astype(int).tolist()
    tables = {place: rates(subject, groups, place) for place in candidates}
    case = max(tables, key=lambda place: _clarity(_ends(tables[place], CAUGHT)))
    found, name = tables[case], class_name(problem, case)
    caught, alarms, flagged = (_ends(found, measure) for measure in MEASURES)
    if caught.empty:
        work = work.lead(f"{opening}, there is no case of {name} for the model to catch.")
    else:
        work = work.lead(f"{opening}, the model catches {_contrast(caught, f'the cases of {name}')}")
    table = _table(subject, groups, found, case)
    few = table["Group"][table["Cases"] < FEW_OF_A_CLASS].tolist()
    work = work.note(
        f"It raises a false alarm on {_contrast(alarms, 'the other rows')}" if len(alarms) else "",
        f"It flags {_contrast(flagged, 'all rows')}",
        f"Too few cases to judge well: {listing(few, most=5)}." if few else "",
    ).remark(f"Of {len(tables)} classes, {name} is the one caught most unevenly." if len(tables) > 1 else "")
    title = f"The model catches {name} about as well in each group, as far as these rows can tell"
    if _clarity(caught) > 1:
        title = f"The model catches {name} least often for {caught['Group'].iloc[-1]}"
    largest = table.nlargest(MOST_GROUPS_DRAWN, "Rows")["Group"]
    drawn = found[found["Group"].isin([*largest, *caught["Group"].iloc[:1], *caught["Group"].iloc[-1:]])]
    some = f", in {drawn['Group'].nunique()} of {len(groups)} groups" if len(drawn) < len(found) else ""
    chart = Chart(
        "bar",
        title,
        drawn,
        x="Group",
        y="Share",
        colour="Measure",
        low="Low",
        high="High",
        subtitle=f"Rows that the model had not seen{some}; the lines are 95% intervals",
        x_axis=Axis(by),
        y_axis=Axis("", fractions=True),
    )
    recalls = found[found["Measure"] == CAUGHT].set_index("Group")["Share"].to_dict()
    listed = Listing(f"The model by {by}", table, fractions=tuple(table.columns[3:]))
    return work.tell(value=recalls).show(chart).show(listed)


def _table(subject: Subject, groups: Groups, found: pd.DataFrame, case: int) -> pd.DataFrame:
    """A row for each group. The intervals come last, as chat shows only the first columns."""
    cases, right = subject.truth == case, subject.truth == subject.decided
    table = pd.DataFrame({"Rows": [len(places) for places in groups.values()]}, pd.Index(groups, name="Group"))
    table["Cases"] = [int(cases[places].sum()) for places in groups.values()]
    by_measure = {measure: found[found["Measure"] == measure].set_index("Group") for measure in MEASURES}
    for measure, own in by_measure.items():
        table[measure] = own["Share"]
    table["Real share"] = table["Cases"] / table["Rows"]
    table["Right"] = [right[places].mean() for places in groups.values()]
    for measure, own in by_measure.items():
        table[f"{measure}, {LOW}"], table[f"{measure}, {HIGH}"] = own["Low"], own["High"]
    return table.reset_index()
