"""Groups of rows that a few conditions describe, drawn from half of the rows and judged on the other half."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from engine.analyses.explanations.whatif.bands import bands_of, phrase_bands
from engine.analyses.models.using.marks import groups_of
from engine.analyses.models.using.subject import Subject, subject_of
from engine.core.errors import UserError
from engine.daw.work import Work

MOST_CONDITIONS = 4
MOST_DRAWN_FROM = 20_000
MOST_CELLS_DRAWN_FROM = 1_000_000
MOST_BANDS = 40
FEWEST_A_GROUP = 10
SMALLEST_GROUP_SHARE = 0.01

Subgroup = Mapping[int, np.ndarray]
"""For some columns, by their places, the bands that a row must be in."""


@dataclass(frozen=True, eq=False)
class Split:
    gain: float
    """By how much it lowers the squared error of describing each side by its mean."""
    higher: Subgroup
    lower: Subgroup
    """By the mean of the target's last column."""


class Rows:
    """A subject's rows in two halves, with rows that belong together in the same one."""

    def __init__(self, subject: Subject) -> None:
        model, columns = subject.model, subject.model.inputs
        self.bands = bands_of(replace(model.problem.table, frame=subject.frame), columns, MOST_BANDS)
        self.bands += phrase_bands(model.problem)
        self.codes = np.array([each.of(subject.frame) for each in self.bands], np.int8)
        self.groups = groups_of(subject)
        turn = np.random.default_rng(model.problem.seed).permutation(self.groups.max() + 1)[self.groups]
        order = np.argsort(turn, kind="stable")
        most = min(len(turn) // 2, MOST_DRAWN_FROM, MOST_CELLS_DRAWN_FROM // len(columns))
        self.drawing = turn < turn[order[most]]
        self.judging = ~self.drawing
        self.fewest = max(FEWEST_A_GROUP, SMALLEST_GROUP_SHARE * self.drawing.sum())

    def within(self, subgroup: Subgroup) -> np.ndarray:
        inside = np.ones(len(self.drawing), bool)
        for at, held in subgroup.items():
            inside &= held[self.codes[at]]
        return inside

    def words(self, subgroup: Subgroup) -> str:
        """Without the conditions that the others make needless."""
        needed, size = dict(subgroup), self.within(subgroup).sum()
        for place in subgroup:
            rest = {at: held for at, held in needed.items() if at != place}
            needed = rest if self.within(rest).sum() == size else needed
        return " and ".join(self.bands[at].words(held) for at, held in needed.items())

    def splits(self, subgroup: Subgroup, target: np.ndarray, among: np.ndarray) -> Iterator[Split]:
        """Each column's best way to part these rows of the subgroup, by a target with a column for each output."""
        rows = np.flatnonzero(self.within(subgroup) & among)
        if len(rows) < 2 * self.fewest:
            return
        centred = (target[rows] - target[rows].mean(axis=0)).T
        for at, bands in enumerate(self.bands):
            if len(subgroup) == MOST_CONDITIONS and at not in subgroup:
                continue
            codes, held = self.codes[at, rows], subgroup.get(at, np.ones(bands.count, bool))
            sizes = bands.splits @ np.bincount(codes, minlength=bands.count)
            sums = bands.splits @ np.column_stack([np.bincount(codes, each, bands.count) for each in centred])
            fit = np.minimum(sizes, len(rows) - sizes) >= self.fewest
            gains = fit * (sums**2).sum(axis=1) * len(rows) / np.maximum(sizes * (len(rows) - sizes), 1)
            best = int(gains.argmax())
            if gains[best] > 1e-9 * (centred**2).sum():
                side = bands.splits[best] ^ (sums[best, -1] < 0)
                yield Split(float(gains[best]), {**subgroup, at: held & side}, {**subgroup, at: held & ~side})


def halved(work: Work, *, with_truth: bool) -> tuple[Subject, Rows]:
    """The rows asked about, or those whose outcome is known. Raises `UserError` if they are too few."""
    subject = subject_of(work)
    known = ~np.isnan(subject.truth) | (not with_truth)
    if not known.any():
        raise UserError(
            f"I need the real {subject.model.problem.label} of {subject.words} to tell. Add it and ask again."
        )
    rows = Rows(subject := subject.take(known))
    if rows.drawing.sum() < 2 * FEWEST_A_GROUP:
        raise UserError(
            f"I need over {4 * FEWEST_A_GROUP} different rows to find groups and then check them, and have only "
            f"{subject.words}. Ask about more rows."
        )
    return subject, rows
