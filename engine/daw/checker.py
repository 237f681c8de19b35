"""Checks a whole sentence against a table's schema before any of it runs."""

import inspect
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from engine.core.errors import UserError, unknown
from engine.core.wording import label, listing
from engine.daw import arguments
from engine.daw.aliases import with_full_names
from engine.daw.codes import in_names
from engine.daw.expressions import words
from engine.daw.registry import Symbol, symbol, symbols
from engine.daw.syntax import Node, Sentence, Step
from engine.daw.work import Scene


@dataclass(frozen=True)
class CheckedStep:
    step: Step
    symbol: Symbol
    arguments: inspect.BoundArguments
    label: str | None

    @property
    def description(self) -> str:
        """What the step will do, as a clause in plain words; empty for a step that needs no mention."""
        titles = self.symbol.inherited("titles") or {}
        said = {name.rstrip("_"): _in_words(value, titles) for name, value in self.arguments.arguments.items()}
        said["label"] = self.label or ""

        def if_given(part: re.Match[str]) -> str:
            return part[1] if all(said.get(name) for name in re.findall(r"{(\w+)", part[1])) else ""

        return re.sub(r"\[(.*?)\]", if_given, self.symbol.inherited("description") or "").format_map(said)


@dataclass(frozen=True)
class Checked:
    steps: tuple[CheckedStep, ...]
    scene: Scene
    """As the last step leaves it."""
    start: Scene

    @property
    def sentence(self) -> Sentence:
        return Sentence(tuple(each.step for each in self.steps))


def check(sentence: Sentence, scene: Scene) -> Checked:
    """The sentence with its families specialised and its arguments read. Raises `UserError` if it cannot run."""
    checked, start = [], scene
    for step in sentence.steps:
        operation = _specialised(symbol(step.name), scene)
        scene = scene.ready_for(operation)
        scene = scene if operation.is_a("finish") else replace(scene, closing=None)
        step = in_names(replace(step, name=operation.name), scene)
        for need in operation.inherited("needs") or ():
            if need not in scene.made:
                makers = [each.name for each in symbols().values() if need in (each.yields or ())]
                raise UserError(f"{step.name} has nothing to work on. Put {listing(makers[:3], 'or')} before it.")
        bound = _bind(with_full_names(step, scene), operation, scene)
        for ancestor in reversed(list(operation.lineage())):
            if ancestor.check:
                scene = ancestor.check(scene, **bound.arguments) or scene
        scene = replace(scene, made=scene.made | set(operation.inherited("yields") or ()))
        checked.append(CheckedStep(step, operation, bound, scene.label))
    return Checked(tuple(checked), scene.ready_for(None), start)


def _specialised(named: Symbol, scene: Scene) -> Symbol:
    if named.run:
        return named
    if named.choose is None:
        children = [each.name for each in symbols().values() if each.parent == named.name]
        raise UserError(f"{named.name} stands for several steps. Name one: {listing(children, 'or')}.")
    return _specialised(symbol(named.choose if isinstance(named.choose, str) else named.choose(scene)), scene)


def _bind(step: Step, operation: Symbol, scene: Scene) -> inspect.BoundArguments:
    parameters = operation.parameters
    for key, _ in step.options:
        if key not in parameters:
            raise unknown(f"an argument of {step.name}", key, parameters)
    try:
        bound = inspect.Signature(list(parameters.values())).bind(
            *step.arguments, **{parameters[key].name: value for key, value in step.options}
        )
    except TypeError:
        takes = listing(f"{key} ({arguments.described(each.annotation)})" for key, each in parameters.items())
        raise UserError(f"I can't run {step}: it takes {takes or 'no arguments'}.") from None
    for name, given in bound.arguments.items():
        annotation = bound.signature.parameters[name].annotation
        try:
            bound.arguments[name] = (
                tuple(arguments.read(each, annotation, scene.schema) for each in given)
                if isinstance(given, tuple)
                else arguments.read(given, annotation, scene.schema)
            )
        except UserError as error:
            whole = str(error).endswith((".", "?"))
            raise (error if whole else UserError(f"I can't run {step}: {error}.")) from None
    bound.apply_defaults()
    return bound


def _in_words(value: Any, titles: Mapping[str, str]) -> str:
    if value is None or value is False or value == ():
        return ""
    if isinstance(value, tuple):
        return listing(_in_words(each, titles) for each in value)
    return words(value) if isinstance(value, Node) else titles.get(label(value), label(value))
