"""Adds to a sentence the steps that good practice and the dataset call for. It never takes one away."""

from collections.abc import Iterable, Sequence

from engine.daw.alignment import align
from engine.daw.dictionary import Entry
from engine.daw.models import needs_model
from engine.daw.parser import parse
from engine.daw.registry import symbol, symbols
from engine.daw.syntax import Sentence, Step


def supplied(sentence: Sentence) -> Sentence:
    """The sentence with, before each step that needs something, the family that makes it: `roc` needs a model."""
    steps: list[Step] = []
    made: set[type] = set()

    def add(step: Step) -> None:
        for need in symbol(step.name).inherited("needs") or ():
            makers = [each for each in symbols().values() if need in (each.yields or ())]
            if need not in made and (maker := next((each for each in makers if each.choose), makers[0])):
                made.add(need)
                add(Step(maker.name))
        made.update(symbol(step.name).inherited("yields") or ())
        steps.append(step)

    for step in sentence.steps:
        add(step)
    return Sentence(tuple(steps))


def closed(sentence: Sentence, closing: str | None) -> Sentence:
    """The sentence with the step that shows its result, ahead of those that only set how that looks."""
    if closing is None:
        return sentence
    steps = sorted([*sentence.steps, Step(closing)], key=lambda step: symbol(step.name).is_a("finish"))
    return supplied(Sentence(tuple(steps)))


def enrich(sentence: Sentence, entries: Iterable[Entry]) -> Sentence:
    """The sentence merged with the best of the entries that serve it; of equals, the first."""
    serving = [
        entry
        for entry in entries
        if all(any(symbol(step.name).is_a(name) for step in sentence.steps) for name in entry.serves)
    ]
    # Among entries for the same analysis the most specific wins; the alignment then picks the analysis.
    most = {
        entry.serves: max(len(other.when) for other in serving if other.serves == entry.serves) for entry in serving
    }
    pipelines = [parse(entry.pipeline).steps for entry in serving if len(entry.when) == most[entry.serves]]
    if not pipelines:
        return sentence
    best = max(pipelines, key=lambda pipeline: align(sentence.steps, pipeline, _fills)[0] / len(pipeline))
    return _merged(sentence.steps, best)


def _fills(step: Step, slot: Step) -> bool:
    return symbol(step.name).is_a(symbol(slot.name).name)


def _merged(asked: Sequence[Step], pipeline: Sequence[Step]) -> Sentence:
    steps: list[Step] = []
    i = j = 0
    for next_i, next_j in [*align(asked, pipeline, _fills)[1], (len(asked), len(pipeline))]:
        steps += asked[i:next_i]
        # A model's usual report is for when nothing else is asked of it.
        if next_i < len(asked) or not any(
            needs_model(step) and not symbol(step.name).is_a("subject") for step in asked[i:]
        ):
            steps += [slot for slot in pipeline[j:next_j] if not any(_fills(step, slot) for step in asked)]
        steps += asked[next_i : next_i + 1]
        i, j = next_i + 1, next_j + 1
    # A style or an export applies to the charts and tables that enrichment has just added.
    return Sentence(tuple(sorted(steps, key=lambda step: symbol(step.name).is_a("finish"))))
