"""The fields that say what is worked out: the measures and the groups."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from actions.editing.draft import Draft, Part
from actions.editing.filters import condition_part
from actions.editing.form import Field
from engine.core.errors import UserError
from engine.core.schema import Kind, Schema
from engine.daw.expressions import words
from engine.daw.registry import symbol
from engine.daw.syntax import BINDING, Call, Constant, Name, Node, Step, columns_in, step
from engine.query.wording.phrases import capital

FIGURES = {
    "sum": "Total",
    "mean": "Average",
    "median": "Median",
    "min": "Lowest",
    "max": "Highest",
    "count": "Number of rows",
    "distinct": "Number of different values",
    "mode": "Most common value",
    "std": "Standard deviation",
    "shareOfTotal": "Share of the total",
}
OF_A_CONDITION = {"share": "Share of rows", "countWhere": "Number of matching rows"}
OTHERS = {"weightedMean": "Weighted average", "values": "List of values", "shareOfSum": "Part of the total"}


def figure_parts(draft: Draft) -> Iterator[Part]:
    """Only the first figures are of the table's own columns. Any later ones sum these up again, and follow them."""
    every = draft.places("figure")
    places = [place for at, place in enumerate(every) if place == every[0] + at]
    if not places:
        return
    grouping = places[0] - 1 if places[0] - 1 in draft.places("groupBy") else None
    schema = draft.schema_at(places[0] if grouping is None else grouping)
    for count, place in enumerate(places, 1):
        yield from _Measure(draft, place, places[-1] + 1, schema).parts(f" {count}" * (len(places) > 1))
    if grouping is not None or not draft.places("groupBy"):
        yield _groups(draft, grouping, places, schema)


class _Measure:
    def __init__(self, draft: Draft, place: int, after: int, schema: Schema) -> None:
        self._draft, self._place, self._after, self._schema = draft, place, after, schema
        self._was = draft.original[place]
        self._name = symbol(self._was.name).name
        self._subject = next(iter(self._was.arguments), None)
        self._is_of_a_condition = self._name in OF_A_CONDITION

    def parts(self, number: str) -> Iterator[Part]:
        if self._name in ("summarize", "whether"):
            return
        if not self._was.options and len(self._was.arguments) < 2:
            self._draft.shown.add(self._place)
        now = (FIGURES | OF_A_CONDITION | OTHERS).get(self._name) or capital(self._name)
        figures = {now: self._name} | {label: name for name, label in FIGURES.items()}
        field = Field(key=f"figure{self._place}", label=f"Figure{number}", kind="one", options=tuple(figures))
        yield Part(field.model_copy(update={"chosen": (now,)}), lambda chosen: self._put(name=figures[chosen[0]]))
        if self._is_of_a_condition and self._subject is not None:
            yield condition_part(f"where{self._place}", self._subject, self._schema, self._count_where, "Rows where")
        names = dict.fromkeys([*self._schema.names(Kind.NUMBER), *self._schema.names()])
        subjects: dict[str, Node] = {name: Name(name) for name in names}
        chosen: tuple[str, ...] = ()
        if self._subject is not None and not self._is_of_a_condition:
            chosen = (self._subject.name if isinstance(self._subject, Name) else words(self._subject),)
            subjects[chosen[0]] = self._subject
        field = Field(key=f"of{self._place}", label=f"Of{number}", kind="one", options=tuple(subjects), chosen=chosen)
        yield Part(field, lambda chosen: self._take(subjects[chosen[0]]))

    def _count_where(self, condition: Node | None) -> None:
        if self._name in OF_A_CONDITION:
            if condition is None:
                raise UserError("Say which rows are to be counted, or choose another figure.")
            self._put(subject=condition)

    def _take(self, column: Node) -> None:
        if self._name == "count" and self._name != symbol(self._was.name).name:
            return
        if self._name in ("count", *OF_A_CONDITION):
            raise UserError(f"A count of rows is of no column. Choose a figure for {words(column)} too, such as Total.")
        self._put(subject=column)

    def _put(self, name: str | None = None, subject: Node | None = None) -> None:
        if name and self._is_of_a_condition:
            self._subject = None
        self._name, self._subject = name or self._name, subject or self._subject
        given = () if self._name == "count" or self._subject is None else (self._subject,)
        self._draft.unfinished.pop(f"of{self._place}", None)
        if not given and self._name not in ("count", "shareOfTotal"):
            self._draft.unfinished[f"of{self._place}"] = 'Choose a column for that figure, under "Of".'
        is_same = self._name == symbol(self._was.name).name
        taken = set(symbol(self._name).parameters) - {"as"}
        options = tuple((key, value) for key, value in self._was.options if key in taken)
        new = Step(self._name, given + self._was.arguments[1:] * is_same, options)
        self._draft.steps[self._place] = new
        self._draft.rename_from(self._after, self._names_of(new))

    def _names_of(self, new: Step) -> dict[Node, Node]:
        """Each way in which a later step may have called the old figure, with what it is called now."""
        old, columns = self._was, columns_in(*new.arguments[:1])
        called = Name(columns[0] if len(columns) == 1 else new.name)
        ways: list[Node] = [Name(old.name)] if old.name != new.name and old.name not in self._schema else []
        if old.arguments and isinstance(old.arguments[0], Name):
            ways.append(old.arguments[0])
        if isinstance(given := dict(old.options).get("as"), Constant):
            ways.append(Name(str(given.value)))
        names: dict[Node, Node] = dict.fromkeys(ways, called)
        if old.name != new.name and old.arguments and self._is_named_in_full():
            names[Call(old.name, old.arguments)] = Call(new.name, new.arguments) if new.arguments else called
        return names

    def _is_named_in_full(self) -> bool:
        """Beside a bare name, as in `x > mean(x)`, an aggregate is of all the groups, and is not the figure."""
        later = [each for step in self._draft.original[self._after :] for each in step.arguments]
        subject = self._was.arguments[0]
        return not any(
            isinstance(each, Call) and each.function in BINDING and subject in each.operands for each in later
        )


