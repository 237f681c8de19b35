"""A form, as every channel is given it, and what comes back from one."""

import hashlib
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from engine.core.errors import UserError, unknown

Values = dict[str, list[str]]
"""By each field's key: its options, by name or by `token`, or its text. A field that is not there stays as it was."""


def token(option: str) -> str:
    """Stands for an option where a name would be too long. Unlike a place in a list, it never comes to mean another."""
    return hashlib.sha256(option.encode()).hexdigest()[:16]


class Field(BaseModel, frozen=True):
    key: str
    label: str
    kind: Literal["one", "several", "text"]
    options: tuple[str, ...] = ()
    chosen: tuple[str, ...] = ()
    """The options that the sentence has now, or the text."""
    hint: str = ""

    def first_options(self, most: int) -> list[str]:
        """As many as a menu has room for, in their order, with the chosen ones among them."""
        others = [each for each in self.options if each not in self.chosen][: max(most - len(self.chosen), 0)]
        shown = {*self.chosen, *others}
        return [each for each in self.options if each in shown]

    def read(self, given: Sequence[str]) -> tuple[str, ...]:
        """What was submitted, as the field's own options. Of several for one, the last counts."""
        given = [each for each in given if each.strip()]
        if self.kind == "text":
            return tuple(each.strip() for each in given[-1:])
        known = {each.casefold().strip(): each for each in self.options}
        known |= {token(each): each for each in self.options} | {each: each for each in self.options}

        def option(name: str) -> str | None:
            return known.get(name) or known.get(name.casefold().strip())

        if self.kind == "one":
            names = given[-1:] or list(self.chosen)
        else:
            names = [name for each in given for name in ([each] if option(each) else each.split(",")) if name.strip()]
        for name in names:
            if option(name) is None:
                raise UserError(f"{self.label}: {unknown('a choice', name.strip()[:80], self.options)}")
        return tuple(dict.fromkeys(filter(None, map(option, names))))


class Form(BaseModel, frozen=True):
    fields: tuple[Field, ...]
    kept: str = ""
    """What the sentence does besides, which no field shows and no change takes away."""
