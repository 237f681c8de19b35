"""A few words for each row on why the model ranks it where it does."""

from dataclasses import replace

import numpy as np

from engine.analyses.explanations.methods.shapley import shapley
from engine.analyses.explanations.probing import probe_of
from engine.analyses.explanations.telling import holding
from engine.analyses.models.using.subject import Subject

MOST_REASONS = 3
SHARE_OF_TOP = 0.2
EFFORT = 0.25
"""Naming the leading values takes fewer predictions than sizing them all."""


def reasons(subject: Subject, seed: int, *, lowest: bool) -> list[str]:
    """For each row in order, the values that raise its prediction most, or that lower it."""
    rows, probe = probe_of(subject, seed, rows=len(subject), within=False)
    pushes = shapley(replace(probe, effort=probe.effort * EFFORT), seed)[..., subject.focus] * (-1 if lowest else 1)
    said = {}
    for place, sizes in enumerate(pushes):
        row = rows.take(np.array([place]))
        leading = [at for at in np.argsort(-sizes)[:MOST_REASONS] if sizes[at] > max(SHARE_OF_TOP * sizes.max(), 0)]
        said[row.numbers[0]] = "; ".join(holding(row, probe.players[at][0]) for at in leading)
    return [said[number] for number in subject.numbers]
