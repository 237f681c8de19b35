"""Loads the heavy libraries ahead of the work, and counts the time as start-up."""

import importlib
import time

from engine.daw.registry import symbols

CHARTS = "engine.charts.render"
MODELS = "engine.models.warm"

_seconds: dict[str, float] = {}


def warm(*modules: str) -> None:
    """Calls each module's `warm`, once in the life of the process."""
    symbols()
    for module in modules:
        if module not in _seconds:
            started = time.perf_counter()
            importlib.import_module(module).warm()
            _seconds[module] = time.perf_counter() - started


def seconds_warming() -> float:
    return sum(_seconds.values())
