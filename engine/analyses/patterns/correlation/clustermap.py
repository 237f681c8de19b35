"""Draws the correlations of many columns."""

import numpy as np
import pandas as pd
import scipy

from engine.analyses.patterns.products import Correlations
from engine.core.chart import Axis, Chart
from engine.daw.registry import operation
from engine.daw.work import Work


@operation(
    parent="plot",
    description="chart the correlations",
    explanation="Draws each pair's correlation as a coloured square, with columns that move together placed side by "
    "side. One pair, or one column against the rest, has a chart of its own instead.",
    illustration="Height, weight and shoe size form one dark block, apart from the exam marks.",
    example="pearson clustermap",
    needs=[Correlations],
)
def clustermap(work: Work) -> Work:
    found = work.get(Correlations)
    if found.matrix is None:
        return work
    distances = 1 - found.matrix.abs().fillna(0).to_numpy()[np.triu_indices(len(found.matrix), 1)]
    hierarchy = scipy.cluster.hierarchy
    order = hierarchy.leaves_list(hierarchy.linkage(distances, "average", optimal_ordering=True))
    matrix = found.matrix.iloc[order, order].round(2)
    cells = pd.Series(
        matrix.to_numpy().ravel(), pd.MultiIndex.from_product([matrix.index] * 2, names=["row", "column"])
    )
    return work.show(
        Chart(
            "heatmap",
            found.finding,
            cells.reset_index(name="correlation"),
            "column",
            "row",
            "correlation",
            subtitle=f"Correlations of {found.part or 'each pair of columns'}",
            x_axis=Axis(""),
            y_axis=Axis(""),
            value_axis=Axis(low=-1, high=1),
        )
    )
