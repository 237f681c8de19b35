"""Applies a follow-up, such as "now only for women" or "as a pie", to the last sentence."""

import re
from collections.abc import Sequence
from dataclasses import replace

from engine.core.errors import UserError, unknown
from engine.daw.registry import symbol
from engine.daw.syntax import Call, Constant, Items, Name, Node, Sentence, Step, columns_in, conjuncts
from nlu.translator.building.attempt import Attempt, Misfit
from nlu.translator.building.comparisons import among, call, equality, joined
from nlu.translator.building.defaults import outcomes_by_name
from nlu.translator.building.recasting import OF_ROWS, as_figure_chart, keys_of, measured_by, recast
from nlu.translator.building.steps import LEARNING, PICKED, asks_model, conditions_of, has, is_a, pinned
from nlu.translator.linking.amounts import amount

ADDING = re.compile(r"^(\w+ ){0,2}(add|include|also|plus)\b|\b(too|as well)\W*$")
TAKEN_AS = {"n": ("n", "k", "bins", "periods", "limit", "rows"), "by": ("by", "colour"), "colour": ("colour", "by")}
"""The arguments that a follow-up's slot may set, besides the one of its own name."""
ONCE = ("export", "backtest", "hazardsCheck", "privacyCheck")
"""Steps that a further follow-up does not repeat."""
NO_ANSWERS = ("tableChange", "reading")
REPEATING = {"rerun", "redo", "repeat", "again", "refit", "recompute", "recalculate", "refresh", "replay"}
"""After a change to the table, these go back to the answer before it."""


def require_repetition(attempt: Attempt) -> None:
    """A follow-up that changes nothing must ask for just that, or the same answer would pass for a new one."""
    words = attempt.linker.words
    if attempt.file or not {*REPEATING, "file"}.isdisjoint(words):
        return
    absent = re.search(r"\b(?:for|by) (?:(?:just|only|our|my|the|each) )*([a-z]{3,})\W*$", " ".join(words))
    if absent and not attempt.linker.matches([words.index(absent[1])], lambda target: True):
        raise unknown("a column", absent[1], attempt.scene.schema.names())
    raise Misfit


def edited(attempt: Attempt, steps: list[Step], also: Sequence[Node], *, everyone: bool) -> list[Step]:
    """The last sentence with these steps in place of their likes. The first, `again`, holds arguments to change."""
    attempt.last = _meant(attempt, steps)
    if attempt.last is None:
        raise UserError("There is nothing to change yet. Ask a whole question first, then tell me what to change.")
    again, *changes = steps
    if (units := dict(again.options).get("unit")) and str(attempt.last).startswith("describe(") and not changes:
        # What follows a column's description is its unit, not a wish to see it in another.
        assert isinstance(units, Items)
        return [Step("setUnit", (Name(attempt.guess(attempt.last.columns)), units.items[0]))]
    result = [
        each
        for each in attempt.last.steps
        if not (is_a(each, *ONCE) or (everyone and is_a(each, "filter", "among", *PICKED)))
    ]
    if has(result, *NO_ANSWERS):
        # Those have been made, and must not be made a second time.
        if not has(changes, "export"):
            raise UserError("That was a change to the table, so there is no answer to adjust. Ask a whole question.")
        result = []
    for slot, given in again.options:
        assert isinstance(given, Items)
        kept = _outcome_split(attempt, result) if slot == "by" else ()
        result = _with_argument(result, slot, (*given.items, *kept))
    if also:
        result = _with_argument(result, "colour", also)
    for change in changes:
        result = _with_others(attempt, result, change) or _with_step(result, _as_many(attempt, result, change))
    return result


def _with_others(attempt: Attempt, steps: list[Step], change: Step) -> list[Step] | None:
    """After a figure for Leeds, "add York" sets York beside it."""
    if change.name != "filter" or not ADDING.search(" ".join(attempt.linker.words)):
        return None
    new, held = equality(change.arguments[0]), filter(None, map(equality, conditions_of(steps)))
    old = next((same for same in held if new and same[0] == new[0]), None)
    if not (old and new):
        return None
    steps = _with_step(steps, Step("filter", (among(old[0], list(dict.fromkeys(old[1] + new[1]))),)))
    apart = len(old[1]) == 1 and has(steps, "figure") and not has(steps, "ranking", "combine")
    return _grouped(steps, [*keys_of(steps), old[0]]) if apart else steps


def _as_many(attempt: Attempt, steps: list[Step], change: Step) -> Step:
    """After a top five, "and the bottom?" is the bottom five."""
    old = next((each for each in steps if is_a(each, "ranking")), None)
    words = attempt.linker.words
    numbered = any(amount([word]) is not None for word in words) or not {"which", "who", "single", "very"}.isdisjoint(
        words
    )
    return (
        replace(change, arguments=old.arguments)
        if old and is_a(change, "ranking") and old.name != change.name and not numbered
        else change
    )


