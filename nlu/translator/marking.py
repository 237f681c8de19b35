"""Builds a written-out question from its own marks, with no network. This finds its sketch, and its mistakes.

`python -m nlu.translator.marking FILE...` checks files of `daw_corpus/threads/`.
"""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from daw_corpus.generator import Mark, sketches
from daw_corpus.threads import Written, written_in
from engine.core.errors import UserError
from engine.core.schema import ColumnFacts, Kind
from engine.daw.checker import check
from engine.daw.enrichment import supplied
from engine.daw.parser import parse
from engine.daw.syntax import Call, Constant, Name, Node, Sentence, conjuncts
from engine.daw.work import Scene
from nlu.translator.building.attempt import Outcome, Thread
from nlu.translator.building.mentions import Mention
from nlu.translator.building.sketches import NO_SENTENCE, ways
from nlu.translator.building.steps import is_a
from nlu.translator.words import split

UNSAID = ("filter", "ignore", "userFeatureSelection", "finish", "subject", "kFold", "tuning", "groupBy", "row")
"""The steps that a sentence may have although its sketch does not name them, and the other way round."""
USUAL = {"mean", "sum", "share"}


@dataclass(frozen=True)
class Marking:
    sketches: tuple[str, ...]
    """Those that can give its DAW."""
    fault: str = ""
    built: str = ""


def thread_of(each: Written) -> Thread:
    """The thread in which the question is asked: the answers before it, its target and the files that it names."""
    earlier, before = [], each.before
    while before:
        earlier += [parse(before.daw)] if before.answerable and before.daw not in NO_SENTENCE else []
        before = before.before
    earlier = [sentence for sentence in earlier[::-1] if not is_a(sentence.steps[0], "talk", "reading")]
    steps, schema = parse(each.daw).steps, each.table.schema
    label = next((step.columns[0] for step in steps if step.name == "label"), None)
    named = any(mark.role == "x" for mark in each.marks) and any(is_a(step, "prediction") for step in steps)
    other = schema.plus(ColumnFacts(name="note", kind=Kind.TEXT))
    files = {"this.csv": schema} | {word.text: other for word in split(each.daw) if word.text.endswith(".csv")}
    scene = Scene(schema, label if label and label in schema and not named else None, files)
    return Thread(scene, earlier[-1] if earlier else None, earlier=earlier)


def essence(sentence: Sentence) -> list[object]:
    """The sentence without the order of its conditions, or of columns whose order does not matter."""
    return [
        Counter(part for argument in step.arguments for part in conjuncts(argument))
        if step.name in ("filter", "among", "pearson", "ignore", "forValues", "whatIf", "share")
        else (step.name, step.arguments, dict(step.options))
        for step in sentence.steps
    ]


def _outline(sentence: Sentence) -> list[str]:
    """Its steps and comparisons, whatever they are about."""

    def signs(part: Node) -> list[str]:
        match part:
            case Call(function, operands):
                own = [function] if function in ("<", "<=", ">", ">=", "between", "or", "missing") else []
                return own + [sign for each in operands for sign in signs(each)]
        return [type(part).__name__] if isinstance(part, Name | Constant) else []

    return [
        " ".join(
            [step.name, *sorted(dict(step.options)), *sorted(each for part in step.arguments for each in signs(part))]
        )
        for step in sentence.steps
    ]


@cache
def _names(sketch: str) -> list[Counter[str]]:
    return [Counter(step.name for step in parse(each).steps if not is_a(step, *UNSAID)) for each in sketch.split(" | ")]


def _candidates(daw: Sentence, follows: bool) -> list[str]:
    wanted = Counter(step.name for step in daw.steps if not is_a(step, *UNSAID))

    def fits(names: Counter[str]) -> bool:
        own = set(names) - {"again", "usual"}
        if "again" in names:
            return follows and own <= set(wanted)
        rest = set(wanted) - own
        return own <= set(wanted) and (bool(rest) and rest <= USUAL if "usual" in names else not rest)

    def loosely(names: Counter[str]) -> bool:
        # A request for another model, or about a row, carries steps over from the one before.
        unsaid = {"prediction", "label"} if "backtest" in wanted and "trustCheck" in names else {"prediction"}
        return follows and "label" in names and set(names) - unsaid <= {*wanted, "trustCheck"}

    return [each for each in sketches() if each not in NO_SENTENCE and any(fits(n) or loosely(n) for n in _names(each))]


def mentions_of(question: str, marks: Sequence[Mark]) -> list[Mention]:
    words, found = split(question), []
    for mark in marks:
        if places := [at for at, word in enumerate(words) if word.start < mark.end and word.end > mark.start]:
            said = tuple(words[at].text for at in places)
            span, text = range(places[0], places[-1] + 1), question[mark.start : mark.end]
            found.append(Mention(span, text, said, {mark.role: 1.0}, mark.join, {mark.relation: 1.0}))
    return found


def marking(each: Written) -> Marking:
    if each.daw in NO_SENTENCE:
        return Marking((each.daw,))
    try:
        daw, thread = parse(each.daw), thread_of(each)
        if each.answerable:
            check(supplied(daw), thread.scene)
    except UserError as error:
        return Marking((), "the DAW is invalid", str(error))
    if not (candidates := _candidates(daw, thread.last is not None)):
        return Marking((), "no sketch has these steps")
    found = mentions_of(each.question, each.marks)
    built: dict[str, list[Outcome]] = {}
    for sketch in candidates:
        tried = sorted(ways(each.question, thread, [(sketch, 1.0)], found), key=lambda way: -way[0].chance)
        built |= {sketch: [outcome for _, outcome in tried]} if tried else {}

    def giving(view: Callable[[Sentence], object], depth: int | None = None) -> tuple[str, ...]:
        return tuple(
            sketch
            for sketch, outcomes in built.items()
            if any(isinstance(one, Sentence) and view(one) == view(daw) for one in outcomes[:depth])
        )

    if exact := giving(essence, 1):
        return Marking(exact)
    if near := giving(essence) or giving(_outline):
        return Marking(near, "" if not each.answerable else "links differ", str(built[near[0]][0]))
    unlinked = [sketch for sketch, outcomes in built.items() if "can't find" in str(outcomes[0])]
    if unlinked := [one for one in unlinked if not one.startswith("again")] or unlinked:
        return Marking(tuple(unlinked), "links differ" * each.answerable, str(built[unlinked[0]][0]))
    said = " ;; ".join(dict.fromkeys(str(outcomes[0]) for outcomes in list(built.values())[:3]))
    return Marking((), "the marks give something else", said or "nothing: a role is missing, or has no place here")


def main() -> None:
    faults: Counter[str] = Counter()
    for each in (each for name in sys.argv[1:] if name != "--links" for each in written_in(Path(name))):
        found = marking(each)
        faults[found.fault or "right"] += 1
        if found.fault and (found.fault == "links differ") == ("--links" in sys.argv):
            print(f"{each.place}\n    {found.fault}: {found.built[:300]}")
    print(dict(faults))


if __name__ == "__main__":
    main()
