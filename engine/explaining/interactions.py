"""Which pairs of players act together: the effect of one depends on the other."""

from itertools import combinations

import numpy as np

from engine.explaining.probe import Probe

PREDICTIONS = 30_000
SMALLEST_CHANCE = 0.01


def pair_strengths(probe: Probe, seed: int, *, chances: bool) -> dict[tuple[int, int], float]:
    """For each pair, strongest first, the share of the outputs' variance that takes both to explain.

    This is Liu and Owen's superset importance. Chances are measured as log-odds, since any two causes of a chance
    would otherwise seem to act together, merely because it cannot pass 0 or 1.
    """
    count = len(probe.players)
    pairs = list(combinations(range(count), 2))
    single = probe.all_but_each
    kept = np.vstack([single, *(single[1 + one] & single[1 + other] for one, other in pairs)])
    found = probe.swaps(kept, int(PREDICTIONS * probe.effort) // len(kept), seed)[2]
    if chances:
        found = np.log((found + SMALLEST_CHANCE) / (1 - found + SMALLEST_CHANCE))
    variance = found[0].var(axis=0).sum() or 1.0
    strengths = {
        (one, other): float(((found[0] - found[1 + one] - found[1 + other] + both) ** 2).mean(axis=0).sum())
        / (4 * variance)
        for (one, other), both in zip(pairs, found[1 + count :], strict=True)
    }
    return dict(sorted(strengths.items(), key=lambda each: -each[1]))
