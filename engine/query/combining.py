"""The difference, ratio or relative change between two groups, or between two figures."""

from dataclasses import replace

import pandas as pd

from engine.core.errors import UserError, unknown
from engine.core.schema import Value
from engine.core.spelling import plain, spelt
from engine.core.wording import label, number, percent
from engine.daw.registry import Goal, family, operation
from engine.daw.work import Scene, Work
from engine.query import findings
from engine.query.aggregates import quotient
from engine.query.presentation import value_of
from engine.query.query import Concluded
from engine.query.ranking import Ranked
from engine.query.result import FigurePlan, Figures, Key, Measure
from engine.query.telling import described, retold

NAMES = {"difference": "{} minus {}", "ratio": "{} divided by {}", "change": "change from {1} to {0}"}


class Combined:
    """Yielded by a step that combines figures, which can be done once."""


def _of_two_figures(plan: FigurePlan, a: Value | None, b: Value | None) -> bool:
    return a is None and b is None and len(plan.measures) == 2


def _checked(how: str, scene: Scene, a: Value | None, b: Value | None) -> Scene:
    plan = scene.get(FigurePlan)
    if Combined in scene.made:
        raise UserError("I can take one difference, ratio or change in a sentence. Ask for each by itself.")
    if unfit := next((each for each in plan.measures if not each.numeric), None):
        raise UserError(
            f"The {unfit.name} isn't an amount, so I can't take a {how}. For days between dates, use spread."
        )
    if _of_two_figures(plan, a, b):
        return scene.put(FigurePlan(plan.keys, (_between_figures(how, *plan.measures), *plan.measures)))
    if not plan.keys or len(plan.measures) != 1:
        raise UserError(
            f"A {how} needs two figures, as in max(age) min(age) {how}, or one figure and two groups, "
            f'as in groupBy(sex) mean(age) {how}("F", "M").'
        )
    if len(plan.keys) == 1:
        return replace(scene, made=scene.made | {Ranked})
    return scene.put(FigurePlan(plan.keys[:-1], (_derived(how, plan.measures[0], how),)))


family(
    "combine",
    goal=Goal.QUERY,
    needs=[Figures],
    yields=[Concluded, Combined],
    explanation="Sets two figures against each other: those of two named groups of the last key, or else the two "
    "figures before it. With two groups and no names, the later or the higher one comes first.",
    illustration="How much more did the north spend than the south?",
)


@operation(
    parent="combine",
    description="take the difference[ between {a} and {b}]",
    example='groupBy(plan) mean(spend) difference("Premium", "Basic")',
    check=lambda scene, a, b: _checked("difference", scene, a, b),
)
def difference(work: Work, a: Value | None = None, b: Value | None = None) -> Work:
    return _combined("difference", work, a, b)


@operation(
    parent="combine",
    description="divide one figure by the other[, {a} by {b}]",
    example="sum(spend) sum(months) ratio",
    check=lambda scene, a, b: _checked("ratio", scene, a, b),
)
def ratio(work: Work, a: Value | None = None, b: Value | None = None) -> Work:
    return _combined("ratio", work, a, b)


@operation(
    parent="combine",
    description="work out the change in percent[ from {b} to {a}]",
    example="groupBy(year(signed_up)) count change(2024, 2023)",
    check=lambda scene, a, b: _checked("change", scene, a, b),
)
def change(work: Work, a: Value | None = None, b: Value | None = None) -> Work:
    return _combined("change", work, a, b)


def _arithmetic(how: str, a: pd.Series, b: pd.Series) -> pd.Series:
    return a - b if how == "difference" else quotient(a if how == "ratio" else a - b, b)


def _derived(how: str, source: Measure, name: str) -> Measure:
    same_scale = how == "difference"
    fraction = how == "change" or (same_scale and source.fraction)
    return replace(
        source, aggregate=how, name=name, unit=source.unit if same_scale else "", fraction=fraction, additive=False
    )


def _between_figures(how: str, a: Measure, b: Measure) -> Measure:
    alike = replace(a, unit=a.unit if a.unit == b.unit else "", fraction=a.fraction and b.fraction)
    return replace(_derived(how, alike, NAMES[how].format(a.name, b.name)), subject=None, condition=None)


