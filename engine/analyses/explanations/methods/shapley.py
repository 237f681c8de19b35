"""Interventional Shapley values of any predictor, from few predictions.

A walk goes from a background row to the explained row one player at a time, and back in the same order. Its gains add
up to the difference between the two, and are exact where no more than two players act together. Each walk has a
background row and an order of its own, so that one batch of predictions averages over both.
"""

import numpy as np

from engine.analyses.explanations.methods.probe import Probe, dealt, evenly

PREDICTIONS_A_ROW = 8_400
MOST_PREDICTIONS = 64_000
MOST_BACKGROUND = 200
FEWEST_WALKS = 32
WALKS_A_BACKGROUND_ROW = 12
CANDIDATES_A_BACKGROUND_ROW = 5
SWEEPS = 8


def shapley(probe: Probe, seed: int) -> np.ndarray:
    """The contributions, by row, player and output, to each row's distance from the pool's mean prediction."""
    random, rows = np.random.default_rng(seed), len(probe.x)
    walks, backdrop = _allowance(rows, len(probe.players), probe.effort)
    background = _background(probe, backdrop)
    if walks > len(background):
        walks -= walks % len(background)
    starts = dealt(random, len(background), rows * walks).reshape(rows, walks)
    return _against_all(_gains(probe, background[starts], random), starts)


def most_predictions(rows: int, players: int, effort: float) -> tuple[int, int]:
    """How many `shapley` can ask for, in each of its two batches."""
    walks, backdrop = _allowance(rows, players, effort)
    return CANDIDATES_A_BACKGROUND_ROW * backdrop, rows * walks * 2 * players


def _allowance(rows: int, players: int, effort: float) -> tuple[int, int]:
    """The walks for each row, and the rows to start them from."""
    budget = effort * min(PREDICTIONS_A_ROW * rows, MOST_PREDICTIONS)
    walks = -(-max(FEWEST_WALKS, int(budget) // (2 * players)) // rows)
    return walks, min(MOST_BACKGROUND, max(walks, rows * walks // WALKS_A_BACKGROUND_ROW))


def _background(probe: Probe, count: int) -> np.ndarray:
    """Rows of the pool to which these very predictors give, on average, what they give the whole pool."""
    candidates = evenly(probe.levels, CANDIDATES_A_BACKGROUND_ROW * count)
    rows = np.arange(len(candidates)) % len(probe.x)
    found = probe.mixed(rows, np.zeros(len(probe.players), bool), probe.pool, candidates)
    return candidates[evenly(found[:, probe.focus], count)]


def _gains(probe: Probe, starts: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """By row, walk, player and output."""
    count = len(probe.players)
    turns = random.permuted(np.broadcast_to(np.arange(count), (*starts.shape, count)), axis=-1)
    step = np.arange(2 * count)[:, None]
    kept = (turns[:, :, None] < step) & (turns[:, :, None] >= step - count)
    found = probe.mixed(np.arange(len(starts))[:, None, None], kept, probe.pool, starts[:, :, None])
    moves = np.roll(found, -1, axis=2) - found
    return np.take_along_axis((moves[:, :, :count] - moves[:, :, count:]) / 2, turns[..., None], axis=2)


def _against_all(gains: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each row's mean gains, as if it had been walked to from the whole background and not from a few of its rows.

    Fits gain = the row's part + the start's part by least squares, which is exact for an additive predictor.
    """
    uses = np.bincount(starts.ravel())[:, None, None]
    own = gains.mean(axis=1)
    for _ in range(SWEEPS):
        parts = np.zeros((len(uses), *own.shape[1:]))
        np.add.at(parts, starts, gains - own[:, None])
        parts /= uses
        own = (gains - (parts - parts.mean(axis=0))[starts]).mean(axis=1)
    return own
