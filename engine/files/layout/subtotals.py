"""Subtotals that are not called so, as in a pivot table, where a group's own row holds the sum of its members."""

from dataclasses import dataclass, field
from math import isnan

import numpy as np

from engine.files.layout.amounts import agreeing
from engine.files.layout.lines import ONE_COLUMN, Lines

MOST_LINES_GUESSED = 5_000
DEEPEST = 4
MOSTLY = 0.8


@dataclass(frozen=True)
class Subtotals:
    depths: np.ndarray
    """Of every line. A group's members are deeper than it."""
    above: list[int] = field(default_factory=list)
    below: list[int] = field(default_factory=list)
    sure: bool = True
    """False where they stand as subtotals do, but are neither the sums nor the averages of their members."""


def subtotals_of(lines: Lines, among: np.ndarray) -> Subtotals:
    """`among` are the lines that are not yet known as headings or totals."""
    by_indent = lines.homes * ONE_COLUMN + lines.indents
    if len(among) < 3 or not lines.number_columns:
        return Subtotals(by_indent)
    if np.ptp(lines.indents[among]):
        return _indented(lines, among, by_indent)
    return _less_labelled(lines, among) or _by_sums_alone(lines, among) or Subtotals(by_indent)


def _members(depths: np.ndarray, among: np.ndarray) -> dict[int, list[int]]:
    """For each line that deeper ones follow, the deepest of those."""
    members: dict[int, list[int]] = {}
    groups: list[int] = []
    order, levels = among.tolist(), depths[among].tolist()
    for line, depth, following in zip(order, levels, [*levels[1:], min(levels)], strict=True):
        while groups and depths[groups[-1]] >= depth:
            groups.pop()
        if following > depth:
            groups.append(line)
            members[line] = []
        else:
            for group in groups:
                members[group].append(line)
    return members


def _adding_up(lines: Lines, members: dict[int, list[int]]) -> list[int]:
    amounts = lines.amounts
    return [line for line, own in members.items() if agreeing(amounts[line], np.nansum(amounts[own], axis=0), len(own))]


def _indented(lines: Lines, among: np.ndarray, depths: np.ndarray) -> Subtotals:
    # A line whose total comes later holds only an amount of its own.
    members = {
        line: own
        for line, own in _members(depths, among).items()
        if line not in lines.closers and depths[line + 1] > depths[line]
    }
    adding = _adding_up(lines, members)
    if any(len(members[line]) > 1 for line in adding) and len(adding) >= len(members) / 2:
        return Subtotals(depths, list(members) if len(adding) >= MOSTLY * len(members) else adding)
    # A space typed before a name is no indent.
    outermost = among[depths[among] == depths[among].min()].tolist()
    names = {lines.labels[line] for line in outermost}
    inner = {lines.labels[line] for own in members.values() for line in own}
    if len(names) < max(2, len(outermost)) or names & inner or not members.keys() >= set(outermost):
        return Subtotals(depths)
    averages = all(_lies_between(lines.amounts[line], lines.amounts[own]) for line, own in members.items())
    return Subtotals(depths, list(members), sure=averages)


def _lies_between(stated: np.ndarray, members: np.ndarray) -> bool:
    return not ((stated < np.fmin.reduce(members)) | (stated > np.fmax.reduce(members))).any()


def _less_labelled(lines: Lines, among: np.ndarray) -> Subtotals | None:
    """Subtotals that leave the inner labels blank. So do rows with gaps, so nearly all of them must add up."""
    width = len(lines.label_columns)
    last = np.where(lines.labelled.any(axis=1), width - lines.labelled[:, ::-1].argmax(axis=1), 0)
    depths = last * ONE_COLUMN
    short = int(np.count_nonzero(last[among] < width))
    # The last subtotal may be known already, by its place.
    fewest = 2 if among[-1] == len(lines) - 1 else 1
    for order, is_above in ((among, True), (among[::-1], False)):
        if short < fewest or (last[order[0]] == width and (is_above or fewest == 2)):
            continue
        members = _members(depths, order)
        adding = _adding_up(lines, members)
        if len(adding) >= max(fewest, MOSTLY * short) and any(len(members[line]) > 1 for line in adding):
            return Subtotals(depths, above=list(members)) if is_above else Subtotals(depths, below=list(members))
    return None


def _by_sums_alone(lines: Lines, among: np.ndarray) -> Subtotals | None:
    """Saved as text, a pivot table loses its indents. Every one of its lines must then fall into place."""
    if len(among) > MOST_LINES_GUESSED or len(lines.label_columns) > 1:
        return None
    for column in dict.fromkeys((0, lines.amounts.shape[1] - 1)):
        amounts = [0.0 if isnan(amount) else amount for amount in lines.amounts[among, column].tolist()]
        for levels in range(DEEPEST, 1, -1):
            if found := _depths_of_all(amounts, levels):
                depths = np.zeros(len(lines), int)
                depths[among] = found
                members = _members(depths, among)
                if _is_no_coincidence(lines, members, column):
                    return Subtotals(depths, list(members))
    return None


def _depths_of_all(amounts: list[float], levels: int) -> list[int] | None:
    depths: list[int] = []
    whole = all(amount.is_integer() for amount in amounts)

    def take_group(depth: int) -> bool:
        stated, added, terms = amounts[len(depths)], 0.0, 0
        depths.append(depth)
        while depth < levels - 1:
            if len(depths) == len(amounts):
                return False
            added, terms = added + amounts[len(depths)], terms + 1
            if not take_group(depth + 1):
                return False
            ends_with_zero = depth == levels - 2 and amounts[len(depths) : len(depths) + 1] == [0]
            if abs(stated - added) <= (0 if whole else 0.005 * terms) and not ends_with_zero:
                break
        return True

    while len(depths) < len(amounts):
        if not take_group(0):
            return None
    return depths


def _is_no_coincidence(lines: Lines, members: dict[int, list[int]], column: int) -> bool:
    """Small numbers add up by chance, so it takes large ones, or members whose names come again in other groups."""
    sums = np.abs(lines.amounts[[line for line, own in members.items() if len(own) > 1], column])
    names = [lines.labels[line] for line in {line for own in members.values() for line in own}]
    groups = {lines.labels[line] for line in members}
    if len(sums) < 2 or not groups.isdisjoint(names):
        return False
    return len(set(names)) <= 0.7 * len(names) or np.log10(np.fmax(sums, 1)).sum() >= 3 + len(members) / 2
