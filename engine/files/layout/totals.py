"""Rows that sum up other rows, and would have everything counted twice. A shop called Total Wine is not one."""

import re
from bisect import bisect_right
from collections import Counter
from functools import cached_property

import numpy as np

from engine.files.grid import Grid
from engine.files.layout.amounts import agreeing, amounts_in
from engine.files.layout.profile import Profile
from engine.files.values.shapes import Shape

TOTAL = (
    "(?:grand[ _]|sub[- ]?|sous-|overall |net )?total(?:s|e|es|t)?|totaux|totaal|total g[ée]n[ée]rale?"
    "|(?:gesamt|zwischen|end)?summe|(?:ins)?gesamt|gesamtergebnis|razem|ogółem|celkem|yhteensä"
    "|i alt|toplam|итого|всего|合计|总计|合計|総計|小計|합계"
)
SURELY_A_TOTAL = rf"[-=*_ ]*(?:{TOTAL})[-=*_:. ]*(?:\(.*\)|\[.*\])?:?"
SUBTOTAL = r"\W*sub[- ]?total.*"
QUALIFIED_TOTAL = rf"(?:{TOTAL})(?::| [-–] | for | of | all\b).*"
STATISTIC = r"(?:average|avg|mean|median|count|min|max|minimum|maximum|std|stdev|std\.? dev|standard deviation)\W*"
PERHAPS_A_TOTAL = rf"(?:{TOTAL}|all|overall|sum|summa|suma|soma)\b.*|.*\b(?:{TOTAL})\W*"
ANY_LABEL = f"{SURELY_A_TOTAL}|{STATISTIC}|{PERHAPS_A_TOTAL}"
MOST_LABEL_COLUMNS = 6
MOST_CANDIDATES = 20_000
FEW_CANDIDATES = 100
MOST_COLUMNS_SEARCHED = 100
LAST_ROWS = 6


def total_rows(grid: Grid, profile: Profile, keep: np.ndarray, headings: list[int]) -> list[int]:
    rows = np.flatnonzero(keep)
    if len(rows) < 2 or Shape.NUMBER not in profile.figures.values():
        return []
    labels = _labels(grid, profile, rows)
    sums = _Sums(grid, profile, rows, list(labels))
    repeats = Counter(labels.values())
    # A label that recurs in complete rows is one of the table's own categories.
    candidates = {
        place: label
        for place, label in sorted(labels.items())
        if repeats[label] == 1 or sums.bare[place] or _is(SUBTOTAL, label)
    }
    # A last row with figures and no name.
    if sums.bare[-1] and not grid.columns[sums.describing[0]].at(rows[-1:])[0]:
        candidates.setdefault(len(rows) - 1, "")
    totals: list[int] = []
    starts = [0, *np.searchsorted(rows, headings).tolist()]
    for (place, label), following in zip(candidates.items(), [*list(candidates)[1:], len(rows)], strict=False):
        bare = sums.bare[place]
        at_end = len(rows) - place <= LAST_ROWS and all(later in candidates for later in range(place, len(rows)))
        if _is(STATISTIC, label):
            # Under a list of names it is a summary; in a list of statistics it is data.
            is_total = at_end and place > 2 and (bare > 0 or bool(totals) or sums.is_mean(place))
        elif _needs_no_check(label, bare, at_end, alone=len(sums.describing) <= 1):
            is_total = True
        else:
            group = max(starts[bisect_right(starts, place) - 1], totals[-1] + 1 if totals else 0)
            sets = [np.arange(group, place), np.arange(place + 1, following)]
            if at_end or len(candidates) <= FEW_CANDIDATES:
                sets.append(np.setdiff1d(np.arange(place), totals))
            is_total = any(sums.adds_up(place, label, terms) for terms in sets)
        if is_total:
            totals.append(place)
    if (
        len(totals) > 0
        and _closes_the_table(totals[0], candidates, len(rows))
        and sums.adds_up(totals[0], candidates[totals[0]], np.arange(totals[0]))
    ):
        totals = list(range(totals[0], len(rows)))
    return rows[totals].tolist() if len(totals) < len(rows) else []


