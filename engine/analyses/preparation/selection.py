"""The steps that keep the columns most worth having."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import pandas as pd
from pydantic import Field

from engine.analyses.preparation import scores
from engine.analyses.preparation.columns import check_inputs, names
from engine.analyses.preparation.outcome import check_outcome, labelled
from engine.analyses.preparation.recipe import (
    INPUT_KINDS,
    TEXT_KINDS,
    Selector,
    amend,
    exclude,
    input_columns,
    recipe_of,
)
from engine.core.answer import Pause, Question
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import counted, listing
from engine.daw.arguments import Column
from engine.daw.registry import family, operation
from engine.daw.syntax import Name, Step, step
from engine.daw.work import ChartPlan, Scene, Work

Count = Annotated[int, Field(ge=1)]
MOST_KEPT_UNASKED = 10
NEARLY_CONSTANT = 0.95
MOST_BARS = 15

family(
    "featureSelection",
    choose=lambda scene: "supervisedSelection" if scene.label else "unsupervisedSelection",
    check=check_inputs,
    explanation="Keeps the columns most worth having, so that the result is simpler and less swayed by noise.",
    illustration="Of fifty survey answers, a handful may say nearly all that there is to know.",
)
family("supervisedSelection", parent="featureSelection", choose="lasso", check=check_outcome)
family("unsupervisedSelection", parent="featureSelection", choose="laplace")


@dataclass(frozen=True, eq=False)
class LassoWeights:
    weights: pd.Series
    """Those above zero, largest first."""


def _record(work: Work, repeat: Step, selector: Selector, kept: Sequence[str]) -> Work:
    recipe = recipe_of(work)
    dropped = set(input_columns(work)) - set(kept or input_columns(work))
    return amend(work, repeat, selectors=(*recipe.selectors, selector), unselected=recipe.unselected | dropped)


def _select(work: Work, repeat: Step, selector: Selector, why: str, kept: Sequence[str] | None = None) -> Work:
    inputs = input_columns(work)
    if len(work.table) < 2:
        raise UserError(f"I need several rows to choose columns by, and there are {len(work.table)}{work.scope}.")
    kept = selector(work.table, inputs) if kept is None else kept
    if kept:
        finding = f"Kept {len(kept):,} of {counted(len(inputs), 'column')}, those {why}{work.scope}: {listing(kept)}."
    else:
        finding = f"I found no columns {why}{work.scope}, so I singled none out."
    return _record(work, repeat, selector, kept).lead(finding)


def _how_many(work: Work, k: int | None) -> int:
    return k or min(MOST_KEPT_UNASKED, max(2, math.ceil(len(input_columns(work)) / 2)))


@operation(
    parent="supervisedSelection",
    description="keep the columns that help to predict {label}",
    explanation="Fits a straight-line model that pays for every column it uses, so that the weights of the unhelpful "
    "ones shrink to nothing. It can miss a column whose effect is curved, or shows only together with another.",
    example="label(churned) lasso lassoPlot",
    yields=[LassoWeights],
)
def lasso(work: Work) -> Work:
    label = labelled(work, work.table)[0]

    def weigh(table: Table, columns: Sequence[str]) -> pd.Series:
        weights = scores.lasso_weights(table, columns, label, work.seed)
        return weights[weights > 0]

    weights = weigh(work.table, input_columns(work))
    why = f"that help to predict {label}"
    selected = _select(work, step("lasso"), lambda *given: list(weigh(*given).index), why, list(weights.index))
    return _mention_sample(selected, scores.MOST_ROWS).put(LassoWeights(weights))


@operation(
    parent="plot",
    description="chart the weights of the columns kept",
    explanation="One bar for each column that the lasso kept. Weights are on a common scale, so they can be compared.",
    example="label(churned) lasso lassoPlot",
    needs=[LassoWeights],
    check=lambda scene: scene.put(scene.find(ChartPlan) or ChartPlan(kind="bar", columns=(scene.required_label(),))),
)
def lasso_plot(work: Work) -> Work:
    weights = work.get(LassoWeights).weights
    if weights.empty:
        return work
    shown = weights.head(MOST_BARS)
    return work.show(
        Chart(
            "bar",
            f"{shown.index[0]} weighs most in predicting {work.label}{work.scope}",
            pd.DataFrame({"Column": shown.index, "Weight": shown.to_numpy()}),
            x="Column",
            y="Weight",
            subtitle=f"The lasso kept {counted(len(weights), 'column')}",
            x_axis=Axis(""),
            y_axis=Axis("Size of weight, on a common scale"),
        )
    )


@operation(
    parent="supervisedSelection",
    description="keep the [{k} ]columns most related to {label}",
    explanation="Scores each column by how much of the outcome it explains alone, and keeps the best: half of them, up "
    "to ten, unless you give a number.",
    example="label(churned) selectKBest(k: 3) classification",
)
def select_k_best(work: Work, k: Count | None = None) -> Work:
    label, k = labelled(work, work.table)[0], _how_many(work, k)
    selected = _select(work, step("selectKBest", k=k), best(label, k, work.seed), f"most related to {label}")
    return _mention_sample(selected, scores.MOST_ROWS).decide(k=k)


def best(label: str, k: int, seed: int) -> Selector:
    return lambda table, columns: list(scores.explained(table, columns, label, seed).index[:k])


@operation(
    parent="unsupervisedSelection",
    description="keep the [{k} ]columns that best follow the table's structure",
    explanation="The Laplacian score favours columns in which rows that are alike overall have like values. It keeps "
    "half of the columns, up to ten, unless you give a number.",
    example="laplace(k: 3) kmeans",
)
def laplace(work: Work, k: Count | None = None) -> Work:
    k = _how_many(work, k)

    def smoothest(table: Table, columns: Sequence[str]) -> list[str]:
        # Categories would win merely by having few values, so they compete only where they are to be used.
        numbers = [name for name in columns if table.kinds[name] is Kind.NUMBER]
        rivals = columns if recipe_of(work).one_hot or not numbers else numbers
        return list(scores.smoothness(table, rivals, work.seed).index[:k])

    selected = _select(work, step("laplace", k=k), smoothest, "that best follow the table's structure")
    return _mention_sample(selected, scores.MOST_ROWS_AS_NEIGHBOURS).decide(k=k)


@operation(
    parent="unsupervisedSelection",
    description="leave out columns that hardly vary",
    explanation="Leaves out each column in which one value fills more than 95% of the rows, whatever its unit.",
    example="varianceThreshold kmeans",
)
def variance_threshold(work: Work) -> Work:
    def varied(table: Table, columns: Sequence[str]) -> list[str]:
        return [name for name, share in scores.commonest_share(table, columns).items() if share <= NEARLY_CONSTANT]

    return _select(work, step("varianceThreshold"), varied, "that vary enough")


@operation(
    parent="preparation",
    description="keep one of each set of columns that say the same",
    explanation="Where two columns of numbers have a correlation above 0.9, up or down, only the first is kept.",
    illustration="Height in inches adds nothing to height in centimetres.",
    example="label(churned) correlatedFeaturesRemove classification",
)
def correlated_features_remove(work: Work) -> Work:
    def distinct(table: Table, columns: Sequence[str]) -> list[str]:
        echoes = scores.echoes(table, columns, work.seed)
        return [name for name in columns if name not in echoes]

    inputs = input_columns(work)
    echoes = scores.echoes(work.table, inputs, work.seed)
    pairs = listing(f"{echo} (like {first})" for echo, first in echoes.items())
    work = _record(work, step("correlatedFeaturesRemove"), distinct, [name for name in inputs if name not in echoes])
    said = f"Left out for repeating another column: {pairs}." if pairs else "No column of numbers repeats another."
    return _mention_sample(work.remark(said), scores.MOST_ROWS)


def _mention_sample(work: Work, rows: int) -> Work:
    return work.remark(f"Columns were chosen on a sample of {rows:,} rows." if len(work.table) > rows else "")


def _check_choice(scene: Scene, columns: Sequence[str] | None) -> Scene:
    for name in columns or ():
        if scene.schema[name].kind not in INPUT_KINDS + (TEXT_KINDS if scene.label else ()):
            raise UserError(
                f"I read {name} as {scene.schema[name].kind}, which can't be an input. "
                "Choose other columns, or tell me to treat it as a category or a number."
            )
    return scene if columns is None else exclude(scene, [name for name in scene.schema.names() if name not in columns])


@operation(
    parent="featureSelection",
    description="use only the columns that you choose[: {columns}]",
    explanation="You say which columns are inputs. If you have not named them, you get a list to tick.",
    example="label(churned) userFeatureSelection(columns: [age, plan]) classification",
    check=_check_choice,
)
def user_feature_selection(work: Work, columns: tuple[Column, ...] | None = None) -> Work:
    if columns is None:
        texts = work.table.names(*TEXT_KINDS) if work.label else []
        choices = {name: str(Name(name)) for name in (*input_columns(work), *texts)}
        text = "Which columns shall I use?"
        raise Pause(Question(text=text, argument="columns", choices=choices, recommended=tuple(choices), several=True))
    others = [name for name in work.table.names() if name not in columns]
    return exclude(work, others, step("userFeatureSelection", columns=names(columns)))
