"""A question that a program asks, with nobody there to press the buttons."""

from collections.abc import Callable, Sequence
from typing import Any

from actions.outcome import Outcome
from bot.messages import Reply


def through_to_the_end(send: Callable[..., list[Reply]], message: dict[str, Any], *, agreeing: bool) -> list[Reply]:
    """Takes each recommended choice and, if `agreeing`, each that publishes, deletes or calls outside."""
    replies = latest = send(**message)
    while latest and (
        chosen := next((each for each in latest[-1].buttons if each.primary or (agreeing and each.outward)), None)
    ):
        latest = send(button=chosen.id)
        replies = replies + latest
    return replies


def outcome_in(replies: Sequence[Reply]) -> Outcome:
    return next((each.outcome for each in replies[::-1] if each.outcome), Outcome(status="declined"))


def as_text(reply: Reply) -> str:
    grids = ["\n".join([grid.title, *("\t".join(row) for row in (grid.header, *grid.rows))]) for grid in reply.grids]
    return "\n".join(filter(None, [reply.text, *reply.notes, *grids, reply.reading, *reply.details, reply.footer]))
