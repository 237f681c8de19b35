"""LIME (Ribeiro et al., 2016): a straight-line stand-in for the predictor among rows that resemble one row."""

from typing import NamedTuple

import numpy as np

from engine.analyses.explanations.methods.probe import HELD, Probe

SAMPLES = 5_000
KERNEL_WIDTH = 0.75
POOR_FIT = 0.5


class LocalFit(NamedTuple):
    weights: np.ndarray
    """For each player, what being in the row's own quartile or category adds."""
    fit: float
    """The share of the nearby predictions' variance that the stand-in accounts for."""


def lime(probe: Probe, seed: int) -> LocalFit:
    """For the probe's first row. Cells are drawn from the pool, so a gap is a value like any other."""
    from sklearn.linear_model import Ridge

    count, row = len(probe.players), probe.x[0]
    donors = np.random.default_rng(seed).integers(len(probe.pool), size=(SAMPLES, count))
    firsts = [int(np.flatnonzero(probe.owners == player)[0]) for player in range(count)]
    alike = np.column_stack([_alike(probe.pool[:, at], row[at], named=probe.named[at]) for at in firsts])
    same = np.take_along_axis(alike, donors, axis=0)
    same[0] = True

    def copies(at: np.ndarray) -> np.ndarray:
        drawn = np.take_along_axis(probe.pool, donors[at][:, probe.owners], axis=0)
        return np.where((probe.owners == HELD) | (at == 0)[:, None], row, drawn)

    found = probe.run(np.zeros(SAMPLES, int), copies)[:, probe.focus]
    nearness = np.exp(-(~same).sum(axis=1) / (2 * KERNEL_WIDTH**2 * count))
    line = Ridge().fit(same, found, sample_weight=nearness)
    return LocalFit(line.coef_, float(line.score(same, found, sample_weight=nearness)))


def _alike(cells: np.ndarray, own: float, *, named: bool) -> np.ndarray:
    known = ~np.isnan(cells)
    if np.isnan(own) or not known.any():
        return ~known & np.isnan(own)
    if named:
        return cells == own
    cuts = np.unique(np.quantile(cells[known], [0.25, 0.5, 0.75]))
    return known & (cuts.searchsorted(cells) == cuts.searchsorted(own))
