"""Lets a sentence use a column's codes after they have been given names, and a range of answers on a scale."""

import operator
from dataclasses import replace

from engine.core.codes import name_for
from engine.core.errors import UserError
from engine.core.schema import Codes
from engine.daw.syntax import Call, Constant, Items, Name, Node, Step
from engine.daw.work import Scene

ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def in_names(step: Step, scene: Scene) -> Step:
    """The step with each named code replaced by its name."""

    def codes_of(node: Node | None) -> Codes:
        return scene.schema[node.name].codes if isinstance(node, Name) and node.name in scene.schema else ()

    def order_of(name: str) -> tuple[str, ...]:
        return scene.schema[name].order if name in scene.schema else ()

    def spelt(node: Node) -> Node:
        match node:
            case Call("=" | "!=" | "in", (column, values)) if codes_of(column):
                return replace(node, operands=(column, _named(values, codes_of(column))))
            case Call(function, (column, *_)) if function in (*ORDERS, "between") and codes_of(column):
                return _in_range(node, codes_of(column))
            case Call(function, (Name(name), *_)) if function in (*ORDERS, "between") and order_of(name):
                return _on_the_scale(node, order_of(name))
            case Call(_, operands):
                return replace(node, operands=tuple(map(spelt, operands)))
        return node

    options = dict(step.options)
    # The column whose values each of these arguments gives.
    owners = {"event": next(iter(step.arguments[1:]), None), "groups": options.get("by"), "of": Name(scene.label or "")}
    return replace(
        step,
        arguments=tuple(map(spelt, step.arguments)),
        options=tuple((key, _named(spelt(given), codes_of(owners.get(key)))) for key, given in step.options),
    )


def _named(node: Node, codes: Codes) -> Node:
    if isinstance(node, Items):
        return Items(tuple(_named(item, codes) for item in node.items))
    return Constant(name_for(node.value, codes)) if isinstance(node, Constant) else node


def _on_the_scale(call: Call, order: tuple[str, ...]) -> Node:
    """Such as satisfaction >= "Agree", as the list of the answers that it takes in."""
    column, *ends = call.operands
    if not all(isinstance(end, Constant) and end.value in order for end in ends):
        return call
    places = [Constant(order.index(end.value)) for end in ends if isinstance(end, Constant)]
    return _in_range(replace(call, operands=(column, *places)), tuple(enumerate(order)))


def _in_range(call: Call, codes: Codes) -> Node:
    """Names have no order, so a range of codes becomes the list of their names."""
    column, *ends = call.operands
    limits = [end.value for end in ends if isinstance(end, Constant)]
    if len(limits) < len(ends) or any(isinstance(each, str) for each in (*limits, *dict(codes))):
        return call
    tests = [operator.ge, operator.le] if call.function == "between" else [ORDERS[call.function]]
    inside = {code for code, _ in codes if all(test(code, end) for test, end in zip(tests, limits, strict=True))}
    names = dict.fromkeys(name for code, name in codes if code in inside)
    if not names or any(name in names for code, name in codes if code not in inside):
        raise UserError(f"{call} does not pick out any of the names given to {column}. Use the names instead.")
    return Call("in", (column, Items(tuple(map(Constant, names)))))
