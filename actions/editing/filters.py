"""The fields that say which rows are meant: the filters and the period."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from actions.editing.conditions import ANY_HINT, HINTS, Comparison, comparison_in, typed, value_of
from actions.editing.draft import Draft, Part
from actions.editing.form import Field
from engine.core.errors import UserError
from engine.core.schema import ColumnFacts, Kind, Schema
from engine.daw.expressions import words
from engine.daw.syntax import Node, all_of, conjuncts, step

LISTED = (Kind.CATEGORY, Kind.YES_NO, Kind.SEVERAL)


def filter_parts(draft: Draft) -> Iterator[Part]:
    has_period = False
    for place in draft.places("filter"):
        given, schema = draft.original[place], draft.schema_at(place)
        if given.options or len(given.arguments) != 1:
            continue
        draft.shown.add(place)
        opening = "Only where"
        if any(figure < place for figure in draft.places("figure")) and not draft.places("backToRows"):
            # Here a name that is not a group's is a figure's.
            keys = {name for at in draft.places("groupBy") for name in draft.original[at].columns}
            figures = (ColumnFacts(name=name, kind=Kind.NUMBER) for name in given.columns if name not in keys)
            schema, opening = schema.plus(*figures), "Only groups where"
        conditions = dict(enumerate(conjuncts(given.arguments[0])))
        for at, condition in conditions.items():
            yield condition_part(
                f"filter{place}.{at}", condition, schema, partial(_set, draft, place, conditions, at), opening
            )
        has_period |= any(name in schema.names(Kind.DATE) for name in given.columns)
    schema = draft.schema_at(draft.start)
    if not has_period and (dates := schema.names(Kind.DATE)):
        field = Field(key="period", label=f"Period, by {dates[0]}", kind="text", hint=HINTS[Kind.DATE])
        yield Part(field, lambda text: _add(draft, typed(schema[dates[0]], text[0])))
    yield from _new_filter(draft, schema)


def condition_part(key: str, condition: Node, schema: Schema, put: Callable[[Node | None], None], opening: str) -> Part:
    found = comparison_in(condition, schema)
    if found is None:
        said = (words(condition),)
        return Part(Field(key=key, label=opening, kind="several", options=said, chosen=said), lambda _: put(None))
    column = found.column
    options = tuple(map(str, column.values))
    spelt = {each.casefold(): each for each in options} | {each: each for each in options}
    chosen = [spelt.get(str(each)) or spelt.get(str(each).casefold(), "") for each in found.values]
    if column.kind in LISTED and column.lists_all_values and found.sign in ("=", "!=") and all(chosen):

        def tick(ticked: tuple[str, ...]) -> None:
            values = tuple(value_of(column, each) for each in ticked)
            put(replace(found, values=values).condition if values else None)

        label = f"{opening} {column.name} is{' not' * (found.sign == '!=')}"
        return Part(Field(key=key, label=label, kind="several", options=options, chosen=tuple(chosen)), tick)
    label = f"Period, by {column.name}" if column.kind is Kind.DATE else f"{opening} {column.name} is"
    field = Field(key=key, label=label, kind="text", chosen=(found.text,), hint=HINTS.get(column.kind, ANY_HINT))
    return Part(field, lambda text: put(typed(column, text[0]).condition if text else None))


def _set(draft: Draft, place: int, conditions: dict[int, Node], at: int, condition: Node | None) -> None:
    if condition is None:
        del conditions[at]
    else:
        conditions[at] = condition
    if conditions:
        draft.steps[place] = step("filter", all_of(list(conditions.values())))
    else:
        del draft.steps[place]


def _add(draft: Draft, comparison: Comparison) -> None:
    draft.insert(draft.start, step("filter", comparison.condition))


def _new_filter(draft: Draft, schema: Schema) -> Iterator[Part]:
    """Two fields, neither of which means anything without the other."""
    named: list[str] = []

    def add(text: tuple[str, ...]) -> None:
        if not named:
            raise UserError(f'Choose the column that is to be "{text[0][:80]}", under "Add a filter on".')
        _add(draft, typed(schema[named[0]], text[0]))
        del draft.unfinished["value"]

    def name(chosen: tuple[str, ...]) -> None:
        named.extend(chosen)
        draft.unfinished["value"] = f'Say what {chosen[0]} is to be, under "Its value".'

    yield Part(Field(key="column", label="Add a filter on", kind="one", options=tuple(schema.names())), name)
    yield Part(Field(key="value", label="Its value", kind="text", hint=ANY_HINT), add)
