"""The unit in which durations are told, and the conversion from the one that they are kept in."""

import re
from dataclasses import dataclass
from typing import Literal

from engine.core.answer import Pause, Question
from engine.core.errors import UserError
from engine.core.wording import listing, number
from engine.daw.expressions import unit_of
from engine.daw.syntax import Constant, Name, Node
from engine.daw.work import Work

TimeUnit = Literal["minutes", "hours", "days", "weeks", "months", "years"]
DAYS = {"minutes": 1 / 1440, "hours": 1 / 24, "days": 1, "weeks": 7, "months": 365.25 / 12, "years": 365.25}
SHORT = {"mins": "minutes", "hrs": "hours", "wks": "weeks", "mos": "months", "yrs": "years"}
LIKELY_DAYS = (365, 20 * 365)
"""A longest follow-up in this range is too long for months or years, and is taken as days."""


@dataclass(frozen=True)
class Clock:
    unit: str
    factor: float = 1.0
    """What the column's own numbers are multiplied by."""


def _named_in(text: str) -> str | None:
    words = (word.lower().removesuffix("s") + "s" for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", text))
    return next((unit for word in words if (unit := SHORT.get(word, word)) in DAYS), None)


def clock_of(work: Work, time: Node, unit: str, kept_in: TimeUnit | None) -> tuple[Work, Clock]:
    """A formula is taken to be in the unit asked for already; a column is converted to it."""
    stated = unit_of(time, work.table)
    if not unit or not isinstance(time, Name):
        named = _named_in(time.name) if isinstance(time, Name) else None
        return work, Clock(unit or stated or named or "")
    wanted, own = _named_in(unit), _named_in(stated) or kept_in or (None if stated else _named_in(time.name))
    if wanted is None or (stated and own is None):
        if stated in ("", unit):
            return work, Clock(unit)
        raise UserError(f"{time.name} is in {stated}, which I can't turn into {unit}. Ask without the unit.")
    if own is None:
        work, own = _guessed(work, time.name, wanted), "days"
    if own != wanted:
        small, large = sorted((own, wanted), key=DAYS.__getitem__)
        rate = f"{number(DAYS[large] / DAYS[small])} {small} to the {large.removesuffix('s')}"
        work = work.remark(f"Converted {time.name} from {own} to {wanted}, at {rate}.")
    return work, Clock(wanted, DAYS[own] / DAYS[wanted])


def _guessed(work: Work, name: str, wanted: str) -> Work:
    """The work saying that it takes the column as days, where that is likely enough not to ask."""
    longest = work.table.frame[name].max()
    if DAYS[wanted] < 1 or not LIKELY_DAYS[0] <= longest <= LIKELY_DAYS[1]:
        text = f"To give {wanted}, I need to know what {name} is measured in. Which is it?"
        choices = {unit.capitalize(): str(Constant(unit)) for unit in DAYS}
        raise Pause(Question(text=text, argument="keptIn", choices=choices))
    others = listing(('"hours"', '"weeks"'), "or")
    return work.note(
        f"The file does not say what {name} is in. As it runs to {number(longest)}, I took it as days: "
        f"tell me if it is in {others}."
    )
