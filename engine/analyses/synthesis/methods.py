"""What a synthesizer has to do, and where each one lives."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Literal, Protocol

import pandas as pd

from engine.core.errors import UserError
from engine.core.table import Table

MethodName = Literal["trees", "gan", "copula", "ctgan", "tvae"]


class Draw(Protocol):
    def __call__(self, rows: int, seed: int) -> pd.DataFrame:
        """This many new rows, with the columns of the table that was learnt. Called again for rows that are refused."""


Fit = Callable[[Table, int], Draw]
"""Learns a table, with a seed.

The table holds only numbers (float64; dates too) and categories (Categorical; yes/no too), either of which may have
gaps. Personal columns, rare values and columns that follow from others have been taken out. The caller rounds and clips
the numbers that come back, restores kinds and relations, and refuses copies, so a method need do none of that.
"""


@dataclass(frozen=True)
class Method:
    title: str
    fit: str
    """Its `Fit`, as `module:function`."""
    library: str = ""
    extra: str = ""

    def check(self) -> None:
        if self.library and find_spec(self.library) is None:
            raise UserError(
                f"{self.title} needs the {self.extra} extra, which is not installed here. Whoever runs dawbot can add "
                f"it with `pip install '.[{self.extra}]'` in dawbot's folder. The default method needs nothing more."
            )

    def load(self) -> Fit:
        self.check()
        module, function = self.fit.split(":")
        return getattr(importlib.import_module(module), function)


METHODS: dict[MethodName, Method] = {
    "trees": Method("Decision trees", "engine.analyses.synthesis.trees:fit"),
    "gan": Method("KAXAI's GAN", "engine.analyses.synthesis.kaxai.method:fit", "torch", "deep"),
    "copula": Method("SDV's Gaussian copula", "engine.analyses.synthesis.sdv_methods:fit_copula", "sdv", "sdv"),
    "ctgan": Method("SDV's CTGAN", "engine.analyses.synthesis.sdv_methods:fit_ctgan", "sdv", "sdv"),
    "tvae": Method("SDV's TVAE", "engine.analyses.synthesis.sdv_methods:fit_tvae", "sdv", "sdv"),
}
