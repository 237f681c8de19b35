"""The difference, ratio or relative change between two groups, or between two figures."""

from dataclasses import replace
from functools import partial

import pandas as pd

from engine.core.errors import UserError, unknown
from engine.core.schema import Kind, Value
from engine.core.spelling import plain, spelt
from engine.core.wording import label, number, percent
from engine.daw.registry import family, operation
from engine.daw.syntax import Call, Name, Node
from engine.daw.work import Scene, Work
from engine.query import stages
from engine.query.as_table import table_of_figures
from engine.query.deriving import with_figure
from engine.query.periods import is_period
from engine.query.result import FigurePlan, Figures, Key, Measure
from engine.query.tabulation import tabulate
from engine.query.wording import cautions, findings, telling
from engine.query.wording.phrases import called, capital, group_called, group_nouns
from engine.query.wording.presentation import table_of

NAMES = {"difference": "{} minus {}", "ratio": "{} divided by {}", "change": "change from {1} to {0}"}


def _of_two_figures(plan: FigurePlan, a: Value | None, b: Value | None) -> bool:
    return a is None and b is None and len(plan.told) == 2


def _checked(how: str, scene: Scene, a: Value | None, b: Value | None) -> Scene:
    plan = stages.to_rework(scene, how)
    if unfit := next((each for each in plan.told if not each.numeric), None):
        raise UserError(
            f"The {unfit.name} isn't an amount, so I can't take a {how}. For days between dates, use spread."
        )
    if _of_two_figures(plan, a, b):
        return stages.replanned(scene, plan.led_by(_between_figures(how, *plan.told)))
    if not plan.keys or len(plan.told) != 1:
        raise UserError(
            f"A {how} needs two figures, as in max(age) min(age) {how}, or one figure and two groups, "
            f'as in groupBy(sex) mean(age) {how}("F", "M").'
        )
    result = FigurePlan(plan.keys[:-1], (_between_groups(how, plan.measures[0]),), reworked=True)
    return stages.replanned(scene, result, drawn=None if result.keys else replace(plan, reworked=True))


family(
    "combine",
    parent="rework",
    explanation="Sets two figures against each other: those of two named groups of the last key, or else the two "
    "figures before it. `a` is the later or the compared one, and `b` the base. With two groups and no names, the "
    "later or the higher one is `a`. A group with no rows has a total of 0.",
    illustration="How much more did the north spend than the south?",
)


@operation(
    parent="combine",
    description="take the difference[ between {a} and {b}]",
    example='groupBy(plan) mean(spend) difference("Premium", "Basic")',
    check=partial(_checked, "difference"),
)
def difference(work: Work, a: Value | None = None, b: Value | None = None) -> Work:
    return _combined("difference", work, a, b)


@operation(
    parent="combine",
    description="divide one figure by the other[, {a} by {b}]",
    example="sum(spend) sum(months) ratio",
    check=partial(_checked, "ratio"),
)
def ratio(work: Work, a: Value | None = None, b: Value | None = None) -> Work:
    return _combined("ratio", work, a, b)


@operation(
    parent="combine",
    description="work out the change in percent[ from {b} to {a}]",
    example="groupBy(year(signed_up)) count change(2024, 2023)",
    check=partial(_checked, "change"),
)
def change(work: Work, a: Value | None = None, b: Value | None = None) -> Work:
    return _combined("change", work, a, b)


def formula(how: str, a: Node, b: Node) -> Node:
    """A change is a fraction of the base's size, so that a loss that shrinks is a rise."""
    gap = Call("-", (a, b))
    return {"difference": gap, "ratio": Call("/", (a, b)), "change": Call("/", (gap, Call("abs", (b,))))}[how]


def _derived(how: str, source: Measure, name: str, phrase: str = "") -> Measure:
    same_scale = how == "difference"
    return Measure(
        how,
        name,
        source.subject,
        unit=source.unit if same_scale else "",
        fraction=how == "change" or (same_scale and source.fraction),
        of_totals=source.grows_with_time,
        of_figures=True,
        phrase=phrase,
    )


def _between_groups(how: str, source: Measure, phrase: str = "") -> Measure:
    return _derived(how, source, f"{how} {'of' if how == 'ratio' else 'in'} {source.name}", phrase)


def _between_figures(how: str, a: Measure, b: Measure) -> Measure:
    alike = replace(a, unit=a.unit if a.unit == b.unit else "", fraction=a.fraction and b.fraction, subject=None)
    return _derived(how, alike, NAMES[how].format(a.name, b.name), NAMES[how].format(a.spoken, b.spoken))


def _combined(how: str, work: Work, a: Value | None, b: Value | None) -> Work:
    figures = stages.figures_of(work)
    if _of_two_figures(figures, a, b):
        first, second = figures.told
        measure = _between_figures(how, first, second)
        result = with_figure(work, figures, measure, formula(how, Name(first.name), Name(second.name)))
        return stages.reworked(work, result, telling.described if figures.keys else partial(_tell_figures, figures))
    work, pair = _pair(how, work, figures, {"a": a, "b": b})
    result = _side_by_side(how, work, figures, pair)
    if result.keys:
        return stages.reworked(work, result)
    return stages.reworked(work, result, partial(_tell_groups, figures, pair))


