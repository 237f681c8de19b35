"""What the pattern operations leave for later steps to draw or list."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, eq=False)
class Clusters:
    labels: pd.Series
    """Each row's cluster, such as "Cluster 1", as a Categorical named "cluster" on the table's index."""
    finding: str
    """Short enough for a chart's title."""
    columns: tuple[str, ...]
    """What they were found from."""
    matched: str | None = None
    """The column that they have been compared with."""


@dataclass(frozen=True, eq=False)
class Projection:
    coordinates: pd.DataFrame
    """Two columns, named as their axes should read, on the table's index. A slow method places only a sample."""
    finding: str
    """Short enough for a chart's title."""
    shape: str | None = None


@dataclass(frozen=True, eq=False)
class Correlations:
    matrix: pd.DataFrame | None
    """None where the answer has its own chart: for one pair, or for one column against the rest."""
    finding: str
    part: str = ""
    """Which columns these are, where they are not all."""


@dataclass(frozen=True, eq=False)
class Rules:
    table: pd.DataFrame
