"""Which rows a window function sees, and in what order, where the sentence does not say."""

from dataclasses import dataclass, field

import pandas as pd

from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.wording import listing
from engine.daw.compiler import Window
from engine.daw.functions import FUNCTIONS, Shape
from engine.daw.syntax import Call, Name, Node
from engine.daw.work import Work
from engine.query.periods import is_period, places_in_the_calendar
from engine.query.result import Figures, Key


@dataclass(frozen=True, eq=False)
class Sorted:
    """The rows are in an order that was asked for."""

    by: Node
    descending: bool
    cells: pd.Series = field(repr=False)


def needs_an_order(node: Node) -> bool:
    if not isinstance(node, Call):
        return False
    ordered = FUNCTIONS[node.function].shape is Shape.WINDOW and node.function != "rank"
    return ordered or any(map(needs_an_order, node.operands))


def window_on_rows(work: Work, node: Node, within: tuple[Node, ...], by: Node | None) -> Window:
    """Rows follow the order that was asked for, or else their date. A table without dates has its own order."""
    dates = work.table.names(Kind.DATE)
    if by is not None or not needs_an_order(node) or work.has(Sorted) or not dates:
        return Window(within, by)
    if len(dates) > 1:
        raise UserError(f"I need to know which order the rows go in: by {listing(dates, 'or', most=4)}?")
    return Window(within, Name(dates[0]))


def time_key(figures: Figures) -> Key:
    """The key that the figures run along: the last that is a date or a period, or else simply the last."""
    dated = [key for key in figures.keys if is_period(key, figures.frame[key.name])]
    return (dated or figures.keys)[-1]


def window_on_figures(figures: Figures, node: Node, within: tuple[Node, ...], by: Node | None) -> Window:
    """Figures run along their time key, by the calendar, apart for each group of their other keys."""
    if not needs_an_order(node) or not figures.keys:
        return Window(within, by)
    if by is None and figures.in_given_order:
        return Window(within)
    key = time_key(figures) if by is None else next((each for each in figures.keys if Name(each.name) == by), None)
    if key is None:
        return Window(within, by)
    others = tuple(Name(each.name) for each in figures.keys if each != key)
    return Window(within or others, Name(key.name), places_in_the_calendar(key, figures.frame[key.name]))
