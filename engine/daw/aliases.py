"""Lets a step name a result's columns briefly: `spend` or `sum(spend)` for "total spend", `date` for its month."""

from dataclasses import replace

from engine.core.errors import UserError
from engine.core.wording import listing
from engine.daw.expressions import outside_aggregates
from engine.daw.functions import FUNCTIONS, Shape
from engine.daw.syntax import Call, Items, Name, Node, Step
from engine.daw.work import Scene


def with_full_names(step: Step, scene: Scene) -> Step:
    """The step as it is checked and run. The sentence keeps the brief names, which outlast any change of wording."""
    if not scene.aliases:
        return step

    def resolved(node: Node, whole: Node) -> Node:
        if isinstance(node, Name) and node.name in scene.schema:
            return node
        if node in scene.aliases and not _beside_its_own_column(node, whole):
            return _only(node, scene.aliases[node])
        match node:
            case Call(_, operands):
                return replace(node, operands=tuple(resolved(each, whole) for each in operands))
            case Items(items):
                return Items(tuple(resolved(each, whole) for each in items))
        return node

    return replace(
        step,
        arguments=tuple(resolved(each, each) for each in step.arguments),
        options=tuple((key, resolved(each, each)) for key, each in step.options),
    )


def _beside_its_own_column(node: Node, whole: Node) -> bool:
    """In age > mean(age), the average is of the result's column, even where that column is itself an average."""
    if not isinstance(node, Call) or node.function not in FUNCTIONS or FUNCTIONS[node.function].shape is Shape.SCALAR:
        return False
    return any(each in outside_aggregates(whole) for each in node.operands)


def _only(node: Node, meanings: tuple[Node, ...]) -> Node:
    if not meanings:
        raise UserError(
            f"{node} is a column of the rows, and by then they have been summed up. Put this step before the figures, "
            f"or group by {node} too."
        )
    if len(meanings) > 1:
        raise UserError(f"{node} could mean {listing(meanings, 'or')} here. Name one of those.")
    return meanings[0]
