"""What the preparation steps of a sentence have asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

import pandas as pd

from engine.core.errors import UserError
from engine.core.schema import Kind, Schema
from engine.core.table import Table
from engine.daw.registry import family
from engine.daw.syntax import Step
from engine.daw.work import Scene, Work

INPUT_KINDS = (Kind.NUMBER, Kind.CATEGORY, Kind.YES_NO, Kind.DATE)
TEXT_KINDS = (Kind.TEXT, Kind.SEVERAL)
"""Only a model reads these, by their phrases."""
FOLDS = 5

Stage = TypeVar("Stage", Scene, Work)
Selector = Callable[[Table, Sequence[str]], list[str]]
"""Picks among these columns, going by these rows alone."""

family(
    "preparation",
    explanation="Gets the columns ready for a model or a search for patterns. The stored table does not change, and a "
    "model learns the step from its training rows only.",
    illustration="Before customers can be compared, their gaps are filled and their ages and incomes put on one scale.",
)


@dataclass(frozen=True)
class Recipe:
    excluded: frozenset[str] = frozenset()
    sparse: frozenset[str] = frozenset()
    """Mostly empty: of no use for distances, though a model can learn from them."""
    trusted: frozenset[str] = frozenset()
    """Inputs to keep even if they give the outcome away."""
    gaps: Literal["fill", "estimate", "drop", "drop if few"] = "fill"
    outlier_share: float | None = None
    one_hot: bool = False
    scaling: Literal["standard", "range"] | None = None
    label_appended: bool = False
    time: str | None = None
    """The date by which a model's rows are split into earlier and later."""
    folds: int = FOLDS
    selectors: tuple[Selector, ...] = ()
    unselected: frozenset[str] = frozenset()
    """What the selectors leave out when they see every row. A model must not go by this."""
    narrowed: tuple[Table, Table] | None = None
    """The table before and after steps left rows out of it."""
    steps: tuple[Step, ...] = ()
    """The steps that a follow-up must repeat to get the same inputs."""

    def candidates(self, table: Table | Schema, label: str | None) -> list[str]:
        """The inputs before any selection by the data: never the label, identifiers, free text or derived ones."""
        derived = table.derived if isinstance(table, Table) else {each.name for each in table.columns if each.derived}
        passed = {label, *self.excluded, *derived}
        return [name for name in table.names(*INPUT_KINDS) if name not in passed]

    def imputer(self, seed: int) -> Any:
        from sklearn.experimental import enable_iterative_imputer  # noqa: F401
        from sklearn.impute import IterativeImputer, SimpleImputer

        if self.gaps == "estimate":
            return IterativeImputer(
                max_iter=3, n_nearest_features=10, skip_complete=True, keep_empty_features=True, random_state=seed
            )
        return SimpleImputer(strategy="median", keep_empty_features=True)

    def scaler(self) -> Any:
        from sklearn.preprocessing import MinMaxScaler, StandardScaler

        return MinMaxScaler() if self.scaling == "range" else StandardScaler()


def recipe_of(stage: Scene | Work) -> Recipe:
    return stage.find(Recipe) or Recipe()


def amend(stage: Stage, repeat: Step | None = None, **changes: Any) -> Stage:
    """The same scene or work with these changes to its recipe, and a step for follow-ups to repeat."""
    recipe = recipe_of(stage)
    return stage.put(replace(recipe, steps=recipe.steps + ((repeat,) if repeat else ()), **changes))


def exclude(stage: Stage, columns: Sequence[str], repeat: Step | None = None) -> Stage:
    return amend(stage, repeat, excluded=recipe_of(stage).excluded | set(columns))


def input_columns(stage: Scene | Work) -> list[str]:
    """The columns that the steps so far leave as inputs, in the table's order."""
    recipe = recipe_of(stage)
    table = stage.schema if isinstance(stage, Scene) else stage.table
    return [name for name in recipe.candidates(table, stage.label) if name not in recipe.unselected]


def appended_label(work: Work) -> str | None:
    """The label, if `labelAppend` has brought it back to be shown."""
    return work.label if recipe_of(work).label_appended else None


def leave_out(work: Work, rows: pd.Series) -> Work:
    """The work without these rows. A model is still tested on them: see `every_row`."""
    table = work.table.rows(~rows)
    return amend(work, narrowed=(every_row(work), table)).having(table)


def every_row(work: Work) -> Table:
    """The table with the rows that preparation has left out, so that leaving rows out cannot flatter a score."""
    before, after = recipe_of(work).narrowed or (work.table, work.table)
    if after is not work.table:
        raise UserError("Put filters and changes to the table before the steps that leave out gaps or outliers.")
    return before
