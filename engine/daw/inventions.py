"""Sentences that make a table from nothing, and so need no file."""

from engine.core.errors import UserError
from engine.daw.registry import symbol
from engine.daw.syntax import Sentence


def invents(sentence: Sentence) -> bool:
    return any(symbol(each.name).is_a("invention") for each in sentence.steps)


def check_alone(sentence: Sentence) -> None:
    """No step can be checked against a table that does not exist yet."""
    if invents(sentence) and sum(not symbol(each.name).is_a("finish", "label") for each in sentence.steps) > 1:
        raise UserError("Make up the table first, on its own. It then joins the thread, and you can ask about it.")
