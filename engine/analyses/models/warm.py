"""Pays a worker's imports and first-call costs before anyone is waiting."""

import numpy as np
import pandas as pd

from engine.analyses.models.fitting import fit_default
from engine.analyses.models.importance import drivers_of
from engine.analyses.models.problem import pose
from engine.analyses.models.quality import quality_of
from engine.analyses.preparation.recipe import Recipe
from engine.core.schema import Kind
from engine.core.table import Table


def warm() -> None:
    """Fits, scores and explains a model of a tiny table."""
    rows = np.arange(20)
    table = Table(pd.DataFrame({"x": rows, "y": rows % 2}), {"x": Kind.NUMBER, "y": Kind.YES_NO})
    model = fit_default(pose(table, "y", ["x"], classify=True, seed=0), Recipe())
    quality_of(model)
    drivers_of(model, rows, 0)
