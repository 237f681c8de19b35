"""The operators and functions of expressions, each with its types, its words and its arithmetic in Polars."""

from engine.daw.functions import aggregates, dates, scalars, text, windows
from engine.daw.functions.bands import MOST_BINS
from engine.daw.functions.declaring import Function, Shape, Type

FUNCTIONS: dict[str, Function] = {
    **scalars.FUNCTIONS,
    **text.FUNCTIONS,
    **dates.FUNCTIONS,
    **aggregates.FUNCTIONS,
    **windows.FUNCTIONS,
}

__all__ = ["FUNCTIONS", "MOST_BINS", "Function", "Shape", "Type"]
