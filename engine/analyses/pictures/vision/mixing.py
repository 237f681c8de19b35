"""Two pictures made into one, for training. Each way returns the picture and the share of it that is the second's."""

from functools import cache
from itertools import product

import numpy as np

from engine.core.pixels import spread

MIXES = {"cutMix": "CutMix", "puzzleMix": "PuzzleMix"}
BLOCKS = 4
SMOOTHNESS, SEAMS, PRIOR, TRANSPORT = 1.2, 0.5, 0.2, 0.8
"""The weights of PuzzleMix's terms beside saliency: its beta, gamma, eta and xi."""


def cut_mix(first: np.ndarray, second: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, float]:
    """A rectangle of the second, of a uniformly drawn share and at a random place, cut off at the edges."""
    side = len(first)
    half, middle = side * np.sqrt(random.uniform()) / 2, random.uniform(0, side, 2)
    (top, left), (bottom, right) = (np.clip(middle + way * half, 0, side).round().astype(int) for way in (-1, 1))
    mixed = first.copy()
    mixed[top:bottom, left:right] = second[top:bottom, left:right]
    return mixed, float((bottom - top) * (right - left) / side**2)


def puzzle_mix(
    first: np.ndarray, second: np.ndarray, maps: tuple[np.ndarray, np.ndarray], random: np.random.Generator
) -> tuple[np.ndarray, float]:
    """The blocks that show most of what matters in both, each picture's moved so that its best are not covered."""
    pieces = [_blocks(each) for each in (first, second)]
    worth = [_blocks(spread(each, *first.shape[:2])[..., None]).sum(axis=(1, 2, 3)) + 1e-9 for each in maps]
    worth = [each / each.sum() for each in worth]
    mask = best_mask(worth[0], worth[1], _seams(*pieces), random.uniform(0.2, 0.8))
    moved = [each[_moves(own, shown)] for each, own, shown in zip(pieces, worth, (~mask, mask), strict=True)]
    blocks = np.where(mask[:, None, None, None], moved[1], moved[0])
    return blocks.reshape(BLOCKS, BLOCKS, *blocks.shape[1:]).swapaxes(1, 2).reshape(first.shape), float(mask.mean())


def best_mask(first: np.ndarray, second: np.ndarray, seams: np.ndarray, share: float) -> np.ndarray:
    """Which blocks are the second picture's. All 65,536 choices are tried: exact, and as quick as a graph cut."""
    masks, borders = _all_masks()
    prior = PRIOR * np.log(share / (1 - share)) / BLOCKS**2
    cost = masks @ (first - second - prior) + borders @ (SMOOTHNESS + SEAMS * seams) / (4 * BLOCKS**3)
    return masks[cost.argmin()].astype(bool)


def _blocks(picture: np.ndarray) -> np.ndarray:
    size = len(picture) // BLOCKS
    return picture.reshape(BLOCKS, size, BLOCKS, size, -1).swapaxes(1, 2).reshape(BLOCKS**2, size, size, -1)


@cache
def neighbours() -> list[tuple[int, int]]:
    across = [(at, at + 1) for at in range(BLOCKS**2) if (at + 1) % BLOCKS]
    return across + [(at, at + BLOCKS) for at in range(BLOCKS**2 - BLOCKS)]


@cache
def _all_masks() -> tuple[np.ndarray, np.ndarray]:
    """Each mask, and which neighbours it parts."""
    masks = np.array(list(product((0.0, 1.0), repeat=BLOCKS**2)))
    one, other = np.array(neighbours()).T
    return masks, np.abs(masks[:, one] - masks[:, other])


def _seams(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each pair of neighbours, from 0 to 1, how sharp their edge would be if they were of different pictures."""

    def edge(near: np.ndarray, far: np.ndarray, across: bool) -> float:
        return float(np.abs(near[:, -1] - far[:, 0] if across else near[-1] - far[0]).mean() / 510)

    return np.array(
        [edge(first[a], second[b], b == a + 1) + edge(second[a], first[b], b == a + 1) for a, b in neighbours()]
    )


def _moves(worth: np.ndarray, shown: np.ndarray) -> np.ndarray:
    """For each place, the block that goes there."""
    from scipy.optimize import linear_sum_assignment

    places = np.array(list(product(range(BLOCKS), repeat=2))) / (BLOCKS - 1)
    distances = ((places[:, None] - places) ** 2).sum(axis=2) / BLOCKS**2
    return linear_sum_assignment(TRANSPORT * distances - np.outer(shown, worth))[1]
