"""Whether two runs gave the same result, and which earlier run a run is to be compared with."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest

from engine.core.digests import is_same
from engine.core.report import Report, ResultTable
from engine.daw.parser import parse
from engine.daw.syntax import Step
from engine.runtime.provenance.record import Record

MOST_COMPARED = 500
"""How many earlier runs are looked through for a counterpart."""
NUMBER = re.compile(r"-?\d+(?:[,.]\d+)*")


@dataclass(frozen=True)
class Difference:
    figures: dict[str, tuple[object, object]]
    """Each figure that differs, by its name, as it was and as it is. None where a run lacks it."""
    results: list[str]
    """The titles of the tables and charts that differ."""
    rows: tuple[int, int]
    """How many each run was about."""

    def __bool__(self) -> bool:
        return bool(self.figures or self.results)


def difference(before: Record, after: Record) -> Difference:
    old, new = before.report, after.report
    figures = _differing(_figures(old), _figures(new))
    results = _differing_results(old, new)
    if results and not figures and old.table and new.table:
        figures = _differing(_cells(old.table), _cells(new.table))
    if not (_figures(new) or new.digests or new.grids) and _numbers_said(old) != _numbers_said(new):
        figures = {"the answer": (old.headline, new.headline)}
    return Difference(figures, results, (before.run.rows, after.run.rows))


def _figures(report: Report) -> dict[str, object]:
    parts = {"": report.value, "importance of": report.importances} | report.metrics
    return dict(_flat(parts | (report.fit.figures if report.fit else {})))


def _flat(value: object, name: str = "") -> Iterator[tuple[str, object]]:
    if isinstance(value, Mapping):
        for key, each in value.items():
            yield from _flat(each, f"{name} {key}".strip())
    elif value is not None:
        yield name or "the answer", value


def _cells(table: ResultTable) -> dict[str, object]:
    """Each named by its column and its row's first cell, where that tells the rows apart."""
    labels = [str(row[0]) for row in table.rows]
    if len(table.columns) < 2 or len(set(labels)) < len(labels):
        return {}
    return {
        f"{column} of {label}": cell
        for label, row in zip(labels, table.rows, strict=True)
        for column, cell in zip(table.columns[1:], row[1:], strict=True)
    }


def _differing(old: dict[str, object], new: dict[str, object]) -> dict[str, tuple[object, object]]:
    pairs = {name: (old.get(name), new.get(name)) for name in old | new}
    return {name: pair for name, pair in pairs.items() if not _is_equal(*pair)}


def _is_equal(one: object, other: object) -> bool:
    if isinstance(one, int) and isinstance(other, int):
        return one == other
    if isinstance(one, int | float) and isinstance(other, int | float):
        return is_same(one, other)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_is_equal, one, other))
    return one == other


def _differing_results(old: Report, new: Report) -> list[str]:
    if old.digests is None or new.digests is None:
        # A run from before 0.3.0 has only the tables that it showed.
        shown = zip_longest(old.grids, new.grids)
        return [(now or was).title for was, now in shown if not (was and now and was.rows == now.rows)]
    pairs = zip_longest(old.digests, new.digests)
    return list(dict.fromkeys((now or was).title for was, now in pairs if not (was and now and was.matches(now))))


def _numbers_said(report: Report) -> list[str]:
    return NUMBER.findall(" ".join([report.headline, *report.notes]))


def counterpart(record: Record, earlier: Sequence[Record]) -> Record | None:
    """The latest of the earlier runs that asked the same, or else the latest that this one is a variation of."""
    asked = parse(record.job.asked).steps
    for each in reversed(earlier):
        if parse(each.job.asked).steps == asked:
            return each
    return next((each for each in reversed(earlier) if _is_variation(record, each)), None)


def _is_variation(record: Record, of: Record) -> bool:
    if (record.plan.goal, record.plan.target) != (of.plan.goal, of.plan.target):
        return False
    if record.plan.target:
        return True
    old, new = parse(of.job.asked).steps, parse(record.job.asked).steps
    edits = SequenceMatcher(None, list(map(str, old)), list(map(str, new)), autojunk=False).get_opcodes()
    kept = any(kind == "equal" for kind, *_ in edits)
    changed = [(old[start:end], new[since:until]) for kind, start, end, since, until in edits if kind != "equal"]
    return len(changed) == 1 and _is_small_change(*changed[0], others_kept=kept)


def _is_small_change(old: tuple[Step, ...], new: tuple[Step, ...], *, others_kept: bool) -> bool:
    """Steps were added or taken out; or one kept its columns, or kept its name among others that stayed."""
    if not (old and new):
        return others_kept
    if len(old) > 1 or len(new) > 1:
        return False
    same_name = old[0].name == new[0].name
    if old[0].columns == new[0].columns:
        return same_name or others_kept or bool(new[0].columns)
    return same_name and others_kept
