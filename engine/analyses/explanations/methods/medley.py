"""MEDLEY's scores for single rows (KAXAI, section 3.2.1)."""

import numpy as np

from engine.analyses.explanations.methods.probe import Probe, dealt

PREDICTIONS = 8_000
MOST_SHUFFLES = 200


def medley(probe: Probe, seed: int) -> np.ndarray:
    """By row, player and output: what the prediction loses without the player's value.

    It is the mean of two losses: with the neutral value in its place, and with values shuffled in from other rows.
    """
    rows = len(probe.x)
    shuffles = int(np.clip(PREDICTIONS * probe.effort / (rows * len(probe.players)), 4, MOST_SHUFFLES))
    shuffled = dealt(np.random.default_rng(seed), len(probe.pool), rows * shuffles).reshape(rows, 1, shuffles)
    donors = np.concatenate([np.full((rows, 1, 1), len(probe.pool)), shuffled], axis=2)
    others = np.vstack([probe.pool, probe.neutral])
    found = probe.mixed(np.arange(rows)[:, None, None], probe.all_but_each[:, None], others, donors)
    lost = found[:, :1] - found[:, 1:]
    return (lost[:, :, 0] + lost[:, :, 1:].mean(axis=2)) / 2
