"""Figures and their changes, in the words of someone who reports on them."""

import math
from dataclasses import dataclass

from engine.core.table import Table
from engine.core.wording import number, percent
from engine.query.result import Measure
from engine.query.wording.phrases import noun_of, plural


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


def plural_of(table: Table, column: str) -> str:
    """What a key's values are, such as "customers"."""
    entity = next((each for each in table.grain.entities + table.grain.possible if each.key == column), None)
    noun = entity.noun if entity else noun_of(column)
    return plural(noun) if noun else f"values of {column}"


def figure_of(measure: Measure) -> Figure:
    """A total goes by the name of what it adds up."""
    spoken = measure.spoken
    if measure.aggregate == "sum" and spoken.startswith("total "):
        return Figure(spoken.removeprefix("total "), measure.unit)
    return Figure(spoken if measure.aggregate == "rate" else f"the {spoken}", measure.unit, measure.fraction)