def _closes_the_table(place: int, labels: dict[int, str], rows: int) -> bool:
    """Whether the few rows under this total are sums on it, such as tax and the amount due."""
    once = list(labels.values()).count(labels[place]) == 1
    return once and _is(SURELY_A_TOTAL, labels[place]) and rows - place <= min(4, place + 1)


def _needs_no_check(label: str, bare: int, at_end: bool, alone: bool) -> bool:
    """Whether label and place say enough. A total need not add up: it may cover rows that were left out."""
    if _is(SURELY_A_TOTAL, label) and (bare or _is(SUBTOTAL, label) or (at_end and alone)):
        return True
    return at_end and (_is(QUALIFIED_TOTAL, label) or (bare > 1 and bool(label)))


def _is(pattern: str, label: str) -> bool:
    return bool(re.fullmatch(pattern, label, re.I))


def _labels(grid: Grid, profile: Profile, rows: np.ndarray) -> dict[int, str]:
    """The label of each row that is called something like a total, by its place among `rows`."""
    labels: dict[int, str] = {}
    last = np.arange(max(len(rows) - LAST_ROWS, 0), len(rows))
    incomplete = np.union1d(np.flatnonzero(grid.filled[rows] < profile.width)[:MOST_CANDIDATES], last)
    for number, column in enumerate(grid.columns[:MOST_COLUMNS_SEARCHED]):
        if number > profile.used[0] + MOST_LABEL_COLUMNS:
            places = last[[_is(ANY_LABEL, text) for text in column.at(rows[last])]]
        elif len(column.texts) > MOST_CANDIDATES:
            # Among this many different texts, only a row at the end or with blanks is worth a look.
            places = incomplete[column.take(rows[incomplete]).matching(f"(?i){ANY_LABEL}")]
        else:
            places = np.flatnonzero(column.matching(f"(?i){ANY_LABEL}")[rows])[:MOST_CANDIDATES]
        labels = dict(zip(places.tolist(), column.at(rows[places]), strict=True)) | labels
    return labels


class _Sums:
    def __init__(self, grid: Grid, profile: Profile, rows: np.ndarray, labelled: list[int]) -> None:
        self._grid, self._profile, self._rows = grid, profile, rows
        self.describing = []
        """The columns of words or dates that the ordinary rows fill."""
        self.bare = np.zeros(len(rows), np.int8)
        """How many of those each row leaves blank."""
        for place in profile.used[:MOST_COLUMNS_SEARCHED]:
            leads = place == profile.used[0] and len(profile.used) > 1
            if leads or profile.figures.get(place) is not Shape.NUMBER:
                blank = ~grid.columns[place].filled()[rows]
                ordinary = np.delete(blank, [*labelled, len(rows) - 1])
                if np.count_nonzero(ordinary) <= 0.02 * len(ordinary):
                    self.describing.append(place)
                    self.bare += blank

    @cached_property
    def _values(self) -> np.ndarray:
        places = [place for place, shape in self._profile.figures.items() if shape is Shape.NUMBER]
        return amounts_in(self._grid, [place for place in places if place not in self.describing], self._rows)

    def adds_up(self, place: int, label: str, terms: np.ndarray) -> bool:
        """Whether the row is the sum of these rows. The more it looks like an ordinary row, the more it must sum."""
        if self.bare[place]:
            fewest = 1 if label else 2 if self.bare[place] == len(self.describing) else 3
        elif len(self.describing) > 1 and Shape.DATE in map(self._profile.figures.get, self.describing):
            return False
        else:
            fewest = 2 if _is(SURELY_A_TOTAL, label) else 3
        close = agreeing(self._values[place], np.nansum(self._values[terms], axis=0), len(terms))
        return len(terms) >= min(fewest, 2) and close * len(terms) >= fewest

    def is_mean(self, place: int) -> bool:
        above = self._values[:place]
        return (
            agreeing(self._values[place], np.nansum(above, axis=0) / np.maximum((~np.isnan(above)).sum(axis=0), 1), 1)
            > 0
        )
