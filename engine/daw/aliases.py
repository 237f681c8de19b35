"""Lets a step name a result's columns briefly: `spend` or `sum(spend)` for "total spend", `date` for its month."""

from dataclasses import replace

from engine.core.errors import UserError
from engine.core.wording import listing
from engine.daw.expressions import outside_aggregates
from engine.daw.functions import FUNCTIONS, Shape
from engine.daw.syntax import Call, Items, Name, Node, Step, columns_in
from engine.daw.work import Scene


def with_full_names(step: Step, scene: Scene) -> Step:
    """The step as it is checked and run. The sentence keeps the brief names, which outlast any change of wording."""
    if not scene.aliases:
        return step

    def resolved(node: Node, as_written: bool | None = None) -> Node:
        if isinstance(node, Name) and node.name in scene.schema:
            return node
        if as_written is None and not (isinstance(node, Call) and node.function in ("and", "or", "not")):
            as_written = _names_figures_as_written(node, scene)
        if node in scene.aliases and (as_written or not _is_aggregate(node)):
            return _only(node, scene.aliases[node])
        match node:
            case Call(_, operands):
                return replace(node, operands=tuple(resolved(each, as_written) for each in operands))
            case Items(items):
                return Items(tuple(resolved(each, as_written) for each in items))
        return node

    def argument(node: Node) -> Node:
        if isinstance(node, Items):
            return Items(tuple(map(argument, node.items)))
        match node, resolved(node):
            # A year is made a date only so that it can be compared with one. By itself it is its own column.
            case Name(), Call("date", (year,)):
                return year
            case _, full:
                return full

    options = tuple((key, argument(each)) for key, each in step.options)
    return replace(step, arguments=tuple(map(argument, step.arguments)), options=options)


def _is_aggregate(node: Node) -> bool:
    return isinstance(node, Call) and node.function in FUNCTIONS and FUNCTIONS[node.function].shape is Shape.AGGREGATE


def _aggregates(node: Node) -> list[Node]:
    if _is_aggregate(node) or not isinstance(node, Call):
        return [node] if isinstance(node, Call) else []
    return [each for operand in node.operands for each in _aggregates(operand)]


def _names_figures_as_written(node: Node, scene: Scene) -> bool:
    """In sum(x) > 9, sum(x) is the figure of that name. In x > mean(x), mean(x) is the average of the figures."""
    aggregates = _aggregates(node)
    written = [each for each in aggregates if each in scene.aliases]
    if not written or outside_aggregates(node):
        return False
    if len(written) < len(aggregates) and any(columns_in(each) for each in written):
        raise UserError(f"In {node}, {written[0]} could be each group's or that of all. Name the figure with as.")
    return len(written) == len(aggregates)


def _only(node: Node, meanings: tuple[Node, ...]) -> Node:
    if not meanings:
        raise UserError(
            f"{node} is a column of the rows, and by then they have been summed up. Put this step before the figures, "
            f"or group by {node} too."
        )
    if len(meanings) > 1:
        raise UserError(f"{node} could mean {listing(meanings, 'or')} here. Name one of those.")
    return meanings[0]
