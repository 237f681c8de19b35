"""Chooses the chance at which a row is flagged, and says what that catches."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from engine.analyses.models.bag import Model, decide
from engine.analyses.models.prediction.automatic import Predicts
from engine.analyses.models.prediction.verdict import class_name
from engine.analyses.models.quality import Estimate, share_of
from engine.analyses.models.using import views
from engine.analyses.models.using.marks import FEW_ROWS, groups_of, marks_of, written
from engine.analyses.models.using.subject import UNTESTED, Recut, Subject, brief, subject_of, table_rows
from engine.core.answer import Listing
from engine.core.errors import UserError
from engine.core.schema import Value
from engine.core.wording import counted, number, percent
from engine.daw.registry import operation
from engine.daw.syntax import step
from engine.daw.work import Scene, Work

Share = Annotated[float, Field(gt=0, le=1)]
Cost = Annotated[float, Field(gt=0, le=1e15)]
ALTERNATIVES = (0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
NONE_FLAGGED = 1.000001


@dataclass(frozen=True)
class Wish:
    """With nothing set, it is for the best balance of catching cases and avoiding false alarms (F1)."""

    recall: float | None = None
    precision: float | None = None
    costs: tuple[float, float] | None = None
    """Of a miss and of a false alarm."""

    def cutoff(self, cases: np.ndarray, chances: np.ndarray) -> float:
        """The chance to flag from, on these rows. A precision that is out of reach gives the nearest."""
        counts = pd.Series(cases).groupby(chances).agg(["sum", "size"]).iloc[::-1].cumsum()
        levels, caught, flagged = counts.index.to_numpy(), counts["sum"].to_numpy(), counts["size"].to_numpy()
        if self.costs:
            extra = self.costs[1] * (flagged - caught) - self.costs[0] * caught
            if extra.min() >= 0:
                return NONE_FLAGGED
            place = extra.argmin()
        elif self.recall:
            place = (caught / max(cases.sum(), 1) >= self.recall).argmax()
        elif self.precision:
            enough = np.flatnonzero(caught / flagged >= min(self.precision, (caught / flagged).max()))
            place = enough[caught[enough].argmax()]
        else:
            place = (caught / (flagged + cases.sum())).argmax()
        # Halfway to the next chance, so that rounding moves no row across.
        return float(levels[place : place + 2].mean()) if place + 1 < len(levels) else 0.0


def _check(
    scene: Scene,
    recall: float | None,
    precision: float | None,
    miss_cost: float | None,
    alarm_cost: float | None,
    **_: object,
) -> None:
    if not scene.get(Predicts).classes:
        raise UserError(f"A cut-off is for a yes or no, and this model estimates {scene.label}. Ask for a ranked list.")
    if (recall or precision) and (miss_cost or alarm_cost):
        raise UserError("I can aim for a share of cases or for the lowest cost, but not both at once. Choose one.")


def _recut(subject: Subject, wish: Wish) -> tuple[Model, float]:
    """The model at the wished-for cut-off, and that chance. A fold's rows are flagged at the other folds' cut-off."""
    model, case = subject.model, subject.focus
    cases, chances = subject.truth == case, subject.outputs[:, case]

    def of_second_class(chance: float) -> float:
        return chance if case else float(np.nextafter(1 - chance, np.inf))

    decided, start = [], 0
    for place, fold in enumerate(model.folds):
        others = subject.folds != place
        if not cases[others].any():
            name = class_name(model.problem, case)
            raise UserError(f"Too few of {subject.words} are cases of {name} to choose a cut-off. Try with more rows.")
        theirs = of_second_class(wish.cutoff(cases[others], chances[others]))
        decided.append(decide(model.predicted[start : start + len(fold.test)], theirs))
        start += len(fold.test)
    chance = wish.cutoff(cases, chances)
    return replace(
        model, bag=replace(model.bag, cutoff=of_second_class(chance)), decided=np.concatenate(decided)
    ), chance


def _alternatives(subject: Subject) -> Listing:
    cases = subject.truth == subject.focus
    flagged = subject.outputs[:, subject.focus] >= np.array(ALTERNATIVES)[:, None]
    caught = (flagged & cases).sum(axis=1)
    frame = pd.DataFrame({"Flag from": ALTERNATIVES, "Flagged": flagged.sum(axis=1), "Caught": caught})
    frame = frame.assign(**{"Missed": cases.sum() - caught, "False alarms": frame["Flagged"] - caught})
    return Listing(f"Other cut-offs, on {subject.words}", frame, fractions=("Flag from",))


def _real_share(subject: Subject) -> Estimate | None:
    """Of the flagged rows, if there are any."""
    flagged = subject.decided == subject.focus
    return share_of(subject.truth[flagged] == subject.focus, groups_of(subject)[flagged]) if flagged.any() else None


def _outcome(subject: Subject, wish: Wish) -> list[str]:
    cases, flagged = subject.truth == subject.focus, subject.decided == subject.focus
    said = [f"It flags {flagged.sum():,} of {subject.words}."]
    real = _real_share(subject)
    if real:
        said = [f"{said[0][:-1]}, of which {written(real, percent)} are real cases."]
    if wish.precision and (not real or real.value < wish.precision):
        said.append(f"That is short of the {percent(wish.precision)} you asked for.")
    if wish.recall and flagged[cases].mean() < wish.recall:
        said.append(f"It catches fewer than the {percent(wish.recall)} you asked for. To be safe, ask for more.")
    if wish.costs:
        miss, alarm = wish.costs
        said.append(
            f"At {number(miss)} a miss and {number(alarm)} a false alarm, that costs "
            f"{number(miss * (cases & ~flagged).sum() + alarm * (flagged & ~cases).sum())}, against "
            f"{number(miss * cases.sum())} for flagging none and {number(alarm * (~cases).sum())} for flagging all."
        )
    if cases.sum() < FEW_ROWS:
        said.append(f"With only {counted(int(cases.sum()), 'case')}, the cut-off is rough.")
    return said


@operation(
    parent="modelUse",
    description="choose the chance at which to flag a row, and say what that catches",
    explanation="Finds the cut-off that catches a wanted share of cases (`recall`), makes a wanted share of flags real "
    "(`precision`), or costs least. Each row is judged at a cut-off chosen without it. Later steps flag rows by it.",
    illustration="To reach nine in ten of those who will leave, how many customers must be called?",
    example="label(churned) prediction cutoff(recall: 0.9)",
    check=_check,
)
def cutoff(
    work: Work,
    recall: Share | None = None,
    precision: Share | None = None,
    miss_cost: Cost | None = None,
    alarm_cost: Cost | None = None,
    of: Value | None = None,
) -> Work:
    subject = subject_of(work)
    if len(subject.model.problem.classes) != 2:
        raise UserError(
            f"A cut-off is for two classes, and {work.label} has more. Add a yes/no column for one of them."
        )
    if (subject.tests == UNTESTED).all() or subject.picked:
        subject = table_rows(work)
    subject = views.aimed(subject.take(subject.tests != UNTESTED), of)
    wish = Wish(recall, precision, (miss_cost or 1, alarm_cost or 1) if miss_cost or alarm_cost else None)
    model, chance = _recut(subject, wish)
    subject = replace(subject, model=model)
    marks = marks_of(subject)
    advice = f"Flag a row once its {views.score_name(subject)} reaches {number(100 * chance, '%')}{work.scope}."
    if chance == NONE_FLAGGED:
        advice = f"At these costs it is cheapest to flag no row{work.scope}."
    real = _real_share(subject)
    if precision and (not real or real.high < precision):
        advice = f"The model can't reliably make {percent(precision)} of its flags real. The nearest it gets: {advice}"
    work = brief(work, score=False).lead(f"{advice} {marks.catches}").note(*_outcome(subject, wish))
    work = work.remark("Each row was judged at a cut-off chosen without it, so new rows should fare much the same.")
    work = work.tell(value=chance, metrics=marks.metrics).show(_alternatives(subject)).put(Recut(model))
    if chosen := work.find(Subject):
        work = work.put(replace(chosen, model=model))
    return views.offer(work, "Flag the rows at this cut-off", step("predictions"))
