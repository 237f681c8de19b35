"""The fields of a model, a test or a chart: its outcome, its inputs, and any other column that it names."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from actions.editing.draft import Draft, Part
from actions.editing.form import Field
from engine.daw.registry import Goal, symbol
from engine.daw.syntax import Items, Name, Node, Step, step

LABELS = {
    "x": "Column",
    "y": "Against",
    "by": "For each",
    "quantity": "Measure",
    "adjusting": "Allowing for",
    "facet": "A panel for each",
    "colour": "Coloured by",
}
OF_INPUTS = {"ignore": "Leave out", "userFeatureSelection": "Use only"}


def analysis_parts(draft: Draft) -> Iterator[Part]:
    """Steps after figures name those figures, not the table's columns, and so have no fields."""
    end = min(draft.places("figure", "groupBy"), default=len(draft.original))
    for place, given in enumerate(draft.original[:end]):
        declared = symbol(given.name)
        if declared.name in ("label", *OF_INPUTS) or (declared.inherited("goal") and not declared.is_a("scope")):
            yield from _columns_of(draft, place, given)
    goals = {symbol(each.name).inherited("goal") for each in draft.original}
    has_model = draft.places("label") and goals & {Goal.PREDICT, Goal.DRIVERS}
    if end == len(draft.original) and (has_model or Goal.CLUSTER in goals) and not draft.places("ignore"):
        names = tuple(draft.schema_at(draft.start).names())
        field = Field(key="ignore", label=OF_INPUTS["ignore"], kind="several", options=names)
        yield Part(field, lambda chosen: draft.insert(draft.start, step("ignore", *map(Name, chosen))))


def _columns_of(draft: Draft, place: int, given: Step) -> Iterator[Part]:
    declared, names = symbol(given.name), draft.schema_at(place).names()
    named, rest = dict(given.options), list(given.arguments)
    for key, parameter in declared.parameters.items():
        is_the_rest = parameter.kind is parameter.VAR_POSITIONAL
        at = slice(len(given.arguments) - len(rest), None if is_the_rest else len(given.arguments) - len(rest) + 1)
        by_place = Items(tuple(rest)) if is_the_rest else rest.pop(0) if rest else None
        rest = [] if is_the_rest else rest
        value = named.get(key, by_place)
        items = value.items if isinstance(value, Items) else (value,)
        chosen = tuple(each.name for each in items if isinstance(each, Name))
        if not chosen or len(chosen) != len(items):
            continue
        label = "Outcome" if declared.name == "label" else OF_INPUTS.get(declared.name) or LABELS.get(key)
        field = Field(
            key=f"{key}{place}",
            label=label or key.capitalize(),
            kind="several" if isinstance(value, Items) else "one",
            options=tuple(dict.fromkeys([*names, *chosen])),
            chosen=chosen,
        )
        draft.shown.update([place] if declared.name in ("label", *OF_INPUTS) else [])
        yield Part(field, partial(_put, draft, place, key if key in named else at, isinstance(value, Items)))


def _put(draft: Draft, place: int, where: str | slice, is_a_list: bool, chosen: tuple[str, ...]) -> None:
    given, columns = draft.steps[place], tuple(map(Name, chosen))
    if not columns and given.name in OF_INPUTS:
        del draft.steps[place]
        return
    value: Node = Items(columns) if is_a_list else columns[0]
    if isinstance(where, str):
        draft.steps[place] = given.having(**{where: value})
    else:
        arguments = list(given.arguments)
        arguments[where] = columns if where.stop is None else [value]
        draft.steps[place] = replace(given, arguments=tuple(arguments))
