"""Pays a worker's imports and first-call costs before anyone is waiting."""

import numpy as np
import pandas as pd

from engine.models.fitting import fit_default
from engine.models.importance import drivers_of
from engine.models.problem import pose
from engine.models.quality import quality_of
from engine.operations.preparation.recipe import Recipe
from engine.tables.schema import Kind
from engine.tables.table import Table


def warm() -> None:
    """Fits, scores and explains a model of a tiny table."""
    rows = np.arange(20)
    table = Table(pd.DataFrame({"x": rows, "y": rows % 2}), {"x": Kind.NUMBER, "y": Kind.YES_NO})
    model = fit_default(pose(table, "y", ["x"], classify=True, seed=0), Recipe())
    quality_of(model)
    drivers_of(model, rows, 0)
