"""Fills a sketch: a DAW sentence with slots for columns. A slot in capitals must be filled, and any other may be."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.daw.checker import check
from engine.daw.enrichment import supplied
from engine.daw.parser import parse
from engine.daw.registry import symbol
from engine.daw.syntax import Items, Name, Node, Sentence, Step, columns_in, conjuncts
from nlu.translator.building.attempt import Attempt, Misfit, Outcome, Thread, search
from nlu.translator.building.carrying import carried
from nlu.translator.building.columns import banded
from nlu.translator.building.comparisons import equality, joined
from nlu.translator.building.conditions import is_quantity
from nlu.translator.building.defaults import usual
from nlu.translator.building.definitions import named_codes, named_units
from nlu.translator.building.followups import edited, require_repetition
from nlu.translator.building.memberships import is_ordered
from nlu.translator.building.mentions import Mention
from nlu.translator.building.recalling import recalled
from nlu.translator.building.remodelling import remodelled, tunable
from nlu.translator.building.signals import ruled_out
from nlu.translator.building.sizes import SizeLimit, limited, size_limit
from nlu.translator.building.slots import LIMITS, STYLE, Fits, Slots
from nlu.translator.building.steps import LEARNING, arranged, asks_model, has
from nlu.translator.building.subjects import implied, in_the_table, is_a, records
from nlu.translator.building.tidying import tidied
from nlu.translator.linking.links import Linker
from nlu.translator.linking.targets import targets_of
from nlu.translator.words import split

OF_NUMBERS = {"usual", "sum", "mean", "median", "std", "percentile", "shareOfTotal", "shareOfSum", "forecast"}
OF_NUMBERS |= {"pearson", "spearman", "scatterplot", "boxPlot", "pairPlot", "pairedTest"}
OF_ORDERED = {"min", "max", "spread"}
"""Steps whose columns must be of some kind, which settles what a loose word such as "size" means."""
NO_SENTENCE = {
    "nothing": None,
    "beyond": "That isn't something this table can tell me. I can count, compare, chart and model its columns.",
    "cannot": "I can't do that: I only analyse the tables shared in this thread, and answer here.",
    "schedule": "I can't fetch new figures or post on a schedule. Attach the new file here when you have it and say "
    '"same on this file", and I will repeat these steps.',
}
"""The sketches of idle talk and of what is declined, with the reason."""


def ways(
    question: str, thread: Thread, sketches: Sequence[tuple[str, float]], mentions: Sequence[Mention]
) -> list[tuple[Attempt, Outcome]]:
    """The likeliest ways to fill one of these sketches with these mentions."""
    linker = Linker([word.text for word in split(question)], targets_of(thread.scene.schema))
    return list(
        search(
            lambda picks: Attempt(question, thread.scene, linker, thread.last, thread.sheets, thread.earlier, picks),
            lambda attempt: build(attempt, attempt.choose(sketches), mentions),
        )
    )


@cache
def _alternatives(sketch: str) -> list[Sentence]:
    return [parse(each) for each in sketch.split(" | ")]


def build(attempt: Attempt, sketch: str, mentions: Sequence[Mention]) -> Sentence | None:
    """The first of the sketch's alternatives that can run on the table; None for the sketch of idle talk."""
    if sketch in NO_SENTENCE:
        if reason := NO_SENTENCE[sketch]:
            raise UserError(reason)
        return None
    alternatives = _alternatives(sketch)
    if ruled_out(attempt.linker.words, alternatives[0]):
        raise Misfit
    if limit := size_limit(attempt):
        mentions = [each for each in mentions if set(each.places).isdisjoint(limit.places)]
    slots = Slots(attempt, mentions, {_slot(name) for each in alternatives for name in each.columns})
    if {"file", "updates"}.isdisjoint(slots.names) and slots.clauses["file"] and not asks_model(alternatives[0].steps):
        attempt.file = slots.clauses["file"][0][0].text
    failures: list[Exception] = []
    for alternative in alternatives:
        try:
            sentence = _filled(slots, alternative, limit)
            check(supplied(sentence), attempt.scene)
        except (UserError, Misfit) as failure:
            failures.append(failure)
        else:
            return sentence
    raise min(failures, key=lambda failure: isinstance(failure, Misfit))