def _groups(draft: Draft, place: int | None, figures: list[int], schema: Schema) -> Part:
    now = () if place is None else draft.original[place].arguments
    keys: dict[str, Node] = {}
    for name in schema.names(Kind.DATE):
        keys |= {f"{name}, by {each}": Call(each, (Name(name),)) for each in ("year", "quarter", "month", "week")}
    keys = {name: Name(name) for name in schema.names(Kind.CATEGORY, Kind.YES_NO)} | keys
    keys |= {name: Name(name) for name in schema.names()}
    keys |= {words(key): key for key in now if key not in keys.values()}
    labels = {key: label for label, key in keys.items()}
    draft.shown.update([] if place is None else [place])
    field = Field(key="groups", label="For each", kind="several", options=tuple(keys))
    field = field.model_copy(update={"chosen": tuple(labels[key] for key in now)})
    return Part(field, partial(_regroup, draft, place, figures, keys))


def _regroup(
    draft: Draft, place: int | None, figures: list[int], keys: dict[str, Node], chosen: tuple[str, ...]
) -> None:
    now, wanted = () if place is None else draft.original[place].arguments, [keys[each] for each in chosen]
    gone, new = [key for key in now if key not in wanted], [key for key in wanted if key not in now]
    if len(gone) == len(new) == 1:
        wanted = [new[0] if key == gone[0] else key for key in now]
        called: dict[Node, Node] = dict(
            zip(map(Name, columns_in(gone[0])), map(Name, columns_in(new[0])), strict=False)
        )
        # A later filter is about the old group's values, and would mean something else of the new group's.
        draft.rename_from(figures[-1] + 1, {**called, gone[0]: Name(columns_in(new[0])[0])}, in_filters=False)
    else:
        wanted = [key for key in now if key in wanted] + new
    if place is None:
        draft.insert(figures[0], step("groupBy", *wanted))
    elif wanted:
        draft.steps[place] = replace(draft.original[place], arguments=tuple(wanted))
    else:
        del draft.steps[place]