def _combined(how: str, work: Work, a: Value | None, b: Value | None) -> Work:
    figures = work.get(Figures)
    if _of_two_figures(figures, a, b):
        return _of_figures(how, work, figures)
    work, pair = _pair(how, work, figures, {"a": a, "b": b})
    key, source = figures.keys[-1], figures.measures[0]
    labels = spelt(figures.frame[key.name])
    sides = [figures.taken(labels.index[labels == each]) for each in pair]
    measure = _derived(how, source, f"{source.name} ({NAMES[how].format(*pair)})")
    if len(figures.keys) > 1:
        return described(work, _within_groups(measure, *sides))
    places = [side.frame.index[0] for side in sides]
    if (missing := next((place for place in places if figures.value(place, source) is None), None)) is not None:
        raise UserError(f"{figures.group_name(missing)} has no {source.name}{work.scope}, so I can't take a {how}.")
    value = _arithmetic(how, *(side.frame[source.name].reset_index(drop=True) for side in sides)).dropna().tolist()
    said = [f"{figures.group_name(place)} ({findings.quoted(figures, place, source)})" for place in places]
    found = _relation(measure, value[0] if value else None, *said)
    headline = f"{findings.opening(figures, work.scope)} in the {source.name}, {found}."
    warning = findings.small_groups(figures, places)
    return retold(work, figures, headline, warning, value=plain(value[0]) if value else None, offer=True)


def _pair(how: str, work: Work, figures: Figures, given: dict[str, Value | None]) -> tuple[Work, list[str]]:
    """The labels of the two groups, and the work with any that had to be chosen written down."""
    key = figures.keys[-1]
    labels = spelt(figures.frame[key.name])
    held = labels.unique().tolist()
    found = {name: _held(value, held, key, work.scope) for name, value in given.items() if value is not None}
    if len(found) < 2:
        if len(held) != 2:
            example = f', as in {how}("{held[1]}", "{held[0]}")' if len(held) > 2 else ""
            raise UserError(
                f"A {how} takes two groups, and {key.name} has {len(held):,}{work.scope}. Name two{example}."
            )
        order = figures.frame[key.name] if key.dated else figures.frame[figures.measures[0].name]
        rest = [
            each for each in labels[order.sort_values(ascending=False).index].unique() if each not in found.values()
        ]
        chosen = dict(zip([name for name in given if name not in found], rest, strict=True))
        work, found = work.decide(**chosen), found | chosen
    return work, [found["a"], found["b"]]


def _held(value: Value, held: list[str], key: Key, scope: str) -> str:
    """The group that a value names: exactly, in another case, or as the one date within a month or a year."""
    wanted = ("no", "yes")[value] if isinstance(value, bool) else label(value)
    for names in (
        str.__eq__,
        lambda a, b: a.casefold() == b.casefold(),
        lambda a, b: key.dated and a.startswith(b + "-"),
    ):
        if len(matches := [each for each in held if names(each, wanted)]) == 1:
            return matches[0]
    raise unknown(f"a group of {key.name}{scope}", wanted, held)


def _within_groups(measure: Measure, a: Figures, b: Figures) -> Figures:
    """The two sides set against each other within each group of the other keys that has both."""
    keys, name = a.keys[:-1], a.measures[0].name
    on = [key.name for key in keys]
    left, right = (pd.MultiIndex.from_frame(side.frame[on]) for side in (a, b))
    places = right.get_indexer(left)
    a, b = a.taken(a.frame.index[places >= 0]), b.taken(b.frame.index[places[places >= 0]])
    frame = a.frame[on].assign(
        **{measure.name: _arithmetic(measure.aggregate, a.frame[name], b.frame[name].to_numpy())}
    )
    counted = (a.counted[name] + b.counted[name].to_numpy()).to_frame(measure.name)
    rows = a.rows + b.rows.to_numpy()
    return replace(a, keys=keys, measures=(measure,), frame=frame, rows=rows, counted=counted)


def _of_figures(how: str, work: Work, figures: Figures) -> Work:
    first, second = figures.measures
    measure = _between_figures(how, first, second)
    frame, counted = figures.frame.copy(), figures.counted.copy()
    frame.insert(len(figures.keys), measure.name, _arithmetic(how, frame[first.name], frame[second.name]))
    counted[measure.name] = counted.min(axis=1)
    figures = replace(figures, measures=(measure, first, second), frame=frame, counted=counted)
    value = value_of(replace(figures, measures=(measure,)))
    if figures.keys:
        return described(work, figures).tell(value=value)
    sides = [f"the {each.name} ({findings.quoted(figures, 0, each)})" for each in (first, second)]
    if missing := next((each for each in (first, second) if figures.value(0, each) is None), None):
        raise UserError(f"There is no {missing.name}{work.scope}, so I can't take a {how}. Try other rows.")
    rows = f"For the rows{work.scope}," if work.scope else "Over all the rows,"
    return retold(work, figures, f"{rows} {_relation(measure, figures.value(0, measure), *sides)}.", value=value)


def _relation(measure: Measure, value: float | None, a: str, b: str) -> str:
    """Such as "a is 12% higher than b"."""
    if value is None:
        return f"{a} can't be divided by {b}, which is zero"
    if measure.aggregate == "ratio":
        return f"{a} is {number(value)} times {b}"
    if value == 0:
        return f"{a} is the same as {b}"
    if measure.aggregate == "change":
        return f"the change from {b} to {a} is {'+' if value > 0 else ''}{percent(value)}"
    return f"{a} is {measure.said(abs(value))} {'above' if value > 0 else 'below'} {b}"
