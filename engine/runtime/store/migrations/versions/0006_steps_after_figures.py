"""A step after figures used to see the rows, and now sees the figures. Stored sentences are made to say which."""

from collections.abc import Callable

import sqlalchemy as sa
from alembic import op

from engine.core.errors import UserError
from engine.daw.parser import parse
from engine.daw.syntax import Sentence, Step

revision = "0006"
down_revision = "0005"

BACK = Step("backToRows")
FIGURES = {
    "figure",
    "count",
    "countWhere",
    "distinct",
    "values",
    "sum",
    "mean",
    "weightedMean",
    "rate",
    "median",
    "min",
}
FIGURES |= {"max", "std", "spread", "percentile", "mode", "share", "shareOfTotal", "shareOfSum"}
ON_FIGURES = {"top", "bottom", "largeGroups", "difference", "ratio", "change", "style", "export"}
ON_FIGURES |= {"figurePlot", "barPlot", "linePlot", "piePlot", "heatmap"}
"""The language as revision 3 had it."""


def _with_the_way_back(steps: tuple[Step, ...]) -> list[Step]:
    written: list[Step] = []
    grouped = measured = False
    for step in steps:
        still_on_rows = not measured and step.name in ("filter", "label")
        if (grouped or measured) and not still_on_rows and step.name not in {"groupBy", *FIGURES, *ON_FIGURES}:
            written.append(BACK)
            grouped = measured = False
        grouped |= step.name == "groupBy"
        measured |= step.name in FIGURES
        written.append(step)
    return written


def _rewrite(edit: Callable[[tuple[Step, ...]], list[Step]]) -> None:
    connection = op.get_bind()
    for name, column in (("jobs", "asked"), ("jobs", "daw"), ("runs", "daw")):
        table = sa.table(name, sa.column("id"), sa.column(column))
        for row, text in connection.execute(sa.select(table)).all():
            try:
                steps = parse(text).steps
            except UserError:
                continue
            if (edited := tuple(edit(steps))) != steps:
                connection.execute(table.update().where(table.c.id == row).values({column: str(Sentence(edited))}))


def upgrade() -> None:
    _rewrite(_with_the_way_back)


def downgrade() -> None:
    _rewrite(lambda steps: [step for step in steps if step != BACK])