def _slot(name: str) -> str:
    return name.lower() if name.isupper() else name


def _filled(slots: Slots, sketch: Sentence, limit: SizeLimit | None) -> Sentence:
    if sketch.steps[0].name == "nameCodes":
        return Sentence(tuple(named_codes(slots.attempt, *map(slots.mentions, ("x", "code", "text")))))
    if sketch.steps[0].name == "setUnit":
        columns = zip(slots.mentions("x"), slots.read("x"), strict=False)
        return Sentence(tuple(named_units(slots.attempt, list(columns), slots.mentions("unit"))))
    if pointers := slots.mentions("earlier"):
        if sketch.steps[0].name != "again":
            raise Misfit
        slots.attempt.last = recalled(slots.attempt, pointers)
    if sketch.steps[-1].name == "trustCheck" and (last := slots.attempt.last) and has(last.steps, "forecast"):
        return arranged([*(each for each in last.steps if not is_a(each, "finish", "backtest")), Step("backtest")])
    uses = Counter(name for each in sketch.steps for name in _slots_of(each))
    taken: Counter[str] = Counter()
    steps = [filled for each in sketch.steps for filled in _steps(slots, each, uses, taken)]
    steps += _extras(slots, {_slot(name) for name in uses}, steps)
    if steps[0].name == "again":
        also = slots.read("also")
        bare = len(steps) == 1 and not pointers
        steps = edited(slots.attempt, steps, also, everyone=bool(slots.clauses["everyone"]))
        if bare and not limit and arranged(steps) == slots.attempt.last:
            require_repetition(slots.attempt)
    elif has(steps, "prediction"):
        steps = tunable(remodelled(steps, slots.attempt.last))
    elif asks_model(steps) and not slots.clauses["everyone"]:
        steps += implied(slots.attempt, steps)
    elif not slots.clauses["everyone"]:
        steps = carried(slots.attempt, steps)
    if asks_model(steps) and has(steps, "preparation", "featureSelection") and not has(steps, "prediction"):
        # Other inputs make another model.
        steps.append(Step("prediction"))
    steps = limited(slots.attempt, steps, limit) if limit else steps
    return arranged(tidied(slots.attempt, _unfiltered_by_label(slots.attempt, steps)))


def _slots_of(step: Step) -> list[str]:
    return [name for part in (*step.arguments, *dict(step.options).values()) for name in columns_in(part)]


def _fits(step: Step) -> Fits:
    if step.name in OF_NUMBERS:
        return is_quantity
    if step.name in OF_ORDERED:
        return is_ordered
    if step.name == "label":
        return lambda target: isinstance(target.node, Name) and target.facts.kind is not Kind.DATE
    return lambda target: True


def _steps(slots: Slots, step: Step, uses: Counter[str], taken: Counter[str]) -> Iterator[Step]:
    """The step with its slots filled: left out if it groups by nothing, and repeated for each of several figures."""

    def read(name: str) -> list[Node]:
        found = slots.read(_slot(name), _fits(step))
        if not found and name.isupper():
            found = [slots.default(_slot(name))]
        if uses[name] > 1 and len(found) > 1 and not (_is_figure(step) and len(found) != uses[name]):
            if len(found) > uses[name]:
                raise Misfit
            taken[name] += 1
            return found[taken[name] - 1 : taken[name]]
        return found

    def one(part: Node) -> Node | None:
        if isinstance(part, Items):
            items = [each for name in columns_in(part) for each in read(name)]
            return Items(tuple(items)) if items else None
        found = read(part.name) if isinstance(part, Name) else [part]
        if len(found) > 1:
            raise Misfit
        return found[0] if found else None

    if step.name == "again":
        yield step.having(**{_slot(name): found for name in step.columns if (found := read(name))})
        return
    places = [read(part.name) if isinstance(part, Name) else [part] for part in step.arguments]
    options = tuple((name, given) for name, part in step.options if (given := one(part)) is not None)
    if step.name == "scatterplot":
        # "For each customer" asks for a point each, not for a colour each.
        rows = [*map(Name, slots.attempt.scene.schema.names(Kind.IDENTIFIER))]
        options = tuple((name, given) for name, given in options if given not in rows)
    if _is_figure(step) and places and places[0]:
        for subject in places[0]:
            rest = tuple(each for found in places[1:] for each in found)
            yield usual(slots.attempt, subject) if step.name == "usual" else Step(step.name, (subject, *rest), options)
        return
    arguments = tuple(each for found in places for each in found)
    takes_many = any(each.kind is each.VAR_POSITIONAL for each in symbol(step.name).parameters.values())
    if step.name == "scatterplot" and len(set(arguments)) == 1:
        raise Misfit
    if not takes_many and len(arguments) > len(places) and not symbol(step.name).is_a("combine"):
        raise Misfit
    if step.name != "groupBy":
        yield Step(step.name, arguments, options)
    elif arguments:
        yield Step(step.name, tuple(dict.fromkeys(banded(slots.attempt, each) for each in arguments)))


