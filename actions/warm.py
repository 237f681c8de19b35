"""Loads the translator's weights and word lists before anyone is waiting."""

import pandas as pd

from engine.core.schema import Kind
from engine.core.table import Table
from engine.daw.work import Scene
from nlu.translator.translate import translate

TRANSLATOR = __name__
"""This module's name, for `warmup.warm`."""


def warm() -> None:
    table = Table(pd.DataFrame({"age": [30, 40, 50], "spend": [5, 9, 7]}), dict.fromkeys(["age", "spend"], Kind.NUMBER))
    translate("what is the average spend?", Scene(table.schema))