def _meant(attempt: Attempt, changes: Sequence[Step]) -> Sentence | None:
    """The last sentence, or the one before an aside that the follow-up cannot be about."""
    last = attempt.last.steps if attempt.last else ()
    answers = [each for each in attempt.earlier[::-1] if not has(each.steps, *NO_ANSWERS)]
    if REPEATING & set(attempt.linker.words) and (not last or has(last, *NO_ANSWERS)):
        return next(iter(answers), attempt.last)
    if has(last, "overview") and (has(changes, "ranking") or "per" in dict(changes[0].options)):
        return next((each for each in answers if has(each.steps, "figure")), attempt.last)
    if has(changes, "ignore") and any(is_a(each, "correlation") and len(each.arguments) == 2 for each in last):
        return next((each for each in answers if has(each.steps, "label")), attempt.last)
    return attempt.last


def _outcome_split(attempt: Attempt, steps: Sequence[Step]) -> tuple[Node, ...]:
    """Leavers beside stayers is the point of such a figure, so "same by region" keeps them apart."""
    keys, words = keys_of(steps), attempt.linker.words
    if "same" not in words or "instead" in words or has(steps, "ranking", "combine") or len(keys) != 1:
        return ()
    return keys if keys[0] in [*map(Name, outcomes_by_name(attempt, "churn"))] else ()


def _grouped(steps: list[Step], keys: Sequence[Node]) -> list[Step]:
    return [
        Step("groupBy", tuple(dict.fromkeys(keys))),
        *(each for each in steps if not is_a(each, "groupBy", "combine")),
    ]


def _with_argument(steps: list[Step], slot: str, given: Sequence[Node]) -> list[Step]:
    if slot == "x":
        return _about(steps, given[0])
    if slot == "per":
        return _per(steps, given[0])
    if slot == "unit" and isinstance(given[0], Constant):
        given = [Constant(str(given[0].value).lower().removesuffix("s") + "s")]
    if slot == "n" and has(steps, "ranking"):
        return [replace(each, arguments=tuple(given)) if is_a(each, "ranking") else each for each in steps]
    if slot == "by" and has(steps, "quality", "qualityBy"):
        return [Step("qualityBy", tuple(given)) if is_a(each, "quality", "qualityBy") else each for each in steps]
    if slot == "fixed" and (old := next((each for each in steps if each.name == "counterfactual"), None)):
        held = getattr(dict(old.options).get(slot), "items", ())
        return [old.having(fixed=[*held, *given]) if each is old else each for each in steps]
    if slot in ("by", "colour") and has(steps, "figure"):
        if freed := [key for key in pinned(steps) if key in given and isinstance(key, Name)]:
            # After a figure for one town, "by town" is of them all.
            steps = _without_split(steps, columns_in(*freed))
        return _grouped(steps, [*(keys_of(steps) if slot == "colour" else ()), *given])
    if slot in ("stacked", "sort", "facet") and has(steps, "figure") and not has(steps, "barPlot", "linePlot"):
        steps = _with_step(steps, Step("barPlot"))
    for place, step in reversed(list(enumerate(steps))):
        operation = symbol(step.name)
        operation = symbol(operation.choose) if isinstance(operation.choose, str) and not operation.run else operation
        if name := next((name for name in TAKEN_AS.get(slot, (slot,)) if name in operation.parameters), None):
            changed = replace(
                step, name=operation.name, options=tuple(each for each in step.options if each[0] != "groups")
            )
            return [*steps[:place], changed.having(**{name: given[0]}), *steps[place + 1 :]]
    raise UserError("That change doesn't fit the last answer. Ask the whole question again, with the change in it.")


def _about(steps: list[Step], subject: Node) -> list[Step]:
    """The same question of another column."""
    if has(steps, "effect"):
        return [replace(each, arguments=(subject,)) if each.name == "effect" else each for each in steps]
    old = next(
        (
            each
            for each in steps
            if each.arguments and not is_a(each, "filter", "groupBy", "ignore", "ranking", "finish")
        ),
        None,
    )
    if old is None or (isinstance(old.arguments[0], Call) and old.name.startswith("share")):
        if not has(steps, "figure"):
            raise Misfit
        return _with_step(steps, Step("mean", (subject,)))
    return [
        replace(each, arguments=tuple(subject if part == old.arguments[0] else part for part in each.arguments))
        for each in steps
    ]


def _per(steps: list[Step], divisor: Node) -> list[Step]:
    """The same question of the last quantity divided by another."""
    if not (measured := measured_by(steps)) or measured[0] == divisor:
        raise Misfit
    divided = _about(steps, call("/", measured[0], divisor))
    # Ratios do not add up.
    return [replace(each, name="mean") if each.name == "sum" else each for each in divided]


