"""Loads the heavy libraries ahead of the work, and counts the time as start-up.

Only what a running bot has loaded before its first message belongs here.
"""

import gc
import importlib
import logging
import time

from engine.daw.registry import symbols

CHARTS = "engine.charts.render"
INDIVIDUALS = "engine.runtime.individuals"
VISION = "engine.analyses.pictures.vision.networks"
MODELS = "engine.analyses.models.warm"
READING = "engine.runtime.jobs.ingest"

log = logging.getLogger(__name__)
_seconds: dict[str, float] = {}


def warm(*modules: str) -> None:
    """Calls each module's `warm`, once in the life of the process."""
    symbols()
    for module in modules:
        if module not in _seconds:
            started = time.perf_counter()
            try:
                importlib.import_module(module).warm()
            except Exception:
                # Work that needs the module will fail in its turn, and all other work can go on.
                log.exception("Could not warm %s", module)
            # Or else each full collection walks all that the libraries hold, which takes a tenth of a second.
            gc.freeze()
            _seconds[module] = time.perf_counter() - started


def seconds_warming() -> float:
    return sum(_seconds.values())
