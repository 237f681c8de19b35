"""Searches the dimensions and their pairs for the few segments that moved unlike the rest."""

from dataclasses import dataclass

import numpy as np

from engine.analyses.business.dimensions import FEW_LEVELS, Segment, Split, splits
from engine.analyses.business.why.chance import p_of_segment
from engine.analyses.business.why.ledger import Ledger, divided
from engine.core.estimates import ALPHA

MOST_SEGMENTS = 3
FALSE_ALARMS = 0.02
"""The chance of naming a segment where all moved alike."""
SHORTLIST = 12
MATERIAL = 0.1
"""The least part of the change, beyond what the rest did, that is worth naming."""
VISIBLE = 0.005
"""The same, as a part of the figure itself, for when the whole hardly moved."""
PAIR_HANDICAP = 0.85
"""A pair must fit clearly better than either of its halves."""


@dataclass(frozen=True, eq=False)
class Mover:
    segment: Segment
    rows: np.ndarray
    """Its rows of the ledger, but for those of the movers before it."""
    overlaps: tuple[str, ...]
    """The movers before it that took some of its rows."""


@dataclass(frozen=True)
class _Candidate:
    fit: float
    split: Split
    code: int
    rivals: int
    """How many segments of its kind were searched, times the number of kinds."""


def movers(ledger: Ledger) -> tuple[list[Mover], int]:
    """The segments, each found among the rows that the earlier ones left; and how many segments were searched."""
    before, after = ledger.figures()
    least = max(MATERIAL * abs(after - before), VISIBLE * abs(before))
    found: list[Mover] = []
    left, searched = np.ones(len(ledger.amount), bool), 0
    while len(found) < MOST_SEGMENTS:
        rest = ledger.taken(left)
        if rest.later.all() or not rest.later.any():
            break
        weight = 1 if rest.base is None or ledger.base is None else rest.base.sum() / ledger.base.sum()
        candidates, count = _candidates(rest, least / weight) if weight > 0 else ([], 0)
        searched = max(searched, count)
        segments = ((each.split.segment(each.code), each.rivals) for each in candidates)
        clear = (
            each for each, rivals in segments if p_of_segment(rest, each.rows(rest.dimensions)) * rivals < FALSE_ALARMS
        )
        if (segment := next(clear, None)) is None:
            break
        segment = _widened(rest, segment)
        rows = segment.rows(ledger.dimensions)
        found.append(
            Mover(segment, rows & left, tuple(each.segment.name for each in found if (each.rows & rows).any()))
        )
        left &= ~rows
    return found, searched


def _widened(ledger: Ledger, segment: Segment) -> Segment:
    """One half of a pair in its place, if the rest of that half moved more like the pair than like everything else."""
    inside = segment.rows(ledger.dimensions)
    for name, code in segment.levels.items() if len(segment.levels) == 2 else ():
        half = Split((ledger.dimensions[name],)).segment(code)
        wider = half.rows(ledger.dimensions)
        unlike_the_pair = p_of_segment(ledger.taken(wider), inside[wider])
        unlike_the_rest = p_of_segment(ledger.taken(~inside), wider[~inside])
        if unlike_the_rest < min(unlike_the_pair, ALPHA):
            return half
    return segment


def _candidates(ledger: Ledger, least: float) -> tuple[list[_Candidate], int]:
    """The segments that best fit "this one moved, and the rest moved alike", and how many there were to choose from."""
    counts: dict[tuple[int, bool], int] = {}
    best = []
    for split in splits(ledger.dimensions):
        kind = (len(split.dimensions), len(split.dimensions[0]) > FEW_LEVELS)
        excess, fit, held = _excess(ledger, split)
        counts[kind] = counts.get(kind, 0) + int(held.sum())
        fit = np.where(held & (np.abs(excess) >= least), fit, 0) * (PAIR_HANDICAP if kind[0] == 2 else 1)
        best += [(fit[code], split, int(code), kind) for code in np.argsort(-fit)[:3] if fit[code] > 0]
    best.sort(key=lambda each: -each[0])
    found = [_Candidate(fit, split, code, counts[kind] * len(counts)) for fit, split, code, kind in best[:SHORTLIST]]
    return found, sum(counts.values())


def _excess(ledger: Ledger, split: Split) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each segment: what it added to the figure beyond moving as the rest did, a chi-square-like measure of how
    much of the unevenness that explains, and whether it is a segment at all."""
    codes, size = split.codes, len(split)
    amounts = ledger.totals(ledger.amount, codes, size)
    bases = ledger.totals(np.abs(ledger.amount) if ledger.base is None else ledger.base, codes, size)
    other_amounts, other_bases = (each.sum(axis=1, keepdims=True) - each for each in (amounts, bases))
    if ledger.base is None:
        own, others = (
            divided(amounts[1] - amounts[0], bases[0], np.inf),
            divided(np.diff(other_amounts, axis=0)[0], other_bases[0]),
        )
        excess = amounts[1] - amounts[0] - bases[0] * others
        held = (bases.sum(axis=0) > 0) & (other_bases.min(axis=0) > 1e-9 * bases.sum())
        fit = divided((excess * other_bases[0]) ** 2, bases.sum(axis=0) * other_bases.sum(axis=0))
    else:
        own, others = (np.diff(divided(*pair), axis=0)[0] for pair in ((amounts, bases), (other_amounts, other_bases)))
        excess = (own - others) * divided(bases, bases.sum(axis=1, keepdims=True)).mean(axis=0)
        held = (bases.min(axis=0) > 0) & (other_bases.min(axis=0) > 1e-9 * bases.sum())
        fit = (own - others) ** 2 / (divided(1, bases, 1) + divided(1, other_bases, 1)).sum(axis=0)
    if held.sum() == 2:
        # Either of two halves fits as well as the other. The one that moved is the story.
        fit = np.where(np.abs(own) >= np.abs(others), fit, 0)
    return excess, fit, held