def _pair(how: str, work: Work, figures: Figures, given: dict[str, Value | None]) -> tuple[Work, list[str]]:
    """The labels of the two groups, and the work with any that had to be chosen written down."""
    key = figures.keys[-1]
    labels = spelt(figures.frame[key.name])
    held = labels.unique().tolist()
    found = {name: _held(value, held, key, work.scope) for name, value in given.items() if value is not None}
    if len(found) < 2:
        if len(held) != 2:
            example = f', as in {how}("{held[1]}", "{held[0]}")' if len(held) > 2 else ""
            each = " For each period against the one before, use growth." if key.dated and example else ""
            raise UserError(
                f"A {how} takes two groups, and {key.name} has {len(held):,}{work.scope}. Name two{example}.{each}"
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


def _side_by_side(how: str, work: Work, figures: Figures, pair: list[str]) -> Figures:
    """For each group of the other keys: the two groups' figures, and the one set against the other."""
    *keys, last = figures.keys
    source, labels = figures.measures[0], spelt(figures.frame[last.name])
    both = figures.taken(labels.index[labels.isin(pair)])
    table, values = table_of_figures(both, work.table), both.frame[source.name].astype(float)
    a, b = (group_called(last, each) for each in pair)
    sides = [
        replace(source, name=f"{source.name} ({side}: {each})", phrase=said, of_figures=True)
        for side, each, said in (("a", pair[0], a), ("b", pair[1], b))
    ]
    columns = {side.name: values.where(labels[values.index] == each) for side, each in zip(sides, pair, strict=True)}
    columns |= {" rows": both.rows, " counted": both.counted[source.name]}
    table = replace(
        table, frame=table.frame.assign(**columns), kinds={**table.kinds, **dict.fromkeys(columns, Kind.NUMBER)}
    )
    sums = tabulate(
        table,
        [replace(key, node=Name(key.name)) for key in keys],
        [Measure("sum", name, Name(name)) for name in columns],
    )
    frame = sums.frame.drop(columns=[" rows", " counted"])
    if keys and source.grows_with_time and not source.of_figures:
        frame = frame.fillna({side.name: 0 for side in sides})
    counts = pd.DataFrame({side.name: sums.frame[" counted"].fillna(0).astype(int) for side in sides})
    result = replace(
        figures,
        keys=tuple(keys),
        measures=tuple(sides),
        frame=frame,
        rows=sums.frame[" rows"].fillna(0).astype(int),
        counted=counts,
        cut_short=tuple(each for each in figures.cut_short if each.key != last.name or each.group in pair),
        chosen=(),
        key_nouns=figures.key_nouns[:-1],
        out_of=len(frame),
        ordered=False,
        group_nouns=group_nouns(tuple(keys), work.table),
    )
    between = {"change": f"from {b} to {a}", "difference": f"({a} minus {b})", "ratio": f"({a} to {b})"}[how]
    if how == "difference" and is_period(last, figures.frame[last.name]):
        phrase = f"change in {source.spoken} from {b} to {a}"
    else:
        phrase = f"{how} {'of' if how == 'ratio' else 'in'} {source.spoken} {between}"
    measure = _between_groups(how, source, phrase)
    result = with_figure(work, result, measure, formula(how, *(Name(side.name) for side in sides)))
    return result.taken(frame.dropna(subset=[side.name for side in sides]).index) if keys else result


def _tell_groups(figures: Figures, pair: list[str], work: Work, result: Figures) -> Work:
    """One figure for two groups. The table and the chart have every group, to judge the two by."""
    measure, source = result.measures[0], figures.measures[0]
    labels = spelt(figures.frame[figures.keys[0].name])
    places = [labels.index[labels == each][0] for each in pair]
    if (missing := next((place for place in places if figures.value(place, source) is None), None)) is not None:
        raise UserError(f"{called(figures, missing)} has no {source.spoken}{work.scope}, so I can't compare it.")
    value = result.value(0, measure)
    a, b = (f"{called(figures, place)} ({findings.quoted(figures, place, source)})" for place in places)
    what, key = f"The {source.spoken}{telling.scope_of(work)}", figures.keys[0]
    if not value or measure.aggregate == "ratio":
        headline = f"{what} for {_relation(measure, value, a, f'that for {b}')}."
    elif is_period(key, figures.frame[key.name]) and labels[places[0]] > labels[places[1]]:
        headline = f"{what} {'rose' if value > 0 else 'fell'} by {measure.said(abs(value))} from {b} to {a}."
    else:
        headline = f"{what} is {measure.said(abs(value))} {'higher' if value > 0 else 'lower'} for {a} than for {b}."
    warning = cautions.small_groups(figures, places)
    figures = replace(figures, cut_short=result.cut_short)
    return telling.told(work, figures, headline, warning, value=plain(value), offer=True).tell(table=table_of(result))


def _tell_figures(figures: Figures, work: Work, result: Figures) -> Work:
    measure = result.measures[0]
    if missing := next((each for each in figures.told if figures.value(0, each) is None), None):
        raise UserError(f"There is no {missing.spoken}{work.scope}, so I can't compare it. Try other rows.")
    sides = [f"the {each.spoken} ({findings.quoted(figures, 0, each)})" for each in figures.told]
    found, scope = _relation(measure, result.value(0, measure), *sides), telling.scope_of(work)
    headline = f"For the {figures.nouns[1]}{scope}, {found}." if scope else f"{capital(found)}."
    return telling.told(work, result, headline, value=plain(result.value(0, measure)))


def _relation(measure: Measure, value: float | None, a: str, b: str) -> str:
    """Such as "a is 12% above b"."""
    if value is None:
        return f"{a} can't be divided by {b}, which is zero"
    if measure.aggregate == "ratio":
        return f"{a} is {percent(value)} of {b}" if 0 < value < 1 else f"{a} is {number(value)} times {b}"
    if value == 0:
        return f"{a} is the same as {b}"
    return f"{a} is {measure.said(abs(value))} {'above' if value > 0 else 'below'} {b}"