def _is_figure(step: Step) -> bool:
    return step.name == "usual" or (step.name != "again" and symbol(step.name).is_a("figure"))


def _extras(slots: Slots, filled: set[str], steps: list[Step]) -> Iterator[Step]:
    """The steps for mentions that the sketch has no slot for."""
    only = [slots.groups.only] if slots.groups.only else []
    asking = asks_model(steps)
    if slots.clauses["chance"] and not asking:
        raise Misfit
    if conditions := ([] if "where" in filled else slots.read("where")) + only + slots.read("chance"):
        yield Step("among" if asking else "filter", (joined("and", conditions),))
    yield from _model_extras(slots, steps)
    using = [] if "using" in filled else slots.read("using")
    if (using or slots.read("without")) and not (steps[0].name == "again" or asking or has(steps, *LEARNING)):
        raise Misfit
    if using:
        yield Step("userFeatureSelection", (), (("columns", Items(tuple(using))),))
    if without := slots.read("without"):
        yield Step("ignore", tuple(without))
    if looks := {
        name: found if name == "colours" else found[0] for name in STYLE + LIMITS if (found := slots.read(name))
    }:
        yield Step("style").having(**looks)
    if "export" not in filled and (formats := slots.read("export")):
        yield Step("export", (formats[0],))
    if asking and steps[0].name != "again" and (files := slots.read("file")):
        yield Step("forFile", (files[0],))


def _model_extras(slots: Slots, steps: list[Step]) -> Iterator[Step]:
    """The rows singled out, and how a model is to be tuned and tested."""
    last, pointers = slots.attempt.last, slots.mentions("record")
    if not (last or asks_model(steps)):
        # With nothing before it, "that group" points into the question itself.
        pointers = [each for each in pointers if each.relation != "same"]
    for subject in records(slots.attempt, pointers):
        if asks_model(steps) or (steps[0].name == "again" and last and asks_model(last.steps)):
            yield subject
        elif has(steps, "showRows"):
            yield in_the_table(slots.attempt, subject)
        else:
            raise Misfit
    search, trials, folds = map(slots.read, ("search", "trials", "folds"))
    if (trials and not search) or ((search or folds) and not has(steps, "prediction")):
        raise Misfit
    if search:
        yield Step("tuning", (search[0],), tuple(("trials", each) for each in trials[:1]))
    if folds:
        yield Step("kFold", (folds[0],))


def _unfiltered_by_label(attempt: Attempt, steps: list[Step]) -> list[Step]:
    """In "which current customers will leave", the model still has to learn from those who left."""
    outcomes = [each.arguments[each.name != "label"] for each in steps if is_a(each, "label", "survival")]
    kept = []
    for each in steps:
        if each.name == "filter":
            parts = [
                part
                for part in conjuncts(each.arguments[0])
                if not ((same := equality(part)) and same[0] in outcomes and _leaves_one(attempt, *same))
            ]
            kept += [replace(each, arguments=(joined("and", parts),))] if parts else []
        else:
            kept.append(each)
    return kept


def _leaves_one(attempt: Attempt, outcome: Node, values: list[Node]) -> bool:
    return len(values) == 1 or attempt.scene.schema[columns_in(outcome)[0]].distinct == 2
