"""Which pairs of players act together: the effect of one depends on the other."""

from itertools import combinations

import numpy as np

from engine.analyses.explanations.methods.probe import Probe

PREDICTIONS = 30_000
SMALLEST_CHANCE = 1e-6


def pair_strengths(probe: Probe, seed: int, *, chances: bool) -> dict[tuple[int, int], float]:
    """For each pair, strongest first, the share of the outputs' variance that takes both to explain.

    This is Liu and Owen's superset importance. Any two causes of a chance seem to act together, merely because it
    cannot pass 0 or 1, so chances are also measured as log-odds and the smaller share counts.
    """
    pairs, single = list(combinations(range(len(probe.players)), 2)), probe.all_but_each
    ones, others = np.array(pairs).T + 1
    kept = np.vstack([single, single[ones] & single[others]])
    found = probe.swaps(kept, int(PREDICTIONS * probe.effort) // len(kept), seed)[2]
    scales = [found, np.log((found + SMALLEST_CHANCE) / (1 - found + SMALLEST_CHANCE))] if chances else [found]
    shares = [
        ((each[0] - each[ones] - each[others] + each[len(single) :]) ** 2).mean(axis=1).sum(axis=1)
        / (4 * each[0].var(axis=0).sum() or 1.0)
        for each in scales
    ]
    return dict(sorted(zip(pairs, np.min(shares, axis=0).tolist(), strict=True), key=lambda each: -each[1]))
