"""The operations that find odd rows."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from engine.analyses.patterns.inputs import measured, rows_file
from engine.analyses.patterns.outliers import oddness
from engine.analyses.patterns.outliers.reasons import Evidence, gather
from engine.analyses.preparation.columns import check_inputs
from engine.analyses.preparation.recipe import input_columns
from engine.analyses.statistics.variables import scale_of
from engine.core.chart import Axis, Chart
from engine.core.schema import Kind
from engine.core.wording import counted, listing, percent
from engine.daw.arguments import Column
from engine.daw.registry import operation
from engine.daw.syntax import Name
from engine.daw.work import Scene, Work

FEWEST_ROWS = 8
MOST_TOLD = 5
FEWEST_LISTED, MOST_EXPLAINED = 10, 500


def _check(scene: Scene, columns: tuple[str, ...]) -> None:
    for name in columns:
        scale_of(Name(name), scene.schema)
    if not columns:
        check_inputs(scene)


@operation(
    parent="outliersDetection",
    description="look for rows that are unlike the rest[ in {columns}]",
    example="isolationForest",
    check=_check,
)
def isolation_forest(work: Work, *columns: Column) -> Work:
    return _detect(work, columns, oddness.isolation)


@operation(
    parent="outliersDetection",
    description="look for rows that are unlike their nearest neighbours[ in {columns}]",
    explanation="Finds rows that sit in much emptier space than their nearest neighbours do, and says what is odd "
    "about each. It can catch a row that falls between two groups. Nothing is removed.",
    example="localOutlierFactor(age, income)",
    check=_check,
)
def local_outlier_factor(work: Work, *columns: Column) -> Work:
    if len(work.table) > oddness.ROWS_AS_NEIGHBOURS:
        work = work.remark(
            f"Looked for each row's neighbours among at most {oddness.ROWS_AS_NEIGHBOURS:,} random rows."
        )
    return _detect(work, columns, oddness.local_sparseness)


def _detect(work: Work, columns: tuple[str, ...], detector: Callable[[np.ndarray, int], np.ndarray]) -> Work:
    work, prepared = measured(work, FEWEST_ROWS, "tell which are unusual", columns)
    table = work.table
    scores = pd.Series(detector(prepared.matrix, work.seed), prepared.index).reindex(table.frame.index)
    numbers = [name for name in prepared.columns if table.kinds[name] in (Kind.NUMBER, Kind.DATE)]
    categories = [
        name
        for name in dict.fromkeys(columns or input_columns(work))
        if table.kinds[name] in (Kind.CATEGORY, Kind.YES_NO)
    ]
    evidence = gather(table, numbers, categories, scores)
    strength = evidence.strength
    odd = strength >= 1
    count = int(odd.sum())
    order = pd.DataFrame({"odd": strength.where(odd, 0), "score": scores}).sort_values(
        ["odd", "score"], ascending=False
    )
    listed = order.index[: max(count, FEWEST_LISTED)]
    reasons = pd.Series({row: evidence.reason(row) for row in listed[:MOST_EXPLAINED]})

    rows = counted(len(table), "row") + work.scope
    if count:
        finding = f"{count:,} of {rows} {'is' if count == 1 else 'are'} clearly unusual"
        work = work.lead(f"{finding} ({percent(count / len(table))}).")
        work = work.note(*(f"Row {row + 1:,}: {reasons[row]}." for row in listed[: min(count, MOST_TOLD)]))
        work = work.note("Each may be a mistake or just a rare case. I have removed nothing.")
    else:
        finding = f"None of the {rows} is really unusual"
        work = work.lead(f"{finding}: even the least typical are within what a table of this size throws up.")
        work = work.note(*(f"Among the least typical, row {row + 1:,}: {reasons[row]}." for row in listed[:2]))
    work = work.remark(f"Looked at {listing(numbers + categories)}.")
    work = work.remark(f"The file gives reasons for the first {MOST_EXPLAINED}." if count > MOST_EXPLAINED else "")
    work = work.tell(value=(listed[:count] + 1).tolist(), metrics={"unusual_rows": float(count)})
    if numbers:
        work = work.show(_chart(evidence, odd, listed[: min(count, MOST_TOLD) or 1], finding))
    verdicts = odd.map({True: "yes", False: "no"})
    return work.show(
        rows_file("The most unusual rows", table.frame.loc[listed], unusual=verdicts, reason=reasons, score=scores)
    )


def _chart(evidence: Evidence, odd: pd.Series, named: pd.Index, title: str) -> Chart:
    """The rows by the two columns that say most about the oddest ones."""
    table, leads = evidence.table, [evidence.leading(row) for row in named]
    # A value that only misfits its row shows against the column that it misfits.
    pair = leads[0][:2] if evidence.misfit.loc[named[0]].max() >= 1 else []
    up, *others = dict.fromkeys(pair + [lead[0] for lead in leads] + leads[0])
    across = others[0] if others else None
    data = pd.DataFrame(
        {
            "x": table.frame[across] if across else table.frame.index + 1,
            "y": table.frame[up],
            "verdict": pd.Categorical.from_codes(odd.astype(int), ["ordinary", "unusual"]).remove_unused_categories(),
            "name": pd.Series({row: f"row {row + 1:,}" for row in named if odd[row]}, dtype=object),
        },
        table.frame.index,
    )
    return Chart(
        "scatter",
        title,
        data,
        "x",
        "y",
        colour="verdict" if odd.any() else None,
        text="name" if odd.any() else None,
        subtitle="Some are unusual in columns not drawn here" if len(others) > 1 and odd.sum() > 1 else "",
        x_axis=Axis(across or "row number", table.units.get(across or "", "")),
        y_axis=Axis(up, table.units.get(up, "")),
    )
