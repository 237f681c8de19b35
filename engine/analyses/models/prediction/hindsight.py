"""Keeps out of a model what is only known after the outcome, and says where that is in doubt."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from engine.analyses.models.bag import Model
from engine.analyses.models.follow_up import clocks_of
from engine.analyses.models.leakage import leaking_columns
from engine.analyses.models.problem import Problem
from engine.analyses.models.quality import Quality
from engine.analyses.models.reliance import score_name
from engine.core.wording import listing

SCORES = {"roc_auc": "AUC", "r2": "R²"}


@dataclass(frozen=True)
class Hindsight:
    leaks: tuple[str, ...] = ()
    """Columns that all but settle the outcome."""
    clocks: tuple[str, ...] = ()
    """Follow-up times."""
    possible_clocks: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    """The leaks and clocks, unless they were asked for or there is no other input."""
    trusted: tuple[str, ...] = ()

    @property
    def kept(self) -> list[str]:
        return [name for name in (*self.leaks, *self.clocks) if name not in self.left_out]

    def notes(self, outcome: str) -> list[str]:
        said = []
        if leaks := [name for name in self.leaks if name not in self.trusted]:
            gives, they = ("gives", "it") if len(leaks) == 1 else ("each give", "they")
            said.append(
                f"{listing(leaks)} {gives} {outcome} away almost perfectly, so {they} may restate it or be recorded "
                f"after it. {self._action(leaks)}"
            )
        if clocks := [name for name in self.clocks if name not in self.trusted]:
            said.append(
                f"{listing(clocks)} {'looks' if len(clocks) == 1 else 'look'} like follow-up time, which stops when "
                f"the event happens and so is not known beforehand. {self._action(clocks)}"
            )
        return said

    def _action(self, columns: Sequence[str]) -> str:
        return f"I left {them(columns)} out." if self.left_out else "I had no other column to use."


def hindsight_in(problem: Problem, trusted: Collection[str]) -> Hindsight:
    sure, possible = clocks_of(problem)
    leaks = [name for name in leaking_columns(problem) if name not in sure]
    unwanted = [name for name in (*leaks, *sure) if name not in trusted]
    left_out = unwanted if len(unwanted) < len(problem.columns) else []
    possible = [name for name in possible if name not in {*trusted, *leaks}]
    return Hindsight(tuple(leaks), tuple(sure), tuple(possible), tuple(left_out), tuple(trusted))


def them(columns: Sequence[str]) -> str:
    return "it" if len(columns) == 1 else "them"


def reliance_note(model: Model, quality: Quality) -> str:
    if model.reliance is None:
        return ""
    columns, score = model.reliance.columns, score_name(model.problem)
    return (
        f"The score rests on {listing(columns)}: {SCORES[score]} is {quality.metrics[score]:.2f} with {them(columns)}, "
        f"and about {max(model.reliance.without, 0):.2f} without. {'Was it' if len(columns) == 1 else 'Were they'} "
        "known beforehand? If not, expect the lower score."
    )