def _with_step(steps: list[Step], change: Step) -> list[Step]:
    if is_a(change, *PICKED):
        wider = ("among",) if change.name in ("forTop", "forBottom") else ()
        return [*(each for each in steps if not is_a(each, "subject") or is_a(each, "forFile", *wider)), change]
    if asks_model(steps) and change.name == "filter":
        steps, change = [each for each in steps if not is_a(each, *PICKED)], replace(change, name="among")
    old = next((each for each in steps if each.name == change.name), None)
    others = [each for each in steps if each is not old]
    match change.name:
        case "filter" | "among":
            named = set(change.columns)
            kept = [part for part in conjuncts(old.arguments[0]) if not named & set(columns_in(part))] if old else []
            return [*others, Step(change.name, (joined("and", [*kept, change.arguments[0]]),))]
        case "style":
            return [*others, (old or change).having(**dict(change.options))]
        case "ignore" if has(steps, "figure"):
            return _without_split(steps, change.columns)
        case "ignore" | "userFeatureSelection":
            return _with_inputs(steps, change)
        case "compare" if old:
            return [*others, old.having(**dict(change.options))]
    if change.name == "compare" and change.columns and has(steps, "survival"):
        return _with_inputs(steps, Step("userFeatureSelection").having(columns=[*map(Name, change.columns)]))
    if change.name == "compare" and any(each.name == "kaplanMeier" and "by" in dict(each.options) for each in steps):
        # Curves for groups come with their test.
        return steps
    if change.name == "top" and asks_model(steps) and not has(steps, "rankRows"):
        subject = [each for each in steps if is_a(each, "label", "forFile", "among")]
        return [*subject, Step("rankRows").having(n=change.arguments[0])]
    if is_a(change, "compare", *OF_ROWS):
        return recast(steps, change)
    if is_a(change, "figurePlot") and not has(steps, "figure"):
        return as_figure_chart(steps, change)
    if is_a(change, "figure") and not change.arguments and change.name != "count":
        subjects = [
            each for each in measured_by(steps) if not (change.name == "shareOfTotal" and not has(steps, "sum"))
        ]
        change = replace(change, arguments=tuple(subjects[:1]))
    if is_a(change, "figure", "ranking") and not has(steps, "figure"):
        if not (has(steps, "showRows", "rankRows") and change.name == "top"):
            raise Misfit
        return _with_argument(steps, "n", change.arguments)
    family = next((name for name in ("figure", "ranking", "figurePlot") if is_a(change, name)), change.name)
    return [*(each for each in steps if not is_a(each, family)), change]


def _without_split(steps: list[Step], columns: Sequence[str]) -> list[Step]:
    """The figure, no longer grouped or narrowed by these columns."""
    kept = []
    for each in steps:
        parts = conjuncts(each.arguments[0]) if each.name == "filter" else each.arguments
        rest = [part for part in parts if not set(columns) & set(columns_in(part))]
        if each.name not in ("filter", "groupBy"):
            kept.append(each)
        elif rest:
            kept.append(Step(each.name, (joined("and", rest),) if each.name == "filter" else tuple(rest)))
    if kept == steps:
        raise UserError("The last figure wasn't split or narrowed by that column, so there is nothing to leave out.")
    return [
        each for each in kept if keys_of(kept) or not keys_of(steps) or not is_a(each, "ranking", "combine", "plot")
    ]


def _with_inputs(steps: list[Step], change: Step) -> list[Step]:
    columns = tuple(map(Name, change.columns))
    adding = change.name == "userFeatureSelection"

    def changed(held: Sequence[Node]) -> tuple[Node, ...]:
        return (
            tuple(dict.fromkeys([*held, *columns])) if adding else tuple(each for each in held if each not in columns)
        )

    if adding and has(steps, "figure"):
        steps = recast(steps, Step("compare"))
    for place, step in enumerate(steps):
        if step.name == "compare":
            held = dict(step.options).get("adjusting")
            step = replace(step, options=tuple(each for each in step.options if each[0] != "adjusting"))
            if adjusting := changed(held.items if isinstance(held, Items) else ()):
                step = step.having(adjusting=adjusting)
        elif is_a(step, "survival"):
            options = dict(step.options)
            held_columns = [*step.arguments[2:], *filter(None, [options.get("by")])]
            kept = tuple((name, value) for name, value in step.options if name == "event")
            step = Step("cox", (*step.arguments[:2], *changed(held_columns)), kept)
        else:
            continue
        return [*steps[:place], step, *steps[place + 1 :]]
    if not (has(steps, *LEARNING) or asks_model(steps)):
        raise UserError(
            "The last answer wasn't worked out from a set of columns, so there is none to add or leave out."
        )
    earlier = [part for each in steps if each.name == "ignore" and not adding for part in each.arguments]
    change = change if adding else replace(change, arguments=tuple(dict.fromkeys([*earlier, *columns])))
    return [*(each for each in steps if each.name != change.name), change]
