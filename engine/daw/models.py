"""The part of a sentence that makes its model, and the part that uses it."""

from engine.daw.registry import symbol
from engine.daw.syntax import Sentence, Step


def needs_model(step: Step) -> bool:
    return bool(set(symbol(step.name).inherited("needs") or ()) & set(symbol("prediction").yields or ()))


def model_steps(sentence: Sentence) -> Sentence:
    """The steps up to and including the last model; none, if the sentence names no model."""
    ends = [place for place, step in enumerate(sentence.steps, 1) if symbol(step.name).is_a("prediction")]
    return Sentence(sentence.steps[: max(ends, default=0)])
