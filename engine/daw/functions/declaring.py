"""What a function of expressions consists of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

import polars as pl


class Type(StrEnum):
    NUMBER = "a number"
    WORDS = "words"
    DATE = "a date"
    PERIOD = "a period"
    TRUTH = "a condition"
    LIST = "a list"


class Shape(Enum):
    SCALAR = auto()
    """Gives a value for each row, from that row."""
    AGGREGATE = auto()
    """Gives one value for a group of rows, and skips missing values."""
    WINDOW = auto()
    """Gives a value for each row, from the rows of its group in their order."""


Signatures = dict[tuple[Type, ...], Type]
N, W, D, P, T, L = Type


@dataclass(frozen=True)
class Function:
    words: str | Mapping[int, str]
    """With a place for each operand; where their number varies, a wording for each number."""
    signatures: Signatures
    apply: Callable[..., pl.Expr]
    """Takes an expression for each operand, or the plain value of one that is written out."""
    meaning: str = ""
    """For the reference page: a call, and what it gives."""
    shape: Shape = Shape.SCALAR
    written_out: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    """The places of the operands that must be plain values, each with the only words allowed there, if any."""
    totals: tuple[int, ...] = ()
    """The places of the operands that it adds up."""
    keeps_unit: bool = False
    """Whether the result is in the first operand's unit."""

    def said(self, *operands: str) -> str:
        return (self.words if isinstance(self.words, str) else self.words[len(operands)]).format(*operands)


def real(cells: pl.Expr) -> pl.Expr:
    """Whole numbers as floats, which cannot overflow."""
    return cells.cast(pl.Float64)


def finite(cells: pl.Expr) -> pl.Expr:
    """Missing, not infinite, after a division by zero or the like."""
    return pl.when(cells.is_finite()).then(cells)
