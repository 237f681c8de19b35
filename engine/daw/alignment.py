"""Needleman-Wunsch alignment of two sequences."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
MATCH, MISMATCH, GAP = 3, -1, -2


def align(
    first: Sequence[Item], second: Sequence[Item], matches: Callable[[Item, Item], bool]
) -> tuple[int, list[tuple[int, int]]]:
    """The best alignment's score, and the places in each sequence of the items that match in it."""
    same = [[matches(one, other) for other in second] for one in first]
    score = [[GAP * (i + j) for j in range(len(second) + 1)] for i in range(len(first) + 1)]

    def paired(i: int, j: int) -> int:
        return score[i - 1][j - 1] + (MATCH if same[i - 1][j - 1] else MISMATCH)

    for i in range(1, len(first) + 1):
        for j in range(1, len(second) + 1):
            score[i][j] = max(paired(i, j), score[i - 1][j] + GAP, score[i][j - 1] + GAP)

    pairs = []
    i, j = len(first), len(second)
    while i and j:
        if score[i][j] == score[i - 1][j] + GAP:
            i -= 1
        elif score[i][j] == paired(i, j):
            i, j = i - 1, j - 1
            if same[i][j]:
                pairs.append((i, j))
        else:
            j -= 1
    return score[-1][-1], pairs[::-1]
