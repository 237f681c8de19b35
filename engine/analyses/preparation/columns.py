"""The steps that say which columns are inputs."""

from collections.abc import Sequence

from engine.analyses.preparation.recipe import TEXT_KINDS, amend, exclude, input_columns, recipe_of
from engine.core.answer import Pause, Question
from engine.core.characteristics import uninformative
from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.wording import listing
from engine.daw.arguments import Column
from engine.daw.registry import operation
from engine.daw.syntax import Name, node, step
from engine.daw.work import Scene, Work


def names(columns: Sequence[str]) -> list[Name]:
    return [Name(column) for column in columns]


@operation(
    parent="preparation",
    description="leave out {columns}",
    explanation="These columns are not used as inputs. They stay in the table.",
    illustration="To see what explains cancellations apart from the price plan, leave the plan out.",
    example="label(churned) ignore(plan) prediction",
    check=exclude,
)
def ignore(work: Work, *columns: Column) -> Work:
    return exclude(work, columns, step("ignore", *names(columns)))


@operation(
    parent="preparation",
    description="use {columns} even if that gives the outcome away",
    explanation="Says that these columns are known before the outcome. Otherwise a model leaves out follow-up time and "
    "any column that tells the outcome almost perfectly, and asks about columns that carry a very high score.",
    illustration="A lab test really does settle the diagnosis, and is known beforehand.",
    example="label(churned) trust(support_calls) prediction",
)
def trust(work: Work, *columns: Column) -> Work:
    return amend(work, step("trust", *names(columns)), trusted=recipe_of(work).trusted | set(columns))


@operation(
    parent="preparation",
    aliases=["zeroVarianceRemoval"],
    description="leave out columns that never vary",
    explanation="A column with the same value in every row cannot tell rows apart.",
    illustration="Every customer in the file lives in the same country.",
    example="label(churned) zeroVarianceRemove classification",
)
def zero_variance_remove(work: Work) -> Work:
    constant = [name for name in input_columns(work) if work.table.frame[name].nunique(dropna=False) < 2]
    return exclude(work, constant).remark(f"Left out for never varying: {listing(constant)}." if constant else "")


@operation(
    parent="preparation",
    description="leave out columns that only name rows",
    explanation="Identifiers are never inputs, and only a model reads free text. You are asked about any other column "
    "of words in which more than half of the values are different.",
    illustration="A customer's number or surname says nothing about the next customer.",
    example="label(churned) removeFeatures classification",
)
def remove_features(work: Work, drop: tuple[Column, ...] | None = None) -> Work:
    if drop is None:
        inputs = input_columns(work)
        drop = tuple(name for name in uninformative(work.table.schema) if name in inputs)
        if drop:
            raise Pause(
                Question(
                    text=f"Most values of {listing(drop)} are different, so there is little to learn from them. "
                    "Shall I leave them out?",
                    argument="drop",
                    choices={"Leave them out": str(node(names(drop))), "Keep them": "[]"},
                    recommended=("Leave them out",),
                )
            )
    else:
        work = amend(work, step("removeFeatures", drop=names(drop)))
    return exclude(mention_unusable(work), drop).remark(f"Left out: {listing(drop)}." if drop else "")


def mention_unusable(work: Work) -> Work:
    """The work with a remark on the identifiers and free text."""
    return work.remark(unusable_remark(work))


def unusable_remark(work: Work, used: Sequence[str] = ()) -> str:
    passed = {work.label, *recipe_of(work).excluded, *used}
    unusable = [name for name in work.table.names(Kind.IDENTIFIER, *TEXT_KINDS) if name not in passed]
    return f"Left out as identifiers or free text: {listing(unusable)}." if unusable else ""


@operation(
    parent="preparation",
    description="",
    explanation="Sets the outcome aside, so that it is not an input. It is not lost: models still learn to predict it.",
    example="label(churned) labelRemove classification",
)
def label_remove(work: Work) -> Work:
    return amend(work, label_appended=False)


@operation(
    parent="preparation",
    description="[show {label} beside the result]",
    explanation="Brings the outcome back to be shown, as the shapes of a chart's points. It is still not an input.",
    illustration="After grouping customers without looking at who left, see whether the leavers fall in one group.",
    example="label(churned) kmeans pca2 labelAppend scatterplot",
)
def label_append(work: Work) -> Work:
    return amend(work, label_appended=True)


def check_inputs(scene: Scene, **_: object) -> None:
    """Refuses a step that would have no column to work from."""
    if not input_columns(scene):
        raise UserError(
            "No column is left to work from: I need numbers, categories or dates besides the outcome. "
            "Identifiers and free text don't count."
        )
