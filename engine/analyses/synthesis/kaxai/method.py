"""The GAN as a synthesizer: it makes more rows than are wanted, and the filters choose among them."""

import numpy as np
import pandas as pd

from engine.analyses.synthesis.kaxai.encoding import Encoding
from engine.analyses.synthesis.kaxai.filters import Adversary, extremes
from engine.analyses.synthesis.kaxai.networks import train
from engine.analyses.synthesis.methods import Draw
from engine.core.table import Table

SURPLUS = 2
FEWEST_SHOWN = 2_000
MOST_AT_ONCE = 5_000


def fit(table: Table, seed: int) -> Draw:
    encoding = Encoding(table.frame, np.random.default_rng(seed))
    generator = train(encoding.rows, encoding.numbers, encoding.widths, seed)
    adversary = Adversary(encoding.rows, generator.rows(max(len(table), FEWEST_SHOWN), seed), seed % 2**31)

    def some(rows: int, random: np.random.Generator) -> pd.DataFrame:
        made = generator.rows(SURPLUS * rows, int(random.integers(2**31)))
        # A row with an extreme number is taken only if too few have none, as among hundreds of columns.
        ranked = np.lexsort([-adversary.merit(made, random), extremes(made[:, : encoding.numbers])])
        return encoding.decoded(made[np.sort(ranked[:rows])])

    def draw(rows: int, seed: int) -> pd.DataFrame:
        random = np.random.default_rng(seed)
        parts = [some(min(MOST_AT_ONCE, rows - done), random) for done in range(0, rows, MOST_AT_ONCE)]
        return pd.concat(parts, ignore_index=True)

    return draw
