"""Plain functions as black boxes, and Shapley values by their definition."""

from itertools import combinations
from math import comb

import numpy as np

from engine.analyses.explanations.methods.probe import Probe


def cells(rows, columns, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, columns))


def box(function, x, pool, owners=None, named=(), effort=1.0):
    owners = np.arange(x.shape[1]) if owners is None else np.array(owners)
    return Probe(
        lambda copies, _: function(copies)[:, None],
        x,
        np.zeros(len(x), int),
        pool,
        function(pool),
        tuple((str(player),) for player in range(owners.max() + 1)),
        owners,
        np.isin(np.arange(x.shape[1]), named),
        effort=effort,
    )


def enumerated(function, row, pool, owners=None):
    owners = np.arange(len(row)) if owners is None else np.array(owners)
    count = owners.max() + 1

    def worth(players):
        return function(np.where(np.isin(owners, players), row, pool)).mean()

    return np.array(
        [
            sum(
                (worth([*others, player]) - worth(others)) / (count * comb(count - 1, size))
                for size in range(count)
                for others in combinations(set(range(count)) - {player}, size)
            )
            for player in range(count)
        ]
    )
