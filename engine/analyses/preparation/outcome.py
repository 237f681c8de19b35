"""Whether there is an outcome that can be learned."""

import numpy as np

from engine.analyses.preparation.matrix import as_numbers
from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import counted, label
from engine.daw.work import Scene, Work

FEWEST_ROWS = 10


def check_outcome(scene: Scene, **_: object) -> None:
    facts = scene.schema[scene.required_label()]
    if facts.kind not in (Kind.NUMBER, Kind.CATEGORY, Kind.YES_NO):
        raise UserError(
            f"I can predict a number or a category, and I read {facts.name} as {facts.kind}. Choose another outcome."
        )
    if facts.distinct is not None:
        _require(facts.name, scene.schema.rows - facts.missing, facts.distinct, next(iter(facts.values), ""), "")


def labelled(work: Work, table: Table) -> tuple[str, Table]:
    """The outcome's name and the rows that have one. Raises `UserError` if nothing can be learned from them."""
    assert work.label is not None
    cells = table.frame[work.label]
    cells = cells[~np.isnan(as_numbers(cells))] if table.kinds[work.label] is Kind.NUMBER else cells.dropna()
    _require(work.label, len(cells), cells.nunique(), next(iter(cells.head(1)), ""), work.scope)
    return work.label, table if len(cells) == len(table) else table.rows(table.frame.index.isin(cells.index))


def _require(name: str, rows: int, distinct: int, first: object, scope: str) -> None:
    if distinct == 1 and rows > 1:
        raise UserError(
            f"{name} is always {label(first)}{scope}, so there is nothing to predict or explain. "
            "Choose another outcome, or include rows where it differs."
        )
    if rows < FEWEST_ROWS:
        raise UserError(
            f"I have {counted(rows, 'row')} with a value of {name}{scope}, and need at least {FEWEST_ROWS} to learn "
            "from. Try with more rows."
        )
