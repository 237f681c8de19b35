"""Figures and their changes, in the words of someone who reports on them."""

import math
from dataclasses import dataclass

from engine.core.grain import Entity
from engine.core.table import Table
from engine.core.wording import number, percent
from engine.daw.expressions import words
from engine.daw.syntax import Call, Constant, Name
from engine.daw.work import Work
from engine.query.result import Measure


@dataclass(frozen=True)
class Figure:
    """How one measure is spoken of."""

    name: str
    """Such as "Revenue", "the number of orders" or "the Returned rate"."""
    unit: str = ""
    fraction: bool = False

    @property
    def bare(self) -> str:
        """For a heading or an axis."""
        return self.name.removeprefix("the ")

    def said(self, value: float) -> str:
        return percent(value) if self.fraction else number(_short(value), self.unit)

    def roughly(self, value: float) -> str:
        """For an average or a usual level, where every digit would only distract."""
        return self.said(value if self.fraction else float(f"{value:.3g}"))

    def step(self, change: float) -> str:
        """The size of a change, without its sign."""
        if self.fraction or self.unit == "%":
            points = abs(change) * (100 if self.fraction else 1)
            return f"{number(float(f'{points:.2g}') if points < 1 else round(points, 1))} points"
        return number(_short(abs(change)), self.unit)

    def signed(self, change: float) -> str:
        return ("+" if change > 0 else "−" if change < 0 else "") + self.step(change)

    def moved(self, before: float, after: float) -> str:
        """Such as "fell by 94,292 (32.1%)"."""
        if math.isclose(before, after):
            return "did not change"
        share = "" if self.fraction or self.unit == "%" or before <= 0 else f" ({percent(abs(after / before - 1))})"
        return f"{'rose' if after > before else 'fell'} by {self.step(after - before)}{share}"

    def went(self, before: float, after: float) -> str:
        """Such as "fell 32.1%", or both figures where a percentage would mislead."""
        if math.isclose(before, after):
            return "did not change"
        verb = "rose" if after > before else "fell"
        if self.fraction or self.unit == "%" or before <= 0 or after <= 0 or after > 3 * before:
            return f"{verb} from {self.said(before)} to {self.said(after)}"
        return f"{verb} {percent(abs(after / before - 1))}"


def _short(value: float) -> float:
    return round(value) if abs(value) >= 1000 else value


def relative(before: float, after: float) -> float:
    """The change as a fraction of the size of the earlier figure, so that a shrinking loss is a rise."""
    return (after - before) / abs(before) if before else math.nan


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def plural_of(table: Table, column: str) -> str:
    """What a key's values are, such as "customers"."""
    entity = next((each for each in table.grain.entities + table.grain.possible if each.key == column), None)
    if entity is None and column.isalpha() and not column.endswith(("s", "ed", "ing")):
        entity = Entity(key=column, count=0, noun=column if column.isupper() else column.lower())
    return entity.plural if entity else f"{column} values"


def figure_of(measure: Measure, table: Table) -> Figure:
    match measure.aggregate, measure.subject, measure.condition:
        case "sum", subject, _ if subject is not None:
            name = words(subject)
        case "distinct", Name(column), _:
            name = f"the number of {plural_of(table, column)}"
        case "share" | "mean", _, Name(column):
            name = f"the {column} rate"
        case "share" | "mean", _, Call("=", (Name(column), Constant(value))):
            is_yes = str(table.yes(column)).casefold() == str(value).casefold()
            name = f"the {column} rate" if is_yes else f"the share with {column} {value}"
        case "rate", subject, _ if subject is not None and measure.divisor is not None:
            name = f"{words(subject)} per {words(measure.divisor)}"
        case _:
            name = f"the {measure.name}"
    return Figure(name, measure.unit, measure.fraction)


def afresh(work: Work) -> Work:
    """The work without what the figure before this step said of all the periods together."""
    return work.tell(headline="", notes=(), listings=(), charts=(), suggestions=(), value=None, table=None)
