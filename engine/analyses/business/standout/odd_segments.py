"""Segments whose rate or average is unlike that of the rest."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from engine.analyses.business.dimensions import Dimension, Segment, Split, splits
from engine.analyses.business.standout.finding import FALSE_ALARMS, Finding, Subject, strength
from engine.analyses.business.why.ledger import divided
from engine.analyses.business.why.search import PAIR_HANDICAP
from engine.core.chart import Axis, Chart
from engine.core.grain import units
from engine.core.table import Table
from engine.query.wording.phrases import capital

FEWEST_ROWS = 10
MANY_LEVELS = 8
"""With so many, levels are expected to differ, and one is odd only if it lies far outside the others."""
SHORTLIST = 10
LEAST_RATIO, LEAST_DISTANCE = 1.25, 0.3
"""For a rate against the rest's, and for a number's ranks in standard deviations."""
MOST_BARS = 12


def odd_segments(table: Table, subjects: list[Subject], dimensions: dict[str, Dimension]) -> Iterator[Finding]:
    keys = [each.key for each in table.grain.entities + table.grain.possible]
    clusters = {key: units(table.frame[key]).to_numpy() for key in keys}
    every_split = list(splits(dimensions))
    for subject in subjects:
        usable = [each for each in every_split if all(one.name != subject.column for one in each.dimensions)]
        left = subject.known.copy()
        for _ in range(2 if subject.kind == "rate" else 1):
            candidates = _candidates(subject, usable, left, len(subjects))
            clear = (each for each, bar in candidates if _is_clear(subject, each, dimensions, clusters, left, bar))
            if (segment := next(clear, None)) is None:
                break
            yield _finding(subject, segment, dimensions, left)
            left &= ~segment.rows(dimensions)


def _candidates(subject: Subject, among: list[Split], rows: np.ndarray, subjects: int) -> list[tuple[Segment, float]]:
    """The segments furthest from the rest if rows were independent, each with the p value that it must beat."""
    scores = subject.scores[rows]
    if len(scores) < 2 * FEWEST_ROWS or not scores.std():
        return []
    centred = (scores - scores.mean()) / scores.std()
    found, tried = [], {1: 0, 2: 0}
    for split in among:
        codes = split.codes[rows]
        counts, sums = np.bincount(codes, minlength=len(split)), np.bincount(codes, centred, len(split))
        held = (counts >= FEWEST_ROWS) & (counts <= len(codes) - FEWEST_ROWS)
        tried[len(split.dimensions)] += int(held.sum())
        fit = divided(sums**2, counts * (1 - counts / len(codes))) * held
        if np.count_nonzero(counts) == 2:  # Both fit alike, and the smaller is the exception.
            fit[np.argmax(counts)] = 0
        if len(split.dimensions) == 1 and held.sum() >= MANY_LEVELS:
            fit *= _p_among_levels(divided(sums, counts), counts, held) * held.sum() * subjects < 2 * FALSE_ALARMS
        fit *= PAIR_HANDICAP if len(split.dimensions) == 2 else 1
        found += [(fit[code], split.segment(code)) for code in np.argsort(-fit)[:2] if fit[code] > 9]
    found.sort(key=lambda each: -each[0])
    return [(each, FALSE_ALARMS / subjects / 2 / tried[len(each.levels)]) for _, each in found[: SHORTLIST * 3]]


def _p_among_levels(means: np.ndarray, counts: np.ndarray, held: np.ndarray) -> np.ndarray:
    """How far each level's mean lies from the others', in their own spread or in its sampling error if that is more."""
    distances = np.abs(means - np.median(means[held]))
    others = np.sort(distances[held])[: -max(1, held.sum() // 8)]
    spread = 1.3 * np.sqrt(np.mean(others**2))  # Makes up for leaving out the furthest.
    return 2 * scipy.special.stdtr(
        len(others) - 1, -distances / np.maximum(spread, divided(1, np.sqrt(counts), np.inf))
    )


def _is_clear(
    subject: Subject,
    segment: Segment,
    dimensions: dict[str, Dimension],
    clusters: dict[str, np.ndarray],
    rows: np.ndarray,
    bar: float,
) -> bool:
    """A pair must differ from the rest of each of its halves, too."""
    inside = segment.rows(dimensions)
    groupings = [codes for key, codes in clusters.items() if key not in segment.levels]
    comparisons = [(rows, bar)]
    if len(segment.levels) == 2:
        comparisons += [(rows & (dimensions[name].codes == code), bar**0.75) for name, code in segment.levels.items()]
    return all(
        _is_material(subject, inside & among, ~inside & among)
        and _p(subject, inside[among], among, [each[among] for each in groupings]) < needed
        for among, needed in comparisons
    )


def _is_material(subject: Subject, inside: np.ndarray, outside: np.ndarray) -> bool:
    if min(inside.sum(), outside.sum()) < FEWEST_ROWS:
        return False
    own, rest = subject.values[inside], subject.values[outside]
    if subject.kind == "gaps":
        return bool(own.mean() >= max(0.2, 3 * rest.mean()))
    if not (np.ptp(own) and np.ptp(rest)):  # One column defines the other, as revenue is 0 without a sale.
        return False
    if subject.kind == "rate":
        low, high = sorted([own.mean(), rest.mean()])
        return bool(max(high / low, (1 - low) / (1 - high)) >= LEAST_RATIO and high - low >= 0.005)
    distance = (subject.scores[inside].mean() - subject.scores[outside].mean()) / np.nanstd(subject.scores)
    return bool(distance * np.sign(own.mean() - rest.mean()) >= LEAST_DISTANCE)


def _p(subject: Subject, inside: np.ndarray, rows: np.ndarray, groupings: list[np.ndarray]) -> float:
    """The largest p value of those for independent rows and for each way that the rows are clustered."""
    scores = subject.scores[rows]
    parts = (inside - inside.mean()) * (scores - scores.mean())
    variances = [len(scores) * inside.var() * scores.var(), (parts**2).sum()]
    variances += [(np.bincount(codes, parts) ** 2).sum() for codes in groupings]
    return float(2 * scipy.special.ndtr(-abs(parts.sum()) / np.sqrt(max(variances))))


def _finding(subject: Subject, segment: Segment, dimensions: dict[str, Dimension], rows: np.ndarray) -> Finding:
    inside, figure = segment.rows(dimensions) & rows, subject.figure
    own, rest = subject.values[inside].mean(), subject.values[rows & ~inside].mean()
    said = [figure.roughly(own), figure.roughly(rest)]
    title = f"{capital(figure.name)} is {'high' if own > rest else 'low'} for {segment.name}"
    later = rows.sum() < subject.known.sum()
    text = f"{title}: {said[0]}, against {said[1]} for the {'remaining rows' if later else 'rest'}."
    if subject.kind == "number":
        effect = strength((subject.scores[inside].mean() - subject.scores[rows & ~inside].mean()) / 0.29, 0.5) * 0.5
    else:
        effect = strength(np.log((own + 0.001) / (rest + 0.001)), 0.4)

    split = Split(
        tuple(
            replace(dimensions[name], ambiguous=len(segment.levels) > 1 and dimensions[name].ambiguous)
            for name in segment.levels
        )
    )
    codes = split.codes[subject.known]
    levels = pd.Series(subject.values[subject.known]).groupby(codes).agg(["mean", "size"])
    chosen = split.codes[inside][0]
    shown = levels[levels["size"] >= FEWEST_ROWS].drop(index=chosen).nlargest(MOST_BARS - 1, "size")
    shown = pd.concat([levels.loc[[chosen]], shown]).sort_values("mean", ascending=bool(own < rest))
    data = pd.DataFrame(
        {"segment": [split.segment(code).name for code in shown.index], "figure": shown["mean"].to_numpy()}
    )
    others = shown["mean"].drop(index=chosen)
    if len(segment.levels) == 1 and len(shown) == len(levels) and not later and np.ptp(others) > 0.75 * abs(own - rest):
        # The other levels differ among themselves as much, so it is a range and not an exception.
        title = f"{capital(figure.name)} differs by {split.dimensions[0].name}"
        ends = [f"{figure.roughly(row.figure)} for {row.segment}" for row in data.sort_values("figure").itertuples()]
        text = f"{title}: from {ends[0]} to {ends[-1]}."
    across, up = Axis(" / ".join(segment.levels)), Axis(figure.bare, figure.unit, figure.fraction)
    subtitle = f"With the {len(shown) - 1} largest of the others." if len(shown) < len(levels) else ""
    return Finding(
        "data problem" if subject.kind == "gaps" else "odd segment",
        text,
        subject.importance * (0.5 + 0.5 * effect),
        (subject.column, *segment.levels),
        subject=" / ".join(segment.levels) if subject.kind == "number" else text,
        chart=Chart("bar", title, data, "segment", "figure", subtitle=subtitle, x_axis=across, y_axis=up),
        rows=inside,
    )
