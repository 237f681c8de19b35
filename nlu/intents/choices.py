"""The choices that a typed reply picks from a question's buttons."""

from collections.abc import Sequence


def pick(text: str, labels: Sequence[str], several: bool) -> list[str] | None:
    """The labels chosen, or None where the reply is not clearly a choice."""
    named = {part.strip().casefold() for part in (text.split(",") if several else [text])}
    chosen = [label for label in labels if label.casefold() in named]
    return chosen if len(chosen) == len(named) else None
