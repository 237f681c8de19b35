"""The XAI service paper's two measures of an explanation."""

import numpy as np

RESAMPLES = 1_000


def prediction_change(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """As a fraction of what it was before masking. NaN where that was 0."""
    return np.abs(after - before) / np.where(before > 0, before, np.nan)


def stability(changes: np.ndarray) -> np.ndarray:
    """The mean distance between two changes, over all pairs along the last axis. Lower is steadier.

    In sorted order the value at place i, from 0, is the larger of i pairs and the smaller of n - 1 - i.
    """
    count = changes.shape[-1]
    return np.sort(changes) @ (2 * np.arange(count) - count + 1) / (count * (count - 1) / 2)


def is_clearly_steadier(one: np.ndarray, other: np.ndarray, seed: int) -> bool:
    """Whether it is on at least 97.5% of resamples of the same pictures."""
    drawn = np.random.default_rng(seed).integers(len(one), size=(RESAMPLES, len(one)))
    return bool((stability(one[drawn]) < stability(other[drawn])).mean() >= 0.975)
